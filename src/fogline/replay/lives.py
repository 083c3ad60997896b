"""From tracker events to lives: the stretches that a unit spends as one piece type."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, int64, short_kernel
from fogline.replay.tracker import (
    ABSENT,
    BORN,
    DIED,
    DONE,
    INIT,
    MAX_UNIT_INDEX,
    RECYCLE_BITS,
    TYPE_CHANGE,
    UPGRADE,
    Tracker,
)
from fogline.rules.forms import BUILT_BY_DRONE, COCOONS, piece_of
from fogline.rules.pieces import PIECE_CODES, PIECES
from fogline.tables import FATES

_COLUMNS = ("player", "tag", "piece", "start_loop", "done_loop", "end_loop", "x", "y", "fate")
_ORIGIN = ("ordered_loop", "hallucinated", "maker")
_DEATH = ("end_x", "end_y", "killer_player", "killer", "killer_piece")
LIFE = np.dtype([(column, np.int64) for column in (*_COLUMNS, *_ORIGIN, *_DEATH)])
"""A row of `pieces`, with `piece` in PIECE_CODES, `fate` a place in FATES, and ABSENT for null.

`replay.orders` fills in `ordered_loop` where no event shows it. `maker` is the unit index of the
building that trained it, and `killer` the tag of the enemy piece that killed it.
"""

DESTROYED, CANCELLED, MORPHED = map(FATES.index, ("destroyed", "cancelled", "morphed"))

FIRST_BUILD_NAMING_CREATORS = 55505

# What a tracker name stands for, if not a unit's or an upgrade's piece code.
_NO_PIECE, _SHELL, _HALLUCINATION = -1, -2, -3
_DRONE, _ARCHON, _SENTRY = (PIECE_CODES[name] for name in ("Drone", "Archon", "Sentry"))
_IS_UPGRADE = np.array([piece.kind == "upgrade" for piece in PIECES.values()])
_USES_DRONE = np.array([name in BUILT_BY_DRONE for name in PIECES])
# These die with no killer when they become an Archon or, before build 89720, a Baneling.
_DIES_TO_MORPH = np.array([name in ("HighTemplar", "DarkTemplar", "Zergling") for name in PIECES])
_IS_MORPH = np.array([piece.morphs_from is not None for piece in PIECES.values()])
_PRODUCER = np.array(
    [
        PIECE_CODES[piece.needs[0]] if (piece.race, piece.kind) == ("Protoss", "unit") else ABSENT
        for piece in PIECES.values()
    ]
)
_PRODUCER_REACH = 5  # Cells from a building's centre to the farthest unit that leaves it.
_DRONE_REACH = 3


def trace_lives(tracker: Tracker, *, base_build: int, end_loop: int) -> NDArray[np.void]:
    """LIFE records up to `end_loop`, in the order of their first event, hallucinations included."""
    meanings = np.array([*map(_meaning, tracker.names), _NO_PIECE])  # The last serves ABSENT.
    lives = np.empty(len(tracker.events), LIFE)
    current, in_shell_since = np.full((2, MAX_UNIT_INDEX), ABSENT, np.int32)
    spent = np.empty((len(lives), 3), np.int64)
    count = _trace(tracker.events, meanings, end_loop, current, in_shell_since, spent, lives)
    if base_build < FIRST_BUILD_NAMING_CREATORS:
        _mark_units_without_producer(lives[:count])
    return lives[:count]


def real_pieces(lives: NDArray[np.void]) -> NDArray[np.void]:
    """The rows of `pieces`: no hallucinations, and a drone less for each unfinished building."""
    pieces = np.empty(2 * len(lives), LIFE)
    return pieces[: _copy_real(lives, pieces)]


@lru_cache(maxsize=4096)
def _meaning(name: str) -> int:
    if name == "Egg" or name in COCOONS:
        return _SHELL
    if name.startswith("Hallucination"):
        return _HALLUCINATION
    return PIECE_CODES.get(piece_of(name) or name, _NO_PIECE)


@short_kernel
def _trace(
    events: NDArray[np.void],
    meanings: NDArray[np.int64],
    end_loop: int,
    current: NDArray[np.int32],
    in_shell_since: NDArray[np.int32],
    spent: NDArray[np.int64],
    lives: NDArray[np.void],
) -> int:
    """Fill `lives` and return their number.

    For each unit index, `current` keeps its row and `in_shell_since` when it became an egg or a
    cocoon. Both start ABSENT.
    """
    count = spent_count = int64(0)
    for event in events:
        if event.loop > end_loop:
            break
        piece = meanings[event.name]
        if event.kind == UPGRADE:
            if piece >= 0 and _IS_UPGRADE[piece] and event.number > 0:
                count += _add_upgrade(lives, count, event, piece)
            continue
        if not 0 <= event.index < MAX_UNIT_INDEX:
            continue
        if piece >= 0 and _IS_UPGRADE[piece]:
            piece = _NO_PIECE
        tag, row = event.index << RECYCLE_BITS | event.recycle, current[event.index]
        if event.kind in (BORN, INIT):
            current[event.index] = in_shell_since[event.index] = ABSENT
            # The upkeep id stays with the owner while a Neural Parasite holds the unit.
            if piece >= 0 and event.player > 0:
                _begin(lives[count], event, tag, piece)
                lives[count].hallucinated = meanings[event.ability] == _HALLUCINATION
                if 0 <= event.other_index < MAX_UNIT_INDEX:
                    lives[count].maker = event.other_index
                    lives[count].ordered_loop = in_shell_since[event.other_index]
                current[event.index] = count
                count += 1
        elif event.kind == TYPE_CHANGE and piece == _SHELL:
            in_shell_since[event.index] = event.loop
        elif row == ABSENT or lives[row].tag != tag:
            continue
        elif event.kind == DONE:
            lives[row].done_loop = event.loop
        elif event.kind == TYPE_CHANGE and piece >= 0 and piece != lives[row].piece:
            lives[count] = lives[row]
            lives[row].end_loop, lives[row].fate = event.loop, MORPHED
            lives[count].piece = piece
            lives[count].start_loop = lives[count].done_loop = event.loop
            # A swapped add-on or a Hellbat is only another shape of what was ordered earlier.
            since = in_shell_since[event.index]
            lives[count].ordered_loop = since if _IS_MORPH[piece] else event.loop
            lives[count].maker = ABSENT
            current[event.index] = count
            count += 1
        elif event.kind == DIED:
            _end(lives[row], event)
            if 0 <= event.other_index < MAX_UNIT_INDEX and current[event.other_index] != ABSENT:
                killer = lives[current[event.other_index]]
                if killer.player != lives[row].player:
                    lives[row].killer, lives[row].killer_piece = killer.tag, killer.piece
            current[event.index] = ABSENT
            if lives[row].piece == _DRONE and event.player == ABSENT:
                spent[spent_count, 0], spent[spent_count, 1] = row, event.x
                spent[spent_count, 2] = event.y
                spent_count += 1
    _end_drones_at_their_buildings(lives[:count], spent[:spent_count])
    return count


@inner
def _begin(life: np.record, event: np.record, tag: int, piece: int) -> None:
    life["player"], life["tag"], life["piece"] = event["player"], tag, piece
    life["start_loop"] = event["loop"]
    life["done_loop"] = ABSENT if event["kind"] == INIT else event["loop"]
    is_shown = event["kind"] == INIT or event["loop"] == 0
    life["ordered_loop"] = event["loop"] if is_shown else ABSENT
    life["end_loop"] = life["fate"] = life["end_x"] = life["end_y"] = ABSENT
    life["maker"] = life["killer"] = life["killer_piece"] = ABSENT
    life["killer_player"] = ABSENT
    life["x"], life["y"], life["hallucinated"] = event["x"], event["y"], False


@inner
def _add_upgrade(lives: NDArray[np.void], count: int, event: np.record, piece: int) -> int:
    for life in lives[:count]:
        if life.piece == piece and life.player == event["player"]:
            return 0
    _begin(lives[count], event, int64(ABSENT), piece)
    return 1


@inner
def _end(life: np.record, death: np.record) -> None:
    life["end_loop"], life["fate"] = death["loop"], DESTROYED
    life["end_x"], life["end_y"], life["killer_player"] = death["x"], death["y"], death["player"]
    if life["done_loop"] == ABSENT and death["player"] == life["player"]:
        life["fate"] = CANCELLED
    elif death["player"] == ABSENT and _DIES_TO_MORPH[life["piece"]]:
        life["fate"] = MORPHED


@inner
def _end_drones_at_their_buildings(lives: NDArray[np.void], spent: NDArray[np.int64]) -> None:
    """A drone's death is recorded only when its building is finished or destroyed, on the spot.

    `spent` has the row, x and y of each drone that died with no killer.
    """
    for building in lives:
        if not _USES_DRONE[building.piece] or building.done_loop == building.start_loop:
            continue
        over = building.end_loop if building.done_loop == ABSENT else building.done_loop
        best, best_gap = ABSENT, _DRONE_REACH + 1
        for i in range(len(spent)):
            drone = lives[spent[i, 0]]
            gap = max(abs(spent[i, 1] - building.x), abs(spent[i, 2] - building.y))
            in_time = drone.start_loop <= building.start_loop and 0 <= drone.end_loop - over <= 2
            if in_time and drone.fate == DESTROYED and gap < best_gap:
                best, best_gap = spent[i, 0], gap
        if best != ABSENT and building.fate != CANCELLED:
            lives[best]["end_loop"], lives[best]["fate"] = building.start_loop, MORPHED


@short_kernel
def _mark_units_without_producer(lives: NDArray[np.void]) -> None:
    """Old builds do not say what made a unit, but a real one is born beside its producer."""
    for row, unit in enumerate(lives):
        producer = _PRODUCER[unit.piece]
        if producer == ABSENT or unit.done_loop != unit.start_loop:
            continue
        has_sentry = has_source = False
        for other in lives:
            if other.player != unit.player or not 0 <= other.done_loop <= unit.start_loop:
                continue
            if other.end_loop == ABSENT or other.end_loop >= unit.start_loop:
                has_sentry |= other.piece == _SENTRY and other.tag != unit.tag
                near = max(abs(other.x - unit.x), abs(other.y - unit.y)) <= _PRODUCER_REACH
                has_source |= near and other.piece == producer
                has_source |= other.tag == unit.tag and other.piece != unit.piece
        lives[row]["hallucinated"] = has_sentry and not has_source


@short_kernel
def _copy_real(lives: NDArray[np.void], pieces: NDArray[np.void]) -> int:
    count = int64(0)
    for life in lives:
        if not life.hallucinated and not (life.piece == _ARCHON and life.done_loop == ABSENT):
            pieces[count] = life
            if life.piece == _ARCHON:  # While it forms, it is still two templar.
                pieces[count]["start_loop"] = life.done_loop
            count += 1
    for building in pieces[:count]:
        if _USES_DRONE[building.piece] and building.done_loop == ABSENT:
            count += 0 if building.fate == DESTROYED else _lend_drone(pieces, count, building)
    return count


@inner
def _lend_drone(pieces: NDArray[np.void], count: int, building: np.record) -> int:
    """Take a drone away for as long as a building stands that was cancelled or never finished.

    The replay does not say which drone it was, so the newest that outlived the building stands
    in for it. Returns the number of rows added.
    """
    start, end = building["start_loop"], building["end_loop"]
    for drone in pieces[:count][::-1]:
        if drone.piece != _DRONE or drone.player != building["player"] or drone.start_loop >= start:
            continue
        if drone.end_loop == ABSENT or ABSENT < end < drone.end_loop:
            pieces[count] = drone
            pieces[count]["start_loop"] = pieces[count]["done_loop"] = end
            pieces[count]["ordered_loop"] = end
            drone.end_loop, drone.fate = start, MORPHED
            return 0 if end == ABSENT else 1
    return 0
