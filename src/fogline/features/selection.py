"""Applying Filters, and saying what they left out."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.filters import Filters
from fogline.rules.clock import clock, to_loop, to_seconds
from fogline.rules.races import MATCHUPS, parse_matchup
from fogline.tables import HAS_RULES, GameSet, has_rules

POOLED = "all"
"""Stands for the era when all are pooled on request."""


@dataclass(frozen=True)
class Selection:
    games: GameSet
    era: str
    notes: list[str]
    """A sentence for each condition that left games out."""


def select(games: GameSet, filters: Filters | None = None, matchup: str | None = None) -> Selection:
    """For work on one era: of `select_eras`, the one with the most games."""
    selections = select_eras(games, filters, matchup)
    largest = max(selections, key=lambda selection: len(selection.games))
    if len(selections) == 1:
        return largest
    listed = ", ".join(f"{each.era} ({len(each.games):,})" for each in selections)
    note = f"Used only the {largest.era} era, out of {listed}. Choose another with --era."
    return replace(largest, notes=[*largest.notes, note])


def select_eras(
    games: GameSet, filters: Filters | None = None, matchup: str | None = None
) -> list[Selection]:
    """The games that pass, by era and the newest first. Raises NotEnoughDataError if none do."""
    filters = filters or Filters()
    conditions = list(_conditions(games, filters))
    if matchup is not None:
        conditions.insert(0, _of_matchup(games, matchup))
    if not len(games):
        raise NotEnoughDataError("The workspace has no games. Add some with `fogline ingest PATH`.")
    notes = []
    for condition, failure in conditions:
        kept = games.where(condition)
        if not len(kept):
            raise NotEnoughDataError(
                f"All {len(games):,} remaining games are left out: {failure}. "
                "Loosen that filter or add replays."
            )
        if len(kept) < len(games):
            notes.append(f"Left out {len(games) - len(kept):,} of {len(games):,} games: {failure}.")
        games = kept

    eras = {era: games.where(pl.col("era") == era) for era in eras_of(games)}
    listed = ", ".join(f"{era} ({len(own):,})" for era, own in eras.items())
    if filters.era == POOLED:
        if len(eras) > 1 and not all(map(has_rules, eras)):
            raise UsageError(
                f"Tables cannot be pooled with other games. Choose an era from {listed}."
            )
        if len(eras) > 1:
            notes.append(f"Pooled games played under different rules: {listed}.")
        return [Selection(games, POOLED, notes)]
    if filters.era is None:
        return [Selection(own, era, notes) for era, own in eras.items()]
    if filters.era not in eras:
        raise NotEnoughDataError(f"No game is from the era {filters.era!r}. There are: {listed}.")
    if len(eras) > 1:
        notes.append(f"Used only the {filters.era} era, out of {listed}.")
    return [Selection(eras[filters.era], filters.era, notes)]


def eras_of(games: GameSet) -> list[str]:
    """The newest first, and tables of other games last."""
    latest = games.games.group_by("era").agg(
        pl.max("base_build", "played_at"), has_rules=HAS_RULES.all()
    )
    newness = ["has_rules", "base_build", "played_at", "era"]
    return latest.sort(newness, descending=True, nulls_last=True)["era"].to_list()


def check_filters(filters: Filters) -> None:
    """Raises UsageError if a time, version or date in them cannot be read."""
    list(_conditions(GameSet.of({}), filters))


def _of_matchup(games: GameSet, matchup: str) -> tuple[pl.Expr, str]:
    matchups = games.games["matchup"].unique().sort().to_list()
    try:
        name = parse_matchup(matchup, matchups)
    except UsageError:
        listed = ", ".join(matchups or MATCHUPS)
        raise UsageError(f"{matchup!r} is not a match-up. There are: {listed}.") from None
    return pl.col("matchup") == name, f"not {name}"


def _conditions(games: GameSet, filters: Filters) -> Iterator[tuple[pl.Expr, str]]:
    length, day = pl.col("end_loop"), pl.col("played_at").dt.date()
    if (shortest := filters.min_length) is not None:
        yield length >= to_loop(shortest), f"shorter than {clock(to_seconds(shortest))}"
    if (longest := filters.max_length) is not None:
        yield length <= to_loop(longest), f"longer than {clock(to_seconds(longest))}"
    if filters.min_mmr is not None or filters.max_mmr is not None:
        yield _rated(games, pl.col("mmr").is_not_null()), "no MMR recorded, as in tournaments"
        low = filters.min_mmr or 0
        high = math.inf if filters.max_mmr is None else filters.max_mmr
        yield _rated(games, pl.col("mmr").is_between(low, high)), "neither player's MMR in range"
    versions = {text: _version(text) for text in games.games["version"].drop_nulls().unique()}
    if filters.min_version is not None:
        first = _version(filters.min_version)
        passing = [text for text, version in versions.items() if version >= first]
        yield pl.col("version").is_in(passing), f"before version {filters.min_version}"
    if filters.max_version is not None:
        last = _version(filters.max_version)
        passing = [text for text, version in versions.items() if version[: len(last)] <= last]
        yield pl.col("version").is_in(passing), f"after version {filters.max_version}"
    if maps := filters.map:
        on_map = pl.col("map").str.to_lowercase().str.contains_any([part.lower() for part in maps])
        yield on_map, f"not on {' or '.join(maps)}"
    if filters.since is not None:
        yield day >= parse_day(filters.since), f"played before {filters.since}, or undated"
    if filters.until is not None:
        yield day <= parse_day(filters.until), f"played after {filters.until}, or undated"


def _rated(games: GameSet, condition: pl.Expr) -> pl.Expr:
    return pl.col("game_id").is_in(games.players.filter(condition)["game_id"].implode())


def _version(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+(\.\d+){0,3}", text.strip()):
        raise UsageError(f"{text!r} is not a game version. Write it as 4.10 or 5.0.14.")
    return tuple(map(int, text.split(".")))


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError as error:
        raise UsageError(f"{text!r} is not a date. Write year-month-day: 2019-07-31.") from error
