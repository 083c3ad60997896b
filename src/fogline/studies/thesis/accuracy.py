"""The classifiers' experiments (the thesis's 3.3, 3.4 and 4.2), and a search for better (5.2.3)."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from joblib import Parallel, cpu_count, delayed
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from fogline.discovery.timeseries.recipe import Recipe
from fogline.prediction.classifiers import penalty_setting
from fogline.progress import Progress, silent
from fogline.studies.thesis.protocol import FOREST, LINEAR, NETWORK, PLAIN_NETWORK, Protocol
from fogline.studies.thesis.recovery import (
    InformationLevels,
    Trial,
    examples,
    information_levels,
    score,
    summarise,
    trials,
)
from fogline.tables import GameSet

GRIDS: dict[str, dict[str, list[Any]]] = {
    FOREST: {"max_features": ["sqrt", 0.3], "min_samples_leaf": [1, 3]},
    NETWORK: {
        "networkclassifier__hidden": [(8, 4), (32, 16), (64,)],
        "networkclassifier__learning_rate": [0.0005, 0.003],
        "networkclassifier__stopping_delta": [0.02, 0.002],
    },
    LINEAR: {
        f"logisticregression__{name}": [penalty_setting(size)[name] for size in (10, 1, 0.1, 0.01)]
        for name in penalty_setting(1)
    },
}
_SEARCH = pl.Schema(
    dict.fromkeys(("model", "column"), pl.String)
    | {"split": pl.Int64}
    | dict.fromkeys(("baseline", "default", "tuned"), pl.Float64)
    | {"chosen": pl.String}
)
_SEARCH_FOLDS = 3
_MOST_JOBS = 8
"""Each job may hold a distance matrix."""


def levels_in_both_views(games: GameSet, protocol: Protocol) -> InformationLevels:
    """The protocol's view, and then the other's columns under names such as `1+V (fog)`."""
    main, other = (
        information_levels(games, protocol.last_horizon_seconds, view=view)
        for view in (protocol.view, protocol.other_view)
    )
    beside = {
        f"{column} ({protocol.other_view})": series
        for column, series in other.columns.items()
        if "V" in column
    }
    return replace(main, columns=main.columns | beside)


@dataclass(frozen=True)
class Experiments:
    """Each method is one experiment, and returns its table."""

    levels: InformationLevels
    recipe: Recipe
    protocol: Protocol
    seed: int = 0
    jobs: int | None = None
    progress: Progress = silent

    def by_information(self) -> pl.DataFrame:
        """Table 4.1 for each level of information, also for a linear model and plain epochs."""
        horizon, models = self.protocol.horizon_seconds, (NETWORK, FOREST, LINEAR, PLAIN_NETWORK)
        cases = [(model, column, horizon) for model in models for column in self.levels.columns]
        return self._at_horizon("Accuracy by information", cases, self.protocol.repeats)

    def by_knowledge(self) -> pl.DataFrame:
        """Figures 4.7 and 4.8: the horizon's clusters, from the game up to other times."""
        known = self.levels.full.until(2 * self.protocol.horizon_seconds).seconds
        cases = [
            (of, column, t) for of in (FOREST, NETWORK) for column in ("2", "1+V*") for t in known
        ]
        return self._at_horizon("Accuracy as a game unfolds", cases, self.protocol.curve_repeats)

    def by_horizon(self, horizons: Sequence[float]) -> pl.DataFrame:
        """Figures 4.5 and 4.6: each horizon's own clusters, from complete information."""
        full = InformationLevels({"2": self.levels.full}, self.levels.has_vision)
        shared = (full, self.recipe, self.protocol, self.seed)
        calls = [(*shared, model, seconds) for model in (FOREST, NETWORK) for seconds in horizons]
        return self._run("Accuracy at every horizon", _score_horizon, calls)

    def by_trees(self) -> pl.DataFrame:
        """Figure 3.1: the error of the first trees of a forest twice the usual size."""
        errors = []
        for trial in self._splits(FOREST, self.protocol.curve_repeats):
            X, labels, unseen, truth = examples(self.levels, trial, "2", self._horizon)
            forest = self.protocol.classifier(FOREST)(self.seed + trial.number)
            forest.set_params(n_estimators=2 * self.protocol.trees).fit(X, labels)
            votes = forest.votes(unseen).cumsum(axis=0)
            errors.append((forest.classes_[votes.argmax(axis=2)] != truth).mean(axis=1))
        error = np.mean(errors, axis=0) if errors else np.empty(0)
        return pl.DataFrame({"trees": np.arange(len(error)) + 1, "error": error})

    def search(self) -> pl.DataFrame:
        """For each model and split: test accuracy before and after a search in its training games.

        It uses one player's view with strong vision where there is any, as the harder question.
        """
        column = "1+V*" if "1+V*" in self.levels.columns else "2"
        splits = self._splits(FOREST, self.protocol.curve_repeats) if self.protocol.search else []
        shared = (self.levels, self.protocol, self.seed, column)
        calls = [(*shared, model, trial) for model in GRIDS for trial in splits]
        return (
            self._run("Searching hyper-parameters", _search, calls) if calls else _SEARCH.to_frame()
        )

    @property
    def _horizon(self) -> float:
        return self.protocol.horizon_seconds

    @cached_property
    def _trials(self) -> dict[int, list[Trial]]:
        runs = max(self.protocol.repeats, self.protocol.curve_repeats)
        splitters = {
            self.protocol.splits_per_run(model): self.protocol.splitter(model, runs, self.seed)
            for model in (FOREST, NETWORK)
        }
        full = self.levels.full
        return {
            per_run: list(trials(full, self._horizon, self.recipe, splitter))
            for per_run, splitter in splitters.items()
        }

    def _splits(self, model: str, runs: int) -> list[Trial]:
        per_run = self.protocol.splits_per_run(model)
        return [trial for trial in self._trials[per_run] if trial.number < runs * per_run]

    def _at_horizon(
        self, task: str, cases: list[tuple[str, str, float]], runs: int
    ) -> pl.DataFrame:
        self.progress(task, 0, len(cases))
        shared = (self.levels, self.protocol, self.seed)
        calls = [(*shared, self._splits(case[0], runs), *case) for case in cases]
        return self._run(task, _score_model, calls)

    def _run(
        self, task: str, function: Callable[..., pl.DataFrame], calls: list[tuple[Any, ...]]
    ) -> pl.DataFrame:
        parallel = Parallel(self.jobs or min(cpu_count(), _MOST_JOBS), return_as="generator")
        self.progress(task, 0, len(calls))
        tables = []
        for table in parallel(delayed(function)(*call) for call in calls):
            tables.append(table)
            self.progress(task, len(tables), len(calls))
        return pl.concat(tables)


