"""Whole games, clustered by how both players' piece counts develop.

After Enström et al., Clustering and Classification of Time Series in Real-Time Strategy Games
(Chalmers, 2019), which the rest of Fogline calls the thesis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fogline.defaults import THESIS_SECONDS
from fogline.discovery.distances import Floats, Labels
from fogline.discovery.linkage import check_linkage, needs_matrix
from fogline.discovery.timeseries.profiles import FOREST_GAMES, importances, play_of, profile_table
from fogline.discovery.timeseries.recipe import MIN_GAMES, Clustering, Recipe, cluster_series
from fogline.discovery.ward import WardClusterer
from fogline.errors import UsageError
from fogline.features.series import Series, game_series, matchup_in
from fogline.notebook import Shown
from fogline.rules.clock import clock, to_loop
from fogline.tables import ASSIGNMENTS, GameSet, conform

__all__ = ["Recipe", "TimeseriesResult", "discover_timeseries", "split_cluster"]

METHOD = "timeseries"
MOST_LEAVES = 15_000
"""The default of `max_games`. Their matrix takes 1.8 GB."""


@dataclass(frozen=True, repr=False)
class TimeseriesResult(Shown):
    """One match-up's clusters of games. They are numbered from 1, the largest first."""

    matchup: str
    horizon_seconds: float
    recipe: Recipe
    seats: tuple[str, ...]
    """What seats 1 and 2 are called."""
    assignments: pl.DataFrame
    """A row of ASSIGNMENTS for each game that lasts until the horizon."""
    clusters: pl.DataFrame
    """cluster, strategy, games, share, and what each seat does: seat_1, seat_2 (or null)."""
    cuts: pl.DataFrame
    """For each cut of the tree: clusters, index, smallest_share, valid."""
    profiles: pl.DataFrame
    """By cluster, seat, piece and seconds: importance, mean_count, share_with_any."""
    tree: Floats
    """Shape (leaf - 1, 4), in SciPy's linkage format."""
    leaves: Labels
    """The row of `assignments` at each leaf of `tree`."""
    notes: list[str]

    @property
    def index(self) -> float:
        """Dunn's index of the chosen cut."""
        return self.cuts.filter(clusters=self.clusters.height)["index"].item()

    @property
    def labels(self) -> Labels:
        """Each assigned game's row in `clusters`."""
        names = pl.Enum(self.clusters["strategy"])
        return self.assignments["strategy"].cast(names).to_physical().to_numpy().astype(np.intp)

    def importance_by(self, *columns: str) -> pl.DataFrame:
        """Each cluster's importances, summed by `seat` and `piece`, or by `seconds`."""
        groups = self.profiles.group_by("cluster", *columns, maintain_order=True)
        return groups.agg(pl.col("importance").sum())


