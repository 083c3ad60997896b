"""The players' commands, resolved: who was told to do what, and what was clicked on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.replay import commands
from fogline.replay.commands import CAMERA_SCALE, ORDER_SCALE
from fogline.replay.tracker import ABSENT
from fogline.vision.recording import Recording, TooLargeError
from fogline.vision.selections import replay_selections
from fogline.vision.units import Ints, Units

Floats = NDArray[np.float64]

MAX_ACTORS = 1 << 24
"""Fifty times what the orders of an hour-long game add up to."""


@dataclass(frozen=True)
class Orders:
    """A column each. Order i goes to `actors[first[i] : first[i] + count[i]]`."""

    side: Ints
    loop: Ints
    ability: Ints
    command: Ints
    queued: NDArray[np.bool_]
    target: Ints
    """A unit's number, or ABSENT."""
    target_flags: Ints
    """ABSENT unless a unit or its snapshot was clicked on."""
    target_side: Ints
    x: Floats
    """Negative if the order has no target."""
    y: Floats
    z: Floats
    first: Ints
    count: Ints
    actors: Ints

    @property
    def on_enemy(self) -> NDArray[np.bool_]:
        return self.target_side == 1 - self.side


@dataclass(frozen=True)
class Picks:
    """A row for each unit that was added to a selection, with the camera's place then."""

    side: Ints
    loop: Ints
    unit: Ints
    together: Ints
    """The size of the selection that it joined."""
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Input:
    orders: Orders
    picks: Picks
    cameras: list[tuple[Ints, Floats, Floats]]
    """For each side: the loops at which its camera moved, from 0 on, and its x and y."""


def spread(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """Every place in the ranges that start at `first`, and which range each is in."""
    owner = np.repeat(np.arange(len(first)), count)
    return np.arange(len(owner)) + (first - count.cumsum() + count)[owner], owner


def read_input(recording: Recording, units: Units) -> Input:
    events, items = recording.commands.events, recording.commands.items
    users, kinds = events["user"].copy(), events["kind"].copy()
    orders, picks, cameras, actors = [], [], [], []
    for side, who in enumerate(recording.sides):
        rows = np.flatnonzero(users == (ABSENT if who.user is None else who.user))
        kind = kinds[rows]
        first, count, selected = _selections(events, rows, items)
        first += sum(map(len, actors))
        actors.append(selected)

        order = _latest(kind == commands.ORDER)
        aim = _latest(kind <= commands.NEW_UNIT)
        given = np.flatnonzero(
            ((kind == commands.ORDER) | (kind == commands.REPEAT)) & (order >= 0)
        )
        sides = np.full(len(given), side)
        orders.append(
            (sides, rows[given], rows[order[given]], rows[aim[given]], first[given], count[given])
        )

        moves = rows[kind == commands.CAMERA]
        moves = moves[events["x"][moves] > 0]
        x, y = (
            np.append(at, events[axis][moves] / CAMERA_SCALE)
            for at, axis in zip(who.start, "xy", strict=True)
        )
        cameras.append((np.append(0, events["loop"][moves]), x, y))

        picked = np.flatnonzero(
            (kind == commands.SELECT) & (events["group"][rows] == commands.SELECTION)
        )
        at = rows[picked]
        places, event = spread(events["first"][at] + events["listed"][at], events["added"][at])
        view = np.searchsorted(moves, at)[event]
        unit, loop = units.find(items[places]), events["loop"][at][event]
        pick = (np.full(len(unit), side), loop, unit, count[picked][event], x[view], y[view])
        picks.append([column[unit != ABSENT] for column in pick])

    sides, given, order, aim, first, count = map(np.concatenate, zip(*orders, strict=True))
    x, y, z = (events[axis][aim] / ORDER_SCALE for axis in "xyz")
    return Input(
        Orders(
            side=sides,
            loop=events["loop"][given],
            ability=events["ability"][order],
            command=events["command"][order],
            queued=events["flags"][order] & commands.QUEUED > 0,
            target=units.find(events["tag"][aim]),
            target_flags=events["target_flags"][aim],
            target_side=recording.side_of(events["owner"][aim]),
            x=x,
            y=y,
            z=z,
            first=first,
            count=count,
            actors=units.find(np.concatenate(actors)),
        ),
        Picks(*map(np.concatenate, zip(*picks, strict=True))),
        cameras,
    )


def _selections(events: NDArray[np.void], rows: Ints, items: Ints) -> tuple[Ints, Ints, Ints]:
    room = 8 * len(rows)
    while True:
        selected = np.empty(room, np.int64)
        first, count, needed = replay_selections(events, rows, items, selected)
        if needed <= room:
            return first, count, selected[:needed]
        if needed > MAX_ACTORS:
            raise TooLargeError("The orders are too many to follow.")
        room = needed


def _latest(happens: NDArray[np.bool_]) -> Ints:
    """For each place, the last one up to it at which something happens, or ABSENT."""
    return np.maximum.accumulate(np.where(happens, np.arange(len(happens)), ABSENT))
