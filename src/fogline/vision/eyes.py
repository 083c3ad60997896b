"""What one seat can see in one frame: sight radii, cliffs, detection and watchtowers.

Each block of the map that holds something to look at lists the eyes that may see into it.
"""

import math

import numpy as np

from fogline.kernels import float64, inlined, inner, lowest_bit, unsigned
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
from fogline.vision.front import BLOCK_CELLS, BLOCKS, block, cell
from fogline.vision.recording import MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, UNFINISHED
from fogline.vision.terrain import Heights

EYE = np.dtype(
    [(name, np.float64) for name in ("x", "y", "sight", "variance", "level")]
    + [(name, np.int32) for name in ("traits", "next")]
)

_CELL_SLOTS = 1021
EYE_INDEX = np.dtype(
    [
        ("wanted", np.int64, (2, BLOCKS)),
        ("first", np.int64, (2, BLOCKS, BLOCKS)),
        ("cell_keys", np.int64, _CELL_SLOTS),
    ]
)
"""A mask of the blocks in which each seat has something to look at, the `first` eye of each such
block, and a hash table of the cells that already have an eye in this frame."""

_BENEFIT_OF_DOUBT = 2.0  # Cells beyond its sight at which an eye no longer counts at all.
_MARGIN = 3.0  # The same for the middle of what it looks at, which may be a large building.
_SURE = 0.96  # At this chance it is needless to ask further eyes.


def _blocks_in_sight(sight: float) -> int:
    return (math.ceil(2 * (sight + _MARGIN) / BLOCK_CELLS) + 1) ** 2


EYES_PER_UNIT = _blocks_in_sight(float(BODIES["sight"].max()))
EYES_PER_TOWER = 2 * _blocks_in_sight(TOWER_SIGHT)


@inner
def _gap_to_block(place: float, number: int) -> float:
    return max(abs(place - (number + 0.5) * BLOCK_CELLS) - BLOCK_CELLS / 2, 0.0)


@inner
def want(index: Record, seat: int, x: float, y: float) -> None:
    """Have `open_eyes` list this seat's eyes for the block of a point."""
    index.wanted[seat, block(x)] |= 1 << block(y)
    index.first[seat, block(x), block(y)] = ABSENT


@inner
def cell_key(track: Record, frame: int) -> int:
    """Equal for units that are alike and in one cell in one frame, and never 0."""
    place = cell(float64(track.x)) * MAP_CELLS + cell(float64(track.y))
    kind = (track.form << 8 | track.status) << 1 | track.seat
    return ((frame + 1) << 20 | kind) << 16 | place


@inner
def open_eyes(
    rows: Records,
    frame: int,
    bodies: Records,
    heights: Heights,
    towers: Floats,
    holders: Ints,
    index: Record,
    eyes: Records,
) -> None:
    """List the eyes of a frame's `rows` for the wanted blocks, and note who holds each tower."""
    for tower in range(len(towers)):
        holders[tower] = 0
    count = 0
    for i in range(len(rows) + 2 * len(towers)):
        if i < len(rows):
            track = rows[i]
            seat, x, y = track.seat & 1, float64(track.x), float64(track.y)
            key = cell_key(track, frame)  # The engine's sight goes by cells, so twins add nothing.
            slot = unsigned(key) % unsigned(_CELL_SLOTS)
            if track.status & (ABOARD | DEAD) or index.cell_keys[slot] == key:
                continue
            index.cell_keys[slot] = key
            body = bodies[unsigned(track.form)]
            sight, traits, variance = body.sight, body.traits, track.variance
            if track.status & UNFINISHED:
                sight, traits = UNFINISHED_SIGHT, traits & ~DETECTS
            if body.speed == 0:  # The engine looks from the middle of a cell, here a known one.
                x, y = cell(x) + 0.5, cell(y) + 0.5
            if not traits & (FLIES | BUILDING):
                for tower in range(len(towers)):
                    if (towers[tower, 0] - x) ** 2 + (towers[tower, 1] - y) ** 2 < TOWER_REACH**2:
                        holders[tower] |= 1 << seat
        else:
            tower, seat = (i - len(rows)) >> 1, (i - len(rows)) & 1
            if not holders[tower] >> seat & 1:
                continue
            x, y, sight, traits = towers[tower, 0], towers[tower, 1], TOWER_SIGHT, SEES_OVER_CLIFFS
            variance = 0
        reach = sight + _MARGIN
        span = (2 << block(y + reach)) - (1 << block(y - reach))
        level = heights[cell(x), cell(y)]
        for column in range(block(x - reach), block(x + reach) + 1):
            wanted, dx = index.wanted[seat, column] & span, _gap_to_block(x, column)
            while wanted:
                row, wanted = lowest_bit(wanted), wanted & wanted - 1
                dy, first = _gap_to_block(y, row), index.first[seat, column, row]
                # Written in any case and counted only if in reach, which spares a branch.
                eye, is_in_reach = eyes[unsigned(count)], dx * dx + dy * dy < reach * reach
                eye.x, eye.y, eye.sight, eye.traits = x, y, sight, traits
                eye.variance, eye.level, eye.next = variance, level, first
                index.first[seat, column, row] = first + is_in_reach * (count - first)
                count += is_in_reach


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
        eye = eyes[unsigned(number)]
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
            rise = heights[cell(eye.x + dx), cell(eye.y + dy)] - max(eye.level, ahead)
            hidden_share = 0.5 + (rise - tuning.cliff_height) / tuning.height_blur
            chance *= 1 - (1 - tuning.uphill_chance) * min(max(hidden_share, 0.0), 1.0)
        best, total = max(best, chance), total + chance * chance
        # Units that stand together err together, so further eyes add little.
        combined = 1 - (1 - best) / (1 + tuning.corroboration * (total - best * best))
    return combined
