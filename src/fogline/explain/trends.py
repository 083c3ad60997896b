"""The shares of the families of openings, across periods, patches, maps or levels of skill."""

from typing import Literal

import polars as pl

from fogline.explain.changes import PERSON

Breakdown = Literal["patch", "date", "map", "skill"]

UNCLASSIFIED = "Unclassified"

_MMR_BAND = 1000
_QUARTERS_FROM_DAYS = 540


def trend(played: pl.DataFrame, breakdown: Breakdown) -> pl.DataFrame:
    """Each `family`'s `share` in each `group`, with the group's `builds` and `players`.

    `played` has one side's rows. Each player counts once in a group. Groups are in their natural
    order, and a period without games has a row of zeros. Games that lack a group are left out.
    """
    group = _group(played, breakdown)
    rows = played.select(group=group, who=PERSON, family=pl.col("family").fill_null(UNCLASSIFIED))
    rows = rows.drop_nulls("group")
    sizes = rows.group_by("group").agg(builds=pl.len(), players=pl.n_unique("who"))
    weights = (
        rows.with_columns(weight=1 / pl.len().over("group", "who"))
        .group_by("group", "family")
        .agg(pl.sum("weight"))
    )
    return (
        _in_order(played, sizes, breakdown, group)
        .join(sizes, on="group", how="left", maintain_order="left")
        .join(weights.sort("family"), on="group", how="left", maintain_order="left_right")
        .select("group", "builds", "players", "family", share=pl.col("weight") / pl.col("players"))
        .fill_null(0)
    )


def _group(played: pl.DataFrame, breakdown: Breakdown) -> pl.Expr:
    day = pl.col("played_at")
    match breakdown:
        case "patch":
            return pl.col("version").str.extract(r"^(\d+(?:\.\d+){0,2})")
        case "map":
            return pl.col("map")
        case "skill":
            return pl.format("{}+ MMR", pl.col("mmr").clip(0) // _MMR_BAND * _MMR_BAND)
    if played.select((day.max() - day.min()).dt.total_days() > _QUARTERS_FROM_DAYS).item():
        return pl.format("{} Q{}", day.dt.year(), day.dt.quarter())
    return pl.format("{}-{}", day.dt.year(), day.dt.month().cast(pl.String).str.zfill(2))


def _in_order(
    played: pl.DataFrame, sizes: pl.DataFrame, breakdown: Breakdown, group: pl.Expr
) -> pl.DataFrame:
    """The column `group`."""
    if breakdown == "map":
        return sizes.sort("builds", "group", descending=[True, False]).select("group")
    if breakdown == "date" and sizes.height:
        day = pl.col("played_at")
        months = played.select(pl.datetime_range(day.min().dt.truncate("1mo"), day.max(), "1mo"))
        return months.select(group=group.unique(maintain_order=True))
    numbers = pl.col("group").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    return sizes.sort(numbers).select("group")
