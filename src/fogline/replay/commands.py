"""The game stream: selections, control groups, orders and camera moves, as columns."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.errors import DamagedReplayError
from fogline.replay.bitpacked import BROKEN, FIELD, VALUE, compile_type, new_stack, run
from fogline.replay.layouts import Layout, candidate_layouts
from fogline.replay.tracker import ABSENT

ORDER, NEW_POINT, NEW_UNIT, REPEAT, SELECT, GROUP, CAMERA = range(7)
"""REPEAT gives the last ORDER again, with the target of any NEW_POINT or NEW_UNIT since."""
KEEP_ALL, REMOVE_BITS, REMOVE_LISTED, KEEP_LISTED = range(4)
"""What a `mask` does with the places that it lists."""
SET, APPEND, RECALL, CLEAR, STEAL_SET, STEAL_APPEND = range(6)
"""The `action` of a GROUP event."""

SELECTION = 10
"""The group that holds what is selected."""
QUEUED, FROM_API = 0x2, 0x2000000
"""Bits of `flags`: the order waits its turn, or a bot gave it through the game's API."""
LIVE, SNAPSHOT = 0x40, 0x80
"""Bits of `target_flags`: the target was in sight, or was only its picture left in the fog."""
ORDER_SCALE, CAMERA_SCALE = 4096, 256
"""Steps to a cell."""

_COLUMNS = (
    *("loop", "user", "kind", "flags", "ability", "command"),
    *("target_flags", "tag", "owner", "x", "y", "z"),
    *("group", "action", "mask", "first", "listed", "added"),
)
COMMAND = np.dtype([(column, np.int64) for column in _COLUMNS])
"""One event, with ABSENT in the fields that it lacks.

`ability` and `command` name what was ordered, and a right click has neither. `tag` and `owner`
are the target's. From `first` on, `Commands.items` has the `listed` places of the mask and then
the `added` tags.
"""

_LOOP, _USER, _KIND, _FIRST, _LISTED, _ADDED = map(
    _COLUMNS.index, ("loop", "user", "kind", "first", "listed", "added")
)
_WIDTH = len(_COLUMNS)
_MAX_TOKENS = 2048  # Two lists of 511 items, and the fields around them.
_OPENING_EVENTS = 500
_UNKNOWN, _SKIPPED = -2, -1


def _point(path: str) -> dict[str, str]:
    return {f"{path}.{axis}": axis for axis in "xyz"}


def _unit(path: str) -> dict[str, str]:
    return {
        f"{path}.m_targetUnitFlags": "target_flags",
        f"{path}.m_tag": "tag",
        f"{path}.m_snapshotUpkeepPlayerId": "owner",
        **_point(f"{path}.m_snapshotPoint"),
    }


def _mask(path: str) -> dict[str, str]:
    lists = ("Mask", "OneIndices.*", "ZeroIndices.*")
    return {path: "mask", **{f"{path}.{name}": "listed" for name in lists}}


EVENT_FIELDS = {
    "SCmdEvent": (
        ORDER,
        {
            "m_cmdFlags": "flags",
            "m_abil.m_abilLink": "ability",
            "m_abil.m_abilCmdIndex": "command",
            **_point("m_data.TargetPoint"),
            **_unit("m_data.TargetUnit"),
        },
    ),
    "SCmdUpdateTargetPointEvent": (NEW_POINT, _point("m_target")),
    "SCmdUpdateTargetUnitEvent": (NEW_UNIT, _unit("m_target")),
    "SCommandManagerStateEvent": (REPEAT, {"m_state": "action"}),
    "SSelectionDeltaEvent": (
        SELECT,
        {
            "m_controlGroupId": "group",
            "m_delta.m_addUnitTags.*": "added",
            **_mask("m_delta.m_removeMask"),
        },
    ),
    "SControlGroupUpdateEvent": (
        GROUP,
        {"m_controlGroupIndex": "group", "m_controlGroupUpdate": "action", **_mask("m_mask")},
    ),
    "SCameraUpdateEvent": (CAMERA, _point("m_target")),
}
"""The events that are kept: the kind of each, and the column for each path in its layout."""


