"""The predictor's inputs: a function for each group.

A model lists the names of the inputs that it uses, so adding a group leaves older models as they
are. For the same reason a released group must never change its meaning: add another.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import TOTALS, Encoding
from fogline.prediction.evidence import (
    AT_WORK,
    ENEMY_EXPANSIONS,
    IN_SIGHT,
    INSPECTED,
    OPEN_MAP,
    ZONES,
)
from fogline.prediction.knowledge import BEGUN_RANKS, CONTACT_CELLS, Knowledge
from fogline.prediction.ramps import (
    AS_IT_IS,
    HAS_HAPPENED,
    IS_ANY,
    Ramp,
    Ramps,
    at_least,
    falling_to,
    over,
    rising_to,
    under,
)
from fogline.rules.pieces import PIECES
from fogline.rules.spots import MAIN_SPOTS, SPOTS

Values = NDArray[Any]
_Axis = Callable[[Encoding], Sequence[str]] | Iterable[object]
_Function = Callable[[Knowledge], Values]


class InputGroup(NamedTuple):
    function: _Function
    axes: tuple[_Axis, ...]
    """What the axes of its values stand for, after the observer's."""
    ramps: Ramps
    """Each of its values gives an input for each of these."""


GROUPS: dict[str, InputGroup] = {}


def _group(*axes: _Axis, ramps: Ramps = AS_IT_IS) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        GROUPS[function.__name__] = InputGroup(function, axes, ramps)
        return function

    return register


def _enemy_pieces(encoding: Encoding) -> Sequence[str]:
    return encoding.enemy


def _enemy_buildings(encoding: Encoding) -> Sequence[str]:
    return [encoding.enemy[place] for place in encoding.buildings]


def _enemy_tech(encoding: Encoding) -> Sequence[str]:
    return [encoding.enemy[place] for place in encoding.tech]


def _enemy_army(encoding: Encoding) -> Sequence[str]:
    return [encoding.enemy[place] for place in encoding.army]


def _own_pieces(encoding: Encoding) -> Sequence[str]:
    return encoding.own


def _earliness(seconds: Floats, known: Knowledge) -> Values:
    """From 1.2 at the game's start down to 0.1, and 0 for what has not happened."""
    falling = np.maximum(1.2 - seconds / known.encoding.time_scale_seconds, 0.1)
    return falling * (seconds < np.inf)


def _share_of_game(seconds: Floats, known: Knowledge) -> Values:
    span: Floats = np.maximum(known.seconds, known.encoding.time_scale_seconds)
    return seconds / span


def _fading(last_seconds: Floats, known: Knowledge, memory_seconds: float) -> Values:
    """1 for what is in sight now, and 0 for what never was."""
    return np.exp((last_seconds - known.seconds) / memory_seconds) * (last_seconds > 0)


# What was seen


@_group(_enemy_pieces, ramps=IS_ANY)
def is_found(known: Knowledge) -> Values:
    return known.seen


@_group(_enemy_pieces)
def seen(known: Knowledge) -> Values:
    return np.log1p(known.seen)


@_group(_enemy_pieces)
def in_sight_recently(known: Knowledge) -> Values:
    return _fading(known.last_sighted[:, IN_SIGHT], known, memory_seconds=45)


_ACTIVITY_RAMPS = {"ever": Ramp(0, 1), "late": Ramp(90, 420)}


@_group(_enemy_pieces, ramps=_ACTIVITY_RAMPS)
def seen_at_work(known: Knowledge) -> Values:
    return known.last_sighted[:, AT_WORK]


@_group(_enemy_pieces, ramps=_ACTIVITY_RAMPS)
def seen_idle(known: Knowledge) -> Values:
    """When it was last seen, if it was idle then."""
    inspected = known.last_sighted[:, INSPECTED]
    return inspected * (inspected > known.last_sighted[:, AT_WORK])


# Where it was seen


@_group(_enemy_pieces, ZONES)
def seen_in_zone(known: Knowledge) -> Values:
    return np.log1p(known.seen_in)


@_group(_enemy_pieces)
def farthest_from_home(known: Knowledge) -> Values:
    return known.farthest


@_group(_enemy_pieces)
def proxy_early(known: Knowledge) -> Values:
    return _earliness(known.proxy_by, known)


@_group([*(f"within {cells:.0f}" for cells in CONTACT_CELLS), "beyond"])
def army_just_seen(known: Knowledge) -> Values:
    return np.log1p(known.contacts)


# When it was seen, and when it must have been begun

_STARTS = ("1st", "2nd", "3rd", "4th", "caught unfinished", "implied")
_BEGUN_RAMPS = falling_to([10, 30, 50, 70, 90, 110, 135, 160, 190, 220, 255, 290, 330, 390, 450])
"""Short steps, since ten seconds may tell one build from another."""
_BUILT_MANY_TIMES = ("Gateway", "Barracks")


