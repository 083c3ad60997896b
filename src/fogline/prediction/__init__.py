"""Models that tell a strategy from part of a game, and their scores."""
