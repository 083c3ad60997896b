"""The predictor's inputs: a function for each group, and a name for each number.

An input is named after its group and its place in it, as in `seen_in_zone/Zealot/own bases`. A
model lists the names that it uses, so adding a group leaves older models as they are. For the
same reason a released group must never change its meaning: add another.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import ZONES
from fogline.prediction.knowledge import CONTACT_CELLS, Knowledge
from fogline.rules.spots import MAIN_SPOTS, SPOTS

Values = NDArray[Any]
_Axis = Callable[[Encoding], Sequence[str]] | Iterable[object]
_Function = Callable[[Knowledge], Values]


class _Group(NamedTuple):
    function: _Function
    axes: tuple[_Axis, ...]
    """What the axes after the observer's stand for."""


_GROUPS: dict[str, _Group] = {}


def input_names(encoding: Encoding, groups: Iterable[str] | None = None) -> list[str]:
    """The names of the inputs of `groups`, by default all, in the order of their values."""
    names = []
    for group in _GROUPS if groups is None else groups:
        axes = (axis(encoding) if callable(axis) else axis for axis in _GROUPS[group].axes)
        names += ["/".join(map(str, place)) for place in product([group], *axes)]
    return names


class Inputs:
    """Computes the inputs that have the given names. An unknown name is a KeyError."""

    def __init__(self, encoding: Encoding, names: Sequence[str]) -> None:
        groups = dict.fromkeys(name.partition("/")[0] for name in names)
        places = {name: place for place, name in enumerate(input_names(encoding, groups))}
        self._functions = [_GROUPS[group].function for group in groups]
        self._columns = np.array([places[name] for name in names], np.intp)

    def values(self, known: Knowledge) -> Floats:
        """Shape (observer, input)."""
        rows = len(known.seconds)
        parts = [function(known).reshape(rows, -1) for function in self._functions]
        return np.concatenate(parts, axis=1, dtype=np.float32).take(self._columns, axis=1)


def _group(*axes: _Axis) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        _GROUPS[function.__name__] = _Group(function, axes)
        return function

    return register


def _enemy_pieces(encoding: Encoding) -> Sequence[str]:
    return encoding.enemy


def _enemy_buildings(encoding: Encoding) -> Sequence[str]:
    return [encoding.enemy[place] for place in encoding.buildings]


def _own_pieces(encoding: Encoding) -> Sequence[str]:
    return encoding.own


def _earliness(seconds: Floats, known: Knowledge) -> Values:
    """From 1.2 at the game's start down to 0.1, and 0 for what has not happened."""
    falling = np.maximum(1.2 - seconds / known.encoding.time_scale_seconds, 0.1)
    return falling * (seconds < np.inf)


def _ramp(values: Values) -> Values:
    ramp: Values = np.minimum(np.maximum(values, 0), 1)  # Twice as fast as clip on a single row.
    return ramp


def _share_of_game(seconds: Floats, known: Knowledge) -> Values:
    span: Floats = np.maximum(known.seconds, known.encoding.time_scale_seconds)
    return seconds / span


# What was seen

_COUNTS = np.array([2, 3, 4, 6, 8, 12, 16, 20, 24, 30], np.float32)


@_group(_enemy_pieces)
def is_found(known: Knowledge) -> Values:
    return known.seen > 0


@_group(_enemy_pieces)
def seen(known: Knowledge) -> Values:
    return np.log1p(known.seen)


@_group(_enemy_pieces, _COUNTS.astype(int))
def seen_at_least(known: Knowledge) -> Values:
    return known.seen[..., None] >= _COUNTS


@_group(_enemy_pieces)
def seen_to_die(known: Knowledge) -> Values:
    return np.log1p(known.lost)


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

_LATER_FINDS = np.array([2, 3, 4, 6, 8])
_STARTS = ("1st", "2nd", "3rd", "4th", "caught unfinished", "implied")
_AGES = np.array([0, 45, 100, 200], np.float32)
_AGE_SPANS = np.diff(_AGES)


@_group(_enemy_pieces)
def first_found_early(known: Knowledge) -> Values:
    return _earliness(known.found_at[..., 0], known)


@_group(_enemy_pieces, _LATER_FINDS)
def nth_found_early(known: Knowledge) -> Values:
    return _earliness(known.found_at.take(_LATER_FINDS - 1, axis=2), known)


