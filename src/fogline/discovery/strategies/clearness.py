"""An answer as a number, so that a close call, which a worker's walk could turn, counts little."""

import numpy as np
from numpy.typing import NDArray

from fogline.features.conditions import Question
from fogline.features.steps import Builds

_CLEAR_LEAD_SECONDS = 10


def clearness(question: Question, builds: Builds) -> NDArray[np.float64]:
    """For each player: 0 for no, rising to 1 for a step well ahead of its deadline and rivals."""
    assert question.by is not None
    step, *others = question.steps
    latest = np.full(len(builds), float(question.by))
    for other in others:
        latest = np.minimum(latest, builds.seconds_of(other))
    return ((latest - builds.seconds_of(step)) / _CLEAR_LEAD_SECONDS).clip(0, 1)
