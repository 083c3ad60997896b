"""Games as rows of inputs and targets for one race's networks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.base_rates import AnswerKey
from fogline.prediction.evidence import Evidence, Records
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import knowledge_at
from fogline.prediction.outputs import COUNT, EXISTS, Chapter
from fogline.prediction.training_set import SideGames
from fogline.prediction.truth import GRID
from fogline.prediction.weights import SideWeights

_Stretch = tuple[float, float]

_EDGES = (0, 60, 105, 135, 165, 195, 225, 255, 285, 315, 345, 390, 435, 495, 570, 660, 780, 915)
STRETCHES: list[_Stretch] = list(pairwise(_EDGES))
"""Each observer gives one example from each of these stretches of the game."""

_BLINDED_STRETCHES = [(90, 330), (240, 660)]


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
    """Those of all sides' chapters, and then those that the sides share."""
    first = sides[0].outputs.columns[EXISTS].start
    classes = [
        name for own in sides for m in own.outputs.chapters for name in own.outputs.groups[m]
    ]
    return classes + sides[0].outputs.names[first:]


def examples_of(
    games: Sequence[SideGames],
    sides: Sequence[SideWeights],
    inputs: Sequence[str],
    outputs: Sequence[str],
    stretches: Sequence[_Stretch],
    rng: np.random.Generator,
) -> Examples:
    """`sides` has the offsets and scales for each of `games`. `outputs` are of `output_names`."""
    most = sum(map(len, games)) * (len(stretches) + len(_BLINDED_STRETCHES))
    all_inputs = np.zeros((most, len(inputs)), np.float32)
    targets, offsets = (np.zeros((most, len(outputs)), np.float32) for _ in range(2))
    asked = np.flatnonzero(np.isin(output_names(sides), outputs))
    filled = 0
    for own, weights in zip(games, sides, strict=True):
        available = set(input_names(own.evidence.encoding))
        columns = [place for place, name in enumerate(inputs) if name in available]
        values = Inputs(own.evidence.encoding, [inputs[place] for place in columns]).values
        key, first = AnswerKey(own), weights.outputs.columns[EXISTS].start
        class_targets, class_offsets = _classes(own, sides)
        numbers = slice(-len(weights.outputs.groups[COUNT]), None)
        for evidence, moments in _draws(own.evidence, stretches, rng):
            answers, usual = key.at(moments), weights.offsets[moments, first:]
            wanted = np.where(answers.is_open, answers.values, np.nan)
            wanted[:, numbers] -= usual[:, numbers]
            wanted[:, numbers] /= weights.scales[moments, numbers]
            usual[:, numbers] = 0
            kept = np.flatnonzero(own.is_playing(GRID[moments]))
            rows = slice(filled, filled := filled + len(kept))
            all_inputs[rows, columns] = values(knowledge_at(evidence, GRID[moments]))[kept]
            targets[rows] = np.hstack([class_targets, wanted])[kept].take(asked, axis=1)
            offsets[rows] = np.hstack([class_offsets, usual])[kept].take(asked, axis=1)
    ends = np.cumsum([len(chapter.keys) for *_, chapter in chapters_of(sides)], dtype=np.intp)
    return Examples(all_inputs[:filled], targets[:filled], offsets[:filled], ends)


def _classes(games: SideGames, sides: Sequence[SideWeights]) -> tuple[Floats, Floats]:
    """One-hot targets, and the logarithms of the classes' shares, both (observer, class).

    A player may also be labelled by the strategies of their race's other sides. That triples what
    each chapter learns from, since a sighting proves the same whoever the enemy is playing.
    """
    targets, offsets = [np.zeros((len(games), 0))], [np.zeros(0)]
    for method, side, chapter in chapters_of(sides):
        one_hot = chapter.one_hot(games.keys(method, side))
        targets.append(np.where(one_hot.any(axis=1, keepdims=True), one_hot, np.nan))
        sizes = one_hot.sum(axis=0) + 0.5
        offsets.append(np.log(chapter.shares if side == games.side else sizes / sizes.sum()))
    return np.hstack(targets, dtype="f4"), np.tile(
        np.concatenate(offsets, dtype="f4"), (len(games), 1)
    )


def _draws(
    evidence: Evidence, stretches: Sequence[_Stretch], rng: np.random.Generator
) -> Iterator[tuple[Evidence, NDArray[np.intp]]]:
    """The evidence with a place in `GRID` for each observer, once for each stretch."""
    for number, stretch in enumerate([*stretches, *_BLINDED_STRETCHES]):
        first, end = GRID.searchsorted(stretch)
        moments = rng.integers(first, end, len(evidence))
        is_blinded = number >= len(stretches)
        yield _blinded(evidence, GRID[moments], rng) if is_blinded else evidence, moments


def _blinded(evidence: Evidence, seconds: Floats, rng: np.random.Generator) -> Evidence:
    """As if the observers had stopped scouting at some point, and some gave no own pieces.

    People always see something, but a bot may not. Without such examples the networks would take
    an empty view for the few odd games in which it occurs.
    """
    sight_until = seconds * rng.uniform(-0.7, 1, len(evidence))
    own_until = np.where(rng.random(len(evidence)) < 0.5, sight_until, np.inf)

    def until(records: Records, limits: NDArray[np.floating]) -> Records:
        return records.compress(records["at"] <= limits[records["row"]])

    looks = until(evidence.looks, sight_until)
    looks["end"] = np.minimum(looks["end"], sight_until[looks["row"]])
    return replace(
        evidence,
        sights=until(evidence.sights, sight_until),
        looks=looks,
        gains=until(evidence.gains, own_until),
        contacts=until(evidence.contacts, sight_until),
    )
