"""`discover --method timeseries`: the thesis's clusters of whole games."""

from dataclasses import dataclass, replace

import polars as pl

from fogline.defaults import LONGEST_THESIS_GAME
from fogline.discovery.timeseries import TimeseriesResult, discover_timeseries
from fogline.errors import NotEnoughDataError
from fogline.features.selection import select
from fogline.methods.run import Run, Settings, count_strategies, for_each_matchup
from fogline.prediction.recovery import Recovery, score_recovery
from fogline.progress import Progress
from fogline.tables import TABLE, GameSet
from fogline.workspace.store import Workspace


@dataclass(frozen=True)
class TimeseriesRun(Run):
    results: list[TimeseriesResult]
    recoveries: dict[str, Recovery]
    """By match-up. `train` fills it."""


RESULT = TimeseriesRun


def run(store: Workspace, settings: Settings, progress: Progress) -> TimeseriesRun:
    state, stored, filters = store.state(), store.games(), settings.filters
    selection = select(stored, filters, settings.matchup)
    if filters.max_length is None and selection.era != TABLE:  # A table seldom has lengths.
        selection = select(
            stored, replace(filters, max_length=LONGEST_THESIS_GAME), settings.matchup
        )

    def cluster(games: GameSet) -> TimeseriesResult:
        if games.sides()["side"].has_nulls():
            raise NotEnoughDataError(
                "The thesis's method compares whole games, and this table has games with only one "
                "player. Use the method openings or embedding."
            )
        return discover_timeseries(
            games,
            horizon_seconds=settings.horizon_seconds,
            seed=settings.seed,
            linkage=settings.linkage,
            min_share=settings.min_share,
        )

    results, notes = for_each_matchup(selection.games, cluster, "Clustering games", progress)
    rows = pl.concat(r.assignments.with_columns(group=pl.lit(r.matchup)) for r in results)
    strategies = count_strategies(rows, rows["group"])
    notes = [*selection.notes, *notes]
    return TimeseriesRun(
        settings, state, selection.era, notes, rows.drop("group"), strategies, results, {}
    )


def with_recoveries(games: GameSet, clustered: TimeseriesRun, progress: Progress) -> TimeseriesRun:
    """Score how well a forest tells each game's cluster from one side, under fog, and from both."""
    results = {result.matchup: result for result in clustered.results}

    def score(own: GameSet) -> Recovery:
        return score_recovery(own, results[own.games["matchup"][0]], seed=clustered.settings.seed)

    assigned = games.only(clustered.assignments["game_id"])
    recoveries, notes = for_each_matchup(assigned, score, "Scoring the clusters' forests", progress)
    return replace(
        clustered,
        recoveries={recovery.matchup: recovery for recovery in recoveries},
        notes=list(dict.fromkeys([*clustered.notes, *notes])),
    )
