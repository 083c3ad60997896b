"""The start: the order and the place of a player's first buildings.

It asks about order and not about time, so it reads the same with any number of starting workers.
"""

import numpy as np

from fogline.discovery.strategies.clearness import clearness
from fogline.discovery.strategies.importance import COMMITMENT, importance
from fogline.discovery.strategies.tree import Candidate, Candidates
from fogline.features.conditions import Question
from fogline.features.steps import Builds, Step, step_of
from fogline.rules.pieces import PIECES

START_SECONDS = 135

_PROXY_SECONDS = 165
_ROLES = ("base", "gas", "production", "tech")
_ROUTINE = ("OrbitalCommand",)
# The first order of nearly every Zerg, so that only the earliest Pools come before it.
_FIRST_OVERLORD = step_of("Overlord", 2)
_PROXY, _MINOR_PROXY, _ORDER, _PRESENCE, _GAS = 2.0, 0.6, 1.0, 0.5, 0.8
_FIRST_BUILDINGS = {"Protoss": "Gateway", "Terran": "Barracks", "Zerg": "SpawningPool"}
_PROXY_WORTH = 2.0
_RARITY_POWER, _LEAST_DEVIATION = 0.4, 0.05
_FEWEST_TAKERS = 3


def candidates(builds: Builds, horizon_seconds: float) -> Candidates:
    weights = _proxies(builds)
    usual = {
        step: float(np.median(builds.seconds_of(step)))
        for step in _buildings(builds)
        if (builds.seconds_of(step) <= START_SECONDS).sum() >= _FEWEST_TAKERS
    }
    marks = usual | {_FIRST_OVERLORD: float(np.median(builds.seconds_of(_FIRST_OVERLORD)))}
    for step in usual:
        weights[Question(step, START_SECONDS)] = _PRESENCE * _gas_discount(step)
        # Only the unusual order is asked about, since the usual one is its answer no.
        for other in marks:
            if other.piece != step.piece and marks[other] < min(usual[step], START_SECONDS):
                weights[Question(step, START_SECONDS, (other,))] = _ORDER * _gas_discount(
                    step, other
                )
    answers = np.array([clearness(question, builds) for question in weights], float)
    answers = answers.reshape(len(weights), len(builds)).T
    points = answers * list(weights.values())
    points /= (answers.std(axis=0) + _LEAST_DEVIATION) ** _RARITY_POWER
    questions = [
        Candidate(question, min(weight, 1) * (_PROXY_WORTH if question.steps[0].proxy else 1))
        for question, weight in weights.items()
    ]
    landmarks = sorted(usual, key=lambda step: (step.role != "base", -importance(step)))
    return Candidates(
        questions,
        points,
        [question.steps[0].piece for question in weights],
        landmarks=tuple(Question(step, START_SECONDS) for step in landmarks),
    )


def watched(builds: Builds, horizon_seconds: float) -> dict[Question, float]:
    weights = _proxies(builds)
    for step in (step for step in _buildings(builds) if step.role != "gas"):
        weights[Question(step, START_SECONDS)] = _PRESENCE
        first = step_of(_FIRST_BUILDINGS[PIECES[step.piece].race])
        if step.piece != first.piece:
            weights[Question(step, START_SECONDS, (first,))] = _ORDER
    return weights


def is_home_building(step: Step) -> bool:
    """Whether it is one of those whose order makes a start."""
    return step.role in _ROLES and not step.proxy and step.piece not in _ROUTINE


def _proxies(builds: Builds) -> dict[Question, float]:
    return {
        Question(step, _PROXY_SECONDS): _PROXY if importance(step) >= COMMITMENT else _MINOR_PROXY
        for step in builds.steps
        if step.proxy
    }


def _buildings(builds: Builds) -> list[Step]:
    return [
        step
        for step in builds.steps
        if is_home_building(step)
        if (builds.seconds_of(step) > 0).all()
    ]


def _gas_discount(*steps: Step) -> float:
    return _GAS if any(step.role == "gas" for step in steps) else 1.0
