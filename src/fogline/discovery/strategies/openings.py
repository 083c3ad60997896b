"""The opening: which commitments a player has ordered by about 5:30, which first, and how early."""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.strategies.importance import COMMITMENT, importances, is_starcraft, rivals
from fogline.discovery.strategies.tree import Candidate, Candidates
from fogline.features.conditions import Question
from fogline.features.steps import Builds, Step, step_of
from fogline.rules.pieces import PIECES
from fogline.rules.races import TOWN_HALLS, WORKERS

# A step counts in full this long before the horizon, and not at all this long after it.
_FULL_BEFORE_SECONDS, _NONE_AFTER_SECONDS = 45, 15
_EARLINESS, _EARLINESS_SECONDS = 0.3, 180
# A rush begins this far ahead of the step's usual time, and is complete so much further.
_RUSH_FROM_SECONDS, _RUSH_SECONDS = 20, 30
# Tech before a base is a one-base or two-base build, and an army before workers is an all-in.
_CHOSEN_FIRST, _BEFORE_A_BASE, _BEFORE_WORKERS = 0.7, 0.5, 1.6
_ARMY_FROM, _WORKER_COUNTS = 4, (32, 44)
# Dividing by this power of the deviation lets a rare commitment outweigh a common choice.
_RARITY_POWER, _LEAST_DEVIATION = 0.7, 0.05
_FEWEST_TAKERS = 3
_TIMED_ROLES = ("base", "tech", "production")
_EARLY_ASKED_ROLES = ("base", "tech")
_EARLY_PARTS = (8 / 11, 6 / 11)  # 4:00 and 3:00 of 5:30.
_MINOR_ROLES, _MINOR_WORTH = ("addon", "defence", "gas"), 0.5
_LEAST_DISTANCE = 1.5
_WATCHED_FROM = 0.5


def candidates(builds: Builds, horizon_seconds: float) -> Candidates:
    questions: list[Candidate] = []
    columns, pieces = [], []
    weights, has_tech_tree = _chosen_steps(builds, horizon_seconds), is_starcraft(builds)
    for step, weight in weights.items():
        seconds = builds.seconds_of(step).astype(np.float64)
        if (seconds <= horizon_seconds).sum() < _FEWEST_TAKERS:
            continue
        asked = list(_deadlines(step, horizon_seconds))
        coordinates = list(_timing(step, seconds, horizon_seconds))
        for others, emphasis in _orderings(step, weights) if has_tech_tree else ():
            asked.append(Question(step, horizon_seconds, others))
            coordinates.append(emphasis * coordinates[0] * asked[-1].ask(builds))
        for values in coordinates:
            columns.append(weight * values / (values.std() + _LEAST_DEVIATION) ** _RARITY_POWER)
            pieces.append(step.piece)
        if step.role != "worker":
            questions += [_candidate(question, weight, horizon_seconds) for question in asked]
    landmarks = [
        Question(step, horizon_seconds)
        for step in sorted(weights, key=lambda step: (-weights[step], -step.nth))
        if step.role != "worker" and (step.role, step.nth) != ("base", 2)
    ]
    points = np.array(columns).reshape(len(columns), len(builds)).T
    return Candidates(questions, points, pieces, _LEAST_DISTANCE, tuple(landmarks))


def watched(builds: Builds, horizon_seconds: float) -> dict[Question, float]:
    """Without deadlines: a known build that is played faster is not a new one."""
    return {
        Question(step, horizon_seconds): weight
        for step, weight in _chosen_steps(builds, horizon_seconds).items()
        if weight >= _WATCHED_FROM and step.role != "worker"
    }


def _chosen_steps(builds: Builds, horizon_seconds: float) -> dict[Step, float]:
    """The importance of each step that somebody took in time and that not everybody starts with."""
    return {
        step: weight
        for step, weight in importances(builds).items()
        if weight and ((seconds := builds.seconds_of(step)) > 0).any()
        if (seconds <= horizon_seconds).any()
    }


def _candidate(question: Question, weight: float, horizon_seconds: float) -> Candidate:
    step = question.steps[0]
    return Candidate(
        question,
        worth=_MINOR_WORTH if step.role in _MINOR_ROLES and not step.proxy else 1.0,
        stands_alone=weight >= COMMITMENT,
        is_deadline=question.by != horizon_seconds,
    )


def _orderings(step: Step, chosen: Collection[Step]) -> Iterator[tuple[tuple[Step, ...], float]]:
    """What it is telling for a step to come before, each with the weight of its coordinate."""
    race = PIECES[step.piece].race
    if others := tuple(other for other in rivals(step) if other in chosen):
        yield others, _CHOSEN_FIRST
    if step.role == "tech" and not step.proxy:
        for bases in (2, 3):
            yield (step_of(TOWN_HALLS[race], bases),), _BEFORE_A_BASE
    if step.role == "army" and step.nth >= _ARMY_FROM:
        for workers in _WORKER_COUNTS:
            yield (step_of(WORKERS[race], workers),), _BEFORE_WORKERS


def _deadlines(step: Step, horizon_seconds: float) -> Iterator[Question]:
    yield Question(step, horizon_seconds)
    if step.role in _EARLY_ASKED_ROLES and not step.proxy:
        yield from (Question(step, round(part * horizon_seconds)) for part in _EARLY_PARTS)


def _timing(
    step: Step, seconds: NDArray[np.float64], horizon_seconds: float
) -> Iterator[NDArray[np.float64]]:
    """Whether it was taken; and for a building, how early, and whether it was rushed."""
    to_spare = horizon_seconds - seconds
    fading = _FULL_BEFORE_SECONDS + _NONE_AFTER_SECONDS
    yield ((to_spare + _NONE_AFTER_SECONDS) / fading).clip(0, 1)
    if step.role in _TIMED_ROLES and not step.proxy:
        yield _EARLINESS * (to_spare / _EARLINESS_SECONDS).clip(0, 1)
        usual = np.median(seconds[to_spare >= 0])
        yield ((usual - _RUSH_FROM_SECONDS - seconds) / _RUSH_SECONDS).clip(0, 1)
