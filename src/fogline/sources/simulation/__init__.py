"""Simulated games, for the demo, tests and benchmarks. They never stand in for an accuracy."""

from fogline.sources.simulation.games import simulate_batches

__all__ = ["simulate_batches"]
