"""The questions about clustering that the thesis's chapter 5 leaves open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from fogline.discovery.distances import Floats, Labels
from fogline.discovery.indices import explained_variance
from fogline.discovery.timeseries import TimeseriesResult, discover_timeseries, split_cluster
from fogline.discovery.timeseries.recipe import MIN_GAMES, Recipe, cluster_series, fit_scaling
from fogline.errors import NotEnoughDataError
from fogline.features.series import Series
from fogline.notebook import Shown
from fogline.studies.thesis.recovery import held_out_folds, trials
from fogline.tables import GameSet

SYMMETRIC, SPLIT, WEIGHTED = "symmetric", "split", "weighted"
SHUFFLES = 199

_SEAT_DEPENDENCE = pl.Schema(
    {"symmetric": pl.Boolean, "agreement": pl.Float64, "lowest": pl.Float64}
)
_VARIANCE = pl.Schema(
    {"measured_on": pl.String, "games": pl.Int64}
    | dict.fromkeys(("reduction", "random_reduction", "random_highest", "p_value"), pl.Float64)
)


@dataclass(frozen=True, repr=False)
class Variant(Shown):
    """The main clustering with one thing changed."""

    result: TimeseriesResult | None
    agreement: float | None = None
    """The adjusted Rand index against the main clustering, if it is of the same games."""
    failure: str | None = None
    """Why there is no result."""


def variants(
    games: GameSet, main: TimeseriesResult, weights: dict[str, float], *, trees: int, seed: int
) -> dict[str, Variant]:
    """Symmetric seats (5.1.4), the largest cluster split (5.1.5), and weights (5.1)."""
    options: dict[str, Any] = {
        "horizon_seconds": main.horizon_seconds,
        "trees": trees,
        "seed": seed,
    }
    again = partial(discover_timeseries, games, **vars(main.recipe), **options, max_games=None)
    makers: dict[str, Callable[[], TimeseriesResult]] = {
        SYMMETRIC: partial(again, symmetric=True),
        SPLIT: partial(split_cluster, games, main, **options, max_games=None),
        WEIGHTED: partial(again, weights=weights),
    }
    found = {}
    if games.players["race"].n_unique() > 1:
        del makers[SYMMETRIC]
        reason = f"In {main.matchup} the seats go by race, so player numbers never matter."
        found[SYMMETRIC] = Variant(None, failure=reason)
    for name, make in makers.items():
        try:
            result = make()
        except NotEnoughDataError as error:
            found[name] = Variant(None, failure=str(error))
            continue
        agreement = None if name == SPLIT else adjusted_rand_score(main.labels, result.labels)
        found[name] = Variant(result, agreement)
    return found


def seat_dependence(games: Series, recipe: Recipe, *, repeats: int, seed: int = 0) -> pl.DataFrame:
    """How far a clustering survives dealing out the player numbers afresh; 1 is wholly."""
    if not games.mirror or len(games) < MIN_GAMES:
        return _SEAT_DEPENDENCE.to_frame()
    rows = []
    for symmetric in (False, True):
        rng, tried = np.random.default_rng(seed), replace(recipe, symmetric=symmetric)
        labels, agreements = cluster_series(games, tried).ward.labels_, []
        for _ in range(repeats):
            swapped = cluster_series(games.swapping(rng.random(len(games)) < 0.5), tried)
            agreements.append(adjusted_rand_score(labels, swapped.ward.labels_))
        rows.append((symmetric, np.mean(agreements), min(agreements)))
    return pl.DataFrame(rows, _SEAT_DEPENDENCE, orient="row")


def variance_reduction(
    series: Series, horizon_seconds: float, recipe: Recipe, *, seed: int = 0
) -> pl.DataFrame:
    """The share of variance that the clusters remove, against random splits of their sizes (5.6).

    Games are held out in four folds and placed by the others' clusters. Up to the horizon the
    clusters are bound to win, as they are made from those counts; what follows is the harder test.
    """
    folds = list(trials(series, horizon_seconds, recipe, held_out_folds(seed)))
    before, whole = series.until(horizon_seconds), series.until(2 * horizon_seconds)
    times = len(before.seconds)
    after = replace(whole, values=whole.values[:, times:], seconds=whole.seconds[times:])
    rng, rows = np.random.default_rng(seed), []
    for name, part in (("up to the horizon", before), ("as long again after it", after)):
        if not folds or not part.seconds:
            continue
        shares = [
            _against_shuffles(
                fit_scaling(part.take(fold.train), recipe).vectors(part.take(fold.test)),
                fold.labels[fold.test],
                rng,
            )
            for fold in folds
        ]
        real, *random = np.nan_to_num(shares).mean(axis=0)
        p_value = (1 + np.count_nonzero(np.array(random) >= real)) / (1 + SHUFFLES)
        games = sum(len(fold.test) for fold in folds)
        rows.append((name, games, real, np.mean(random), max(random), p_value))
    return pl.DataFrame(rows, _VARIANCE, orient="row")


def _against_shuffles(X: Floats, labels: Labels, rng: np.random.Generator) -> list[float]:
    shuffled = (rng.permutation(labels) for _ in range(SHUFFLES))
    return [explained_variance(X, split) for split in (labels, *shuffled)]
