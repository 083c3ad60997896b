"""How well a game's cluster can be told from part of the game (the thesis's section 3.4).

The thesis clusters all games and then splits them, so its test games helped to make their own
labels. Here the scaling, the tree and the number of clusters come from the training games alone,
and a held-out game's label is its nearest cluster.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.model_selection import KFold

from fogline.discovery.distances import Labels
from fogline.discovery.timeseries import TimeseriesResult
from fogline.discovery.timeseries.recipe import MIN_GAMES, Recipe, cluster_series
from fogline.errors import NotEnoughDataError
from fogline.features.series import Series, game_series, series_of
from fogline.features.view import VIEW_TABLES, View, seen_counts
from fogline.notebook import Shown
from fogline.prediction.classifiers import quick_forest
from fogline.rules.clock import to_loop
from fogline.tables import WITH_VISION, GameSet
from fogline.threads import one_blas_thread

COLUMNS = ("1", "1+V", "1+V*", "2")
"""Seat 1's own pieces; with its weak or strong vision of the opponent; both players' pieces."""

_MIN_FOG_GAMES = 20
_FOLDS = 4

Classifier = Callable[[int], Any]
"""Makes an unfitted scikit-learn classifier from a seed."""


@dataclass(frozen=True)
class InformationLevels:
    """The same games as each of COLUMNS knows them."""

    columns: dict[str, Series]
    has_vision: NDArray[np.bool_]

    @property
    def full(self) -> Series:
        return self.columns["2"]

    def usable(self, column: str, games: Labels) -> Labels:
        """Those of `games` that a column may use: missing vision is not "saw nothing"."""
        return games[self.has_vision[games]] if "V" in column else games


def information_levels(games: GameSet, horizon_seconds: float, *, view: View) -> InformationLevels:
    """The columns under fog are left out if too few games have vision."""
    full = game_series(games, horizon_seconds)
    has_vision = games.games["vision"].is_in(WITH_VISION).fill_null(False).to_numpy()
    columns = {"1": replace(full, values=full.values[:, :, :1])}
    if has_vision.sum() >= _MIN_FOG_GAMES:
        scouted = _with_early_sightings(games.with_vision(), view, horizon_seconds)
        for column, strong in (("1+V", False), ("1+V*", True)):
            seen = seen_counts(scouted, full.seconds, strong=strong, view=view, pieces=full.pieces)
            values = full.values.copy()
            values[has_vision, :, 1] = series_of(scouted, seen).values[:, :, 0]
            columns[column] = replace(full, values=values)
    return InformationLevels({**columns, "2": full}, has_vision)


def _with_early_sightings(games: GameSet, view: View, horizon_seconds: float) -> GameSet:
    """Those up to the horizon are read once, for both weak and strong vision."""
    table = VIEW_TABLES[view]
    early = games.scan(table).filter(pl.col("start_loop") <= to_loop(horizon_seconds))
    return replace(games, details={**games.details, table: early.collect().lazy()})


@dataclass(frozen=True)
class Trial:
    """One split of the games, by their places in the series, with labels made in training."""

    number: int
    train: Labels
    test: Labels
    labels: Labels
    """For every game of the series; -1 for those in neither part."""


def held_out_folds(seed: int) -> KFold:
    """Splits of the thesis's 75/25 that hold out every game once."""
    return KFold(_FOLDS, shuffle=True, random_state=seed)


def trials(full: Series, horizon_seconds: float, recipe: Recipe, splitter: Any) -> Iterator[Trial]:
    """Those of a scikit-learn splitter's splits whose training games can be clustered."""
    lasting, series = np.flatnonzero(full.lasting(horizon_seconds)), full.until(horizon_seconds)
    if len(lasting) < MIN_GAMES:
        return
    for number, (train, test) in enumerate(splitter.split(lasting)):
        train, test = lasting[np.sort(train)], lasting[np.sort(test)]
        try:
            clustering = cluster_series(series.take(train), recipe)
            ward = clustering.require_clusters(horizon_seconds)
        except NotEnoughDataError:
            continue
        labels = np.full(len(full), -1)
        labels[train], labels[test] = ward.labels_, clustering.place(series.take(test))
        yield Trial(number, train, test, labels)


SCORES = pl.Schema(
    {
        "split": pl.Int64,
        "column": pl.String,
        "known_seconds": pl.Float64,
        "clusters": pl.Int64,
        "games": pl.Int64,
        "accuracy": pl.Float64,
        "baseline": pl.Float64,
    }
)


