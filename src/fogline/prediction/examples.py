"""Games as rows of inputs and targets for one race's networks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats, logit
from fogline.prediction.base_rates import AnswerKey
from fogline.prediction.evidence import Evidence
from fogline.prediction.imagining import with_another_scout, with_less_told, with_scouting_cut_short
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outputs import COUNT, EXISTS, QUESTION, Chapter
from fogline.prediction.training_set import SideGames
from fogline.prediction.truth import GRID, LIVES_UNTIL_SECONDS
from fogline.prediction.weights import SideWeights

_Stretch = tuple[float, float]


class Sampling(NamedTuple):
    """Each observer gives one example from each of these stretches of the game."""

    as_played: Sequence[_Stretch]
    cut_short: Sequence[_Stretch]
    with_another_scout: Sequence[_Stretch]


_EDGES = (0, 60, 105, 135, 165, 195, 225, 255, 285, 315, 345, 390, 435, 495, 570, 660, 780, 915)
_STRETCHES: list[_Stretch] = list(pairwise(_EDGES))
_CUT_SHORT = [(90, 330), (240, 660)]
_SCOUTED = [(start, end) for start, end in _STRETCHES[2:] if end < LIVES_UNTIL_SECONDS]

THOROUGH = Sampling(_STRETCHES, _CUT_SHORT, _SCOUTED)
QUICK = Sampling(_STRETCHES[1::2], [(90, 660)], ())

_AFTER_THE_END_SECONDS = 240
"""For this long, a game that is over still teaches which strategies were played in it."""


@dataclass(frozen=True, repr=False)
class Examples:
    """Each array has a row for each example."""

    inputs: Floats
    targets: Floats
    """NaN where there is nothing to learn."""
    offsets: Floats
    softmax_ends: NDArray[np.intp]
    """Where each chapter ends among the targets."""

    def with_only(self, inputs: NDArray[np.bool_], targets: NDArray[np.bool_]) -> "Examples":
        """With these columns, which must include all classes."""
        kept = (table.compress(targets, axis=1) for table in (self.targets, self.offsets))
        return Examples(
            self.inputs.compress(inputs, axis=1), next(kept), next(kept), self.softmax_ends
        )


def chapters_of(sides: Sequence[SideWeights]) -> list[tuple[str, str, Chapter]]:
    """The method, the side and the classes of every chapter, in the order of the outputs."""
    return [(m, own.side, chapter) for own in sides for m, chapter in own.outputs.chapters.items()]


def output_names(sides: Sequence[SideWeights]) -> list[str]:
    """Those of all sides' chapters, their questions, and then those that the sides share."""
    first = sides[0].outputs.columns[EXISTS].start
    classes = [
        name for own in sides for m in own.outputs.chapters for name in own.outputs.groups[m]
    ]
    questions = [f"{QUESTION}/{question}" for question in _questions_of(sides)]
    return classes + questions + sides[0].outputs.names[first:]


def examples_of(
    games: Sequence[SideGames],
    sides: Sequence[SideWeights],
    inputs: Sequence[str],
    outputs: Sequence[str],
    sampling: Sampling,
    rng: np.random.Generator,
) -> Examples:
    """`sides` has the offsets and scales for each of `games`. `outputs` are of `output_names`."""
    most = sum(map(len, games)) * sum(map(len, sampling))
    all_inputs = np.zeros((most, len(inputs)), np.float32)
    targets, offsets = (np.zeros((most, len(outputs)), np.float32) for _ in range(2))
    asked = np.flatnonzero(np.isin(output_names(sides), outputs))
    filled = 0
    for own, weights in zip(games, sides, strict=True):
        available = set(input_names(own.evidence.encoding))
        columns = [place for place, name in enumerate(inputs) if name in available]
        values = Inputs(own.evidence.encoding, [inputs[place] for place in columns]).values
        first = weights.outputs.columns[EXISTS].start
        class_targets, class_offsets = _strategies(own, sides, weights)
        numbers = slice(-len(weights.outputs.groups[COUNT]), None)
        for evidence, key, moments in _draws(own, sampling, rng):
            answers, usual = key.at(moments), weights.offsets[moments, first:]
            wanted = np.where(answers.is_open, answers.values, np.nan)
            wanted[:, numbers] -= usual[:, numbers]
            wanted[:, numbers] /= weights.scales[moments, numbers]
            usual[:, numbers] = 0
            kept = np.flatnonzero(own.is_playing(GRID[moments], -_AFTER_THE_END_SECONDS))
            rows = slice(filled, filled := filled + len(kept))
            all_inputs[rows, columns] = values(Knowledge(evidence, GRID[moments]))[kept]
            targets[rows] = np.hstack([class_targets, wanted])[kept].take(asked, axis=1)
            offsets[rows] = np.hstack([class_offsets, usual])[kept].take(asked, axis=1)
    ends = np.cumsum([len(chapter.keys) for *_, chapter in chapters_of(sides)], dtype=np.intp)
    return Examples(all_inputs[:filled], targets[:filled], offsets[:filled], ends)


