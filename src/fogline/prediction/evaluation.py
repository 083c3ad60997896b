"""Scoring the predictor on games that neither it nor its openings were fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.explain.book import fit_tree, name_tree
from fogline.prediction.evidence import Floats, knowledge_at
from fogline.prediction.learning import MEMBERS, fit_side
from fogline.prediction.lessons import GRID, Lessons, classes_of
from fogline.prediction.model import NO_OPENING, Evaluation, SideModel, tech_pieces
from fogline.prediction.timeline import BEYOND_HORIZON, STEP_SECONDS, timeline_rows

FOGLINE, MAJORITY, NO_FOG = "Fogline", "Majority class", "No fog"
FOREST, NETWORK = "Thesis forest", "Thesis network"

_LEAST_PROBABILITY = 1e-3  # So that a forest's vote of none out of 300 costs a finite loss.
_BINS = 10


@dataclass(frozen=True)
class Trial:
    """One side's training and test parts, with the openings and the model of the first."""

    held_out: str
    train: Lessons
    test: Lessons
    tree: OpeningTree
    model: SideModel

    @property
    def moments(self) -> list[float]:
        horizon = self.tree.space.horizon_seconds
        steps = range(STEP_SECONDS, int(horizon) + BEYOND_HORIZON + 1, STEP_SECONDS)
        return sorted({*map(float, steps), horizon})

    @cached_property
    def actual(self) -> NDArray[np.intp]:
        """The class of each test player's enemy."""
        return classes_of(self.tree, self.test.builds)

    def guesses(self, model: str, seconds: float, chances: Floats) -> pl.DataFrame:
        """A row for each test player."""
        return pl.DataFrame(
            {
                "actual": self.actual,
                "predicted": chances.argmax(axis=1),
                "confidence": chances.max(axis=1).astype(float),
                "chance": chances[np.arange(len(chances)), self.actual].astype(float),
            }
        ).with_columns(
            held_out=pl.lit(self.held_out),
            model=pl.lit(model),
            side=pl.lit(self.test.side),
            seconds=seconds,
        )


@dataclass(frozen=True)
class Findings:
    """Parts of an Evaluation, from one trial."""

    guesses: pl.DataFrame
    hidden: pl.DataFrame | None = None
    confusion: pl.DataFrame | None = None
    examples: pl.DataFrame | None = None


def start_trial(
    held_out: str,
    train: Lessons,
    test: Lessons,
    kin: Sequence[Lessons] = (),
    *,
    horizon_seconds: float,
    seed: int,
    members: int = MEMBERS,
) -> Trial | None:
    """None if the training part shows no openings, or there is nothing to test on."""
    tree = fit_tree(train.builds, horizon_seconds)
    if not tree.leaves or not test.evidence.observers:
        return None
    model = fit_side(train, tree, kin, seed=seed, members=members)
    return Trial(held_out, train, test, tree, model)


def own_guesses(trial: Trial, name: str = FOGLINE) -> pl.DataFrame:
    return pl.concat(
        trial.guesses(name, seconds, trial.model.believe(trial.test.evidence, seconds).openings)
        for seconds in trial.moments
    )


def examine(trial: Trial) -> Findings:
    """The predictor beside the majority class, its hidden state, its confusions and an example."""
    classes = np.bincount(
        classes_of(trial.tree, trial.train.builds), minlength=len(trial.tree.leaves) + 1
    )
    prior = np.tile(classes / classes.sum(), (trial.test.evidence.observers, 1))
    own = own_guesses(trial)
    guesses = pl.concat(
        [own, *(trial.guesses(MAJORITY, seconds, prior) for seconds in trial.moments)]
    )
    if trial.held_out != "games":
        return Findings(guesses)

    names = [*name_tree(trial.tree, trial.train.builds), NO_OPENING]
    sure = pl.col("confidence") >= trial.model.sure_from[own["predicted"].to_numpy()]
    confusion = (
        own.with_columns(sure=sure)
        .group_by("side", "seconds", "actual", "predicted")
        .agg(players=pl.len(), sure=pl.sum("sure"))
        .sort(pl.all())
        .with_columns(pl.col("actual", "predicted").replace_strict(dict(enumerate(names))))
    )
    # The first game that lasts: an example that was not picked for going well.
    example = trial.test.take(
        np.argsort(trial.test.builds.played < trial.moments[-1], kind="stable")[:1]
    )
    rows = timeline_rows(
        trial.model,
        names,
        example.evidence,
        GRID[trial.moments[-1] >= GRID],
        classes_of(trial.tree, example.builds)[0],
    )
    examples = example.watchers.select("game_id", "observer", side=pl.lit(example.side)).join(
        rows, how="cross"
    )
    return Findings(guesses, pl.concat(_hidden_errors(trial)), confusion, examples)


