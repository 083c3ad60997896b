"""Both event streams from SC2EGSet's JSON, as the same columns that the decoders give.

The dump is icza/s2prot's: the protocol's field names without `m_`, and masks as hexadecimal.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fogline.replay import commands, tracker
from fogline.replay.bitpacked import WORD_BITS
from fogline.replay.commands import COMMAND, EVENT_FIELDS, Commands
from fogline.replay.tracker import ABSENT, EVENT, Tracker, checked_tracker

Event = Mapping[str, Any]

_TRACKER_KINDS = {
    "PlayerStats": tracker.STATS,
    "UnitBorn": tracker.BORN,
    "UnitDied": tracker.DIED,
    "UnitOwnerChange": tracker.OWNER_CHANGE,
    "UnitTypeChange": tracker.TYPE_CHANGE,
    "Upgrade": tracker.UPGRADE,
    "UnitInit": tracker.INIT,
    "UnitDone": tracker.DONE,
    "UnitPositions": tracker.POSITIONS,
    "PlayerSetup": tracker.SETUP,
}
_COLUMNS = EVENT.names or ()
_TRACKER_FIELDS = {
    field: _COLUMNS.index(column)
    for column, fields in {
        "index": "unitTagIndex firstUnitIndex slotId",
        "recycle": "unitTagRecycle",
        "name": "unitTypeName upgradeTypeName",
        "controller": "controlPlayerId",
        "player": "playerId upkeepPlayerId killerPlayerId",
        "x": "x",
        "y": "y",
        "other_index": "creatorUnitTagIndex killerUnitTagIndex",
        "other_recycle": "creatorUnitTagRecycle killerUnitTagRecycle",
        "ability": "creatorAbilityName",
        "number": "count userId scoreValueWorkersActiveCount",
    }.items()
    for field in fields.split()
}
# The dump spells `food_used` as `scoreValueFoodUsed`.
_STATISTICS = ["scoreValue" + name.title().replace("_", "") for name in tracker.STATISTIC_NAMES]
_WORDS = ("unitTypeName", "upgradeTypeName", "creatorAbilityName")
_INDEX, _X, _Y = (_TRACKER_FIELDS[field] for field in ("unitTagIndex", "x", "y"))

_COMMAND_FIELDS = {
    name.removeprefix("S").removesuffix("Event"): (
        kind,
        [
            (path.replace("m_", "").removesuffix(".*").split("."), column)
            for path, column in paths.items()
            if column != "listed"
        ],
    )
    for name, (kind, paths) in EVENT_FIELDS.items()
}
_MASKS = ("None", "Mask", "OneIndices", "ZeroIndices")
# How far into a byte of the stream each kind of event has its mask, from version 3 on.
_MASK_OFFSETS = {commands.SELECT: 4, commands.GROUP: 6}
_RESCALED = 8192  # The dump divides the points of a `target` by this, and no others.
# The kernels trust the widths of the bit-packed stream, which JSON does not enforce.
_MOST = {"user": 31, "group": 15, "action": 7, "owner": 15, "ability": 2**16 - 1, "command": 31}
_MOST |= {"x": 2**20, "y": 2**20, "listed": 511, "added": 511, "tag": 2**32 - 1}


def tracker_of(events: Sequence[Event]) -> Tracker:
    names: dict[str, int] = {}
    rows: list[tuple[int, ...]] = []
    for event in events:
        if (kind := _TRACKER_KINDS.get(event["evtTypeName"])) is None:
            continue
        row = [event["loop"], kind, *[ABSENT] * (len(_COLUMNS) - 2)]
        for field, value in {**event, **event.get("stats", {})}.items():
            if field in _TRACKER_FIELDS and value is not None:
                code = names.setdefault(str(value), len(names)) if field in _WORDS else value
                row[_TRACKER_FIELDS[field]] = code
        rows += _positions(row, event["items"]) if kind == tracker.POSITIONS else [tuple(row)]
    return checked_tracker(_in_time(np.array(rows, EVENT)), list(names), _statistics(events))


def _statistics(events: Sequence[Event]) -> NDArray[np.int64]:
    rows = [
        [event["loop"], event["playerId"], *(event["stats"].get(name, 0) for name in _STATISTICS)]
        for event in events
        if event["evtTypeName"] == "PlayerStats"
    ]
    samples = np.array(rows, np.int64).reshape(-1, 2 + len(_STATISTICS))
    samples[:, 0] = np.maximum.accumulate(samples[:, 0] & 0xFFFFFFFF)
    return samples


def _positions(row: list[int], items: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for step, x, y in zip(items[::3], items[1::3], items[2::3], strict=False):
        row[_INDEX], row[_X], row[_Y] = row[_INDEX] + step, x, y
        yield tuple(row)


def commands_of(events: Sequence[Event]) -> Commands:
    """Raises ValueError for a value that no replay could hold."""
    blank = dict.fromkeys(COMMAND.names or (), ABSENT)
    rows = []
    items: list[int] = []
    for event in events:
        if event["evtTypeName"] not in _COMMAND_FIELDS:
            continue
        kind, fields = _COMMAND_FIELDS[event["evtTypeName"]]
        row = blank | {"loop": event["loop"], "user": event["userid"]["userId"], "kind": kind}
        listed, added = list[int](), list[int]()
        for path, column in fields:
            if (value := _at(event, path)) is None:
                continue
            if column == "mask":
                row["mask"], listed = _mask(value, kind)
            elif column == "added":
                added = value
            else:
                is_rescaled = path[0] == "target" and column in ("x", "y", "z")
                row[column] = round(float(value) * _RESCALED) if is_rescaled else value
        row.update(first=len(items), listed=len(listed), added=len(added))
        items += [*listed, *added]
        rows.append(tuple(row.values()))
    records, numbers = np.array(rows, COMMAND), np.array(items, np.int64)
    in_range = ((records[name] >= ABSENT) & (records[name] <= most) for name, most in _MOST.items())
    if not all(map(np.all, in_range)) or np.any(numbers >> 32):
        raise ValueError("an order is out of range")
    return Commands(_in_time(records), numbers)


def _at(value: Any, path: list[str]) -> Any:
    for step in path:
        if (value := value.get(step)) is None:
            break
    return value


def _mask(choice: Event, kind: int) -> tuple[int, list[int]]:
    ((name, value),) = choice.items()
    if (case := _MASKS.index(name)) != commands.REMOVE_BITS:
        return case, value or []
    if not 0 <= value["Count"] <= _MOST["listed"]:
        raise ValueError("a mask is too long")
    bits = int.from_bytes(bytes.fromhex(value["Data"].removeprefix("0x")), "little")
    places = _true_places(value["Count"], _MASK_OFFSETS[kind])
    return case, [place for place, dumped in enumerate(places) if bits >> dumped & 1]


@cache
def _true_places(size: int, offset: int) -> list[int]:
    """For each place of a mask, where the dump has it.

    s2prot reads a mask byte by byte and the game writes it in words, which orders the bits
    differently unless the mask begins at the start of a byte.
    """
    as_dumped = _stream_bits(size, offset, 8)
    return [as_dumped.index(bit) for bit in _stream_bits(size, offset, WORD_BITS)]


def _stream_bits(size: int, offset: int, word_bits: int) -> list[int]:
    """Which bit of the stream each place gets, as in `bitpacked.read_bits` and its masks."""
    digits: list[int] = []
    while (done := len(digits)) < size:
        taken = min(size - done, 8 - (offset + done) % 8, word_bits - done % word_bits)
        digits += reversed(range(done, done + taken))
    return [bit for start in range(0, size, 8) for bit in reversed(digits[start : start + 8])]


def _in_time(records: np.ndarray) -> np.ndarray:
    """As in the decoders: a game loaded from a save wraps the clock to 0 and then jumps back."""
    records["loop"] = np.maximum.accumulate(records["loop"] & 0xFFFFFFFF)
    return records
