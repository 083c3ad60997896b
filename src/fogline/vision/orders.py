"""The players' commands, resolved: who was told to do what, and where each player looked."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from fogline.replay import commands
from fogline.replay.commands import CAMERA_SCALE, ORDER_SCALE
from fogline.replay.tracker import ABSENT
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.recording import Recording, TooLargeError
from fogline.vision.selections import replay_selections
from fogline.vision.units import NEVER, Units, time_keys

_T = TypeVar("_T", "Orders", "Picks", "Cameras")

MAX_ACTORS = 1 << 24
"""Far more than the orders of an hour-long game add up to."""

# The second tap on a control group's key is not recorded, but the camera's jump to the group is.
_TAP_LOOPS = (2, 6)
_STILL_LOOPS, _JUMP_CELLS = 4, 6.0  # Anything quicker or shorter is scrolling.
# Events this close may be recorded in either order. So if the camera moved further than a step of
# scrolling just before a selection, it is not known which screen that was made on.
_UNORDERED_LOOPS, _SCROLL_CELLS = 1, 4.0


@dataclass(frozen=True)
class Orders:
    """A column each. Order i goes to `actors[first[i] : first[i] + count[i]]`."""

    seat: Ints
    loop: Ints
    ability: Ints
    command: Ints
    queued: NDArray[np.bool_]
    by_bot: NDArray[np.bool_]
    target: Ints
    """A unit's number, or ABSENT."""
    target_flags: Ints
    """ABSENT unless a unit or its snapshot was clicked on."""
    target_seat: Ints
    x: Floats
    """Negative if the order has no target."""
    y: Floats
    z: Floats
    first: Ints
    count: Ints
    actors: Ints

    @property
    def on_enemy(self) -> NDArray[np.bool_]:
        return self.target_seat == 1 - self.seat

    @property
    def on_grid(self) -> NDArray[np.bool_]:
        """Whether the target is on the half cells, where only buildings and scenery stand."""
        return (self.x % 0.5 == 0) & (self.y % 0.5 == 0)

    def without_enemy_targets(self) -> Self:
        """The same orders, with no word of which enemy was clicked or whether it was in sight."""
        on_enemy = self.on_enemy
        return replace(
            self,
            target=np.where(on_enemy, ABSENT, self.target),
            target_flags=np.where(on_enemy, 0, self.target_flags),
        )


@dataclass(frozen=True)
class Picks:
    """A row for each unit that was added to a selection by hand, with the camera's place then."""

    seat: Ints
    loop: Ints
    unit: Ints
    together: Ints
    """The size of the selection that it joined."""
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Cameras:
    """A row for each place of a camera, by seat and then time. Each seat's begin at loop 0."""

    seat: Ints
    loop: Ints
    x: Floats
    y: Floats
    first: Ints
    count: Ints
    """Not 0 if the camera jumped here to centre this many of `Orders.actors`, from `first` on."""

    def at(self, seats: Ints, loops: Ints) -> tuple[Floats, Floats]:
        """The x and y of each seat's camera at each loop."""
        latest = np.searchsorted(time_keys(self.seat, self.loop), time_keys(seats, loops), "right")
        return self.x[latest - 1], self.y[latest - 1]


@dataclass(frozen=True)
class Input:
    orders: Orders
    picks: Picks
    cameras: Cameras