def discover_timeseries(
    games: GameSet,
    *,
    horizon_seconds: float = THESIS_SECONDS,
    seed: int = 0,
    trees: int = 300,
    max_games: int | None = MOST_LEAVES,
    scratch: Floats | None = None,
    **settings: Any,
) -> TimeseriesResult:
    """Cluster the games of one match-up that last until the horizon, and explain the clusters.

    `settings` are the fields of Recipe, such as `linkage="chord"`. A linkage that needs a matrix
    builds its tree from at most `max_games`, drawn at random, and places the rest. `scratch` is
    as for `linkage.ward`. Raises NotEnoughDataError if there are too few games or no cut of the
    tree is valid, and UsageError for a bad setting or for games of several match-ups.
    """
    recipe, matchup = Recipe(**settings), matchup_in(games)
    if trees < 1 or (max_games is not None and max_games < MIN_GAMES):
        raise UsageError(f"trees must be 1 or more, and max_games {MIN_GAMES} or more.")
    lasting = games.where(pl.col("end_loop") >= to_loop(horizon_seconds))
    count, horizon, notes = len(lasting), clock(horizon_seconds), []
    if count < len(games):
        notes.append(
            f"Left out {len(games) - count:,} of {len(games):,} games: ended before {horizon}."
        )
    leaves = np.arange(count)
    if max_games and count > max_games and needs_matrix(recipe.linkage):
        leaves = np.sort(np.random.default_rng(seed).choice(count, max_games, replace=False))
        notes.append(
            f"The tree is of {max_games:,} games drawn at random from {count:,}, and the others "
            "joined their nearest cluster. The chord linkage puts every game in the tree."
        )
    if scratch is None:
        check_linkage(recipe.linkage, len(leaves))
    series = game_series(games, horizon_seconds).at(horizon_seconds)
    clustering = cluster_series(series.take(leaves), recipe, scratch=scratch)
    clustering.require_clusters(horizon_seconds)
    labels = np.full(count, -1)
    labels[leaves] = clustering.ward.labels_
    if len(leaves) < count:
        labels[labels < 0] = clustering.place(series.take(labels < 0))

    if count > FOREST_GAMES:
        notes.append(f"Each tree behind the importances learned from {FOREST_GAMES:,} games.")
    series = clustering.scaling.seated(series)
    importance = importances(series, labels, trees=trees, seed=seed)
    clusters = _cluster_table(matchup, series, labels, importance)
    assigned = {
        "game_id": lasting.games["game_id"],
        "strategy": clusters["strategy"].gather(labels),
    }
    return TimeseriesResult(
        matchup=matchup,
        horizon_seconds=float(horizon_seconds),
        recipe=recipe,
        seats=_seats(series, clustering),
        assignments=conform(pl.DataFrame({**assigned, "method": METHOD}), ASSIGNMENTS),
        clusters=clusters,
        cuts=cut_table(clustering.ward),
        profiles=profile_table(series, labels, importance),
        tree=clustering.ward.tree_,
        leaves=leaves,
        notes=notes,
    )


def split_cluster(
    games: GameSet, result: TimeseriesResult, cluster: int = 1, **options: Any
) -> TimeseriesResult:
    """Cluster one cluster's games afresh, by default the largest's (the thesis's section 5.1.5).

    The scaling and the minimum share are then those of its own games. `options` are as for
    `discover_timeseries`, and default to the settings of `result`.
    """
    if not 1 <= cluster <= result.clusters.height:
        raise UsageError(f"There is no cluster {cluster}: they are 1 to {result.clusters.height}.")
    members = games.only(result.assignments["game_id"].filter(result.labels == cluster - 1))
    settings = {**vars(result.recipe), "horizon_seconds": result.horizon_seconds, **options}
    return discover_timeseries(members, **settings)


def cut_table(ward: WardClusterer) -> pl.DataFrame:
    """`TimeseriesResult.cuts`, from a fitted clusterer."""
    return pl.DataFrame(
        {
            "clusters": np.arange(len(ward.indices_)) + 2,
            "index": ward.indices_,
            "smallest_share": ward.smallest_shares_,
            "valid": ward.smallest_shares_ >= ward.min_share,
        }
    )


def _seats(series: Series, clustering: Clustering) -> tuple[str, ...]:
    return series.seats if clustering.scaling.mean is None else ("Odder player", "Other player")


def _cluster_table(
    matchup: str, series: Series, labels: Labels, importance: Floats
) -> pl.DataFrame:
    rows = []
    for cluster, size in enumerate(np.bincount(labels).tolist()):
        plays = [
            play_of(series.values[:, :, seat], labels == cluster, weights, series.pieces)
            for seat, weights in enumerate(importance[cluster].swapaxes(0, 1))
        ]
        summary = " vs ".join(play or "any" for play in plays) if any(plays) else "mixed"
        name = f"{matchup} {cluster + 1}: {summary}"
        rows.append((cluster + 1, name, size, size / len(labels), *plays))
    schema = {"cluster": int, "strategy": str, "games": int, "share": float}
    return pl.DataFrame(rows, schema | {"seat_1": str, "seat_2": str}, orient="row")
