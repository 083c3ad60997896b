"""The tracker stream: births, deaths, upgrades, statistics and some positions, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fogline.errors import DamagedReplayError
from fogline.kernels import inlined, inner, int64, kernel, short_kernel
from fogline.replay.versioned import (
    BROKEN,
    PATH,
    SIZE,
    STEP_BITS,
    VALUE,
    new_scratch,
    read_value,
)

STATS, BORN, DIED, OWNER_CHANGE, TYPE_CHANGE, UPGRADE, INIT, DONE, POSITIONS, SETUP = range(10)

ABSENT = -1
RECYCLE_BITS = 18
MAX_UNIT_INDEX = 1 << 14

_COLUMNS = (
    *("loop", "kind", "index", "recycle", "name", "controller", "player", "x", "y"),
    *("other_index", "other_recycle", "ability", "number"),
)
EVENT = np.dtype([(column, np.int64) for column in _COLUMNS])
"""One event, with ABSENT in the fields that it lacks.

`name` and `ability` are places in `Tracker.names`. `player` pays the unit's upkeep, except that
in a death it is the killer. The other unit is the creator or the killer. `number` is an
upgrade's count, a player's user id, or in statistics the number of active workers. In SETUP,
`index` is the player's seat in the lobby. POSITIONS becomes one row for each of its units.
"""

CATEGORIES = ("army", "economy", "technology")
STATISTIC_NAMES = (
    *("minerals_current", "vespene_current", "minerals_collection_rate"),
    *("vespene_collection_rate", "workers_active_count"),
    *(
        f"{resource}_{account}_{category}"
        for account in ("used_in_progress", "used_current", "lost", "killed")
        for resource in ("minerals", "vespene")
        for category in CATEGORIES
    ),
    *("food_used", "food_made", "minerals_used_active_forces", "vespene_used_active_forces"),
)
"""The game's own names, in its order. Food is supply, in steps of 1 / FOOD_SCALE."""
STATISTICS = np.dtype([(name, np.int64) for name in ("loop", "player", *STATISTIC_NAMES)])
"""All that a STATS event says. The game takes it before the other events of its loop."""
FOOD_SCALE = 4096

_LOOP, _KIND, _INDEX, _, _NAME, _, _PLAYER, _X, _Y, _, _, _ABILITY, _NUMBER = range(len(_COLUMNS))
_FIELDS = {
    STATS: "player",
    BORN: "index recycle name controller player x y other_index other_recycle ability",
    DIED: "index recycle player x y other_index other_recycle",
    OWNER_CHANGE: "index recycle controller player",
    TYPE_CHANGE: "index recycle name",
    UPGRADE: "player name number",
    INIT: "index recycle name controller player x y",
    DONE: "index recycle",
    POSITIONS: "index",
    SETUP: "player - number index",
}
_COLUMN_OF = np.full((len(_FIELDS), 10), ABSENT)
for _kind, _fields in _FIELDS.items():
    for _place, _field in enumerate(_fields.split()):
        _COLUMN_OF[_kind, _place] = ABSENT if _field == "-" else _COLUMNS.index(_field)

_WIDTH = len(_COLUMNS)
_FIRST_FIELD = 1 << STEP_BITS
_FIRST_STATISTIC = (_FIRST_FIELD | 1) << STEP_BITS
_ACTIVE_WORKERS = _FIRST_STATISTIC + STATISTIC_NAMES.index("workers_active_count")
_STATISTIC_COUNT = len(STATISTIC_NAMES)
_MOST_STATISTIC = 10**8  # Far above any game's, and sums of a few still fit the tables.
_MOST_SAMPLES = 2**17  # More than 16 players have in 12 hours.
_MOST = {"player": 127, "x": 1024, "y": 1024, "index": 2**32, "recycle": 2**RECYCLE_BITS - 1}
_LIMITS = np.array([(_COLUMNS.index(column), most) for column, most in _MOST.items()])
_NAME_SLOTS = 4096
_MIN_EVENT_BYTES = 6  # The least that a row can take up: a unit in a POSITIONS event.


@dataclass(frozen=True)
class Tracker:
    events: NDArray[np.void]
    """EVENT records in the order of time."""
    names: list[str]
    statistics: NDArray[np.void] = field(default_factory=lambda: np.empty(0, STATISTICS))
    """STATISTICS records in the order of time."""

    def at_start(self, kind: int) -> NDArray[np.void]:
        """The events of one kind in loop 0."""
        first = self.events[: self.events["loop"].searchsorted(1)]
        return records_where(first, first["kind"] == kind)

    def samples_of(self, player: int, end_loop: int) -> NDArray[np.void]:
        """One player's STATISTICS records up to `end_loop`."""
        is_wanted = (self.statistics["player"] == player) & (self.statistics["loop"] <= end_loop)
        return records_where(self.statistics, is_wanted)


def records_where(records: NDArray[np.void], is_wanted: NDArray[np.bool_]) -> NDArray[np.void]:
    """`records[is_wanted]`, which copies slowly, field by field."""
    return records.compress(is_wanted)


