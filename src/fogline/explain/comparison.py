"""Two patches, periods or maps side by side: shares, timings and results."""

from dataclasses import dataclass
from typing import cast, get_args

import polars as pl

from fogline.defaults import CHAPTERS, Chapter
from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.builds.groups import PLAYER
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.cards import NAME_COLUMNS
from fogline.explain.changes import FEWEST_PLAYERS, Z_95, beyond_chance, with_verdicts
from fogline.explain.game_groups import Grouping, default_pair, groups_of, rows_of
from fogline.explain.metagame import wilson
from fogline.explain.plurals import counted
from fogline.explain.queries import Query
from fogline.explain.ratings import WHO
from fogline.notebook import Shown
from fogline.tables import TABLE, GameSet

GROUPS = ("first", "second")
"""The prefixes of the columns that each group has."""

FEWEST_RESULTS = 10
MOST_TIMED_BUILDS = 1500
TIMED_SECONDS = 420

_UNTIMED_ROLES = ("army", "supply", "defence")
_LAST_TIMED_COPY = 3
_LEAST_TIMED_SHARE = 0.25
_DOMINANT_SHARE, _FEWEST_DOMINATED = 0.25, 8
_SURPRISING_PLAYERS = 3
"""A strategy is new if this many of the first group's players should have shown it."""


@dataclass(frozen=True, kw_only=True)
class ComparisonQuery(Query):
    side: str | None = None
    """Such as `ZvP`. By default, the one with the most builds."""
    by: str | None = None
    """`patch`, `period` or `map`. By default, the first of these that has two groups."""
    first: str | None = None
    """Such as `5.0.14`, `2019 Q3`, `2019-07-01 to 2019-08-15`, a map's name, or `other maps`."""
    second: str | None = None
    chapter: str = "openings"
    """`starts`, `openings` or `armies`."""


@dataclass(frozen=True)
class Comparison(Shown):
    """Each figure has columns for both groups, such as `first_share`, `first_low`, `first_high`.

    Intervals are 95% ones. `returning`, `own_change` and `verdict` are as in `explain.changes`.
    """

    query: ComparisonQuery
    """With every default filled in."""
    groups: pl.DataFrame
    """Each `group`'s `builds` and `players`, its `busiest` player, and `busiest_builds`."""
    returning: int
    """The players who are in both groups."""
    shares: pl.DataFrame
    """Each `strategy`'s `share`, `builds` and `players`, and whether it is `new` or `gone`."""
    timings: pl.DataFrame
    """The median `seconds` at which each `piece`'s `nth` copy is ordered."""
    results: pl.DataFrame
    """Each `strategy`'s `games` and `wins`, its `edge` (the win rate less the one that ratings
    expected), and whether the two edges `differ` beyond chance."""
    notes: list[str]


def of_side(played: pl.DataFrame, side: str | None) -> pl.DataFrame:
    """Its rows. A table of another game may use the same name, and is never mixed in."""
    is_table = pl.col("era") == TABLE
    return played.filter(side=side).filter(~is_table | is_table.all())


def complete(played: pl.DataFrame, query: ComparisonQuery) -> ComparisonQuery:
    """With its defaults filled in. The groups stay None if the side does not have two."""
    sides = (
        played["side"].drop_nulls().value_counts().sort("count", "side", descending=True)["side"]
    )
    side = next((own for own in sides if own.lower() == (query.side or own).lower()), None)
    for value, choices in (
        (side or query.side, sorted(sides)),
        (query.by or "patch", get_args(Grouping)),
        (query.chapter, CHAPTERS),
    ):
        if value not in choices:
            raise UsageError(f"{value!r} cannot be compared. Choose from {', '.join(choices)}.")
    own = of_side(played, side)
    for by in [cast(Grouping, query.by)] if query.by else get_args(Grouping):
        if pair := default_pair(groups_of(own, by), by):
            break
    first, second = pair or (None, None)
    return ComparisonQuery(
        side=side,
        by=by,
        first=query.first or first,
        second=query.second or second,
        chapter=query.chapter,
    )


