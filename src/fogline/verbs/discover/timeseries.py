"""`discover --method timeseries`: the thesis's clusters of whole games."""

from dataclasses import dataclass, replace

import polars as pl

from fogline.defaults import LONGEST_THESIS_GAME
from fogline.discovery.linkage import scratch_for
from fogline.discovery.run import Run, Settings, count_strategies, for_each, in_era, matchups_by_era
from fogline.discovery.timeseries import MOST_LEAVES, TimeseriesResult, discover_timeseries
from fogline.errors import NotEnoughDataError
from fogline.explain.plurals import counted
from fogline.features.selection import select_eras
from fogline.progress import Progress
from fogline.rules.clock import to_loop
from fogline.studies.thesis.recovery import Recovery, score_recovery
from fogline.tables import HAS_RULES, GameSet
from fogline.workspace.store import Workspace


@dataclass(frozen=True, repr=False)
class TimeseriesRun(Run):
    results: list[TimeseriesResult]
    recoveries: dict[str, Recovery]
    """By match-up. `train` fills it."""


RESULT = TimeseriesRun


def run(store: Workspace, settings: Settings, progress: Progress) -> TimeseriesRun:
    state, stored, filters = store.state(), store.games(), settings.filters
    notes = []
    if filters.max_length is None:
        # The thesis's limit is one of StarCraft II, and a table seldom has lengths.
        is_long = HAS_RULES & (pl.col("end_loop") > to_loop(LONGEST_THESIS_GAME))
        if long := len(stored.where(is_long)):
            notes.append(f"Left out {counted(long, 'game')} longer than {LONGEST_THESIS_GAME}.")
            stored = stored.where(~is_long)
    selections = select_eras(stored, filters, settings.matchup)
    matchups, newest = matchups_by_era(selections), selections[0]
    lasts = pl.col("end_loop") >= to_loop(settings.horizon_seconds)
    largest = max(len(games.where(lasts)) for _, games in matchups.values())
    scratch = scratch_for(settings.linkage, min(largest, MOST_LEAVES))

    def cluster(title: str) -> TimeseriesResult:
        _, games = matchups[title]
        if games.sides()["side"].has_nulls():
            raise NotEnoughDataError(
                "The thesis's method compares whole games, and this table has games with only one "
                "player. Use the method openings or embedding."
            )
        return discover_timeseries(
            games,
            horizon_seconds=settings.horizon_seconds,
            seed=settings.seed,
            scratch=scratch,
            linkage=settings.linkage,
            min_share=settings.min_share,
        )

    results, failures = for_each(list(matchups), cluster, "Clustering games", progress)
    rows = pl.concat(
        in_era(result.assignments, matchups[title][0], newest.era).with_columns(
            group=pl.lit(result.matchup)
        )
        for title, result in results.items()
    )
    shown = rows.drop("era", "group"), count_strategies(rows)
    titled = [replace(result, matchup=title) for title, result in results.items()]
    notes = [*notes, *newest.notes, *failures]
    return TimeseriesRun(settings, state, rows["era"][0], notes, *shown, titled, {})


def with_recoveries(games: GameSet, clustered: TimeseriesRun, progress: Progress) -> TimeseriesRun:
    """Score how well a forest tells each game's cluster from one side, under fog, and from both."""
    results = {result.matchup: result for result in clustered.results}

    def score(title: str) -> Recovery:
        own = games.only(results[title].assignments["game_id"])
        return score_recovery(own, results[title], seed=clustered.settings.seed)

    recoveries, notes = for_each(list(results), score, "Scoring the clusters' forests", progress)
    notes = list(dict.fromkeys([*clustered.notes, *notes]))
    return replace(clustered, recoveries=recoveries, notes=notes)