def _score_model(
    levels: InformationLevels,
    protocol: Protocol,
    seed: int,
    splits: list[Trial],
    model: str,
    column: str,
    known_seconds: float,
) -> pl.DataFrame:
    scores = score(levels, splits, protocol.classifier(model), column, known_seconds, seed=seed)
    run = pl.col("split") // protocol.splits_per_run(model)
    runs = scores.group_by(run, "column", "known_seconds", maintain_order=True).agg(
        pl.col("accuracy", "baseline", "clusters").mean(), pl.col("games").sum()
    )
    return summarise(runs.with_columns(model=pl.lit(model)), "model", "column", "known_seconds")


def _score_horizon(
    levels: InformationLevels,
    recipe: Recipe,
    protocol: Protocol,
    seed: int,
    model: str,
    seconds: float,
) -> pl.DataFrame:
    splitter = protocol.splitter(model, protocol.curve_repeats, seed)
    splits = list(trials(levels.full, seconds, recipe, splitter))
    return _score_model(levels, protocol, seed, splits, model, "2", seconds)


def _search(
    levels: InformationLevels, protocol: Protocol, seed: int, column: str, model: str, trial: Trial
) -> pl.DataFrame:
    horizon, classifier = protocol.horizon_seconds, protocol.classifier(model)
    X, labels, unseen, truth = examples(levels, trial, column, horizon)
    if not len(truth) or np.count_nonzero(np.bincount(labels) > 1) < 2:
        return _SEARCH.to_frame()
    # Dealing each cluster out in turn keeps even a tiny one in every training fold.
    ranks = np.argsort(np.argsort(labels, kind="stable"))
    folds = PredefinedSplit(ranks % _SEARCH_FOLDS)
    tuned = GridSearchCV(classifier(seed + trial.number), GRIDS[model], cv=folds).fit(X, labels)
    chosen = (f"{name.split('__')[-1]} {json.dumps(of)}" for name, of in tuned.best_params_.items())
    default = score(levels, [trial], classifier, column, horizon, seed=seed)
    accuracies = (*default.select("baseline", "accuracy").row(0), tuned.score(unseen, truth))
    row = (model, column, trial.number, *accuracies, ", ".join(chosen).replace('"', ""))
    return pl.DataFrame([row], _SEARCH, orient="row")