def compare(played: pl.DataFrame, games: GameSet, query: ComparisonQuery) -> Comparison:
    """`played` has a row for each player. Raises NotEnoughDataError without two groups of games."""
    query = complete(played, query)
    groups = _two_groups(of_side(played, query.side).with_columns(who=WHO), query)
    column = NAME_COLUMNS[cast(Chapter, query.chapter)]
    chosen = [rows.with_columns(strategy=column) for rows in groups]
    if query.chapter == "armies":  # A short game never gets as far as an army.
        chosen = [rows.drop_nulls("strategy") for rows in chosen]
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
        f"{counted(row['builds'], 'build')} for {row['group']}. Shares and timings count each "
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
    strategies = pl.concat(rows.select("strategy") for rows in groups).drop_nulls().unique()
    per_player = [_own_shares(rows, strategies) for rows in groups]
    rows = _side_by_side([_mean_shares(own) for own in per_player], ["strategy"])
    rows = rows.drop_nulls(["first_share", "second_share"]).with_columns(z=_z("share"))
    players = [own["who"].n_unique() for own in per_player]

    def only_in(one: int) -> pl.Expr:
        own, other = (pl.col(f"{GROUPS[group]}_players") for group in (one, 1 - one))
        expected = own * players[1 - one] / max(players[one], 1)
        return (own >= FEWEST_PLAYERS) & (other == 0) & (expected >= _SURPRISING_PLAYERS)

    return (
        with_verdicts(rows, per_player, "strategy")
        .with_columns(new=only_in(1), gone=only_in(0))
        .drop("first_variance", "second_variance")
        .sort(-pl.col("first_share") - pl.col("second_share"), "strategy")
    )


def _own_shares(rows: pl.DataFrame, strategies: pl.DataFrame) -> pl.DataFrame:
    """Every player's share of every strategy, as `value`."""
    counts = rows.group_by("who", "strategy").len("builds")
    return (
        rows.group_by("who")
        .len("games")
        .join(strategies, how="cross")
        .join(counts, on=["who", "strategy"], how="left")
        .with_columns(pl.col("builds").fill_null(0))
        .with_columns(value=pl.col("builds") / pl.col("games"))
    )


def _mean_shares(per_player: pl.DataFrame) -> pl.DataFrame:
    share, size = pl.col("share"), pl.col("size")
    # One player's games resemble each other, so together they are worth fewer independent ones:
    # at least one for each player, and at most as many as equal weights allow.
    chance = pl.mean("value") * (1 - pl.mean("value"))
    worth = (pl.len() * chance / pl.var("value")).fill_nan(None).fill_null(0)
    return (
        per_player.group_by("strategy")
        .agg(
            share=pl.mean("value"),
            builds=pl.sum("builds"),
            players=(pl.col("builds") > 0).sum(),
            size=worth.clip(pl.len(), pl.len() ** 2 / (1 / pl.col("games")).sum()),
        )
        .with_columns(**wilson(share * size, size))
        .with_columns(variance=((pl.col("high") - pl.col("low")) / (2 * Z_95)) ** 2)
        .drop("size")
    )


def _timings(groups: list[pl.DataFrame], games: GameSet) -> pl.DataFrame:
    samples = [rows.gather_every(-(-rows.height // MOST_TIMED_BUILDS)) for rows in groups]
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
        with_verdicts(rows.with_columns(z=_z("seconds")), per_player, "step")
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
        .filter(~pl.struct("game_id", "strategy").is_duplicated())
        .group_by("strategy")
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
    rows = _side_by_side(tables, ["strategy"]).drop_nulls()
    return (
        rows.with_columns(differ=beyond_chance(rows.select(_z("edge")).to_series()))
        .drop("first_variance", "second_variance")
        .sort(pl.col("first_games") + pl.col("second_games"), "strategy", descending=[True, False])
    )
