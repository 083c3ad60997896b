"""The opening: which commitments a player has ordered by about 5:30, which first, and how early."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.strategies.clearness import clearness
from fogline.discovery.strategies.importance import (
    COMMITMENT,
    cost_of,
    importances,
    is_starcraft,
    rivals,
)
from fogline.discovery.strategies.tree import Candidate, Candidates
from fogline.features.conditions import Question
from fogline.features.steps import Builds, Step, step_of
from fogline.rules.pieces import PIECES
from fogline.rules.races import TOWN_HALLS

_EARLY_ASKED_ROLES = ("base", "tech")
_EARLY_PARTS = (8 / 11, 6 / 11)  # 4:00 and 3:00 of 5:30.
# Tech before a base is a one-base or a two-base build.
_BASE_COUNTS, _BEFORE_A_BASE = (2, 3), 0.7
# A Zerg's larvae make either Drones or army, so an army before Drones is an attack.
_DRONE_COUNTS, _BEFORE_DRONES = (32, 44), 1.1
_ARMY_FROM, _LEAST_ARMY_COST = 4, 0.75
_LEAST_SHARE = 0.02
_NEWS_POWER = 0.25
_FEWEST_TAKERS = 3
# Two openings lie this far apart, both outright and as a part of how far the side's builds spread.
_LEAST_DISTANCE, _PART_OF_THE_SPREAD = 1.6, 0.45
# That holds for this many builds. Fewer must differ more, to be found again in another sample.
_USUAL_BUILDS, _SAMPLE_POWER = 500, 0.2
# Rare builds would take up all of the families, and leave the common ones in a single one.
_FAMILY_SHARE = 0.04
_WATCHED_FROM = 0.5


def candidates(builds: Builds, horizon_seconds: float) -> Candidates:
    """Builds are compared by their answers to the very questions that may part them."""
    questions: list[Candidate] = []
    columns, pieces = [], []
    answered: dict[str | Step, list[NDArray[np.bool_]]] = defaultdict(list)
    weights, has_tech_tree = _chosen_steps(builds, horizon_seconds), is_starcraft(builds)
    for step, weight in weights.items():
        asked = dict.fromkeys(_deadlines(step, horizon_seconds), weight)
        for others, own_weight in _orderings(step, weight, weights) if has_tech_tree else ():
            asked[Question(step, horizon_seconds, others)] = own_weight
        # Counts of one unit say much the same, while another building is another commitment.
        earlier = answered[step.piece if step.role == "army" else step]
        for question, own_weight in asked.items():
            answers = question.ask(builds)
            if (takers := np.count_nonzero(answers)) < _FEWEST_TAKERS:
                continue
            scale = own_weight * _rarity(step, takers / len(builds)) * _news(answers, earlier)
            columns.append(scale * clearness(question, builds))
            pieces.append(step.piece)
            questions.append(
                Candidate(question, stands_alone=max(weight, own_weight) >= COMMITMENT)
            )
            earlier.append(answers)
    landmarks = [
        Question(step, horizon_seconds)
        for step in sorted(weights, key=lambda step: (-weights[step], -step.nth))
        if (step.role, step.nth) != ("base", 2)
    ]
    points = np.array(columns).reshape(len(columns), len(builds)).T
    part = _PART_OF_THE_SPREAD * (_USUAL_BUILDS / len(builds)) ** _SAMPLE_POWER
    least_distance = max(_LEAST_DISTANCE, part * np.sqrt(points.var(axis=0).sum()))
    return Candidates(questions, points, pieces, least_distance, tuple(landmarks), _FAMILY_SHARE)


def watched(builds: Builds, horizon_seconds: float) -> dict[Question, float]:
    """Without deadlines: a known build that is played faster is not a new one."""
    return {
        Question(step, horizon_seconds): weight
        for step, weight in _chosen_steps(builds, horizon_seconds).items()
        if weight >= _WATCHED_FROM
    }


def _chosen_steps(builds: Builds, horizon_seconds: float) -> dict[Step, float]:
    """The importance of each step that somebody took in time and that not everybody starts with."""
    return {
        step: weight
        for step, weight in importances(builds).items()
        if weight and step.role != "worker" and ((seconds := builds.seconds_of(step)) > 0).any()
        if (seconds <= horizon_seconds).any()
    }


def _deadlines(step: Step, horizon_seconds: float) -> Iterator[Question]:
    yield Question(step, horizon_seconds)
    if step.role in _EARLY_ASKED_ROLES and not step.proxy:
        yield from (Question(step, round(part * horizon_seconds)) for part in _EARLY_PARTS)


def _orderings(
    step: Step, weight: float, chosen: Collection[Step]
) -> Iterator[tuple[tuple[Step, ...], float]]:
    """What it is telling for a step to come before, each with how much that matters."""
    race = PIECES[step.piece].race
    if others := tuple(other for other in rivals(step) if other in chosen):
        yield others, weight
    if step.role == "tech" and not step.proxy:
        for bases in _BASE_COUNTS:
            yield (step_of(TOWN_HALLS[race], bases),), weight * _BEFORE_A_BASE
    is_from_larvae = race == "Zerg" and step.role == "army" and step.piece != "Queen"
    is_army = step.nth >= _ARMY_FROM and step.nth * cost_of(step.piece) >= _LEAST_ARMY_COST
    if is_from_larvae and is_army:
        for drones in _DRONE_COUNTS:
            yield (step_of("Drone", drones),), _BEFORE_DRONES


def _rarity(step: Step, share: float) -> float:
    """Lets a rare commitment outweigh a common choice. To forgo a base is a commitment too."""
    if step.role == "base":
        share = min(share, 1 - share)
    return float((share + _LEAST_SHARE) ** -0.5)


def _news(answers: NDArray[np.bool_], earlier: list[NDArray[np.bool_]]) -> float:
    """From 0 if an earlier question about the same thing has the same answers, up to 1."""
    distances = [
        np.count_nonzero(answers ^ other) / np.count_nonzero(answers | other) for other in earlier
    ]
    return float(min(distances, default=1) ** _NEWS_POWER)
