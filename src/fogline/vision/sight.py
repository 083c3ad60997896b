"""Who sees what in each frame, as stretches of time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, DETECTS
from fogline.vision.arrays import Floats, Ints, Record, Records
from fogline.vision.eyes import (
    BLOCKS,
    EYE,
    EYES_PER_TOWER,
    EYES_PER_UNIT,
    WANTED_SHAPE,
    block,
    cell,
    chance_of_sight,
    open_eyes,
)
from fogline.vision.kernels import inlined, inner, kernel
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, HIDDEN, REVEALED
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

_TRAIL = np.dtype([("chance", np.float64), ("stretch", np.int64)])
# Only what is at the edge of sight is looked at in every frame, and the rest in every second one.
_CLEARLY_UNSEEN, _CLEARLY_SEEN = 0.03, 0.92
_REVELATION_CHANCE = 0.8  # Whom it hit is itself estimated.


class Scratch(NamedTuple):
    """The memory that one run of `watch` uses up."""

    eyes: Records
    heads: NDArray[np.int32]
    wanted: Ints
    holders: Ints
    trails: Records
    """By view and subject: its chance in the last frame, and its latest stretch."""
    lit_until: Ints
    """By unit: until when it is proven to be out of the fog."""
    seen_until: Ints
    """By unit: until when it is proven to be detected as well."""
    due: Ints
    """The rows of this frame that may need a stretch."""
    pictured: Floats
    """By life: the chance that it has left its picture in the fog."""


def new_scratch(starts: Ints, towers: int, units: int, subjects: int) -> Scratch:
    most_rows = int(np.diff(starts).max(initial=0))
    return Scratch(
        eyes=np.empty(EYES_PER_UNIT * most_rows + EYES_PER_TOWER * towers, EYE),
        heads=np.empty((2, BLOCKS, BLOCKS), np.int32),
        wanted=np.zeros(WANTED_SHAPE, np.int64),
        holders=np.zeros(towers, np.int64),
        trails=np.zeros((3, subjects), _TRAIL),
        lit_until=np.zeros(units, np.int64),
        seen_until=np.zeros(units, np.int64),
        due=np.empty(most_rows, np.int64),
        pictured=np.zeros(subjects),
    )


@kernel
def watch(
    tracks: Records,
    starts: Ints,
    bodies: Records,
    heights: Heights,
    towers: Floats,
    subjects: Records,
    life_of: Ints,
    proofs: Records,
    cameras: Floats,
    points: Floats,
    tuning: Record,
    scratch: Scratch,
    stretches: Records,
) -> int:
    """Write the stretches and return their number, or ABSENT if they do not fit.

    `life_of` has each unit's first life, and is used up. `cameras` has the shape (side, frame, 2),
    and `points` has rows of the watching side, x and y.
    """
    eyes, heads, wanted, holders, trails, lit_until, seen_until, due, pictured = scratch
    count = next_proof = np.int64(0)  # Typed, or `_note` would be compiled for the literal too.
    least = tuning.least_chance
    any_eye, detector = np.int64(0), np.int64(DETECTS)
    fog, camera, watched = np.int64(FOG), np.int64(CAMERA), np.int64(POINT)
    for frame in range(len(starts) - 1):
        loop, rows = frame * FRAME_LOOPS, tracks[starts[frame] : starts[frame + 1]]
        if count + 2 * len(rows) + len(points) > len(stretches):
            return ABSENT
        while next_proof < len(proofs) and proofs[next_proof].start < loop + FRAME_LOOPS:
            proof = proofs[next_proof]
            lit_until[proof.unit] = proof.end
            if proof.detected:
                seen_until[proof.unit] = proof.end
            next_proof += 1
        for column in range(BLOCKS):
            wanted[0, column] = wanted[1, column] = 0
        is_full, due_count = frame % 2 == 0, 0
        for row in range(len(rows)):
            track = rows[row]
            life = life_of[track.unit]
            while life != ABSENT and subjects[life].end <= loop:
                life = life_of[track.unit] = subjects[life].next
            if life == ABSENT or subjects[life].start >= loop + FRAME_LOOPS:
                continue
            before, is_new = trails[FOG, life].chance, subjects[life].start >= loop
            if is_full or is_new or _is_unsettled(before):
                column, line = block(np.float64(track.x)), block(np.float64(track.y))
                wanted[1 - track.side, column] |= 1 << line
            elif before == 0 and pictured[life] == 0 and loop >= lit_until[track.unit]:
                continue
            due[due_count] = row
            due_count += 1
        for point in range(len(points)):
            if is_full or _is_unsettled(trails[POINT, point].chance):
                column, line = block(points[point, 1]), block(points[point, 2])
                wanted[int(points[point, 0]), column] |= 1 << line
        open_eyes(rows, bodies, heights, towers, holders, wanted, eyes, heads)

        for row in due[:due_count]:
            track = rows[row]
            life, side, body = life_of[track.unit], 1 - track.side, bodies[track.form]
            x, y = np.float64(track.x), np.float64(track.y)
            chance, is_hidden = trails[FOG, life].chance, track.status & HIDDEN
            if loop < seen_until[track.unit] or (loop < lit_until[track.unit] and not is_hidden):
                chance = 1.0
            elif track.status & ABOARD:
                chance = 0.0
            elif is_full or subjects[life].start >= loop or _is_unsettled(chance):
                eye = np.int64(heads[side, block(x), block(y)])
                needed, variance = detector if is_hidden else any_eye, np.float64(track.variance)
                chance = chance_of_sight(
                    eyes, eye, heights, x, y, body.extent, variance, needed, tuning
                )
            if track.status & (REVEALED | ABOARD) == REVEALED:
                chance = max(chance, _REVELATION_CHANCE)
            if chance == 0 and trails[FOG, life].chance == 0 and pictured[life] == 0:
                continue
            count = _note(stretches, count, trails, fog, life, loop, x, y, chance, least)
            if chance >= least:
                # A finished building leaves its picture in the fog, which counts on screen.
                stands = body.traits & BUILDING and body.speed == 0 and subjects[life].done <= loop
                pictured[life] = max(pictured[life], chance) if stands else 0.0
            across, up = abs(x - cameras[side, frame, 0]), abs(y - cameras[side, frame, 1])
            chance = max(chance, pictured[life]) if max(across, up) <= CAMERA_REACH else 0.0
            count = _note(stretches, count, trails, camera, life, loop, x, y, chance, least)

        for point in range(len(points)):
            x, y = cell(points[point, 1]) + 0.5, cell(points[point, 2]) + 0.5
            chance = trails[POINT, point].chance
            if is_full or _is_unsettled(chance):
                eye = np.int64(heads[int(points[point, 0]), block(x), block(y)])
                chance = chance_of_sight(eyes, eye, heights, x, y, 0.0, 0.0, any_eye, tuning)
            count = _note(stretches, count, trails, watched, point, loop, x, y, chance, least)
    return count  # type: ignore[return-value]


@inner
def _is_unsettled(chance: float) -> bool:
    """A proof, with its chance of 1, says nothing of the frame after it."""
    return _CLEARLY_UNSEEN < chance < _CLEARLY_SEEN or chance == 1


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

    A stretch begins and ends where the chance, drawn straight between frames, crosses `least`.
    """
    trail = trails[view, subject]
    before, trail.chance = trail.chance, chance
    if (before >= least) != (chance >= least):
        crossing = loop + round(FRAME_LOOPS * ((least - before) / (chance - before) - 0.5))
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
