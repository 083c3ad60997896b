"""The units of one frame that could see or be seen: those near the enemy.

Most of a game's units are workers and buildings far from any enemy, and they cost almost nothing.
The map is cut into blocks. A mask of blocks has a number for each seat and column, and in that a
bit for each row.
"""

import numpy as np

from fogline.kernels import float64, inner, int64, lowest_bit, unsigned
from fogline.replay.tracker import ABSENT
from fogline.vision.arrays import Floats, Ints, Record, Records
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.state import ASLEEP, KEY_FRAMES, REVEALED

_BLOCK_BITS = 3
BLOCK_CELLS = 1 << _BLOCK_BITS
BLOCKS = MAP_CELLS >> _BLOCK_BITS
_SIGHT_BLOCKS, _TOWER_BLOCKS = 2, 3  # No unit, screen or tower reaches further.

FRONT = np.dtype(
    [(mask, np.int64, (2, BLOCKS)) for mask in ("dormant", "occupied", "near", "relevant")]
    + [("first_sleeper", np.int64, (2, BLOCKS, BLOCKS))]
)
"""Masks of the blocks where each seat has sleepers, where it has any unit, that it
may see into, and where its units matter. `first_sleeper` starts a list for each dormant block."""

WATCHED_UNIT = np.dtype(
    [(name, np.int64) for name in ("life", "lit_until", "seen_until", "sleeping_row", "next")]
)
"""A unit's present `life`; until when it is proven to be out of the fog, and also detected; its
row in the tracks if it is asleep, or else ABSENT; and the `next` sleeper in its block."""


@inner
def cell(place: float) -> int:
    return min(max(int(place), 0), MAP_CELLS - 1)


@inner
def block(place: float) -> int:
    return cell(place) >> _BLOCK_BITS


@inner
def is_marked(mask: Ints, seat: int, x: float, y: float) -> bool:
    return bool(mask[seat, block(x)] >> block(y) & 1)


@inner
def _mark_around(mask: Ints, seat: int, column: int, rows: int, reach: int) -> None:
    for _ in range(reach):
        rows |= rows << 1 | rows >> 1
    for near in range(max(column - reach, 0), min(column + reach + 1, BLOCKS)):
        mask[seat, near] |= rows


@inner
def gather_front(
    tracks: Records,
    starts: Ints,
    frame: int,
    cameras: Floats,
    points: Floats,
    towers: Floats,
    holders: Ints,
    front: Record,
    units: Records,
    rows: Records,
) -> int:
    """Copy the frame's units that matter into `rows`, and return their number.

    Call it for each frame in turn. `holders` has a bit for each seat that last held each tower.
    """
    is_key = frame % KEY_FRAMES == 0
    for seat in range(2):
        for column in range(BLOCKS):
            if is_key:
                front.dormant[seat, column] = 0
            front.occupied[seat, column] = front.dormant[seat, column]
            front.near[seat, column] = front.relevant[seat, column] = 0
    for row in range(starts[frame], starts[frame + 1]):
        track = tracks[unsigned(row)]
        unit = units[unsigned(track.unit)]
        seat, column, line = track.seat, block(float64(track.x)), block(float64(track.y))
        front.occupied[seat, column] |= 1 << line
        unit.sleeping_row = row if track.status & ASLEEP else ABSENT
        if track.status & ASLEEP:
            has_list = front.dormant[seat, column] >> line & 1
            unit.next = front.first_sleeper[seat, column, line] if has_list else ABSENT
            front.first_sleeper[seat, column, line] = track.unit
            front.dormant[seat, column] |= 1 << line
    _mark_relevant(front, frame, cameras, points, towers, holders)

    count = 0
    for track in tracks[starts[frame] : starts[frame + 1]]:
        is_relevant = is_marked(
            front.relevant, int64(track.seat), float64(track.x), float64(track.y)
        )
        is_lit = units[unsigned(track.unit)].lit_until > frame * FRAME_LOOPS
        is_shown = is_lit | (track.status & REVEALED > 0)
        rows[unsigned(count)] = track  # Kept only if it is counted, which spares a branch.
        count += (track.status & ASLEEP == 0) & (is_relevant | is_shown)
    for seat in range(2):
        for column in range(BLOCKS):
            lines = front.dormant[seat, column] & front.relevant[seat, column]
            while lines:
                sleeper = front.first_sleeper[seat, column, lowest_bit(lines)]
                lines &= lines - 1
                while sleeper != ABSENT:
                    if units[sleeper].sleeping_row != ABSENT:
                        rows[count] = tracks[units[sleeper].sleeping_row]
                        count += 1
                    sleeper = units[sleeper].next
    return count


@inner
def _mark_relevant(
    front: Record, frame: int, cameras: Floats, points: Floats, towers: Floats, holders: Ints
) -> None:
    """A unit matters if the enemy may see it, or if it may see a point or hold a tower."""
    sight, tower_sight = int64(_SIGHT_BLOCKS), int64(_TOWER_BLOCKS)
    for seat in range(2):
        column, line = block(cameras[seat, frame, 0]), block(cameras[seat, frame, 1])
        _mark_around(front.relevant, 1 - seat, column, 1 << line, sight)
        for column in range(BLOCKS):
            if front.occupied[seat, column]:
                _mark_around(front.near, seat, column, front.occupied[seat, column], sight)
        for tower in range(len(towers)):
            column, line = block(towers[tower, 0]), block(towers[tower, 1])
            _mark_around(front.relevant, seat, column, 1 << line, int64(1))
            if holders[tower] >> seat & 1:
                _mark_around(front.near, seat, column, 1 << line, tower_sight)
        for column in range(BLOCKS):
            front.relevant[1 - seat, column] |= front.near[seat, column]
    for point in range(len(points)):
        seat, x, y = int(points[point, 0]), points[point, 1], points[point, 2]
        if is_marked(front.near, seat, x, y):
            _mark_around(front.relevant, seat, block(x), 1 << block(y), sight)
