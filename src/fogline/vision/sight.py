"""Who sees what in each frame, as stretches of time."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import (
    BUILDING,
    DETECTS,
    FLIES,
    SEES_OVER_CLIFFS,
    TOWER_REACH,
    TOWER_SIGHT,
    UNFINISHED_SIGHT,
)
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, HIDDEN, UNFINISHED
from fogline.vision.terrain import Heights

Records = NDArray[np.void]
Ints = NDArray[np.int64]

FOG, CAMERA, POINT = range(3)
STRETCH = np.dtype(
    [(name, np.int64) for name in ("view", "subject", "start_loop", "end_loop", "x", "y")]
)
"""In the views FOG and CAMERA the subject is a life, and in POINT it is a watched point."""

SUBJECT = np.dtype([(name, np.int64) for name in ("start", "end", "done", "next")])
"""A life. `next` is the same unit's next one, or ABSENT."""

CAMERA_REACH = 12
"""The thesis's screen is 24 cells square."""

_EYE = np.dtype(
    [(name, np.float32) for name in ("x", "y", "sight", "ceiling")]
    + [(name, np.int32) for name in ("detects", "next")]
)
_BLOCK = 16
_BLOCKS = MAP_CELLS // _BLOCK
_EDGE = 0.5  # A cell is visible when its centre is within this of the sight radius.


