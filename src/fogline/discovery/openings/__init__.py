"""Openings: one player's early game, sorted by a tree of questions that the data picks."""
