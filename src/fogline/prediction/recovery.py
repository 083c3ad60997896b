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
from fogline.features.view import View, seen_counts
from fogline.prediction.classifiers import thesis_forest
from fogline.tables import WITH_VISION, GameSet

COLUMNS = ("1", "1+V", "1+V*", "2")
"""Seat 1's own pieces; with its weak or strong vision of the opponent; both players' pieces."""

_MIN_FOG_GAMES = 20

Classifier = Callable[[int], Any]
"""Makes an unfitted scikit-learn classifier from a seed."""


@dataclass(frozen=True)
class Evidence:
    """The same games as each of COLUMNS knows them."""

    columns: dict[str, Series]
    has_vision: NDArray[np.bool_]

    @property
    def full(self) -> Series:
        return self.columns["2"]

    def usable(self, column: str, games: Labels) -> Labels:
        """Those of `games` that a column may use: missing vision is not "saw nothing"."""
        return games[self.has_vision[games]] if "V" in column else games


def gather_evidence(games: GameSet, horizon_seconds: float, *, view: View = "fog") -> Evidence:
    full = game_series(games, horizon_seconds)
    has_vision = games.games["vision"].is_in(WITH_VISION).fill_null(False).to_numpy()
    columns = {"1": replace(full, values=full.values[:, :, :1])}
    if has_vision.sum() >= _MIN_FOG_GAMES:
        scouted = games.with_vision()
        for column, strong in (("1+V", False), ("1+V*", True)):
            seen = seen_counts(scouted, full.seconds, strong=strong, view=view, pieces=full.pieces)
            values = full.values.copy()
            values[has_vision, :, 1] = series_of(scouted, seen).values[:, :, 0]
            columns[column] = replace(full, values=values)
    return Evidence({**columns, "2": full}, has_vision)


@dataclass(frozen=True)
class Trial:
    """One split of the games, by their places in the Evidence, with labels made in training."""

    number: int
    train: Labels
    test: Labels
    labels: Labels
    """For every game of the Evidence; -1 for those in neither part."""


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
    evidence: Evidence, trial: Trial, column: str, known_seconds: float
) -> tuple[NDArray[np.int16], Labels, NDArray[np.int16], Labels]:
    """The training vectors and labels, then the test ones, without counts that never vary."""
    series = evidence.columns[column].until(known_seconds)
    train, test = (evidence.usable(column, part) for part in (trial.train, trial.test))
    X, unseen = series.take(train).vectors(), series.take(test).vectors()
    varying = (X[:1] != X).any(axis=0)
    varying[0] |= not varying.any()
    return X[:, varying], trial.labels[train], unseen[:, varying], trial.labels[test]


def score(
    evidence: Evidence,
    splits: Iterable[Trial],
    classifier: Classifier,
    column: str,
    known_seconds: float,
    *,
    seed: int,
) -> pl.DataFrame:
    """A row of SCORES for each split. The baseline always names the largest training cluster."""
    rows = []
    for trial in splits if column in evidence.columns else ():
        X, labels, unseen, truth = examples(evidence, trial, column, known_seconds)
        if len(truth) and len(np.unique(labels)) > 1:
            right = classifier(seed + trial.number).fit(X, labels).predict(unseen) == truth
            easy = truth == np.bincount(labels).argmax()
            sizes = (int(trial.labels.max()) + 1, len(truth))
            rows.append((trial.number, column, known_seconds, *sizes, right.mean(), easy.mean()))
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


@dataclass(frozen=True)
class Recovery:
    matchup: str
    observer: str
    """Whose view the columns other than 2 are."""
    scores: pl.DataFrame
    """A row for each of COLUMNS that could be scored, as `summarise` gives it."""
    notes: list[str]


def score_recovery(
    games: GameSet,
    result: TimeseriesResult,
    *,
    seed: int = 0,
    trees: int = 100,
    view: View = "fog",
    max_games: int = 6_000,
) -> Recovery:
    """A random forest's accuracy on unseen games in each of COLUMNS, for the recipe of `result`.

    Four 75/25 splits hold out every game once. The thesis found the error flat beyond 100 trees.
    """
    scored, notes = games_to_score(games.only(result.assignments["game_id"]), max_games, seed)
    horizon = result.horizon_seconds
    evidence = gather_evidence(scored, horizon, view=view)
    folds = KFold(4, shuffle=True, random_state=seed)
    splits = list(trials(evidence.full, horizon, result.recipe, folds))
    if len(splits) < folds.n_splits:
        notes.append(
            f"In {folds.n_splits - len(splits)} of {folds.n_splits} splits the training games "
            "had no valid clustering, so those were not scored. More replays would help."
        )
    notes += vision_notes(evidence)
    forest = partial(thesis_forest, trees=trees)
    scores = [score(evidence, splits, forest, column, horizon, seed=seed) for column in COLUMNS]
    summary = summarise(pl.concat(scores), "column")
    return Recovery(result.matchup, evidence.full.seats[0], summary, notes)


def games_to_score(games: GameSet, most: int, seed: int) -> tuple[GameSet, list[str]]:
    """All games or a sample, and a note if it is a sample."""
    if len(games) <= most:
        return games, []
    note = f"The classifiers use {most:,} games drawn at random from {len(games):,}."
    return games.only(games.games["game_id"].sample(most, seed=seed)), [note]


def vision_notes(evidence: Evidence) -> list[str]:
    if "1+V" not in evidence.columns:
        return [f"Fewer than {_MIN_FOG_GAMES} games have vision, so nothing is scored under fog."]
    if missing := np.count_nonzero(~evidence.has_vision):
        return [
            f"Left out under fog, for lack of vision: {missing:,} of {len(evidence.full):,} games."
        ]
    return []
