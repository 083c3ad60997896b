"""How many of each piece every player had, over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.notebook import Shown
from fogline.rules.clock import to_loop
from fogline.tables import GameSet


@dataclass(frozen=True, repr=False)
class Counts(Shown):
    values: NDArray[np.int16]
    """Shape (player, time, piece). Rows follow `GameSet.players`, so game i has 2i and 2i + 1."""
    seconds: tuple[float, ...]
    pieces: tuple[str, ...]


def piece_counts(
    games: GameSet, seconds: Sequence[float], pieces: Sequence[str] | None = None
) -> Counts:
    """What each player controlled at each of the rising `seconds`.

    By default `pieces` are all that appear by then, sorted. A game keeps its last state.
    """
    return count_intervals(games, games.scan("pieces"), seconds, pieces)


def count_intervals(
    games: GameSet,
    intervals: pl.LazyFrame,
    seconds: Sequence[float],
    pieces: Sequence[str] | None = None,
) -> Counts:
    """Count rows of (game_id, player, piece, start_loop, end_loop) where start <= t < end."""
    loops = np.array([to_loop(second) for second in seconds])
    rows = with_player_rows(games, intervals.filter(pl.col("start_loop") <= loops[-1]))
    spans = rows.select(
        "row", "piece", "start_loop", pl.col("end_loop").fill_null(loops[-1] + 1)
    ).collect(engine="streaming")
    names = tuple(spans["piece"].unique().sort() if pieces is None else pieces)
    spans = spans.with_columns(code_of("piece", names)).drop_nulls("piece")
    steps = np.zeros((games.players.height, len(loops) + 1, len(names)), np.int16)
    cell = spans["row"].to_numpy().astype(np.int64) * steps.shape[1]
    for column, step in (("start_loop", 1), ("end_loop", -1)):
        place = (cell + np.searchsorted(loops, spans[column])) * len(names)
        np.add.at(steps.reshape(-1), place + spans["piece"].to_numpy(), np.int16(step))
    return Counts(steps[:, :-1].cumsum(axis=1, dtype=np.int16), tuple(seconds), names)


def with_player_rows(games: GameSet, rows: pl.LazyFrame, player: str = "player") -> pl.LazyFrame:
    """`rows` with `row`: the place in `games.players` of the one named by column `player`."""
    places = games.players.select("game_id", pl.col("player").alias(player)).with_row_index("row")
    return rows.join(places.lazy(), on=["game_id", player])


def code_of(column: str, names: Sequence[str]) -> pl.Expr:
    """A text column's place in `names`, or null."""
    return pl.col(column).cast(pl.Enum(names), strict=False).to_physical().cast(pl.Int32)
