"""How much a step says about a build. It comes from the game's costs and tech tree alone."""

import math
from functools import cache

from fogline.features.steps import Builds, Step, step_of
from fogline.rules.pieces import PIECES

COMMITMENT = 1.0
"""From this importance on, a step is a strategy even if nothing else goes with it."""

_GAS_IN_MINERALS = 3
_COST_OF_A_COMMITMENT = 400
_COST_POWER = 0.8
_ROLE_WEIGHTS = {
    "production": 1.0,
    "army": 1.15,
    "base": 1.2,
    "tech": 1.3,
    "upgrade": 1.45,
    "addon": 0.2,
    "defence": 0.3,
    "gas": 0.3,
    "supply": 0,
}
_PROXY, _MINOR_PROXY, _WORKERS = 1.4, 0.6, 0.5
_ANOTHER_BUILDING, _MORE_UNITS = 0.8, 0.3
_ANOTHER_IN_A_TABLE = 0.5
# These serve to scout or to hold the fort, whatever the plan.
_SUPPORT_PIECES, _SUPPORT = ("Queen", "Sentry", "Observer", "Overseer", "overlordspeed"), 0.3
# These come as a matter of course.
_ROUTINE = ("WarpGate", "WarpGateResearch", "OrbitalCommand", "MothershipCore")
# A Roach Warren is cheap, but it chooses an army.
_UNLOCKING = {need for piece in PIECES.values() if piece.role == "army" for need in piece.needs}
_LEAST_COST_OF_UNLOCKING = 0.85
_NO_CHOICE_ROLES = ("defence", "addon", "worker", "supply")


def importances(builds: Builds) -> dict[Step, float]:
    """For each of the builds' steps. In a table of another game, every piece counts alike."""
    if is_starcraft(builds):
        return {step: importance(step) for step in builds.steps}
    return {step: COMMITMENT if step.nth == 1 else _ANOTHER_IN_A_TABLE for step in builds.steps}


def is_starcraft(builds: Builds) -> bool:
    return all(step.piece in PIECES for step in builds.steps)


def importance(step: Step) -> float:
    """About 1 for a Robotics Facility or an Oracle, and about 0.6 for an Adept."""
    piece = PIECES[step.piece]
    if step.proxy:
        is_minor = piece.role == "defence" and piece.name != "PhotonCannon"
        return _MINOR_PROXY if is_minor else _PROXY
    if piece.name in _ROUTINE or _is_levelled(piece.name):
        return 0.0
    if piece.role == "worker":
        return _WORKERS
    weight = _SUPPORT if piece.name in _SUPPORT_PIECES else _ROLE_WEIGHTS[piece.role]
    if step.nth > 1 and piece.role == "army":
        weight *= _MORE_UNITS * math.sqrt(step.nth / 2)
    elif step.nth > 1 and piece.role != "base":
        weight *= _ANOTHER_BUILDING
    cost = cost_of(piece.name)
    if piece.role == "tech" and piece.name in _UNLOCKING:
        cost = max(cost, _LEAST_COST_OF_UNLOCKING)
    return weight * math.pow(cost, _COST_POWER)


def cost_of(piece: str) -> float:
    """In commitments: 1 for 400 minerals, or for 100 minerals and 100 gas."""
    return (PIECES[piece].minerals + _GAS_IN_MINERALS * PIECES[piece].gas) / _COST_OF_A_COMMITMENT


@cache
def rivals(step: Step) -> tuple[Step, ...]:
    """What a player could have chosen instead: for an Oracle, the other Stargate units."""
    piece = PIECES[step.piece]
    if step.nth > 1 or step.proxy or not piece.needs or piece.role in _NO_CHOICE_ROLES:
        return ()
    return tuple(
        step_of(other.name)
        for other in PIECES.values()
        if other is not piece
        and (other.needs[:1], other.kind) == (piece.needs[:1], piece.kind)
        and other.role not in _NO_CHOICE_ROLES
        and not _is_levelled(other.name)
    )


@cache
def all_needs(piece: str) -> frozenset[str]:
    """Everything that has to come before it."""
    needs = PIECES[piece].needs if piece in PIECES else ()
    return frozenset(needs).union(*map(all_needs, needs))


def _is_levelled(piece: str) -> bool:
    return "Level" in piece
