"""Searching, filtering and sorting the games."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

import polars as pl

from fogline.errors import UsageError
from fogline.explain.builds.nearest import AFTER_LAST_STEP_SECONDS, nearest_games
from fogline.explain.builds.reading import read_build
from fogline.explain.queries import Query
from fogline.features.selection import parse_day
from fogline.notebook import Shown
from fogline.tables import GameSet

SORTS = {
    "date": "played_at",
    "map": "map",
    "length": "end_loop",
    "player": "name",
    "result": "result",
    "strategy": "strategy",
    "match": "match",
}
"""The column behind each value of `GameQuery.sort`."""

RESULTS = ("win", "loss", "tie")
MOST_BUILDS_COMPARED = 3000

_BUILD_SECONDS = (120.0, 420.0)
"""A pasted build is compared up to its last step, within these limits."""
_LOCAL_DAYS = (date(1971, 1, 1), date(2999, 1, 1))  # Windows knows no local time outside these.


@dataclass(frozen=True, kw_only=True)
class GameQuery(Query):
    """A game passes if one of its players meets every condition."""

    player: str | None = None
    """Part of a name or a clan tag, in any letter case."""
    account: str | None = None
    opponent: str | None = None
    """Part of the opponent's name."""
    side: str | None = None
    """Such as `ZvP`, with the player's race first."""
    map: str | None = None
    """Part of the map's name."""
    strategy: str | None = None
    """The name of the player's start, opening or army."""
    against: str | None = None
    """The name of the opponent's start, opening or army."""
    tag: str | None = None
    """A known build that the player's game matches."""
    result: str | None = None
    """`win`, `loss` or `tie`."""
    since: str | None = None
    """The first day, as 2019-07-31, in this computer's time zone."""
    until: str | None = None
    build: str | None = None
    """A build order, as text or SALT. The games most like it come first."""
    sort: str | None = None
    """A key of SORTS, with a minus in front to descend. By default, the newest game is first."""

    @property
    def order(self) -> tuple[str, bool]:
        """The key of SORTS, and whether it descends."""
        sort = self.sort or ("-match" if self.build else "-date")
        key = sort.removeprefix("-")
        if key not in SORTS:
            raise UsageError(f"Games cannot be sorted by {key!r}. Choose from {', '.join(SORTS)}.")
        return ("date", True) if key == "match" and not self.build else (key, sort != key)


@dataclass(frozen=True, repr=False)
class GameList(Shown):
    games: pl.DataFrame
    """A row for each game, as the player who passed had it: their `name`, `result`, `start`,
    opening (`strategy`) and `army`, and the opponent's. With a build, also its `match`."""
    notes: list[str]


def list_games(played: pl.DataFrame, games: GameSet, query: GameQuery) -> GameList:
    """`played` has a row for each player, with the newest game first.

    Where both players of a game pass, it is listed as the one with more games had it.
    """
    key, descending = query.order
    rows, notes = played.filter(True, *_conditions(query)), list[str]()
    if query.build:
        rows, notes = _with_match(rows, games, query.build)
    merit = pl.col("match") if query.build else pl.col("account").count().over("account")
    rows = rows.with_columns(merit=merit).filter(
        pl.col("merit") == pl.col("merit").max().over("game_id")
    )
    rows = rows.filter(pl.col("game_id").is_first_distinct()).drop("merit")
    column = pl.col(SORTS[key])
    if rows.schema[SORTS[key]] == pl.String:
        column = column.str.to_lowercase()
    return GameList(
        rows.sort(column, descending=descending, nulls_last=True, maintain_order=True), notes
    )


def _conditions(query: GameQuery) -> Iterator[pl.Expr]:
    if query.player:
        tagged = pl.coalesce(pl.format("<{}> {}", "clan", "name"), "name")
        yield _contains(tagged, query.player) | (pl.col("account") == query.player)
    if query.account:
        yield pl.col("account") == query.account
    if query.opponent:
        yield _contains(pl.col("against"), query.opponent)
    if query.side:
        yield _is_named(query.side, "side")
    if query.map:
        yield _contains(pl.col("map"), query.map)
    if query.strategy:
        yield _is_named(query.strategy, "start", "strategy", "army")
    if query.against:
        yield _is_named(query.against, "opponent_start", "opponent_strategy", "opponent_army")
    if query.tag:
        yield (
            pl.col("tags")
            .list.eval(pl.element().str.to_lowercase())
            .list.contains(query.tag.lower())
        )
    if query.result:
        if query.result.lower() not in RESULTS:
            raise UsageError(f"{query.result!r} is not a result. Choose from {', '.join(RESULTS)}.")
        yield pl.col("result") == query.result.lower()
    if query.since:
        yield pl.col("played_at") >= _local_moment(query.since, time.min)
    if query.until:
        yield pl.col("played_at") <= _local_moment(query.until, time.max)


def _contains(column: pl.Expr, text: str) -> pl.Expr:
    return column.str.to_lowercase().str.contains(text.lower(), literal=True)


def _is_named(name: str, *columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(columns).str.to_lowercase() == name.lower())


def local_time(moment: datetime) -> datetime:
    """In this computer's time zone."""
    first, last = _LOCAL_DAYS
    return moment.astimezone() if first <= moment.date() <= last else moment


def _local_moment(day: str, moment: time) -> datetime:
    first, last = _LOCAL_DAYS
    return datetime.combine(min(max(parse_day(day), first), last), moment).astimezone(UTC)


def _with_match(rows: pl.DataFrame, games: GameSet, text: str) -> tuple[pl.DataFrame, list[str]]:
    build = read_build(text)
    notes = [str(unread) for unread in build.unread]
    rows = rows.filter(race=build.race)
    if rows.height > MOST_BUILDS_COMPARED:
        notes.append(
            f"The build was compared with the latest {MOST_BUILDS_COMPARED:,} of {rows.height:,} "
            f"{build.race} builds. Add a filter to reach the others."
        )
        rows = rows.head(MOST_BUILDS_COMPARED)
    until = (pl.col("seconds").max() + AFTER_LAST_STEP_SECONDS).clip(*_BUILD_SECONDS)
    seconds = build.steps.select(until).item()
    return nearest_games(build.steps, games, rows, seconds, rows.height), notes