def thesis_guesses(trial: Trial, views: Sequence[NDArray[np.int16]], seed: int) -> pl.DataFrame:
    """The thesis's classifiers, one for each moment, on own counts and strong vision so far.

    `views` has those for the training and for the test watchers, at 0 and `trial.moments`.
    """
    from fogline.prediction.classifiers import thesis_forest, thesis_network

    labels, parts = classes_of(trial.tree, trial.train.builds), []
    for place, seconds in enumerate(trial.moments, 2):
        train, test = (view[:, :place].reshape(len(view), -1) for view in views)
        varying = np.ptp(train, axis=0) > 0
        for name, classifier in ((FOREST, thesis_forest(seed)), (NETWORK, thesis_network(seed))):
            classifier.fit(train[:, varying], labels)
            chances = np.zeros((len(test), len(trial.tree.leaves) + 1), np.float32)
            chances[:, classifier.classes_] = classifier.predict_proba(test[:, varying])
            parts.append(trial.guesses(name, seconds, chances))
    return pl.concat(parts)


def summarise(findings: Sequence[Findings]) -> Evaluation:
    def joined(part: str) -> pl.DataFrame:
        return pl.concat(frame for found in findings if (frame := getattr(found, part)) is not None)

    guesses, key = joined("guesses"), ["held_out", "model", "side", "seconds"]
    players = pl.col("players").sum()
    scores = (
        pl.concat([guesses, guesses.with_columns(side=pl.lit("all"))])
        .group_by(*key, bin=(pl.col("confidence") * _BINS).floor().clip(0, _BINS - 1))
        .agg(
            pl.col("confidence").sum(),
            players=pl.len(),
            right=(pl.col("actual") == pl.col("predicted")).sum(),
            loss=-pl.col("chance").clip(_LEAST_PROBABILITY).log().sum(),
        )
        .group_by(key)
        .agg(
            players,
            accuracy=pl.col("right").sum() / players,
            log_loss=pl.col("loss").sum() / players,
            calibration_error=(pl.col("right") - pl.col("confidence")).abs().sum() / players,
        )
        .sort(key)
    )
    errors = pl.col("squared_error", "absolute_error").sum() / pl.col("cells").sum()
    hidden = joined("hidden").group_by("target", "guess", maintain_order=True).agg(errors)
    return Evaluation(scores, hidden, joined("confusion"), joined("examples"))


def _hidden_errors(trial: Trial) -> Iterator[pl.DataFrame]:
    """Tech is scored where none has been seen, and so is its average in the training part."""
    moment = int(GRID.searchsorted(min(trial.tree.space.horizon_seconds, GRID[-1])))
    beliefs = trial.model.believe(trial.test.evidence, GRID[moment])
    tech = tech_pieces(trial.model.cast.enemy)
    truth, learned = trial.test.counts[:, moment], trial.train.counts[:, moment]
    unseen = knowledge_at(trial.train.evidence, GRID[moment]).seen[:, tech] == 0
    usual = ((learned[:, tech] > 0) & unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
    seen = beliefs.known.seen - beliefs.known.lost
    tasks: dict[str, tuple[NDArray[np.generic], ...]] = {
        "tech": (
            truth[:, tech] > 0,
            beliefs.known.seen[:, tech] == 0,
            beliefs.tech,
            0 * usual,
            usual,
        ),
        "counts": (
            truth,
            np.tile(learned.any(axis=0), (len(truth), 1)),
            beliefs.counts,
            seen,
            learned.mean(axis=0),
        ),
    }
    for target, (actual, scored, *guesses) in tasks.items():
        for name, guess in zip((FOGLINE, "What was seen", "Average"), guesses, strict=True):
            errors = np.subtract(guess, actual, dtype=float)[scored]
            sums = {"squared_error": (errors**2).sum(), "absolute_error": abs(errors).sum()}
            yield pl.DataFrame([{"target": target, "guess": name, "cells": len(errors), **sums}])
