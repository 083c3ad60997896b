"""A fitted predictor of a table's own labels, from what a player has made so far.

People tell strategies apart by what came before what, which a tree cannot see in single times.
So its inputs are the first-build times and, for pairs of pieces, which of the two came first.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.rules.clock import clock

Times = NDArray[np.float32]
"""First-build seconds of shape (player, piece), with 0 for never."""

_NOT_YET = 1.25  # Of the moment: later than anything made, unlike 0.


@dataclass(frozen=True)
class OrderInputs:
    seconds: float
    pieces: NDArray[np.intp]
    pairs: NDArray[np.intp]
    """Shape (2, pair): places among `pieces`."""

    def of(self, times: Times) -> Times:
        known = times[:, self.pieces]
        known = np.where((known > 0) & (known <= self.seconds), known, _NOT_YET * self.seconds)
        first, second = self.pairs
        return np.hstack([known, np.sign(known[:, first] - known[:, second])], dtype=np.float32)


@dataclass(frozen=True, repr=False)
class Forest:
    """The nodes of all its trees in one table. A leaf's children are the leaf itself."""

    inputs: OrderInputs
    roots: NDArray[np.int32]
    asks: NDArray[np.int32]
    limits: NDArray[np.float64]
    children: NDArray[np.int32]
    """Shape (node, 2): for a value up to the limit, and above it."""
    shares: NDArray[np.float32]
    """Shape (node, label)."""

    def probabilities(self, times: Times) -> NDArray[np.float32]:
        values, rows = self.inputs.of(times), np.arange(len(times))[:, None]
        nodes = np.tile(self.roots, (len(times), 1))
        # Bounded, so that a damaged file cannot send it round in circles.
        for _ in range(len(self.asks)):
            is_above = values[rows, self.asks[nodes]] > self.limits[nodes]
            nodes, before = self.children[nodes, is_above.astype(np.intp)], nodes
            if np.array_equal(nodes, before):
                break
        return self.shares[nodes].mean(axis=1)


@dataclass(frozen=True, repr=False)
class GroupModel:
    pieces: tuple[str, ...]
    labels: tuple[str, ...]
    priors: NDArray[np.float32]
    forests: list[Forest]
    """One for each moment, earliest first."""

    def probabilities(self, times: Times, seconds: float) -> NDArray[np.float32]:
        """By the latest forest that needs nothing after `seconds`; before the first, the priors."""
        usable = [forest for forest in self.forests if forest.inputs.seconds <= seconds]
        return usable[-1].probabilities(times) if usable else np.tile(self.priors, (len(times), 1))


@dataclass(frozen=True, repr=False)
class LabelModel:
    groups: dict[str, GroupModel]
    scores: pl.DataFrame
    """By `group` (or all) and `seconds`, on unseen games: `players`, `accuracy`, and the accuracy
    of always answering with the `commonest` label."""
    state: str
    """`Workspace.state` when it was fitted."""

    def __repr__(self) -> str:
        return f"LabelModel({len(self.groups)} groups)"

    @property
    def moments(self) -> list[float]:
        return self.scores["seconds"].unique().sort().to_list()

    def shown_scores(self) -> pl.DataFrame:
        times = pl.Series(map(clock, self.scores["seconds"]))
        return self.scores.with_columns(seconds=times).rename({"seconds": "at"})