def examples(
    levels: InformationLevels, trial: Trial, column: str, known_seconds: float
) -> tuple[NDArray[np.int16], Labels, NDArray[np.int16], Labels]:
    """The training vectors and labels, then the test ones, without counts that never vary."""
    series = levels.columns[column].until(known_seconds)
    train, test = (levels.usable(column, part) for part in (trial.train, trial.test))
    X, unseen = series.take(train).vectors(), series.take(test).vectors()
    varying = (X[:1] != X).any(axis=0)
    if not varying.any():
        varying[0] = True  # A classifier needs a column, even one that tells it nothing.
    return X[:, varying], trial.labels[train], unseen[:, varying], trial.labels[test]


def score(
    levels: InformationLevels,
    splits: Iterable[Trial],
    classifier: Classifier,
    column: str,
    known_seconds: float,
    *,
    seed: int,
) -> pl.DataFrame:
    """A row of SCORES for each split. The baseline always names the largest training cluster."""
    if column not in levels.columns:
        return SCORES.to_frame()
    rows = []
    for trial in splits:
        X, labels, unseen, truth = examples(levels, trial, column, known_seconds)
        if len(truth) and len(np.unique(labels)) > 1:
            right = classifier(seed + trial.number).fit(X, labels).predict(unseen) == truth
            baseline = (truth == np.bincount(labels).argmax()).mean()
            clusters = int(trial.labels.max()) + 1
            rows.append(
                (trial.number, column, known_seconds, clusters, len(truth), right.mean(), baseline)
            )
    return pl.DataFrame(rows, SCORES, orient="row")


def summarise(scores: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Means over the rows, each a run. `adjusted` is equation 3.1, where 0 is the baseline."""
    accuracy, baseline = pl.col("accuracy"), pl.col("baseline")
    adjusted = pl.when(baseline < 1).then((accuracy - baseline) / (1 - baseline))
    return (
        scores.group_by(*by, maintain_order=True)
        .agg(
            accuracy.mean(),
            accuracy.std().alias("deviation"),
            baseline.mean(),
            pl.col("clusters").mean(),
            pl.col("games").sum().alias("predictions"),
            pl.len().alias("runs"),
            adjusted.std().alias("adjusted_deviation"),
        )
        .with_columns(adjusted=adjusted)
    )


@dataclass(frozen=True, repr=False)
class Recovery(Shown):
    """How well a match-up's clusters can be told from what one player knows."""

    matchup: str
    observer: str
    """Whose view the columns other than 2 are."""
    scores: pl.DataFrame
    """A row for each of COLUMNS that could be scored, as `summarise` gives it."""
    notes: list[str]
    view: View = "fog"
    """What counted as seen. Stored results that do not say were scored under `fog`."""


@one_blas_thread()
def score_recovery(
    games: GameSet,
    result: TimeseriesResult,
    *,
    seed: int = 0,
    trees: int = 100,
    view: View = "camera",
    max_games: int = 6_000,
) -> Recovery:
    """A random forest's accuracy on unseen games in each of COLUMNS, for the recipe of `result`.

    The thesis found the error flat beyond 100 trees.
    It counted an enemy as seen only on the player's screen, which is the `camera` view.
    """
    scored, notes = games_to_score(games.only(result.assignments["game_id"]), max_games, seed)
    horizon = result.horizon_seconds
    levels = information_levels(scored, horizon, view=view)
    folds = held_out_folds(seed)
    splits = list(trials(levels.full, horizon, result.recipe, folds))
    if len(splits) < folds.n_splits:
        notes.append(
            f"In {folds.n_splits - len(splits)} of {folds.n_splits} splits the training games "
            "had no valid clustering, so those were not scored. More replays would help."
        )
    notes += vision_notes(levels)
    forest = partial(quick_forest, trees=trees)
    scores = [score(levels, splits, forest, column, horizon, seed=seed) for column in COLUMNS]
    summary = summarise(pl.concat(scores), "column")
    return Recovery(result.matchup, levels.full.seats[0], summary, notes, view)


def games_to_score(games: GameSet, most: int, seed: int) -> tuple[GameSet, list[str]]:
    """All games or a sample, and a note if it is a sample."""
    if len(games) <= most:
        return games, []
    note = f"The classifiers use {most:,} games drawn at random from {len(games):,}."
    return games.only(games.games["game_id"].sample(most, seed=seed)), [note]


def vision_notes(levels: InformationLevels) -> list[str]:
    if "1+V" not in levels.columns:
        return [f"Fewer than {_MIN_FOG_GAMES} games have vision, so nothing is scored under fog."]
    if missing := np.count_nonzero(~levels.has_vision):
        return [
            f"Left out under fog, for lack of vision: {missing:,} of {len(levels.full):,} games."
        ]
    return []