@dataclass(frozen=True)
class Commands:
    events: NDArray[np.void]
    """COMMAND records in the order of time, those of observers included."""
    items: NDArray[np.int64]

    def has_orders(self, user: int | None) -> bool:
        # A player's first order comes early, so the rest need seldom be looked at.
        parts = (self.events[:_OPENING_EVENTS], self.events[_OPENING_EVENTS:])
        return any(np.any((part["kind"] == ORDER) & (part["user"] == user)) for part in parts)


NO_COMMANDS = Commands(np.empty(0, COMMAND), np.empty(0, np.int64))


def decode_commands(stream: bytes, base_build: int) -> Commands:
    """Raises DamagedReplayError if the stream fits no layout that the build may have."""
    for layout in candidate_layouts(base_build):
        rows, items, is_whole = _decode(np.frombuffer(stream, np.uint8), *_program(layout))
        if is_whole:
            return Commands(rows.view(COMMAND), items)
    raise DamagedReplayError("Its record of orders breaks off or is garbled.")


@cache
def _program(layout: Layout) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The instructions, starting with an event's head, and each event id's entry and kind."""
    head = [
        ("loop", layout.svaruint32_typeid, 0),
        ("user", layout.replay_userid_typeid, 0),
        ("id", layout.game_eventid_typeid, 0),
    ]
    fields = {f"loop.m_uint{bits}": _LOOP for bits in (6, 14, 22, 32)}
    fields |= {"user.m_userId": _USER, "id": _KIND}
    program: list[list[int]] = []
    compile_type([*layout.typeinfos, ("_struct", [head])], len(layout.typeinfos), fields, program)
    entries = np.full((max(layout.game_event_types) + 1, 2), _UNKNOWN)
    for event_id, (typeid, name) in layout.game_event_types.items():
        kind, paths = EVENT_FIELDS.get(name.rpartition(".")[2], (_SKIPPED, {}))
        fields = {path: _COLUMNS.index(column) for path, column in paths.items()}
        entries[event_id] = compile_type(layout.typeinfos, typeid, fields, program), kind
    return np.array(program, np.int64), entries


@njit(cache=True, nogil=True)
def _decode(
    data: NDArray[np.uint8], program: NDArray[np.int64], entries: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], bool]:
    rows, items = np.empty(len(data) // 8 * _WIDTH, np.int64), np.empty(len(data) // 4, np.int64)
    tokens, stack = np.empty((_MAX_TOKENS, 3), np.int64), new_stack()
    # Typed, or `run` would be compiled once more for each literal.
    zero = bit = used = item_count = clock = loop = np.int64(0)
    while bit < 8 * len(data):
        bit, count = run(program, zero, data, bit, tokens, zero, stack)
        if bit == BROKEN or count != 3 or tokens[2, VALUE] >= len(entries):
            return rows, items, False
        clock = (clock + tokens[0, VALUE]) & 0xFFFFFFFF  # It wraps as the tracker's clock does.
        loop, user, event_id = max(loop, clock), tokens[1, VALUE], tokens[2, VALUE]
        entry, kind = entries[event_id, 0], entries[event_id, 1]
        if kind == _UNKNOWN:
            return rows, items, False
        bit, count = run(program, entry, data, bit, tokens, zero, stack)
        if bit == BROKEN:
            return rows, items, False
        bit = bit + 7 & ~7
        if kind == _SKIPPED:
            continue
        if used + _WIDTH > len(rows):
            rows = _grown(rows)
        if item_count + count > len(items):
            items = _grown(items)
        for column in range(_WIDTH):
            rows[used + column] = ABSENT
        rows[used + _LOOP], rows[used + _USER], rows[used + _KIND] = loop, user, kind
        rows[used + _FIRST], rows[used + _LISTED], rows[used + _ADDED] = item_count, 0, 0
        for token in range(count):
            column, value = tokens[token, FIELD], tokens[token, VALUE]
            if column in (_LISTED, _ADDED):
                items[item_count] = value
                item_count += 1
                value = rows[used + column] + 1
            rows[used + column] = value
        used += _WIDTH
    return rows[:used], items[:item_count], True


@njit(cache=True, nogil=True)
def _grown(values: NDArray[np.int64]) -> NDArray[np.int64]:
    larger = np.empty(2 * len(values) + _MAX_TOKENS, np.int64)
    for i in range(len(values)):
        larger[i] = values[i]
    return larger
