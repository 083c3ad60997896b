"""The game stream: selections, control groups, orders and camera moves, as columns."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fogline.errors import DamagedReplayError
from fogline.kernels import int64, kernel
from fogline.replay.bitpacked import BROKEN, FIELD, VALUE, assemble, compile_type, new_stack, run
from fogline.replay.layouts import Layout, candidate_layouts
from fogline.replay.tracker import ABSENT

ORDER, NEW_POINT, NEW_UNIT, REPEAT, SELECT, GROUP, CAMERA = range(7)
"""REPEAT gives the last ORDER again, with the target of any NEW_POINT or NEW_UNIT since."""
KEEP_ALL, REMOVE_BITS, REMOVE_LISTED, KEEP_LISTED = range(4)
"""What a `mask` does with the places that it lists. They count a group's units in tag order."""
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
_USUAL_EVENT_BYTES = 6  # Few streams have shorter events on average. Those are decoded twice.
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
        if commands := _decode_as(np.frombuffer(stream, np.uint8), layout):
            return commands
    raise DamagedReplayError("Its record of orders breaks off or is garbled.")


def _decode_as(data: NDArray[np.uint8], layout: Layout) -> Commands | None:
    tokens, stack = np.empty((_MAX_TOKENS, 3), np.int64), new_stack()
    row_room = item_room = len(data) // _USUAL_EVENT_BYTES + 1
    while True:
        rows, items = np.empty((row_room, _WIDTH), np.int64), np.empty(item_room, np.int64)
        row_count, item_count = _decode(data, *_program(layout), tokens, stack, rows, items)
        if row_count == BROKEN:
            return None
        if row_count <= row_room and item_count <= item_room:
            return Commands(rows[:row_count].view(COMMAND)[:, 0], items[:item_count])
        row_room, item_room = row_count, item_count


@cache
def _program(layout: Layout) -> tuple[NDArray[np.void], NDArray[np.int64]]:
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
    return assemble(program), entries


@kernel
def _decode(
    data: NDArray[np.uint8],
    program: NDArray[np.void],
    entries: NDArray[np.int64],
    tokens: NDArray[np.int64],
    stack: NDArray[np.int64],
    rows: NDArray[np.int64],
    items: NDArray[np.int64],
) -> tuple[int, int]:
    """Returns how many `rows` the stream has, or BROKEN, and how many `items`.

    Those for which there is no room are only counted.
    """
    head = bit = row_count = item_count = clock = loop = int64(0)
    while bit < 8 * len(data):
        bit, count = run(program, head, data, bit, tokens, stack)
        if bit == BROKEN or count != 3 or tokens[2, VALUE] >= len(entries):
            return BROKEN, 0
        clock = (clock + tokens[0, VALUE]) & 0xFFFFFFFF  # It wraps as the tracker's clock does.
        loop, user, event_id = max(loop, clock), tokens[1, VALUE], tokens[2, VALUE]
        entry, kind = entries[event_id, 0], entries[event_id, 1]
        if kind == _UNKNOWN:
            return BROKEN, 0
        bit, count = run(program, entry, data, bit, tokens, stack)
        if bit == BROKEN:
            return BROKEN, 0
        bit = bit + 7 & ~7
        if kind == _SKIPPED:
            continue
        row = rows[min(row_count, len(rows) - 1)]
        for column in range(_WIDTH):
            row[column] = ABSENT
        row[_LOOP], row[_USER], row[_KIND] = loop, user, kind
        row[_FIRST], row[_LISTED], row[_ADDED] = item_count, 0, 0
        for token in range(count):
            column, value = tokens[token, FIELD], tokens[token, VALUE]
            if column in (_LISTED, _ADDED):
                if item_count < len(items):
                    items[item_count] = value
                item_count += 1
                value = row[column] + 1
            row[column] = value
        row_count += 1
    return row_count, item_count
