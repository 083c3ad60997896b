"""The shares of openings. Each function takes rows of `StrategiesRun.played`."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

Breakdown = Literal["patch", "date", "map", "skill"]

_Z = 1.959964  # For 95% intervals.
_MMR_BAND = 1000


def wilson(hits: pl.Expr, total: pl.Expr) -> dict[str, pl.Expr]:
    """`low` and `high`: Wilson's 95% interval for a share."""
    hits, total = hits.cast(pl.Float64), total.cast(pl.Float64)
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    half = _Z / (total + _Z**2) * (hits * (total - hits) / total + _Z**2 / 4).sqrt()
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
    day = pl.col("played_at")
    parts = pl.col("version").str.split(".").list.head(3)
    band = pl.col("mmr") // _MMR_BAND * _MMR_BAND
    long_span = played.select((day.max() - day.min()).dt.total_days() > 540).item()
    period = (
        pl.format("{} Q{}", day.dt.year(), day.dt.quarter())
        if long_span
        else day.dt.strftime("%Y-%m")
    )
    group, order = {
        "patch": (parts.list.join("."), parts.cast(pl.List(pl.Int32), strict=False)),
        "date": (period, period),
        "map": (pl.col("map"), pl.col("map")),
        "skill": (pl.format("{}+ MMR", band), band),
    }[breakdown]
    grouped = played.with_columns(group=group, order=order.rank("dense")).drop_nulls("group")
    return shares(grouped, ("order", "group")).drop("order")
