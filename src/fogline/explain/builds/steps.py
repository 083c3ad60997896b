"""What players ordered, one step to a row, and how much a difference in each step matters."""

import polars as pl

from fogline.features.counts import with_player_rows
from fogline.features.steps import is_proxy
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

STEPS = pl.Schema(
    {
        "piece": pl.String,
        "nth": pl.Int32,  # counting the pieces that a player starts with
        "role": pl.String,
        "seconds": pl.Float64,  # when it was ordered
        "supply": pl.Int32,
        "proxy": pl.Boolean,
    }
)

FAR_APART_SECONDS = 60.0
"""A step that comes this much earlier or later is as different as one that is left out."""

ROLE = pl.col("piece").replace_strict(
    {name: piece.role for name, piece in PIECES.items()},
    default=pl.col("kind").replace({"unit": "army", "building": "tech"}),
)
"""Pieces of other games get their role from their kind."""

WEIGHT = (
    pl.when(pl.col("role") == "army")
    .then(1 / pl.col("nth"))
    .when(pl.col("role").is_in(["supply", "defence"]))
    .then(0.5 / pl.col("nth"))
    .otherwise(1.0)
)
"""A building or an upgrade is a decision, as is a first Oracle. A ninth Marine hardly is."""

_LAST_PROXY_SECONDS = 360  # Later, players spread over the map in any case.


def ordered_steps(
    games: GameSet, players: pl.DataFrame, until_seconds: float, *, workers: bool = False
) -> pl.DataFrame:
    """`game_id`, `player` and STEPS for the `game_id` and `player` pairs in `players`.

    Rows are in each player's order. What was cancelled is left out, as is what needs no order:
    the starting pieces, a swapped add-on, a Hellion that folds up, a Gateway that opens.
    """
    games = games.only(players["game_id"].unique())
    wanted = players.lazy().select("game_id", "player")
    pieces = (
        games.scan("pieces")
        .filter(
            pl.col("ordered_loop") <= to_loop(until_seconds),
            pl.col("fate").ne_missing("cancelled"),
            pl.col("piece") != "WarpGate",
        )
        .with_columns(role=ROLE)
        .filter((pl.col("role") != "worker") | workers)
        .join(wanted, on=["game_id", "player"], how="semi")
    )
    is_new = pl.col("tag").is_null() | pl.struct("row", "tag").is_first_distinct()
    is_morph = (pl.col("ordered_loop") < pl.col("start_loop")).fill_null(True)
    seconds = pl.col("ordered_loop") / LOOPS_PER_SECOND
    return (
        with_player_rows(games, pieces)
        .sort("row", "ordered_loop", "supply", "piece", "tag")
        .filter(is_new | (is_morph & pl.struct("row", "tag", "piece").is_first_distinct()))
        .with_columns(nth=pl.int_range(1, pl.len() + 1).over("row", "piece"))
        .filter(pl.col("start_loop").ne_missing(0))
        .collect()
        .with_columns(
            seconds=seconds, proxy=is_proxy(games.sides()) & (seconds <= _LAST_PROXY_SECONDS)
        )
        .select("game_id", "player", *(pl.col(name).cast(kind) for name, kind in STEPS.items()))
    )
