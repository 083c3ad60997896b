"""Who sees what in each frame, as stretches of time."""

import numpy as np
from numba import njit

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.eyes import (
    BLOCKS,
    EYE,
    EYES_PER_TOWER,
    EYES_PER_UNIT,
    block,
    cell,
    open_eyes,
    sees,
)
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, HIDDEN
from fogline.vision.terrain import Heights

FOG, CAMERA, POINT = range(3)
STRETCH = np.dtype(
    [(name, np.int64) for name in ("view", "subject", "start_loop", "end_loop", "x", "y")]
)
"""In the views FOG and CAMERA the subject is a life, and in POINT it is a watched point."""

SUBJECT = np.dtype([(name, np.int64) for name in ("start", "end", "done", "next")])
"""A life. `next` is the same unit's next one, or ABSENT."""

CAMERA_REACH = 12
"""The thesis's screen is 24 cells square."""


@njit(cache=True, nogil=True)
def watch(
    tracks: Records,
    starts: Ints,
    bodies: Records,
    heights: Heights,
    towers: Floats,
    subjects: Records,
    life_of: Ints,
    proofs: Ints,
    cameras: Floats,
    points: Floats,
    stretches: Records,
) -> int:
    """Write the stretches and return their number, or ABSENT if they do not fit.

    `life_of` has each unit's first life, and is used up. `cameras` has the shape (side, frame, 2),
    and `points` has rows of the watching side, x and y.
    """
    most = 0
    for frame in range(len(starts) - 1):
        most = max(most, starts[frame + 1] - starts[frame])
    eyes = np.empty(EYES_PER_UNIT * most + EYES_PER_TOWER * len(towers), EYE)
    heads, wanted = np.empty((2, BLOCKS, BLOCKS), np.int32), np.zeros((2, BLOCKS), np.int64)
    holders = np.zeros(len(towers), np.int64)
    newest = np.full((3, max(len(subjects), len(points))), ABSENT)
    proven, pictured = np.zeros(len(life_of), np.int64), np.zeros(len(subjects), np.int64)
    count = proof = 0
    for frame in range(len(starts) - 1):
        loop, rows = frame * FRAME_LOOPS, tracks[starts[frame] : starts[frame + 1]]
        if count + 2 * len(rows) + len(points) > len(stretches):
            return ABSENT
        while proof < len(proofs) and proofs[proof, 0] < loop + FRAME_LOOPS:
            proven[proofs[proof, 1]] = proofs[proof, 2]
            proof += 1
        wanted[:] = 0
        for track in rows:
            if life_of[track.unit] != ABSENT:
                wanted[1 - track.side, block(track.x)] |= 1 << block(track.y)
        for point in range(len(points)):
            wanted[int(points[point, 0]), block(points[point, 1])] |= 1 << block(points[point, 2])
        open_eyes(rows, bodies, towers, holders, wanted, eyes, heads)

        for track in rows:
            life = life_of[track.unit]
            while life != ABSENT and subjects[life].end <= loop:
                life = life_of[track.unit] = subjects[life].next
            if life == ABSENT or subjects[life].start >= loop + FRAME_LOOPS:
                continue
            side, body, x, y = 1 - track.side, bodies[track.form], float(track.x), float(track.y)
            eye, is_seen = heads[side, block(x), block(y)], loop < proven[track.unit]
            if eye != ABSENT and not is_seen and not track.status & ABOARD:
                is_seen = sees(
                    eyes, eye, heights, x, y, float(body.extent), track.status & HIDDEN > 0
                )
            if is_seen:
                count = _extend(stretches, count, newest, FOG, life, loop, x, y)
                # A finished building leaves its picture in the fog, which counts on screen.
                stands = body.traits & BUILDING and body.speed == 0
                pictured[life] = stands and subjects[life].done <= loop
            if is_seen or pictured[life]:
                across, up = abs(x - cameras[side, frame, 0]), abs(y - cameras[side, frame, 1])
                if max(across, up) <= CAMERA_REACH:
                    count = _extend(stretches, count, newest, CAMERA, life, loop, x, y)

        for point in range(len(points)):
            x, y = cell(points[point, 1]) + 0.5, cell(points[point, 2]) + 0.5
            eye = heads[int(points[point, 0]), block(x), block(y)]
            if eye != ABSENT and sees(eyes, eye, heights, x, y, 0.0, False):
                count = _extend(stretches, count, newest, POINT, point, loop, x, y)
    return count


@njit(cache=True, nogil=True, inline="always")
def _extend(
    stretches: Records,
    count: int,
    newest: Ints,
    view: int,
    subject: int,
    loop: int,
    x: float,
    y: float,
) -> int:
    """Add this frame to the subject's stretch, or begin one. Returns the number of stretches."""
    row = newest[view, subject]
    is_new = row == ABSENT or stretches[row].end_loop < loop
    if is_new:
        row = newest[view, subject] = count
        stretch = stretches[row]
        stretch.view, stretch.subject, stretch.start_loop = view, subject, loop
        stretch.x, stretch.y = cell(x), cell(y)
    stretches[row].end_loop = loop + FRAME_LOOPS
    return count + is_new