@_group(_enemy_pieces)
def newest_found_late(known: Knowledge) -> Values:
    return _share_of_game(known.newest_found, known)


def _building_starts(known: Knowledge) -> Floats:
    starts = [known.begun_by, known.caught_unfinished[..., None], known.implied_by[..., None]]
    return np.concatenate(starts, axis=2).take(known.encoding.buildings, axis=1)


@_group(_enemy_buildings, _STARTS)
def begun_early(known: Knowledge) -> Values:
    return _earliness(_building_starts(known), known)


@_group(_enemy_buildings, _STARTS)
def is_begun(known: Knowledge) -> Values:
    return _building_starts(known) < np.inf


@_group(_enemy_pieces, _AGES[1:].astype(int))
def age(known: Knowledge) -> Values:
    """How near the first one is to each age, which tells what it can have made since."""
    return _ramp(((known.seconds - known.implied_by)[..., None] - _AGES[:-1]) / _AGE_SPANS)


# Where the observer looked. What was not there then had not been begun.

_LOOK_STAGE_SECONDS = 40
_LOOK_STAGES = np.arange(60, 270, _LOOK_STAGE_SECONDS, dtype=np.float32)
_MEMORY_SECONDS = 90


def _looked_after(looked: Floats) -> Values:
    return _ramp((looked[..., None] - _LOOK_STAGES) / _LOOK_STAGE_SECONDS)


@_group(range(SPOTS))
def looked_late(known: Knowledge) -> Values:
    return _share_of_game(known.looked, known)


@_group(_LOOK_STAGES.astype(int))
def main_seen_after(known: Knowledge) -> Values:
    return _looked_after(known.looked[:, :MAIN_SPOTS]).sum(axis=1) / MAIN_SPOTS


@_group(range(MAIN_SPOTS, SPOTS), _LOOK_STAGES.astype(int))
def expansion_seen_after(known: Knowledge) -> Values:
    return _looked_after(known.looked[:, MAIN_SPOTS:])


@_group(range(SPOTS))
def looked_recently(known: Knowledge) -> Values:
    return np.exp((known.looked - known.seconds) / _MEMORY_SECONDS) * (known.looked > 0)


# The observer's own game, which the enemy reacts to, and which hints at the level of play

_FIRST_SUPPLY_SECONDS = np.array([21, 25, 29], np.float32)
_FIRST_WORKERS = np.arange(13, 20, dtype=np.float32)


@_group(_own_pieces)
def own_count(known: Knowledge) -> Values:
    return np.log1p(known.own)


@_group(_own_pieces)
def own_early(known: Knowledge) -> Values:
    return _earliness(known.own_since, known)


@_group(_own_pieces, _FIRST_SUPPLY_SECONDS.astype(int))
def own_before(known: Knowledge) -> Values:
    """Before any scouting, how tightly one plays is the only hint at the level of the game."""
    return _ramp((_FIRST_SUPPLY_SECONDS - known.own_since[..., None]) / 4)


@_group(_FIRST_WORKERS.astype(int))
def own_workers_at_least(known: Knowledge) -> Values:
    return known.own.max(axis=1, keepdims=True) >= _FIRST_WORKERS


# The moment, the patch and the map

_CLOCK = np.array([0, 45, 90, 135, 180, 225, 270, 315, 360, 480, 660, 900], np.float32)
_CLOCK_SPANS = np.diff(_CLOCK)
_PATCHES = {"4.0": 59587, "4.7.1": 70154, "4.11": 77379, "5.0.2": 81102}
"""The base builds of the patches that changed the balance most."""
_PATCH_BUILDS = np.array(list(_PATCHES.values()), np.float32)


@_group(_CLOCK[1:].astype(int))
def clock(known: Knowledge) -> Values:
    return _ramp((known.seconds - _CLOCK[:-1]) / _CLOCK_SPANS)


@_group(_PATCHES)
def patch_at_least(known: Knowledge) -> Values:
    return known.base_build >= _PATCH_BUILDS


@_group()
def start_distance(known: Knowledge) -> Values:
    return known.start_distance / 100


CURRENT_GROUPS = [name for name in _GROUPS if name not in ("seen_at_least", "nth_found_early")]
"""Those that a new model is trained on. The other two cost time and no longer add anything."""
