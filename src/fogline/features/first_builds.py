"""When each player first made each piece, over the whole game: the SPIE paper's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import code_of, with_player_rows
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES
from fogline.tables import HAS_RULES, GameSet


@dataclass(frozen=True, repr=False)
class FirstBuilds(Shown):
    """When each player first made each piece."""

    seconds: NDArray[np.float32]
    """Shape (player, piece), in seconds of game time, with 0 for never as in the paper.
    Rows follow `GameSet.players`."""
    pieces: tuple[str, ...]

    def take(self, players: NDArray[Any]) -> Self:
        """Some players, with only the pieces that one of them made."""
        seconds = self.seconds[players]
        made = np.flatnonzero(seconds.any(axis=0))
        return type(self)(seconds[:, made], tuple(self.pieces[column] for column in made))


def pieces_in(games: GameSet) -> tuple[str, ...]:
    """The pieces that these games may have: the standard ones, unless they come from tables."""
    if games.games.select(HAS_RULES.all()).item():
        return tuple(PIECES)
    return tuple(games.scan("pieces").select(pl.col("piece").unique().sort()).collect()["piece"])


def first_builds(games: GameSet, pieces: Sequence[str] | None = None) -> FirstBuilds:
    """What a player starts with is no action, so the first Nexus is the first expansion.

    By default `pieces` are all that these games may have.
    """
    pieces = pieces_in(games) if pieces is None else pieces
    made = games.scan("pieces").filter(pl.col("start_loop") > 0)
    rows = with_player_rows(games, made).select("row", code_of("piece", pieces), "start_loop")
    seconds = np.full((games.players.height, len(pieces)), np.inf, np.float32)
    # A batch at a time, since the pieces of a large workspace do not fit in memory.
    for batch in rows.drop_nulls("piece").collect_batches(engine="streaming"):
        cells = batch["row"].to_numpy().astype(np.int64) * len(pieces) + batch["piece"].to_numpy()
        times = (batch["start_loop"].to_numpy() / LOOPS_PER_SECOND).astype(np.float32)
        np.minimum.at(seconds.reshape(-1), cells, times)
    seconds[np.isinf(seconds)] = 0
    return FirstBuilds(seconds, tuple(pieces))
