"""Patches, periods and maps: the groups of games that can be compared."""

import re
from calendar import monthrange
from datetime import date
from typing import Literal

import polars as pl

from fogline.errors import UsageError
from fogline.features.selection import parse_day

Grouping = Literal["patch", "period", "map"]

OTHER_MAPS = "other maps"
"""All other maps, over the days on which the one that they are compared with was played."""

_DAY = pl.col("played_at").dt.date()
PATCH = pl.col("version").str.split(".").list.head(3).list.join(".")
QUARTER = pl.format("{} Q{}", _DAY.dt.year(), _DAY.dt.quarter())
MONTH = _DAY.dt.strftime("%Y-%m")
NUMBERS_IN_GROUP = pl.col("group").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
"""Puts patches, periods and bands of MMR in their order."""

_PERIOD = re.compile(r"([12]\d{3})(?:[ -]?Q([1-4])|-(0[1-9]|1[0-2]))?", re.IGNORECASE)
_FEWEST_FOR_DEFAULT = (300, 60, 20, 1)
"""By default, the latest two groups of this many builds are compared, or else of the next many."""


def groups_of(played: pl.DataFrame, by: Grouping) -> pl.DataFrame:
    """Each `group` with its `builds`: the latest first, or the maps with the most games first.

    Groups come at several `level`s, of which 0 is the widest: years, quarters, then months.
    """
    if by == "map":
        counts = played.group_by(group="map").len("builds").drop_nulls().with_columns(level=0)
        return counts.sort("builds", "group", descending=[True, False])
    if by == "patch":
        values = played.group_by("version").len("builds")
        levels = [PATCH.str.extract(r"^\d+\.\d+", 0), PATCH]
    else:
        values = played.group_by(pl.col("played_at").dt.truncate("1mo")).len("builds")
        levels = [_DAY.dt.year().cast(pl.String), QUARTER, MONTH]
    counts = pl.concat(
        values.group_by(group=group).agg(pl.sum("builds")).with_columns(level=level)
        for level, group in enumerate(levels)
    )
    return counts.drop_nulls().sort("level", NUMBERS_IN_GROUP, descending=[False, True])


def default_pair(groups: pl.DataFrame, by: Grouping) -> tuple[str, str] | None:
    """The two that are most worth comparing, the earlier first. None if there are not two."""
    if by == "map":
        return (OTHER_MAPS, groups["group"][0]) if groups.height > 1 else None
    for fewest in _FEWEST_FOR_DEFAULT:
        for level in (1, 2, 0):
            large = groups.filter(pl.col("builds") >= fewest, level=level)["group"]
            if len(large) > 1:
                return large[1], large[0]
    return None


def rows_of(played: pl.DataFrame, by: Grouping, group: str, other: str) -> pl.DataFrame:
    """The rows of `group`, when it is compared with `other`."""
    if by == "patch":
        return played.filter(pl.format("{}.", "version").str.starts_with(f"{group}."))
    if by == "period":
        first, last = _days(group)
        return played.filter(_DAY.is_between(first, last))
    name = pl.col("map").str.to_lowercase()
    if group != OTHER_MAPS:
        return played.filter(name == group.lower())
    days = _DAY.filter(name == other.lower())
    meanwhile = _DAY.is_between(days.min(), days.max()).fill_null(days.count() == 0)
    return played.filter(name != other.lower(), meanwhile)


def _days(period: str) -> tuple[date, date]:
    """The first and the last."""
    if " to " in period:
        first, last = period.split(" to ", 1)
        return parse_day(first), parse_day(last)
    if not (match := _PERIOD.fullmatch(period)):
        raise UsageError(
            f"{period!r} is not a period. Write 2019, 2019 Q3, 2019-07, or "
            "2019-07-01 to 2019-08-15."
        )
    year, quarter, month = (int(part or 0) for part in match.groups())
    if quarter:
        first_month, last_month = 3 * quarter - 2, 3 * quarter
    else:
        first_month, last_month = month or 1, month or 12
    _, last_day = monthrange(year, last_month)
    return date(year, first_month, 1), date(year, last_month, last_day)
