"""The aggregate timings that simulated games are drawn from."""

from dataclasses import dataclass

import numpy as np
import polars as pl

LEVELS = (np.arange(10) + 0.5) / 10
"""The quantiles that are kept of each distribution."""

NEVER_LOOP = 2**30
NEVER = 30_000
"""Stands for the second of a piece that is not built."""


@dataclass(frozen=True)
class Timings:
    era: str
    openings: pl.DataFrame
    """`side`, `opening`, `share`."""
    starts: pl.DataFrame
    """`side`, `opening`, `piece`, `nth`, and `seconds`: when it is begun, at each of LEVELS."""
    proxies: pl.DataFrame
    """`side`, `opening`, `piece`, and the `share` of players whose first one is a proxy."""
    lifetimes: dict[str, float]
    """For each piece, the seconds that it exists for each one that is lost."""
    lengths: dict[str, list[float]]
    """For each match-up, its games' seconds at every fifth percentile."""
