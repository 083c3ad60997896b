"""Two patches, periods or maps side by side: shares, timings and results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.builds.groups import PLAYER
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.changes import FEWEST_PLAYERS, PERSON, beyond_chance, with_verdicts
from fogline.explain.game_groups import Grouping, default_pair, groups_of, rows_of
from fogline.explain.metagame import Z_95, wilson
from fogline.explain.plurals import counted
from fogline.explain.queries import Query
from fogline.notebook import Shown
from fogline.tables import HAS_RULES, GameSet

LEVELS = {
    "families": "family",
    "openings": "strategy",
    "starts": "start",
    "armies": "army",
    "known builds": "tags",
}
"""The ways in which a build is named, each with its column of `played`."""
GROUPS = ("first", "second")
"""The prefixes of the columns that each group has."""

FEWEST_RESULTS = 10
MOST_TIMED_BUILDS = 1500
TIMED_SECONDS = 420

_KEY = ["level", "strategy"]
_LEAST_HABIT = 0.15
"""One player's games are taken to correlate at least this much."""
_UNTIMED_ROLES = ("army", "supply", "defence")
_LAST_TIMED_COPY = 3
_LEAST_TIMED_SHARE = 0.25
_DOMINANT_SHARE, _FEWEST_DOMINATED = 0.25, 8
_CHANCE_OF_NEW, _CHANCE_OF_GONE = 0.02, 0.002
"""A strategy is new or gone if luck would this seldom put all of its players in one group."""


@dataclass(frozen=True, kw_only=True)
class ComparisonQuery(Query):
    side: str | None = None
    """Such as `ZvP`. By default, the one with the most builds."""
    by: str | None = None
    """`patch`, `period` or `map`. By default, the first of these that has two groups."""
    first: str | None = None
    """Such as `5.0.14`, `2019 Q3`, `2019-07-01 to 2019-08-15`, a map's name, or `other maps`."""
    second: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Each figure has columns for both groups, such as `first_share`, `first_low`, `first_high`.

    Intervals are 95% ones. `explain.changes` adds the `verdict` and what it rests on.
    """

    query: ComparisonQuery
    """With every default filled in."""
    groups: pl.DataFrame
    """Each `group`'s `builds` and `players`, its `busiest` player, and `busiest_builds`."""
    returning: int
    """The players who are in both groups."""
    shares: pl.DataFrame
    """By `level` and `strategy`: `share`, `builds`, `players`, and whether `new` or `gone`."""
    timings: pl.DataFrame
    """The median `seconds` at which each `piece`'s `nth` copy is ordered."""
    results: pl.DataFrame
    """Each `strategy`'s `games` and `wins`, its `edge` (the win rate less the one that ratings
    expected), and whether the two edges `differ` beyond chance."""
    notes: list[str]


def of_side(played: pl.DataFrame, side: str | None) -> pl.DataFrame:
    """Its rows. A table of another game may use the same name, and is never mixed in."""
    return played.filter(side=side).filter(HAS_RULES | ~HAS_RULES.any())


def complete(played: pl.DataFrame, query: ComparisonQuery) -> ComparisonQuery:
    """With its defaults filled in. The groups stay None if the side does not have two."""
    sides = (
        played["side"].drop_nulls().value_counts().sort("count", "side", descending=True)["side"]
    )
    wanted = query.side or str(sides.first())
    side = next((own for own in sides if own.lower() == wanted.lower()), query.side)
    _check_choice(side, sorted(sides))
    if query.by:
        _check_choice(query.by, get_args(Grouping))
    own = of_side(played, side)
    for by in [cast(Grouping, query.by)] if query.by else get_args(Grouping):
        if pair := default_pair(groups_of(own, by), by):
            break
    first, second = pair or (None, None)
    return ComparisonQuery(
        side=side, by=by, first=query.first or first, second=query.second or second
    )


