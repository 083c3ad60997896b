"""The shares of the families of openings, across periods, patches, maps or levels of skill."""

import polars as pl

from fogline.defaults import UNCLASSIFIED
from fogline.explain.changes import PERSON
from fogline.explain.game_groups import NUMBERS_IN_GROUP
from fogline.explain.metagame import Breakdown, group_of


def trend(played: pl.DataFrame, breakdown: Breakdown) -> pl.DataFrame:
    """Each `family`'s `share` in each `group`, with the group's `builds` and `players`.

    `played` has one side's rows. Each player counts once in a group. Groups are in their natural
    order, and a period without games has a row of zeros. Games that lack a group are left out.
    """
    group = group_of(played, breakdown)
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
    return sizes.sort(NUMBERS_IN_GROUP).select("group")