@_group(_enemy_pieces)
def newest_found_late(known: Knowledge) -> Values:
    return _share_of_game(known.newest_found, known)


@_group(_enemy_army, ramps=under([150, 200, 240, 280, 330, 400], 45))
def found_before(known: Knowledge) -> Values:
    return known.begun_by[:, :, 0].take(known.encoding.army, axis=1)


def _building_starts(known: Knowledge) -> Floats:
    starts = [known.begun_by, known.caught_unfinished[..., None], known.implied_by[..., None]]
    return np.concatenate(starts, axis=2).take(known.encoding.buildings, axis=1)


@_group(_enemy_buildings, _STARTS, ramps=HAS_HAPPENED)
def is_begun(known: Knowledge) -> Values:
    return _building_starts(known)


@cache
def _places_with(enemy: tuple[str, ...], *kinds: str) -> NDArray[np.intp]:
    """Of the pieces whose role or name is one of `kinds`."""
    return np.flatnonzero([name in kinds or PIECES[name].role in kinds for name in enemy])


def _names_with(*kinds: str) -> _Axis:
    return lambda encoding: [encoding.enemy[p] for p in _places_with(encoding.enemy, *kinds)]


_TIMED = ("base", "gas", "production", "tech")
_TIMED_AGAIN = ("base", "gas", *_BUILT_MANY_TIMES)


@_group(_names_with(*_TIMED), ramps=_BEGUN_RAMPS)
def first_begun_before(known: Knowledge) -> Values:
    return known.implied_by.take(_places_with(known.encoding.enemy, *_TIMED), axis=1)


@_group(_names_with(*_TIMED_AGAIN), _STARTS[1:BEGUN_RANKS], ramps=_BEGUN_RAMPS)
def another_begun_before(known: Knowledge) -> Values:
    return known.begun_by[:, :, 1:].take(_places_with(known.encoding.enemy, *_TIMED_AGAIN), axis=1)


@_group(ZONES[ENEMY_EXPANSIONS : OPEN_MAP + 1], ramps=_BEGUN_RAMPS)
def base_begun_before(known: Knowledge) -> Values:
    """A natural that is found without the main is no first base."""
    return known.base_begun_by[:, ENEMY_EXPANSIONS : OPEN_MAP + 1]


@_group(_enemy_pieces)
def first_of_its_rivals(known: Knowledge) -> Values:
    """Whether it is known to have come before all else that needs the same building."""
    earliest = (known.implied_by[:, :, None] + known.encoding.unless_rivals).min(axis=1)
    return (known.implied_by <= earliest) & (earliest < np.inf)


@_group(_enemy_pieces, ramps=rising_to([0, 45, 100, 200]))
def age(known: Knowledge) -> Values:
    """Of the first one, which tells what it can have made since."""
    return known.seconds - known.implied_by


# What it cost. Gas that was mined and is nowhere to be seen has gone into something hidden.

_GAS_PER_SECOND, _GEYSER_READY_SECONDS = 2.6, 25
_USUAL_TOTALS = np.array([800, 6000, 300, 1500, 3, 3, 2], np.float32)
"""Roughly what is seen of each of `TOTALS` by 5:30."""
_FIRST_MINUTE = 60


@_group(TOTALS)
def seen_total(known: Knowledge) -> Values:
    return np.log1p(known.totals / (_USUAL_TOTALS / 8))


@_group(TOTALS, ramps={"": Ramp(0, 1, most=2)})
def seen_total_for_the_time(known: Knowledge) -> Values:
    """What a player has spent grows about with the square of the time."""
    elapsed = np.maximum(known.seconds, _FIRST_MINUTE) / known.encoding.time_scale_seconds
    return known.totals / (_USUAL_TOTALS * np.square(elapsed))


_MAIN_SHARES = np.array([[spot < MAIN_SPOTS] for spot in range(SPOTS)], np.float32) / MAIN_SPOTS
"""A product with this is the mean over the main's spots, and quicker."""


@_group(("now", "when the main was seen"), ramps=over([-200, 0, 150, 300, 600], 200))
def unseen_gas_over(known: Knowledge) -> Values:
    moments = np.concatenate([known.seconds, known.looked @ _MAIN_SHARES], axis=1)
    mining_from = known.begun_by[:, None, known.encoding.geyser] + _GEYSER_READY_SECONDS
    mined = np.maximum(moments[..., None] - mining_from, 0).sum(axis=2) * _GAS_PER_SECOND
    return mined - known.totals[:, TOTALS.index("gas"), None]


# Where the observer looked. What was not there then had not been begun.

_LOOK_STAGE_SECONDS, _MISSING_STAGE_SECONDS = 40, 60
_LOOK_STAGES = np.arange(60, 270, _LOOK_STAGE_SECONDS, dtype=np.float32)
_MISSING_STAGES = np.array([100, 160, 220, 280, 360], np.float32)


