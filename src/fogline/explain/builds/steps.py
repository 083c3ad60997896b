"""What players ordered, one step to a row, and how much a difference in each step matters."""

import polars as pl

from fogline.explain.builds.groups import PLAYER
from fogline.features.proxies import is_away, opens_proxy
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.rules.races import WORKERS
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

# Pieces of other games get their role from their kind.
_ROLE = pl.col("piece").replace_strict(
    {name: piece.role for name, piece in PIECES.items()},
    default=pl.col("kind").replace({"unit": "army", "building": "tech"}),
)

WEIGHT = (
    pl.when(pl.col("role") == "army")
    .then(1 / pl.col("nth"))
    .when(pl.col("role").is_in(["supply", "defence"]))
    .then(0.5 / pl.col("nth"))
    .otherwise(1.0)
)
"""A building or an upgrade is a decision, as is a first Oracle. A ninth Marine hardly is."""

_PLACES = ("start_x", "start_y", "opponent_x", "opponent_y")


def ordered_steps(games: GameSet, players: pl.DataFrame, until_seconds: float) -> pl.DataFrame:
    """`game_id`, `player` and STEPS for the `game_id` and `player` pairs in `players`.

    Rows are in each player's order. Workers and what was cancelled are left out, as is what needs
    no order: the starting pieces, a swapped add-on, a Hellion that folds up, a Warp Gate.
    """
    games = games.only(players["game_id"].unique())
    sides = games.sides().join(players, on=PLAYER, how="semi").with_row_index("row")
    pieces = (
        games.scan("pieces")
        .filter(
            pl.col("ordered_loop") <= to_loop(until_seconds),
            pl.col("fate").ne_missing("cancelled"),
            pl.col("piece") != "WarpGate",
            ~pl.col("piece").is_in(list(WORKERS.values())),
        )
        .join(sides.lazy().select("row", *PLAYER, *_PLACES), on=PLAYER)
        .with_columns(seconds=pl.col("ordered_loop") / LOOPS_PER_SECOND, cancelled=False)
        .with_columns(role=_ROLE, proxy=is_away() & opens_proxy())
        .drop(*_PLACES, "x", "y", "kind", "fate", "done_loop", "end_loop")
    )
    is_new = pl.col("tag").is_null() | pl.struct("row", "tag").is_first_distinct()
    is_morph = (pl.col("ordered_loop") < pl.col("start_loop")).fill_null(True)
    return (
        pieces.sort("row", "ordered_loop", "supply", "piece", "tag")
        .filter(is_new | (is_morph & pl.struct("row", "tag", "piece").is_first_distinct()))
        .with_columns(nth=pl.int_range(1, pl.len() + 1).over("row", "piece"))
        .filter(pl.col("start_loop").ne_missing(0))
        .select(*PLAYER, *(pl.col(name).cast(kind) for name, kind in STEPS.items()))
        .collect()
    )
