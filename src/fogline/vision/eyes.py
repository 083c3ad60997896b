"""What one side can see in one frame: sight radii, cliffs, detection and watchtowers.

The map is cut into blocks, and each lists the eyes that may see into it. Blocks that hold
nothing to look at list none, so most units cost almost nothing.
"""

import math

import numpy as np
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
from fogline.vision.arrays import Floats, Ints, Record, Records
from fogline.vision.kernels import inlined, inner
from fogline.vision.recording import MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, UNFINISHED
from fogline.vision.terrain import Heights

EYE = np.dtype(
    [(name, np.float64) for name in ("x", "y", "sight", "variance", "level")]
    + [(name, np.int32) for name in ("traits", "next")]
)

_BLOCK_BITS = 3
_BLOCK_CELLS = 1 << _BLOCK_BITS
BLOCKS = MAP_CELLS >> _BLOCK_BITS
WANTED_SHAPE = (4, BLOCKS)
_NEARBY = 2  # From this row on, `wanted` marks the blocks that can see into a wanted one.
_BENEFIT_OF_DOUBT = 2.5  # Cells beyond its sight at which an eye no longer counts at all.
_MARGIN = 3.5  # The same for the middle of what it looks at, which may be a large building.
_SURE = 0.98  # At this chance it is needless to ask further eyes.


def _blocks_in_sight(sight: float) -> int:
    return (math.ceil(2 * (sight + _MARGIN) / _BLOCK_CELLS) + 1) ** 2


EYES_PER_UNIT = _blocks_in_sight(float(BODIES["sight"].max()))
EYES_PER_TOWER = 2 * _blocks_in_sight(TOWER_SIGHT)


@inner
def cell(place: float) -> int:
    return min(max(int(place), 0), MAP_CELLS - 1)


@inner
def block(place: float) -> int:
    return cell(place) >> _BLOCK_BITS


@inner
def _gap_to_block(place: float, number: int) -> float:
    return max(abs(place - (number + 0.5) * _BLOCK_CELLS) - _BLOCK_CELLS / 2, 0.0)


@inner
def _mark_nearby(wanted: Ints, side: int, column: int, rows: int) -> None:
    """Mark all blocks within two of these, which is further than any unit sees."""
    for near in range(max(column - 2, 0), min(column + 3, BLOCKS)):
        wanted[_NEARBY + side, near] |= rows << 2 | rows << 1 | rows | rows >> 1 | rows >> 2


@inner
def open_eyes(
    rows: Records,
    bodies: Records,
    heights: Heights,
    towers: Floats,
    holders: Ints,
    wanted: Ints,
    eyes: Records,
    heads: NDArray[np.int32],
) -> None:
    """List the eyes of a frame's `rows`, starting from `heads[side, x, y]`.

    Only the blocks that have bit y set in `wanted[side, x]` are served, and only their
    heads are valid. The rest of `wanted`, which has WANTED_SHAPE, and `holders` are scratch.
    """
    for column in range(BLOCKS):
        wanted[_NEARBY, column] = wanted[_NEARBY + 1, column] = 0
    for side in range(2):
        for column in range(BLOCKS):
            if wanted[side, column]:
                for row in range(BLOCKS):
                    heads[side, column, row] = ABSENT
                _mark_nearby(wanted, side, column, wanted[side, column])
    for tower in range(len(towers)):
        holders[tower] = 0
        for side in range(2):  # Whoever may hold a tower counts, however far the rest is.
            _mark_nearby(wanted, side, block(towers[tower, 0]), 1 << block(towers[tower, 1]))
    count = 0
    for i in range(len(rows) + 2 * len(towers)):
        if i < len(rows):
            track = rows[i]
            side, x, y = track.side, np.float64(track.x), np.float64(track.y)
            if track.status & ABOARD or not wanted[_NEARBY + side, block(x)] >> block(y) & 1:
                continue
            body = bodies[track.form]
            sight, traits, variance = body.sight, body.traits, track.variance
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
            variance = 0
        reach = sight + _MARGIN
        low, high = block(y - reach), block(y + reach) + 1
        for column in range(block(x - reach), block(x + reach) + 1):
            if not wanted[side, column] & (1 << high) - (1 << low):
                continue
            for row in range(low, high):
                dx, dy = _gap_to_block(x, column), _gap_to_block(y, row)
                if wanted[side, column] >> row & 1 and dx * dx + dy * dy < reach * reach:
                    eye = eyes[count]
                    eye.x, eye.y, eye.sight, eye.traits = x, y, sight, traits
                    eye.variance, eye.level = variance, heights[cell(x), cell(y)]
                    eye.next, heads[side, column, row] = heads[side, column, row], count
                    count += 1


@inlined
def chance_of_sight(
    eyes: Records,
    first: int,
    heights: Heights,
    x: float,
    y: float,
    extent: float,
    variance: float,
    needed: int,
    tuning: Record,
) -> float:
    """How likely the eyes from `first` on are to see any part of a square.

    `variance` is that of the square's place. Only eyes with the `needed` traits count.
    """
    best = total = combined = 0.0
    number = first
    while number != ABSENT and combined < _SURE:
        eye = eyes[number]
        number = eye.next
        dx = min(max(eye.x, x - extent), x + extent) - eye.x
        dy = min(max(eye.y, y - extent), y + extent) - eye.y
        square = dx * dx + dy * dy
        if square > (eye.sight + _BENEFIT_OF_DOUBT) ** 2 or eye.traits & needed != needed:
            continue
        gap = math.sqrt(square)
        margin = eye.sight + tuning.edge - gap
        spread = tuning.base_spread + tuning.eye_spread * eye.variance
        spread += tuning.subject_spread * variance
        # Student's t with two degrees of freedom, since a position is now and then far out.
        chance = 0.5 + 0.5 * margin / math.sqrt(margin * margin + spread)
        chance /= 1 + tuning.unreliability * eye.variance
        if not eye.traits & SEES_OVER_CLIFFS:
            share = tuning.cliff_blur / max(gap, tuning.cliff_blur)
            ahead = heights[cell(eye.x + share * dx), cell(eye.y + share * dy)]
            limit = max(eye.level, ahead) + tuning.cliff_height
            if heights[cell(eye.x + dx), cell(eye.y + dy)] > limit:
                chance *= tuning.uphill_chance
            elif heights[cell(eye.x + 0.6 * dx), cell(eye.y + 0.6 * dy)] > limit:
                chance *= tuning.ridge_chance
        best, total = max(best, chance), total + chance * chance
        # Units that stand together err together, so further eyes add little.
        combined = 1 - (1 - best) / (1 + tuning.corroboration * (total - best * best))
    return combined
