"""Order times for sources that record only when pieces appeared, and the supply at each order."""

import polars as pl

from fogline import tables
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES

_PLAYER = ("game_id", "player")
_FACTS = pl.DataFrame(
    {
        "piece": piece.name,
        "loops": round(piece.seconds * LOOPS_PER_SECOND),
        "is_placed": piece.kind == "building" and not piece.morphed,
        "is_morph": piece.morphs_from is not None,
        "added_supply": float(piece.added_supply),
        "own_supply": float(piece.supply),
    }
    for piece in PIECES.values()
)


def estimate_orders(pieces: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """`pieces` with `ordered_loop`, `supply` and `order_estimated`, worked out from finish times.

    `pieces` holds whole games and may lack those columns. `games` has their rows of that table.
    The games of a table may be of any game, so they keep their own times and get no supply.
    """
    from_tables = games.filter(source=tables.TABLE)["game_id"].implode()
    is_table = pl.col("game_id").is_in(from_tables)
    start = pl.col("start_loop")
    # A swapped add-on, a Hellbat or a Drone back from a cancelled building was never ordered anew.
    is_changed = pl.col("tag").is_not_null() & (start > start.min().over("game_id", "tag"))
    appeared_finished = pl.col("done_loop").eq_missing(start) & (start > 0)
    was_made = ~pl.col("is_placed") & (pl.col("is_morph") | ~is_changed)
    is_hidden = (appeared_finished & was_made & ~is_table).fill_null(False)
    dated = (
        tables.conform(pieces, tables.PIECES)
        .join(_FACTS, on="piece", how="left", maintain_order="left")
        .with_columns(
            ordered_loop=pl.when(is_hidden)
            .then((start - pl.col("loops")).clip(1))
            .otherwise(start),
            order_estimated=is_hidden | is_table,
        )
    )
    counted = with_supply(tables.conform(dated, tables.PIECES))
    return counted.with_columns(supply=pl.when(~is_table).then("supply"))


def with_supply(pieces: pl.DataFrame) -> pl.DataFrame:
    """`pieces` with each one's `supply`: that of all pieces which were ordered before it."""
    rows = (
        pieces.lazy()
        .with_row_index("row")
        .join(_FACTS.lazy(), on="piece", how="left")
        .with_columns(pl.col("added_supply", "own_supply").fill_null(0))
    )
    inherited = pl.col("own_supply") - pl.col("added_supply")
    changes = pl.concat(
        [
            rows.select(*_PLAYER, "row", loop="ordered_loop", change="added_supply"),
            rows.filter(inherited > 0).select(*_PLAYER, loop="start_loop", change=inherited),
            rows.filter(pl.col("own_supply") > 0).select(
                *_PLAYER, loop="end_loop", change=-pl.col("own_supply")
            ),
        ],
        how="diagonal",
    ).drop_nulls("loop")
    before = (pl.col("change").cum_sum() - pl.col("change")).over(_PLAYER)
    supply = (
        changes.sort("loop", "row", nulls_last=True)
        .with_columns(supply=before.ceil().cast(pl.Int16))
        .drop_nulls("row")
        .sort("row")
        .collect()["supply"]
    )
    return pieces.with_columns(supply)
