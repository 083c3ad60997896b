"""Clustering at every horizon, and pictures of the data (the thesis's 4.1 and A.3)."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.manifold import MDS

from fogline.discovery.distances import Labels, between, points_for
from fogline.discovery.linkage import distance_of, scratch_for
from fogline.discovery.timeseries import TimeseriesResult, cut_table
from fogline.discovery.timeseries.recipe import Recipe, cluster_series, fit_scaling
from fogline.errors import NotEnoughDataError
from fogline.features.series import Series
from fogline.notebook import Shown
from fogline.progress import Progress, silent, tracked
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import GameSet

MDS_GAMES = 1_000
_REMAINING_STEP_SECONDS = 10

_HORIZONS = pl.Schema(
    {
        "seconds": pl.Float64,
        "games": pl.Int64,
        "clusters": pl.Int64,
        "index": pl.Float64,
        "largest_share": pl.Float64,
        "left_out": pl.String,
    }
)


@dataclass(frozen=True, repr=False)
class Sweep(Shown):
    horizons: pl.DataFrame
    """A row for each: games, and the best cut's clusters and index or why it is `left_out`."""
    cuts: pl.DataFrame
    """By seconds and clusters: index, smallest_share, valid."""
    labels: list[Labels]
    """For each horizon, the clusters of the games that last until then; empty if left out."""

    @property
    def clustered(self) -> list[float]:
        return self.horizons.drop_nulls("clusters")["seconds"].to_list()


def sweep(series: Series, recipe: Recipe, progress: Progress = silent) -> Sweep:
    """Cluster at each of the series' times after the start.

    Raises NotEnoughDataError if none can be clustered, and UsageError if memory is too small.
    """
    rows: list[tuple[object, ...]] = []
    cuts, labels = [], []
    scratch = scratch_for(recipe.linkage, len(series))
    for seconds in tracked(series.seconds[1:], "Clustering at every horizon", progress):
        games = series.at(seconds)
        try:
            clustering = cluster_series(games, recipe, scratch=scratch)
            cuts.append(
                cut_table(clustering.ward).select(pl.lit(seconds).alias("seconds"), pl.all())
            )
            ward = clustering.require_clusters(seconds)
        except NotEnoughDataError as error:
            rows.append((seconds, len(games), None, None, None, str(error)))
            labels.append(np.empty(0, np.intp))
            continue
        index = cuts[-1].filter(clusters=ward.n_clusters_)["index"].item()
        largest_share = (ward.labels_ == 0).mean()
        rows.append((seconds, len(games), ward.n_clusters_, index, largest_share, None))
        labels.append(ward.labels_)
    if not any(map(len, labels)):
        raise NotEnoughDataError(f"No horizon can be clustered. {rows[0][-1]}")
    return Sweep(pl.DataFrame(rows, _HORIZONS, orient="row"), pl.concat(cuts), labels)


def games_remaining(games: GameSet) -> pl.DataFrame:
    """How many games are still being played, every 10 s (figure A.5)."""
    lengths = np.sort(games.games["end_loop"].to_numpy() / LOOPS_PER_SECOND)
    step = _REMAINING_STEP_SECONDS
    seconds = np.arange(step, lengths[-1] + 2 * step, step)
    return pl.DataFrame(
        {"seconds": seconds, "games": len(lengths) - np.searchsorted(lengths, seconds)}
    )


def mds(series: Series, result: TimeseriesResult, *, seed: int = 0) -> pl.DataFrame:
    """Up to MDS_GAMES of the clustered games in 3 dimensions that keep their distances (4.4)."""
    games, distance = series.at(result.horizon_seconds), distance_of(result.recipe.linkage)
    chosen = np.sort(np.random.default_rng(seed).permutation(len(games))[:MDS_GAMES])
    points = points_for(fit_scaling(games, result.recipe).vectors(games.take(chosen)), distance)
    upper = np.triu(between(points, points, distance).clip(min=0), 1)
    scaling = MDS(3, metric="precomputed", init="random", n_init=1, random_state=seed)
    x, y, z = scaling.fit_transform(upper + upper.T).T
    ids = result.assignments["game_id"].gather(chosen)
    return pl.DataFrame(
        {"game_id": ids, "cluster": result.labels[chosen] + 1, "x": x, "y": y, "z": z}
    )
