"""What one side can see in one frame: sight radii, cliffs, detection and watchtowers.

The map is cut into blocks, and each lists the eyes that may see into it. Blocks that hold
nothing to look at list none, so most units cost almost nothing.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import (
    BODIES,
    BUILDING,
    DETECTS,
    FLIES,
    SEES_OVER_CLIFFS,
    TOWER_REACH,
    TOWER_SIGHT,
    UNFINISHED_SIGHT,
)
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.recording import MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, UNFINISHED
from fogline.vision.terrain import Heights

EYE = np.dtype(
    [(name, np.float32) for name in ("x", "y", "sight")]
    + [(name, np.int32) for name in ("traits", "next")]
)

_BLOCK_BITS = 4
BLOCKS = MAP_CELLS >> _BLOCK_BITS
_EDGE = 0.5  # A cell is visible when its centre is within this of the sight radius.
_MARGIN = _EDGE + float(BODIES["extent"].max())
_CLIFF = 1.5  # Levels are 2 apart, and a unit sees the next one from part of the way up a ramp.
_BLUR = 1.5  # Cells by which the edge of a cliff is uncertain.


def _blocks_in_sight(sight: float) -> int:
    return (math.ceil(2 * (sight + _MARGIN) / (1 << _BLOCK_BITS)) + 1) ** 2


EYES_PER_UNIT = _blocks_in_sight(float(BODIES["sight"].max()))
EYES_PER_TOWER = 2 * _blocks_in_sight(TOWER_SIGHT)


@njit(cache=True, nogil=True)
def cell(place: float) -> int:
    return min(max(int(place), 0), MAP_CELLS - 1)


@njit(cache=True, nogil=True)
def block(place: float) -> int:
    return cell(place) >> _BLOCK_BITS


@njit(cache=True, nogil=True)
def open_eyes(
    rows: Records,
    bodies: Records,
    towers: Floats,
    holders: Ints,
    wanted: Ints,
    eyes: Records,
    heads: NDArray[np.int32],
) -> None:
    """List the eyes of a frame's `rows`, starting from `heads[side, x, y]`.

    Only the blocks that have bit y set in `wanted[side, x]` are served. `holders` is scratch.
    """
    heads[:], holders[:] = ABSENT, 0
    count = 0
    for i in range(len(rows) + 2 * len(towers)):
        if i < len(rows):
            track = rows[i]
            if track.status & ABOARD:
                continue
            body = bodies[track.form]
            side, x, y = track.side, float(track.x), float(track.y)
            sight, traits = float(body.sight), body.traits
            if track.status & UNFINISHED:
                sight, traits = UNFINISHED_SIGHT, traits & ~DETECTS
            if body.speed == 0:  # The engine looks from the middle of a cell, here a known one.
                x, y = cell(x) + 0.5, cell(y) + 0.5
            if not (traits & (FLIES | BUILDING) or track.status & DEAD):
                for tower in range(len(towers)):
                    if (towers[tower, 0] - x) ** 2 + (towers[tower, 1] - y) ** 2 < TOWER_REACH**2:
                        holders[tower] |= 1 << side
        else:
            tower, side = (i - len(rows)) >> 1, (i - len(rows)) & 1
            if not holders[tower] >> side & 1:
                continue
            x, y, sight, traits = towers[tower, 0], towers[tower, 1], TOWER_SIGHT, SEES_OVER_CLIFFS
        reach = sight + _MARGIN
        low, high = block(y - reach), block(y + reach) + 1
        for column in range(block(x - reach), block(x + reach) + 1):
            if not wanted[side, column] & (1 << high) - (1 << low):
                continue
            for row in range(low, high):
                if wanted[side, column] >> row & 1:
                    eye = eyes[count]
                    eye.x, eye.y, eye.sight, eye.traits = x, y, sight + _EDGE, traits
                    eye.next, heads[side, column, row] = heads[side, column, row], count
                    count += 1


@njit(cache=True, nogil=True, inline="always")
def sees(
    eyes: Records, first: int, heights: Heights, x: float, y: float, extent: float, is_hidden: bool
) -> bool:
    """Whether the eyes from `first` on see any part of a square, and detect it if it is hidden."""
    is_lit, is_detected, number = False, not is_hidden, first
    while number != ABSENT and not (is_lit and is_detected):
        eye = eyes[number]
        number = eye.next
        near_x, near_y = (
            min(max(eye.x, x - extent), x + extent),
            min(max(eye.y, y - extent), y + extent),
        )
        dx, dy = near_x - eye.x, near_y - eye.y
        if dx * dx + dy * dy <= eye.sight * eye.sight:
            share = _BLUR / max(math.sqrt(dx * dx + dy * dy), _BLUR)
            ahead = heights[cell(eye.x + share * dx), cell(eye.y + share * dy)]
            level = max(heights[cell(eye.x), cell(eye.y)], ahead)
            is_lit |= (
                eye.traits & SEES_OVER_CLIFFS > 0
                or heights[cell(near_x), cell(near_y)] < level + _CLIFF
            )
            is_detected |= eye.traits & DETECTS > 0
    return is_lit and is_detected
