"""The thesis's whole protocol, for the games of one match-up."""

from dataclasses import dataclass, replace

import polars as pl

from fogline.discovery.linkage import check_linkage
from fogline.discovery.timeseries import Recipe, TimeseriesResult, discover_timeseries
from fogline.errors import NotEnoughDataError
from fogline.features.series import game_series
from fogline.notebook import Shown
from fogline.progress import Progress, silent
from fogline.rules.clock import clock
from fogline.studies.thesis.accuracy import Experiments, levels_in_both_views
from fogline.studies.thesis.open_questions import (
    Variant,
    seat_dependence,
    variance_reduction,
    variants,
)
from fogline.studies.thesis.protocol import Protocol
from fogline.studies.thesis.recovery import games_to_score, vision_notes
from fogline.studies.thesis.sweep import Sweep, games_remaining, mds, sweep
from fogline.tables import GameSet

__all__ = ["Protocol", "ThesisStudy", "study_thesis"]


@dataclass(frozen=True, repr=False)
class ThesisStudy(Shown):
    """Every result of the protocol. `tables` names them by the thesis's figures and tables."""

    protocol: Protocol
    observer: str
    """Whose view the columns other than 2 are."""
    remaining: pl.DataFrame
    sweep: Sweep
    clustering: TimeseriesResult
    mds: pl.DataFrame
    by_trees: pl.DataFrame
    by_information: pl.DataFrame
    by_horizon: pl.DataFrame
    by_knowledge: pl.DataFrame
    search: pl.DataFrame
    variants: dict[str, Variant]
    seat_dependence: pl.DataFrame
    variance: pl.DataFrame
    notes: list[str]

    def tables(self) -> dict[str, pl.DataFrame]:
        """The numbers behind every figure and table, by file name."""
        main = self.clustering
        varied = [
            variant.result.clusters.select(pl.lit(name).alias("variant"), pl.all())
            for name, variant in {"main": Variant(main), **self.variants}.items()
            if variant.result
        ]
        return {
            "figure-3.1-error-by-trees": self.by_trees,
            "figure-4.1-best-clustering": self.sweep.horizons,
            "figure-4.2-index": self.sweep.cuts,
            "figure-4.3-tree": pl.DataFrame(
                main.tree, ["left", "right", "height", "games"], orient="row"
            ),
            "figure-4.4-mds": self.mds,
            "figure-4.5-4.6-accuracy-by-horizon": self.by_horizon,
            "figure-4.7-4.8-accuracy-by-time-known": self.by_knowledge,
            "figure-4.9-4.14-importance-by-piece": main.importance_by("seat", "piece"),
            "figure-4.15-4.22-mean-curves": main.profiles,
            "figure-4.23-importance-by-time": main.importance_by("seconds"),
            "figure-A.5-games-remaining": self.remaining,
            "table-4.1-accuracy": self.by_information,
            "table-4.2-clusters": main.clusters,
            "assignments": main.assignments,
            "variants": pl.concat(varied),
            "seat-dependence": self.seat_dependence,
            "search": self.search,
            "variance": self.variance,
        }


def study_thesis(
    games: GameSet,
    recipe: Recipe | None = None,
    protocol: Protocol | None = None,
    *,
    of_any_length: GameSet | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> ThesisStudy:
    """Every game goes into the trees, so a linkage that memory cannot hold is refused at once.

    `of_any_length` are the games before a length filter, for the plot of games remaining.
    Raises UsageError for bad settings, and NotEnoughDataError if no horizon can be clustered.
    """
    recipe, protocol = recipe or Recipe(), protocol or Protocol()
    replace(recipe, weights=protocol.trial_weights)  # Refuses bad weights before the long work.
    if games.sides()["side"].has_nulls():
        raise NotEnoughDataError(
            "The thesis compares whole games, and this table has games with only one player. "
            "The embedding study needs no opponents."
        )
    check_linkage(recipe.linkage, len(games))
    series = game_series(games, protocol.last_horizon_seconds)
    swept, notes = sweep(series, recipe, progress), []
    wanted = protocol.horizon_seconds
    horizon = min(swept.clustered, key=lambda seconds: abs(seconds - wanted))
    if horizon != wanted:
        notes.append(
            f"{clock(wanted)} could not be clustered, so the details are of the "
            f"nearest horizon that could, {clock(horizon)}."
        )
        protocol = replace(protocol, horizon_seconds=horizon)

    task = "Explaining the clusters"
    progress(task, 0, 2)
    clustering = discover_timeseries(
        games,
        horizon_seconds=horizon,
        seed=seed,
        trees=protocol.trees,
        max_games=None,
        **vars(recipe),
    )
    progress(task, 1, 2)
    varied = variants(games, clustering, protocol.trial_weights, trees=protocol.trees, seed=seed)
    layout = mds(series, clustering, seed=seed)
    scored, sampling = games_to_score(games, protocol.max_scored, seed)
    levels = levels_in_both_views(scored, protocol)
    seats = seat_dependence(levels.full.at(horizon), recipe, repeats=protocol.repeats, seed=seed)
    variance = variance_reduction(levels.full, horizon, recipe, seed=seed)
    progress(task, 2, 2)

    experiments = Experiments(levels, recipe, protocol, seed, jobs, progress)
    return ThesisStudy(
        protocol=protocol,
        observer=series.seats[0],
        remaining=games_remaining(of_any_length or games),
        sweep=swept,
        clustering=clustering,
        mds=layout,
        by_information=experiments.by_information(),
        by_trees=experiments.by_trees(),
        by_horizon=experiments.by_horizon(swept.clustered),
        by_knowledge=experiments.by_knowledge(),
        search=experiments.search(),
        variants=varied,
        seat_dependence=seats,
        variance=variance,
        notes=[*notes, *clustering.notes, *sampling, *vision_notes(levels)],
    )