def spread(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """Every place in the ranges that start at `first`, and which range each is in."""
    if count.sum() > MAX_ACTORS:
        raise TooLargeError("The orders are too many to follow.")
    owner = np.repeat(np.arange(len(first)), count)
    return np.arange(len(owner)) + (first - count.cumsum() + count)[owner], owner


def read_input(recording: Recording, units: Units) -> Input:
    first = _read_seat(recording, units, 0, 0)
    second = _read_seat(recording, units, 1, len(first.orders.actors))
    return Input(
        _joined(first.orders, second.orders),
        _joined(first.picks, second.picks),
        _joined(first.cameras, second.cameras),
    )


def _read_seat(recording: Recording, units: Units, seat: int, earlier_actors: int) -> Input:
    events, items, who = recording.commands.events, recording.commands.items, recording.seats[seat]
    rows = np.flatnonzero(events["user"] == who.user)
    kind, loop = events["kind"][rows], events["loop"][rows]

    def column(name: str, places: Ints) -> Ints:
        return events[name][rows[places]]

    order = _latest(kind == commands.ORDER)
    given = np.flatnonzero(((kind == commands.ORDER) | (kind == commands.REPEAT)) & (order >= 0))
    order, aim = order[given], _latest(kind <= commands.NEW_UNIT)[given]

    moves = np.flatnonzero(kind == commands.CAMERA)
    moves = moves[column("x", moves) > 0]
    x, y = (
        np.append(at, column(axis, moves) / CAMERA_SCALE)
        for at, axis in zip(who.start, "xy", strict=True)
    )
    moved, before = np.append(0, loop[moves]), (moves - 1).clip(0)
    tapped = loop[moves] - loop[before]
    is_jump = (kind[before] == commands.GROUP) & (column("action", before) == commands.RECALL)
    is_jump &= (tapped >= _TAP_LOOPS[0]) & (tapped <= _TAP_LOOPS[1])
    strides = np.append(0, np.hypot(np.diff(x), np.diff(y)))
    is_jump &= (np.diff(moved) >= _STILL_LOOPS) & (strides[1:] > _JUMP_CELLS)
    is_new = np.zeros(len(moves), bool)  # A place that comes up again is a saved camera position.
    is_new[np.unique((x * CAMERA_SCALE**3 + y)[1:], return_index=True)[1]] = True
    is_jump &= is_new & (np.diff(loop[moves], append=NEVER) > 0)

    wanted = np.zeros(len(rows), bool)
    wanted[given] = wanted[moves[is_jump]] = True
    first, count, selected = _selections(events, rows, wanted, items)
    first += earlier_actors

    picked = np.flatnonzero(kind == commands.SELECT)
    picked = picked[(column("group", picked) == commands.SELECTION) & (column("added", picked) > 0)]
    picked = picked[_is_by_hand(picked, kind, loop)]
    view = np.searchsorted(moves, picked)
    picked = picked[
        (loop[picked] - moved[view] > _UNORDERED_LOOPS) | (strides[view] < _SCROLL_CELLS)
    ]
    places, pick = spread(
        column("first", picked) + column("listed", picked), column("added", picked)
    )
    unit = units.find(items[places])
    unit, pick = unit[unit != ABSENT], picked[pick[unit != ABSENT]]
    view = np.searchsorted(moves, pick)

    return Input(
        Orders(
            seat=np.full(len(given), seat),
            loop=loop[given],
            ability=column("ability", order),
            command=column("command", order),
            queued=column("flags", order) & commands.QUEUED > 0,
            by_bot=column("flags", order) & commands.FROM_API > 0,
            target=units.find(column("tag", aim)),
            target_flags=column("target_flags", aim),
            target_seat=recording.seat_of(column("owner", aim)),
            **{axis: column(axis, aim) / ORDER_SCALE for axis in "xyz"},
            first=first[given],
            count=count[given],
            actors=units.find(selected),
        ),
        Picks(np.full(len(unit), seat), loop[pick], unit, count[pick], x[view], y[view]),
        Cameras(
            np.full(len(x), seat),
            moved,
            x,
            y,
            np.append(0, first[moves]),
            np.append(0, count[moves] * is_jump),
        ),
    )


def _is_by_hand(picked: Ints, kind: Ints, loop: Ints) -> NDArray[np.bool_]:
    """Which of one player's events that add to the selection were made with the mouse.

    To steal units for a control group, the game recalls each other group and then selects the
    units again, wherever they are. And no hand selects twice in one loop.
    """
    regrouped, loops = _latest(kind == commands.GROUP)[picked], loop[picked]
    is_apart = (regrouped == ABSENT) | (loops - loop[regrouped] > _UNORDERED_LOOPS)
    return is_apart & (np.diff(loops, prepend=ABSENT) > 0) & (np.diff(loops, append=NEVER) > 0)


def _selections(
    events: Records, rows: Ints, wanted: NDArray[np.bool_], items: Ints
) -> tuple[Ints, Ints, Ints]:
    room = 8 * len(rows)
    while room <= MAX_ACTORS:
        selected = np.empty(room, np.int64)
        first, count, needed = replay_selections(events, rows, wanted, items, selected)
        if needed <= room:
            return first, count, selected[:needed]
        room = needed
    raise TooLargeError("The orders are too many to follow.")


def _latest(happens: NDArray[np.bool_]) -> Ints:
    """For each place, the last one up to it at which something happens, or ABSENT."""
    return np.append(ABSENT, np.flatnonzero(happens)).take(happens.cumsum())


def _joined(first: _T, second: _T) -> _T:
    names = (field.name for field in fields(first))
    columns: list[Any] = [np.append(getattr(first, name), getattr(second, name)) for name in names]
    return type(first)(*columns)
