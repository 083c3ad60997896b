"""The army: the shares that units, and groups of related units, have in a player's army supply."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from fogline.discovery.strategies.tree import Candidate, Candidates
from fogline.features.conditions import Question
from fogline.features.steps import Builds
from fogline.rules.pieces import PIECES

_SHARES = [percent / 100 for percent in range(5, 70, 5)]
_WATCHED_SHARES = (0.2, 0.35, 0.5)
# What an army is mostly made of says more than what it has a few of.
_SHARE_POWER = 1.2
_RARITY_POWER, _LEAST_DEVIATION = 0.8, 0.04
_LEAST_DISTANCE = 1.2
_BASIC_TECH = "CyberneticsCore"  # Nearly everything needs it, so it makes no group.


def candidates(builds: Builds, horizon_seconds: float) -> Candidates:
    groups = [*((unit,) for unit in builds.army), *_related(builds.army)]
    shares = np.array([builds.army_share(group) for group in groups], float).T ** _SHARE_POWER
    points = shares / (shares.std(axis=0) + _LEAST_DEVIATION) ** _RARITY_POWER
    questions = [Question(units=group, over=share) for group in groups for share in _SHARES]
    pieces = [group[0] for group in groups]
    return Candidates(list(map(Candidate, questions)), points, pieces, _LEAST_DISTANCE)


def watched(builds: Builds, horizon_seconds: float) -> dict[Question, float]:
    return {
        Question(units=(unit,), over=share): 1.0
        for unit in builds.army
        for share in _WATCHED_SHARES
    }


def _related(units: Collection[str]) -> list[tuple[str, ...]]:
    """Units that come from one building, need the same tech, or turn into each other."""
    groups: dict[str, list[str]] = defaultdict(list)
    for piece in (PIECES[unit] for unit in units):
        maker, tech = piece.needs[0], piece.needs[-1]
        groups[maker].append(piece.name)
        if tech not in (maker, _BASIC_TECH) and PIECES[tech].role == "tech":
            groups[tech].append(piece.name)
        if piece.morphs_from and piece.morphs_from in units:
            groups[f"from {piece.name}"] = [piece.morphs_from, piece.name]
    return sorted({tuple(group) for group in groups.values() if len(group) > 1})
