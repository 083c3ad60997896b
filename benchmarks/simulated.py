"""Simulated games in memory, for tests and benchmarks."""

from typing import Any

import polars as pl

from fogline.sources.simulation import simulate_batches
from fogline.tables import GAME_TABLES, GameSet


def simulate(games: int, **options: Any) -> GameSet:
    """`options` are those of `simulate_batches`."""
    batches = list(simulate_batches(games, **options))
    return GameSet.of({name: pl.concat(batch[name] for batch in batches) for name in GAME_TABLES})
