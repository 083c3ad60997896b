"""Fog of war from a replay alone: orders give positions, and positions give sightings."""