def _check_choice(value: str | None, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UsageError(f"{value!r} cannot be compared. Choose from {', '.join(choices)}.")


def compare(played: pl.DataFrame, games: GameSet, query: ComparisonQuery) -> Comparison:
    """`played` has a row for each player. Raises NotEnoughDataError without two groups of games."""
    query = complete(played, query)
    groups = _two_groups(of_side(played, query.side).with_columns(who=PERSON), query)
    chosen = [_by_level(rows) for rows in groups]
    sizes = pl.concat(map(_size, groups)).insert_column(
        0, pl.Series("group", [query.first, query.second])
    )
    returning = groups[0].select("who").unique().join(groups[1], on="who", how="semi").height
    return Comparison(
        query,
        sizes,
        returning,
        _shares(chosen),
        _timings(groups, games),
        _results(chosen),
        [*_notes(sizes), *_era_notes(groups)],
    )


def _two_groups(played: pl.DataFrame, query: ComparisonQuery) -> list[pl.DataFrame]:
    by = cast(Grouping, query.by)
    if query.first is None or query.second is None:
        raise NotEnoughDataError(f"The {query.side} games do not span two {_plural(by)} yet.")
    pairs = ((query.first, query.second), (query.second, query.first))
    groups = [rows_of(played, by, *pair) for pair in pairs]
    for rows, (name, _) in zip(groups, pairs, strict=True):
        if rows.is_empty():
            raise NotEnoughDataError(f"There are no {query.side} games for {name}.")
    if groups[0].join(groups[1], on="game_id", how="semi").height:
        raise UsageError(
            f"{query.first} and {query.second} have games in common. Choose two that do not."
        )
    return groups


def _plural(by: Grouping) -> str:
    return "patches" if by == "patch" else f"{by}s"


def _by_level(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each name of each build, with its `level`. It is null where there is none."""
    shared = (*PLAYER, "who", "result", "expected")
    parts = [
        rows.select(*shared, level=pl.lit(level), strategy=column)
        for level, column in LEVELS.items()
    ]
    parts[-1] = parts[-1].explode("strategy", empty_as_null=True)
    # A short game never gets as far as an army.
    return pl.concat(parts).remove(pl.col("strategy").is_null(), level="armies")


def _size(rows: pl.DataFrame) -> pl.DataFrame:
    players = rows.group_by("who").agg(pl.len(), pl.first("name")).sort("len", "who")
    return players.select(
        builds=pl.sum("len"),
        players=pl.len(),
        busiest=pl.last("name"),
        busiest_builds=pl.last("len"),
    )


def _notes(sizes: pl.DataFrame) -> list[str]:
    dominated = sizes.filter(
        pl.col("busiest_builds") >= _DOMINANT_SHARE * pl.col("builds"),
        pl.col("builds") >= _FEWEST_DOMINATED,
    )
    return [
        f"{row['busiest'] or 'One player'} made {row['busiest_builds']:,} of the "
        f"{counted(row['builds'], 'build')} of {row['group']}. Shares and timings count each "
        "player once, so that does not tilt them."
        for row in dominated.iter_rows(named=True)
    ]


def _era_notes(groups: list[pl.DataFrame]) -> list[str]:
    eras = pl.concat(rows["era"] for rows in groups).unique(maintain_order=True)
    if len(eras) == 1:
        return []
    return [
        f"These games were played under different rules ({', '.join(eras)}), which moves timings."
    ]


def _side_by_side(tables: list[pl.DataFrame], key: list[str]) -> pl.DataFrame:
    first, second = (
        table.select(*key, pl.exclude(key).name.prefix(f"{group}_"))
        for table, group in zip(tables, GROUPS, strict=True)
    )
    return first.join(second, on=key, how="full", coalesce=True)


def _z(figure: str) -> pl.Expr:
    """The standard score of the difference between the groups' figures."""
    spread = (pl.col("first_variance") + pl.col("second_variance")).sqrt()
    return (pl.col(f"second_{figure}") - pl.col(f"first_{figure}")) / spread


def _shares(groups: list[pl.DataFrame]) -> pl.DataFrame:
    strategies = pl.concat(rows.select(_KEY) for rows in groups).drop_nulls().unique()
    per_player = [_own_shares(rows, strategies) for rows in groups]
    rows = _side_by_side([_mean_shares(own) for own in per_player], _KEY).drop_nulls()

    def only_in(group: str, other: str, chance: float) -> pl.Expr:
        players = pl.col(f"{group}_players")
        # A player with many games has had more chances to show it.
        own, others = (pl.col(f"{name}_chances") for name in (group, other))
        is_unlikely = (own / (own + others)) ** players <= chance
        return (pl.col(f"{other}_players") == 0) & (players >= FEWEST_PLAYERS) & is_unlikely

    return (
        with_verdicts(rows.with_columns(z=_z("share")), per_player, _KEY)
        .with_columns(
            new=only_in("second", "first", _CHANCE_OF_NEW),
            gone=only_in("first", "second", _CHANCE_OF_GONE),
        )
        .drop("first_variance", "second_variance", "first_chances", "second_chances")
        .sort("level", -pl.col("first_share") - pl.col("second_share"), "strategy")
    )


def _own_shares(rows: pl.DataFrame, strategies: pl.DataFrame) -> pl.DataFrame:
    """Every player's share of every strategy, as `value`."""
    counts = rows.group_by("who", *_KEY).len("builds")
    return (
        rows.group_by("who", "level")
        .agg(games=pl.struct(PLAYER).n_unique())
        .join(strategies, on="level")
        .join(counts, on=["who", *_KEY], how="left")
        .with_columns(pl.col("builds").fill_null(0))
        .with_columns(value=pl.col("builds") / pl.col("games"))
    )


def _mean_shares(per_player: pl.DataFrame) -> pl.DataFrame:
    share, size = pl.col("share"), pl.col("size")
    # One player's games resemble each other, so they are worth fewer independent ones. The spread
    # between players says how many, from one for each player up to what the least habit allows.
    own_worth = 1 / (_LEAST_HABIT + (1 - _LEAST_HABIT) / pl.col("games"))
    most = (pl.len() / (1 / own_worth).mean()).clip(pl.len())
    worth = pl.len() * pl.mean("value") * (1 - pl.mean("value")) / pl.var("value")
    return (
        per_player.group_by(_KEY)
        .agg(
            share=pl.mean("value"),
            builds=pl.sum("builds"),
            players=(pl.col("builds") > 0).sum(),
            size=worth.fill_nan(None).fill_null(most).clip(pl.len(), most),
            chances=own_worth.sum(),
        )
        .with_columns(**wilson(share * size, size))
        .with_columns(variance=((pl.col("high") - pl.col("low")) / (2 * Z_95)) ** 2)
        .drop("size")
    )


def _timings(groups: list[pl.DataFrame], games: GameSet) -> pl.DataFrame:
    samples = [rows.gather_every(math.ceil(rows.height / MOST_TIMED_BUILDS)) for rows in groups]
    steps = (
        ordered_steps(games, pl.concat(samples), TIMED_SECONDS)
        .filter(~pl.col("role").is_in(_UNTIMED_ROLES), pl.col("nth") <= _LAST_TIMED_COPY)
        .with_columns(step=pl.struct("piece", "nth"))
    )
    per_player = [
        steps.join(rows.select(*PLAYER, "who"), on=PLAYER)
        .filter(pl.len().over("step") >= _LEAST_TIMED_SHARE * rows.height)
        .group_by("step", "who")
        .agg(value=pl.median("seconds"), games=pl.len())
        for rows in samples
    ]
    rows = _side_by_side([_median_times(own) for own in per_player], ["step"]).drop_nulls()
    return (
        with_verdicts(rows.with_columns(z=_z("seconds")), per_player, ["step"])
        .drop("first_variance", "second_variance")
        .unnest("step")
        .sort("first_seconds", "piece")
    )


def _median_times(per_player: pl.DataFrame) -> pl.DataFrame:
    """The median over players, between the order statistics that hold it 95% of the time."""
    count, ordered = pl.len().cast(pl.Float64), pl.col("value").sort()
    outside = ((count - Z_95 * count.sqrt()) / 2 - 1).floor().clip(0).cast(pl.Int64)
    return (
        per_player.group_by("step")
        .agg(
            seconds=pl.median("value"),
            low=ordered.get(outside),
            high=ordered.reverse().get(outside),
            players=pl.len(),
        )
        .filter(pl.col("players") >= FEWEST_PLAYERS)
        # Times cluster on whole seconds, where an interval of no width would prove anything.
        .with_columns(variance=((pl.col("high") - pl.col("low")).clip(2) / (2 * Z_95)) ** 2)
    )


def _results(groups: list[pl.DataFrame]) -> pl.DataFrame:
    won, expected = pl.col("result") == "win", pl.col("expected")
    margin = Z_95 * pl.col("variance").sqrt()
    tables = [
        rows.filter(pl.col("result").is_in(["win", "loss"]))
        .drop_nulls("strategy")
        # Where both play the same strategy, it has won and lost one game.
        .filter(~pl.struct("game_id", *_KEY).is_duplicated())
        .group_by(_KEY)
        .agg(
            games=pl.len(),
            wins=won.sum(),
            edge=(won - expected).mean(),
            variance=(expected * (1 - expected)).mean() / pl.len(),
        )
        .filter(pl.col("games") >= FEWEST_RESULTS)
        .with_columns(low=pl.col("edge") - margin, high=pl.col("edge") + margin)
        for rows in groups
    ]
    rows = _side_by_side(tables, _KEY).drop_nulls()
    # An army is partly a result, since the winner lives to make it.
    z = pl.when(pl.col("level") != "armies").then(_z("edge"))
    return (
        rows.with_columns(differ=beyond_chance(rows.select(z).to_series()))
        .drop("first_variance", "second_variance")
        .sort(pl.col("first_games") + pl.col("second_games"), "strategy", descending=[True, False])
    )
