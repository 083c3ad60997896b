"""Who sees what in each frame, as stretches of time."""

import math

import numpy as np

from fogline.kernels import float64, inlined, inner, int64, kernel, unsigned
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, DETECTS
from fogline.vision.arrays import Floats, Ints, Record, Records
from fogline.vision.eyes import (
    EYE,
    EYE_INDEX,
    EYES_PER_TOWER,
    EYES_PER_UNIT,
    cell_key,
    chance_of_sight,
    open_eyes,
    want,
)
from fogline.vision.front import BLOCKS, FRONT, WATCHED_UNIT, block, cell, gather_front, is_marked
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, HIDDEN, KEY_FRAMES, REVEALED, TRACK
from fogline.vision.terrain import Heights

FOG, CAMERA, POINT = range(3)
STRETCH = np.dtype(
    [(name, np.int64) for name in ("view", "subject", "start_loop", "end_loop", "x", "y")]
    + [("chance", np.float64)]
)
"""In the views FOG and CAMERA the subject is a life, and in POINT it is a watched point. `chance`
is the highest of the stretch's frames."""

SUBJECT = np.dtype([(name, np.int64) for name in ("start", "end", "done", "next")])
"""A life. `next` is the same unit's next one, or ABSENT."""

CAMERA_REACH = 12
"""The thesis's screen is 24 cells square."""

_REVELATION_CHANCE = 0.8  # Whom it hit is itself estimated.
_TRAIL = np.dtype([("chance", np.float64), ("loop", np.int64), ("stretch", np.int64)])
"""A subject's chance in one view, the loop at which it had that, and its latest stretch."""
_ANSWER = np.dtype([("key", np.int64), ("chance", np.float64)])
"""The chance of one unit, which serves all with its `cell_key`."""
_ANSWER_SLOTS = 251
_LEAST_SPREAD = 0.025  # Keeps the margin of a chance of 0 or 1 finite.

Scratch = tuple[Record, Record, Records, Records, Records, Records, Records, Ints, Floats]


def new_scratch(starts: Ints, towers: int, first_lives: Ints, subjects: int) -> Scratch:
    """The memory that one run of `watch` uses up. `first_lives` has each unit's first life."""
    sizes = np.diff(starts)
    most_rows = int(sizes.max(initial=0) + sizes[::KEY_FRAMES].max(initial=0))
    units = np.zeros(len(first_lives), WATCHED_UNIT)
    units["life"] = first_lives
    return (
        np.zeros(1, FRONT)[0],
        np.zeros(1, EYE_INDEX)[0],
        np.empty(EYES_PER_UNIT * most_rows + EYES_PER_TOWER * towers, EYE),
        np.empty(most_rows, TRACK),
        units,
        np.zeros((3, subjects), _TRAIL),
        np.zeros(_ANSWER_SLOTS, _ANSWER),
        np.zeros(towers, np.int64),
        np.zeros(subjects),
    )


