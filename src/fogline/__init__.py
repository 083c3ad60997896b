"""Fogline."""