@njit(cache=True, nogil=True)
def watch(
    tracks: Records,
    starts: Ints,
    bodies: Records,
    heights: Heights,
    towers: NDArray[np.float64],
    subjects: Records,
    subject_of: Ints,
    proofs: Ints,
    cameras: NDArray[np.float64],
    points: NDArray[np.float64],
    stretches: Records,
    knobs: NDArray[np.float64],
) -> int:
    """Write the stretches, as far as there is room, and return how many there are."""
    most = 0
    for frame in range(len(starts) - 1):
        most = max(most, starts[frame + 1] - starts[frame])
    eyes = np.empty(most + 2 * len(towers), _EYE)
    # Each block lists the eyes that may see into it.
    heads = np.empty((2, _BLOCKS, _BLOCKS), np.int32)
    nodes = np.empty((len(eyes) * 25, 2), np.int32)
    holds = np.zeros((2, len(towers)), np.int64)
    current = np.full((3, max(len(subjects), len(points))), ABSENT)
    proven, known = np.zeros(len(subject_of), np.int64), np.zeros(len(subjects), np.int64)
    life_of = subject_of.copy()
    count = next_proof = 0
    linger = int(knobs[0])
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        heads[:] = ABSENT
        eye_count = node_count = 0
        for row in range(starts[frame], starts[frame + 1]):
            track = tracks[row]
            if track.status & ABOARD:
                continue
            body, eye = bodies[track.form], eyes[eye_count]
            eye.x, eye.y, eye.sight = track.x, track.y, body.sight + _EDGE
            eye.detects = body.traits & DETECTS and not track.status & (UNFINISHED | DEAD)
            if track.status & UNFINISHED:
                eye.sight = UNFINISHED_SIGHT + _EDGE + knobs[3]
            eye.ceiling = np.inf
            if not body.traits & SEES_OVER_CLIFFS:
                eye.ceiling = heights[_cell(track.x), _cell(track.y)] + knobs[1]
            node_count = _enlist(heads, nodes, node_count, track.side, eye, eye_count)
            eye_count += 1
            if body.traits & (FLIES | BUILDING) or track.status & DEAD:
                continue
            for tower in range(len(towers)):
                gap = (towers[tower, 0] - track.x) ** 2 + (towers[tower, 1] - track.y) ** 2
                if gap < TOWER_REACH**2 and holds[track.side, tower] <= frame:
                    holds[track.side, tower] = frame + 1
                    eye = eyes[eye_count]
                    eye.x, eye.y = towers[tower, 0], towers[tower, 1]
                    eye.sight, eye.ceiling, eye.detects = TOWER_SIGHT + _EDGE, np.inf, 0
                    node_count = _enlist(heads, nodes, node_count, track.side, eye, eye_count)
                    eye_count += 1

        while next_proof < len(proofs) and proofs[next_proof, 0] < loop + FRAME_LOOPS:
            proven[proofs[next_proof, 1]] = max(
                proofs[next_proof, 2], proven[proofs[next_proof, 1]]
            )
            next_proof += 1

        for row in range(starts[frame], starts[frame + 1]):
            track = tracks[row]
            life = life_of[track.unit]
            while life != ABSENT and subjects[life].end <= loop:
                life = life_of[track.unit] = subjects[life].next
            if life == ABSENT or subjects[life].start > loop:
                continue
            observer, body = 1 - track.side, bodies[track.form]
            node = heads[observer, _cell(track.x) // _BLOCK, _cell(track.y) // _BLOCK]
            is_seen = loop < proven[track.unit]
            if node != ABSENT and not is_seen and not track.status & ABOARD:
                radius = body.radius * (knobs[2] if body.traits & BUILDING else knobs[4])
                is_seen = _sees(
                    eyes, nodes, node, heights, track.x, track.y, radius, track.status & HIDDEN
                )
            if is_seen:
                count = _extend(
                    stretches, count, current, FOG, life, loop, track.x, track.y, linger
                )
                known[life] = (
                    body.traits & BUILDING and body.speed == 0 and subjects[life].done <= loop
                )
            if is_seen or known[life]:
                across = abs(track.x - cameras[observer, frame, 0])
                if max(across, abs(track.y - cameras[observer, frame, 1])) <= CAMERA_REACH:
                    count = _extend(
                        stretches, count, current, CAMERA, life, loop, track.x, track.y, 0
                    )

        for point in range(len(points)):
            observer, x, y = int(points[point, 0]), points[point, 1], points[point, 2]
            node = heads[observer, _cell(x) // _BLOCK, _cell(y) // _BLOCK]
            if node != ABSENT and _sees(eyes, nodes, node, heights, x, y, 0.0, 0):
                count = _extend(stretches, count, current, POINT, point, loop, x, y, linger)
    return count


@njit(cache=True, nogil=True)
def _cell(place: float) -> int:
    return min(max(int(place), 0), MAP_CELLS - 1)


@njit(cache=True, nogil=True, inline="always")
def _enlist(heads, nodes, count, side, eye, number):
    reach = eye.sight + 2.75
    for bx in range(_cell(eye.x - reach) // _BLOCK, _cell(eye.x + reach) // _BLOCK + 1):
        for by in range(_cell(eye.y - reach) // _BLOCK, _cell(eye.y + reach) // _BLOCK + 1):
            nodes[count, 0], nodes[count, 1] = number, heads[side, bx, by]
            heads[side, bx, by] = count
            count += 1
    return count


@njit(cache=True, nogil=True, inline="always")
def _sees(eyes, nodes, node, heights, x, y, radius, is_hidden):
    is_lit, is_detected = False, not is_hidden
    while node != ABSENT and not (is_lit and is_detected):
        eye = eyes[nodes[node, 0]]
        node = nodes[node, 1]
        dx, dy = eye.x - x, eye.y - y
        if dx * dx + dy * dy <= (eye.sight + radius) ** 2:
            is_detected |= eye.detects > 0
            is_lit |= (
                heights[_cell(x), _cell(y)] < eye.ceiling
                and heights[_cell(x + dx / 2), _cell(y + dy / 2)] < eye.ceiling
            )
    return is_lit and is_detected


@njit(cache=True, nogil=True, inline="always")
def _extend(stretches, count, current, view, subject, loop, x, y, linger):
    last = current[view, subject]
    if last == ABSENT or stretches[last].end_loop < loop:
        if count >= len(stretches):
            return count + 1
        last = current[view, subject] = count
        stretch = stretches[last]
        stretch.view, stretch.subject, stretch.start_loop = view, subject, loop
        stretch.x, stretch.y = _cell(x), _cell(y)
        count += 1
    stretches[last].end_loop = loop + FRAME_LOOPS + linger
    return count