@kernel
def watch(
    tracks: Records,
    starts: Ints,
    bodies: Records,
    heights: Heights,
    towers: Floats,
    subjects: Records,
    proofs: Records,
    cameras: Floats,
    points: Floats,
    tuning: Record,
    scratch: Scratch,
    stretches: Records,
) -> int:
    """Write the stretches and return their number, or ABSENT if they do not fit.

    `cameras` has the shape (seat, frame, 2), and `points` has rows of the watching seat, x and y.
    """
    front, index, eyes, front_rows, units, trails, answers, holders, pictured = scratch
    count, any_eye, detector = int64(0), int64(0), int64(DETECTS)
    fog, camera, watched = int64(FOG), int64(CAMERA), int64(POINT)
    least, next_proof = tuning.least_chance, 0
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        while next_proof < len(proofs) and proofs[next_proof].start < loop + FRAME_LOOPS:
            proof = proofs[next_proof]
            units[proof.unit].lit_until = max(units[proof.unit].lit_until, proof.end)
            if proof.detected:
                units[proof.unit].seen_until = proof.end
            next_proof += 1
        size = gather_front(
            tracks, starts, frame, cameras, points, towers, holders, front, units, front_rows
        )
        rows = front_rows[:size]
        if count + 2 * len(rows) + len(points) > len(stretches):
            return ABSENT

        for column in range(BLOCKS):
            index.wanted[0, column] = index.wanted[1, column] = 0
        for track in rows:
            want(index, 1 - track.seat, float64(track.x), float64(track.y))
        for point in range(len(points)):
            seat, x, y = int(points[point, 0]), points[point, 1], points[point, 2]
            if is_marked(front.near, seat, x, y):
                want(index, seat, x, y)
        open_eyes(rows, frame, bodies, heights, towers, holders, index, eyes)

        for track in rows:
            unit = units[unsigned(track.unit)]
            while unit.life != ABSENT and subjects[unit.life].end <= loop:
                unit.life = subjects[unit.life].next
            life = unit.life
            if life == ABSENT or subjects[life].start >= loop + FRAME_LOOPS:
                continue
            seat, body = 1 - track.seat, bodies[track.form]
            x, y = float64(track.x), float64(track.y)
            eye, chance = index.first[seat, block(x), block(y)], 0.0
            is_hidden = track.status & HIDDEN
            if loop < unit.seen_until or (loop < unit.lit_until and not is_hidden):
                chance = 1.0
            elif eye != ABSENT and not track.status & ABOARD:
                key = cell_key(track, frame)
                answer = answers[unsigned(key) % unsigned(_ANSWER_SLOTS)]
                if answer.key != key:
                    needed = detector if is_hidden else any_eye
                    variance, answer.key = float64(track.variance), key
                    answer.chance = chance_of_sight(
                        eyes, eye, heights, x, y, body.extent, variance, needed, tuning
                    )
                chance = answer.chance
            if track.status & (REVEALED | ABOARD) == REVEALED:
                chance = max(chance, _REVELATION_CHANCE)
            if chance == 0 and trails[FOG, life].chance == 0 and pictured[life] == 0:
                continue
            count = _note(stretches, count, trails, fog, life, loop, x, y, chance, least)
            if chance >= least:
                # A finished building leaves its picture in the fog, which counts on screen.
                stands = body.traits & BUILDING and body.speed == 0 and subjects[life].done <= loop
                pictured[life] = max(pictured[life], chance) if stands else 0.0
            across, up = abs(x - cameras[seat, frame, 0]), abs(y - cameras[seat, frame, 1])
            chance = max(chance, pictured[life]) if max(across, up) <= CAMERA_REACH else 0.0
            count = _note(stretches, count, trails, camera, life, loop, x, y, chance, least)

        for point in range(len(points)):
            seat = int(points[point, 0])
            x, y = cell(points[point, 1]) + 0.5, cell(points[point, 2]) + 0.5
            if is_marked(front.near, seat, x, y):
                eye = index.first[seat, block(x), block(y)]
                chance = chance_of_sight(eyes, eye, heights, x, y, 0.0, 0.0, any_eye, tuning)
                count = _note(stretches, count, trails, watched, point, loop, x, y, chance, least)
    return count


@inlined
def _note(
    stretches: Records,
    count: int,
    trails: Records,
    view: int,
    subject: int,
    loop: int,
    x: float,
    y: float,
    chance: float,
    least: float,
) -> int:
    """Begin, extend or end the subject's stretch. Returns the number of stretches.

    A stretch begins and ends where the chance crosses `least`, which is between two frames.
    """
    trail = trails[view, unsigned(subject)]
    before = trail.chance if trail.loop == loop - FRAME_LOOPS else 0.0
    trail.chance, trail.loop = chance, loop
    if (before >= least) != (chance >= least):
        share = (_margin(least) - _margin(before)) / (_margin(chance) - _margin(before))
        crossing = loop + round(FRAME_LOOPS * (share - 0.5))
        if chance < least:
            stretches[trail.stretch].end_loop = crossing
        else:
            stretch, trail.stretch = stretches[count], count
            stretch.view, stretch.subject, stretch.start_loop = view, subject, crossing
            stretch.x, stretch.y, stretch.chance = cell(x), cell(y), 0
            count += 1
    if chance >= least:
        stretch = stretches[trail.stretch]
        stretch.end_loop, stretch.chance = loop + FRAME_LOOPS, max(stretch.chance, chance)
    return count


@inner
def _margin(chance: float) -> float:
    """How far inside the edge of sight such a chance lies. Unlike it, this changes steadily."""
    return (chance - 0.5) / math.sqrt(chance * (1 - chance) + _LEAST_SPREAD)
