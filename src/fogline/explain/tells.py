"""The earliest thing to scout that gives an opening away."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.explain.wording import capitalised, step_words
from fogline.features.steps import Builds
from fogline.rules.clock import clock

_SURE, _COMMON = 0.7, 0.5
_GRID_SECONDS = 10
_MOST_CLAUSES = 2


@dataclass(frozen=True)
class Tell:
    words: str
    seconds: float
    precision: float
    """Of the side's players who show the sign, the share who play this opening."""
    recall: float
    """Of the opening's players, the share who show it."""


def find_tells(tree: OpeningTree, builds: Builds, labels: NDArray[np.intp]) -> list[Tell]:
    """For each opening, the first sign that is mostly right and that half of its players show.

    A sign is one visible step, alone or with up to two answers from the opening's rule. Where none
    is that good, the best that there is.
    """
    steps = tree.space.steps
    visible = np.array([step.role not in ("upgrade", "supply", "worker") for step in steps])
    moments = np.arange(_GRID_SECONDS, tree.space.horizon_seconds + _GRID_SECONDS, _GRID_SECONDS)
    taken = builds.seconds <= moments[:, None, None]
    shown = (taken & visible & (tree.space.usual_seconds > 0)).astype(np.float32)
    tells = []
    for opening, path in enumerate(tree.paths()):
        turns = [(question.step, answer) for question, answer in path if visible[question.step]]
        clauses = [
            clause for size in range(_MOST_CLAUSES + 1) for clause in combinations(turns, size)
        ]
        riders = np.ones((len(moments), len(clauses), len(labels)), np.float32)
        for place, clause in enumerate(clauses):
            for step, yes in clause:
                riders[:, place] *= taken[..., step] == yes
        own = labels == opening
        hits = (riders * own) @ shown  # Shape (moment, rider, step).
        precision, recall = hits / np.maximum(riders @ shown, 1), hits / max(own.sum(), 1)
        # A longer sign has to be clearly better.
        merit = precision * recall * 0.9 ** np.array([[len(clause)] for clause in clauses])
        good = (precision >= _SURE) & (recall >= _COMMON)
        if good.any():
            merit *= good & (moments == moments[good.any(axis=(1, 2))][0])[:, None, None]
        best = moment, rider, sign = np.unravel_index(merit.argmax(), merit.shape)
        present, absent = (
            [step_words(steps[step]) for step, yes in clauses[rider] if yes == answer]
            for answer in (True, False)
        )
        words = " and ".join([step_words(steps[sign]), *present])
        words += f" but no {' or '.join(absent)}" * bool(absent)
        seconds = float(moments[moment])
        words = capitalised(f"{words} by {clock(seconds)}")
        tells.append(Tell(words, seconds, float(precision[best]), float(recall[best])))
    return tells