def _questions_of(sides: Sequence[SideWeights]) -> list[str]:
    return sorted({question for own in sides for question in own.outputs.questions})


def _strategies(
    games: SideGames, sides: Sequence[SideWeights], own: SideWeights
) -> tuple[Floats, Floats]:
    """The targets and the offsets of the classes, and then of the questions of their rules.

    A player's answer to a question is known where the rule of one of their strategies asks it.
    """
    classes, class_offsets = _classes(games, sides)
    questions = _questions_of(sides)
    by_class = [chapter.answers(questions) for *_, chapter in chapters_of(sides)]
    signs = np.nan_to_num(classes) @ np.vstack([np.zeros((0, len(questions))), *by_class])
    answers = np.where(signs == 0, np.nan, signs > 0)
    usual = logit(((signs > 0).sum(axis=0) + 0.5) / ((signs != 0).sum(axis=0) + 1))
    usual[np.isin(questions, own.outputs.questions)] = own.offsets[0, own.outputs.columns[QUESTION]]
    offsets = np.concatenate([class_offsets, usual], dtype=np.float32)
    return np.hstack([classes, answers], dtype=np.float32), np.tile(offsets, (len(games), 1))


def _classes(games: SideGames, sides: Sequence[SideWeights]) -> tuple[Floats, Floats]:
    """One-hot targets of shape (observer, class), and the logarithms of the classes' shares.

    A player may also be labelled by the strategies of their race's other sides. That triples what
    each chapter learns from, since a sighting proves the same whoever the enemy is playing.
    """
    targets, offsets = [np.zeros((len(games), 0))], [np.zeros(0)]
    for method, side, chapter in chapters_of(sides):
        one_hot = chapter.one_hot(games.keys(method, side))
        targets.append(np.where(one_hot.any(axis=1, keepdims=True), one_hot, np.nan))
        sizes = one_hot.sum(axis=0) + 0.5
        offsets.append(np.log(chapter.shares if side == games.side else sizes / sizes.sum()))
    return np.hstack(targets, dtype=np.float32), np.concatenate(offsets, dtype=np.float32)


def _draws(
    games: SideGames, sampling: Sampling, rng: np.random.Generator
) -> Iterator[tuple[Evidence, AnswerKey, NDArray[np.intp]]]:
    """For each stretch: the evidence, the true answers, and each observer's place in `GRID`."""

    def moments_in(stretches: Sequence[_Stretch]) -> Iterator[NDArray[np.intp]]:
        for stretch in stretches:
            first, end = GRID.searchsorted(stretch)
            yield rng.integers(first, end, len(games))

    key = AnswerKey(games)
    for moments in moments_in(sampling.as_played):
        yield with_less_told(games.evidence, rng), key, moments
    for moments in moments_in(sampling.cut_short):
        evidence = with_scouting_cut_short(games.evidence, GRID[moments], rng)
        yield with_less_told(evidence, rng), AnswerKey(replace(games, evidence=evidence)), moments
    for moments in moments_in(sampling.with_another_scout):
        evidence = with_another_scout(games.evidence, games.truth, GRID[moments], rng)
        yield with_less_told(evidence, rng), AnswerKey(replace(games, evidence=evidence)), moments
