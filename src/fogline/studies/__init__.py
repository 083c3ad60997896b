"""The two papers' protocols, from games to tables."""