def _share_of_main_seen(known: Knowledge, stages: Floats, stage_seconds: int) -> Values:
    """Shape (observer, stage, 1)."""
    passed = (known.looked[:, None] - stages[:, None]) / stage_seconds
    return np.minimum(np.maximum(passed, 0), 1) @ _MAIN_SHARES


@_group(_LOOK_STAGES.astype(int))
def main_seen_after(known: Knowledge) -> Values:
    return _share_of_main_seen(known, _LOOK_STAGES, _LOOK_STAGE_SECONDS)


@_group(_MISSING_STAGES.astype(int), _enemy_tech)
def missing_after(known: Knowledge) -> Values:
    """The share of the main that was seen after each time, for the tech that was not found."""
    is_missing = ~known.proven.take(known.encoding.tech, axis=1)
    shares = _share_of_main_seen(known, _MISSING_STAGES, _MISSING_STAGE_SECONDS)
    return shares * is_missing[:, None]


@_group(range(MAIN_SPOTS, SPOTS), ramps=over(_LOOK_STAGES.astype(int), _LOOK_STAGE_SECONDS))
def expansion_seen_after(known: Knowledge) -> Values:
    return known.looked[:, MAIN_SPOTS:]


@_group(range(SPOTS))
def looked_recently(known: Knowledge) -> Values:
    return _fading(known.looked, known, memory_seconds=90)


# The observer's own game, which the enemy reacts to, and which hints at the level of play


@_group(_own_pieces)
def own_count(known: Knowledge) -> Values:
    return np.log1p(known.own)


@_group(_own_pieces)
def own_early(known: Knowledge) -> Values:
    return _earliness(known.own_since, known)


@_group(_own_pieces, ramps=under([21, 25, 29], 4))
def own_before(known: Knowledge) -> Values:
    """Before any scouting, how tightly one plays is the only hint at the level of the game."""
    return known.own_since


@_group(ramps=at_least(range(13, 20)))
def own_workers_at_least(known: Knowledge) -> Values:
    return known.own.max(axis=1)


@_group(ramps=under([3000, 4000, 5000, 6000, 7000, 9000], 1000))
def mmr_under(known: Knowledge) -> Values:
    """The ladder pairs players of like rating. All are 0 for a game without one."""
    return known.settings["mmr"]


# The moment, the patch and the map

_PATCHES = {
    "4.0": 59587,
    "4.4": 65895,
    "4.7.1": 70154,
    "4.8.2": 71523,
    "4.10.1": 75800,
    "4.11": 77379,
    "4.12": 80188,
    "5.0.2": 81102,
}
"""The base builds of the patches that changed the play most. A newer one counts as the last."""


@_group(ramps=rising_to([0, 45, 90, 135, 180, 225, 270, 315, 360, 480, 660, 900]))
def clock(known: Knowledge) -> Values:
    return known.seconds


@_group(ramps=falling_to([105, 150, 195, 240, 285, 330, 375, 480, 660, 1000]))
def ended_before(known: Knowledge) -> Values:
    """Once a game is over, what had not been ordered by its end never was."""
    return known.ended


@_group(ramps={patch: Ramp(build - 1, build) for patch, build in _PATCHES.items()})
def patch_at_least(known: Knowledge) -> Values:
    return known.settings["base_build"]


@_group(ramps={"": Ramp(0, 100, most=np.inf)})
def start_distance(known: Knowledge) -> Values:
    return known.start_distance


@_group()
def is_imagined(known: Knowledge) -> Values:
    """Imagined scouting is not quite like the real kind, and this lets the network allow for it."""
    return known.settings["is_imagined"]


CURRENT_GROUPS = list(GROUPS)
"""Those that a new model is trained on. The rest add nothing to them, but older models use them."""

_LATER_FINDS = np.array([2, 3, 4, 6, 8])


@_group(_enemy_pieces, ramps=at_least([2, 3, 4, 6, 8, 12, 16, 20, 24, 30]))
def seen_at_least(known: Knowledge) -> Values:
    return known.seen


@_group(_enemy_pieces)
def seen_to_die(known: Knowledge) -> Values:
    return np.log1p(known.lost)


@_group(_enemy_pieces)
def first_found_early(known: Knowledge) -> Values:
    return _earliness(known.found_at[..., 0], known)


@_group(_enemy_pieces, _LATER_FINDS)
def nth_found_early(known: Knowledge) -> Values:
    return _earliness(known.found_at.take(_LATER_FINDS - 1, axis=2), known)


@_group(_enemy_buildings, _STARTS)
def begun_early(known: Knowledge) -> Values:
    return _earliness(_building_starts(known), known)


@_group(range(SPOTS))
def looked_late(known: Knowledge) -> Values:
    return _share_of_game(known.looked, known)
