"""The shares of openings. Each function takes rows of `StrategiesRun.played`."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from fogline.explain.game_groups import MONTH, NUMBERS_IN_GROUP, PATCH, QUARTER

Breakdown = Literal["patch", "date", "map", "skill"]

Z_95 = 1.959964  # For 95% intervals.
_MMR_BAND = 1000
_QUARTERS_FROM_DAYS = 540


def wilson(hits: pl.Expr, total: pl.Expr) -> dict[str, pl.Expr]:
    """`low` and `high`: Wilson's 95% interval for a share."""
    hits, total = hits.cast(pl.Float64), total.cast(pl.Float64)
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 / (total + Z_95**2) * (hits * (total - hits) / total + Z_95**2 / 4).sqrt()
    return {"low": (centre - half).clip(0, 1), "high": (centre + half).clip(0, 1)}


def shares(played: pl.DataFrame, by: Sequence[str] = ()) -> pl.DataFrame:
    """Each opening's `count` out of `total` in its era, side and `by`, with `low` and `high`."""
    return (
        played.group_by("era", "side", *by, "opening", "strategy")
        .len("count")
        .with_columns(total=pl.col("count").sum().over("era", "side", *by))
        .with_columns(
            share=pl.col("count") / pl.col("total"), **wilson(pl.col("count"), pl.col("total"))
        )
        .sort("era", "side", *by, pl.col("opening") < 0, "opening")
    )


def shares_by(played: pl.DataFrame, breakdown: Breakdown) -> pl.DataFrame:
    """`shares` with a `group` column, in its natural order. Games that lack it are left out."""
    grouped = played.with_columns(group=group_of(played, breakdown)).drop_nulls("group")
    order = pl.col("group") if breakdown == "map" else NUMBERS_IN_GROUP
    return shares(grouped.with_columns(order=order.rank("dense")), ("order", "group")).drop("order")


def group_of(played: pl.DataFrame, breakdown: Breakdown) -> pl.Expr:
    """Each row's patch, period, map or band of MMR, as text."""
    day = pl.col("played_at")
    match breakdown:
        case "patch":
            return PATCH
        case "map":
            return pl.col("map")
        case "skill":
            return pl.format("{}+ MMR", pl.col("mmr").clip(0) // _MMR_BAND * _MMR_BAND)
    if played.select((day.max() - day.min()).dt.total_days() > _QUARTERS_FROM_DAYS).item():
        return QUARTER
    return MONTH
