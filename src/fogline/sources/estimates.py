"""Order times and supply for sources that record only when pieces appeared."""

import polars as pl

from fogline import tables
from fogline.rules.patches import catalogue_in
from fogline.rules.supply import SupplyHistory

_FACTS = pl.Schema(
    {
        "base_build": pl.Int64,
        "piece": pl.String,
        "usual_loops": pl.Int32,
        "is_placed": pl.Boolean,
        "is_morph": pl.Boolean,
        "added_supply": pl.Float64,
        "whole_supply": pl.Float64,
    }
)


def estimate_orders(pieces: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """`pieces` with `ordered_loop`, `supply` and `order_estimated`, worked out from finish times.

    `pieces` holds whole games and may lack those columns. `games` has their rows of that table.
    The games of a table may be of any game, so they keep their own times and get no supply.
    """
    # sc2reaper gives no base build, but a version ends in a build that is at most a little later.
    last_part = pl.col("version").str.extract(r"\.(\d{5,9})$").cast(pl.Int64)
    games = games.unique("game_id").select(
        "game_id",
        game=pl.int_range(pl.len()),
        base_build=pl.coalesce("base_build", last_part),
        is_table=~tables.HAS_RULES,
    )
    facts = _facts(games["base_build"].unique().to_list())
    start = pl.col("start_loop")
    # A swapped add-on, a Hellbat or a Drone back from a cancelled building was never ordered anew.
    is_changed = pl.col("tag").is_not_null() & (start > start.min().over("game", "tag"))
    was_made = ~pl.col("is_placed") & (pl.col("is_morph") | ~is_changed)
    appeared_finished = pl.col("done_loop").eq_missing(start) & (start > 0)
    is_hidden = (appeared_finished & was_made & ~pl.col("is_table")).fill_null(False)
    estimate = (start - pl.col("usual_loops")).clip(lower_bound=1)
    dated = (
        tables.conform(pieces, tables.PIECES)
        .join(games, on="game_id", how="left", maintain_order="left")
        .join(facts, ["base_build", "piece"], "left", nulls_equal=True, maintain_order="left")
        .with_columns(
            ordered_loop=pl.when(is_hidden).then(estimate).otherwise(start),
            order_estimated=is_hidden | pl.col("is_table"),
        )
    )
    counted = dated.with_columns(supply=pl.when(~pl.col("is_table")).then(_supply(dated)))
    return tables.conform(counted, tables.PIECES)


def _facts(base_builds: list[int | None]) -> pl.DataFrame:
    rows = [
        (
            *(base_build, piece.name, piece.loops),
            *(piece.kind == "building" and not piece.morphed, piece.morphs_from is not None),
            *(piece.added_supply, piece.supply),
        )
        for base_build in base_builds
        for piece in catalogue_in(base_build).values()
    ]
    return pl.DataFrame(rows, _FACTS, orient="row")


def _supply(pieces: pl.DataFrame) -> pl.Series:
    """Before each piece's order. `pieces` also has a number for its `game`, and `_FACTS`."""
    players, ordered, start, end = (
        column.fill_null(-1).cast(pl.Int64).to_numpy()
        for column in pieces.select(
            2 * pl.col("game") + (pl.col("player") == pl.max("player").over("game")),
            *("ordered_loop", "start_loop", "end_loop"),
        )
    )
    costs = pieces["added_supply", "whole_supply"].fill_null(0).to_numpy().reshape(-1, 2)
    history = SupplyHistory.of(players, costs, ordered, start, end)
    return pl.Series(history.shown_before(players, ordered))