def join_records(parts: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    """`np.concatenate` for records of one type, which that copies slowly, field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def decode_tracker(stream: bytes) -> Tracker:
    most_rows = len(stream) // _MIN_EVENT_BYTES + 1
    rows = np.empty((most_rows, _WIDTH), np.int64)
    statistics = np.empty((min(most_rows, _MOST_SAMPLES), 2 + _STATISTIC_COUNT), np.int64)
    spans, slots = np.empty((_NAME_SLOTS // 2, 2), np.int64), np.zeros(_NAME_SLOTS, np.int16)
    count, name_count, samples = _decode(
        np.frombuffer(stream, np.uint8), rows, statistics, spans, slots, *new_scratch()
    )
    if count == BROKEN:
        raise DamagedReplayError("Its record of units breaks off or is garbled.")
    names = [
        stream[start:end].decode(errors="replace") for start, end in spans[:name_count].tolist()
    ]
    return checked_tracker(rows[:count].view(EVENT)[:, 0], names, statistics[:samples])


def checked_tracker(
    events: NDArray[np.void], names: list[str], statistics: NDArray[np.int64]
) -> Tracker:
    """The encoding allows any number anywhere, but the kernels and the tables do not.

    `statistics` has a row for each STATS event, and a column for each field of STATISTICS.
    """
    if not _is_within(events.view(np.int64).reshape(-1, _WIDTH), _LIMITS):
        raise DamagedReplayError("Its record of units holds impossible numbers.")
    # The game's counters can dip below zero, as when a player leaves.
    return Tracker(events, names, statistics.clip(0, _MOST_STATISTIC).view(STATISTICS)[:, 0])


@short_kernel
def _is_within(rows: NDArray[np.int64], limits: NDArray[np.int64]) -> bool:
    for row in range(len(rows)):
        for limit in range(len(limits)):
            if not -limits[limit, 1] <= rows[row, limits[limit, 0]] <= limits[limit, 1]:
                return False
    return True


@kernel
def _decode(
    data: NDArray[np.uint8],
    rows: NDArray[np.int64],
    statistics: NDArray[np.int64],
    spans: NDArray[np.int64],
    slots: NDArray[np.int16],
    leaves: NDArray[np.int64],
    stack: NDArray[np.int64],
) -> tuple[int, int, int]:
    """Returns how many `rows` it filled, or BROKEN, and how many `spans` and `statistics`.

    `spans` gets the start and end of each name in `data`. `slots` is their hash table, zeroed.
    """
    position = count = name_count = samples = clock = loop = kind = part = int64(0)
    while position < len(data):
        position, leaf_count = read_value(data, position, leaves, stack)
        if position == BROKEN or (part < 2 and leaf_count != 1):
            return BROKEN, 0, 0
        # Each event is three values: the loops since the last one, its kind, and its fields.
        if part == 0:
            # A game loaded from a save wraps the clock to 0 and then jumps back.
            clock = (clock + leaves[0, VALUE]) & 0xFFFFFFFF
            loop = max(loop, clock)
        elif part == 1:
            kind = leaves[0, VALUE]
        elif 0 <= kind < len(_COLUMN_OF):
            for column in range(_WIDTH):
                rows[count, column] = ABSENT
            rows[count, _LOOP], rows[count, _KIND] = loop, kind
            for leaf in range(leaf_count):
                field, value = leaves[leaf, PATH] - _FIRST_FIELD, leaves[leaf, VALUE]
                column = _COLUMN_OF[kind, field] if 0 <= field < _COLUMN_OF.shape[1] else ABSENT
                if kind == STATS and leaves[leaf, PATH] == _ACTIVE_WORKERS:
                    column = _NUMBER
                if column in (_NAME, _ABILITY):
                    if leaves[leaf, SIZE] < 0 or name_count == len(spans):
                        return BROKEN, 0, 0
                    value = _intern(data, value, leaves[leaf, SIZE], slots, spans, name_count)
                    name_count = max(name_count, value + 1)
                if column != ABSENT:
                    rows[count, column] = value
            if kind == STATS:
                if samples == len(statistics):
                    return BROKEN, 0, 0
                _note_sample(statistics, samples, loop, rows[count, _PLAYER], leaves, leaf_count)
                samples += 1
            count = _spread(rows, count, leaves, leaf_count) if kind == POSITIONS else count + 1
        part = (part + 1) % 3
    return count if part == 0 else BROKEN, name_count, samples


@inlined
def _note_sample(
    statistics: NDArray[np.int64],
    sample: int,
    loop: int,
    player: int,
    leaves: NDArray[np.int64],
    leaf_count: int,
) -> None:
    statistics[sample, 0], statistics[sample, 1] = loop, player
    for statistic in range(_STATISTIC_COUNT):
        statistics[sample, 2 + statistic] = 0
    for leaf in range(leaf_count):
        statistic = leaves[leaf, PATH] - _FIRST_STATISTIC
        if 0 <= statistic < _STATISTIC_COUNT:
            statistics[sample, 2 + statistic] = leaves[leaf, VALUE]


@inlined
def _intern(
    data: NDArray[np.uint8],
    start: int,
    size: int,
    slots: NDArray[np.int16],
    spans: NDArray[np.int64],
    name_count: int,
) -> int:
    """The number of the name at `start`, which is `name_count` if it is new."""
    slot = 0
    for i in range(size):
        slot = (slot * 31 + data[start + i]) % _NAME_SLOTS
    while slots[slot]:
        known = slots[slot] - 1
        if spans[known, 1] - spans[known, 0] == size:
            same = 0
            while same < size and data[spans[known, 0] + same] == data[start + same]:
                same += 1
            if same == size:
                return known
        slot = (slot + 1) % _NAME_SLOTS
    slots[slot] = name_count + 1
    spans[name_count, 0], spans[name_count, 1] = start, start + size
    return name_count


@inner
def _spread(rows: NDArray[np.int64], first: int, leaves: NDArray[np.int64], leaf_count: int) -> int:
    """Turn a POSITIONS event's triples (index step, x, y) into rows, and return the row count."""
    index, count = rows[first, _INDEX], first
    for leaf in range(1, leaf_count - 2, 3):
        for column in range(_WIDTH):
            rows[count, column] = rows[first, column]
        index += leaves[leaf, VALUE]
        rows[count, _INDEX] = index
        rows[count, _X], rows[count, _Y] = leaves[leaf + 1, VALUE], leaves[leaf + 2, VALUE]
        count += 1
    return count
