"""Correcting a unit's position by what is known of it, and the path that led there."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import FLIES
from fogline.vision.arrays import Ints, Record, Records
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, DEAD, Tuning

EXACT = 0.1
"""The variance of a position that is known."""

# Measured on clicks and on camera jumps: the ground that a 16:9 screen shows, and how far its
# middle, a centred ground unit and a centred flyer are above the camera's target.
_SCREEN_WIDTH, _SCREEN_HEIGHT, _SCREEN_RISE = 13.0, 8.5, 2.5
_GROUND_RISE, _AIR_RISE = 1.75, -0.6
_INSIDE = 0.75  # A unit that must be in an area is more likely well inside it than on its edge.
_CAMERA_LAG = 3  # Loops from what the screen shows to the event that records it.
_GROUP_REACH = 9.0
_NEGLIGIBLE = 0.01


@njit(cache=True, nogil=True)
def is_present(state: Record) -> bool:
    return bool(state.on_map and not state.status & (DEAD | ABOARD))


@njit(cache=True, nogil=True)
def frames_early(loop: int) -> float:
    """How long before the middle of its frame, which is when positions hold, a loop is."""
    return 0.5 - loop % FRAME_LOOPS / FRAME_LOOPS


@njit(cache=True, nogil=True)
def observe(state: Record, dx: float, dy: float, doubt: float) -> None:
    """Evidence moves the unit by this much."""
    state.x += dx
    state.y += dy
    state.shift_x += dx
    state.shift_y += dy
    state.doubt = min(state.doubt, doubt)


@njit(cache=True, nogil=True)
def observe_near(state: Record, x: float, y: float, reach: float) -> None:
    dx, dy = x - state.x, y - state.y
    gap = math.sqrt(dx * dx + dy * dy)
    if gap >= reach:
        share = 1 - _INSIDE * reach / max(gap, _NEGLIGIBLE)
        observe(state, share * dx, share * dy, EXACT + reach * reach / 4)


@njit(cache=True, nogil=True)
def observe_on_screen(state: Record, camera: Record, trust: float) -> None:
    """Units are mostly selected on screen. Hotkeys can select others, so far ones are left be."""
    x, y = state.x - camera.x, state.y - camera.y - _SCREEN_RISE
    if abs(x) > _SCREEN_WIDTH or abs(y) > _SCREEN_HEIGHT:
        dx = min(max(x, -_INSIDE * _SCREEN_WIDTH), _INSIDE * _SCREEN_WIDTH) - x
        dy = min(max(y, -_INSIDE * _SCREEN_HEIGHT), _INSIDE * _SCREEN_HEIGHT) - y
        if dx * dx + dy * dy < trust * trust * (state.doubt + 1):
            observe(state, dx, dy, _SCREEN_WIDTH * _SCREEN_HEIGHT / 4)


@njit(cache=True, nogil=True)
def observe_centred(
    states: Records,
    bodies: Records,
    group: Ints,
    core: Record,
    camera: Record,
    tuning: Tuning,
) -> None:
    """The camera has jumped to a control group, or to the part of it that is around `core`."""
    members, count = np.empty(len(group), np.int64), 0
    dx = dy = doubt = 0.0
    early = frames_early(camera.loop) + _CAMERA_LAG / FRAME_LOOPS
    for unit in group:
        if unit == ABSENT or not is_present(states[unit]):
            continue
        state = states[unit]
        if math.hypot(state.x - core.x, state.y - core.y) < _GROUP_REACH:
            rise = _AIR_RISE if bodies[state.form].traits & FLIES else _GROUND_RISE
            dx += camera.x - state.x + early * state.step_x
            dy += camera.y + rise - state.y + early * state.step_y
            doubt += state.doubt
            members[count] = unit
            count += 1
    if count == 0:
        return
    dx, dy, doubt = dx / count, dy / count, doubt / count
    if dx * dx + dy * dy < tuning.centre_trust**2 * (doubt + 1):
        noise = EXACT if count == 1 else tuning.group_doubt
        for unit in members[:count]:
            state = states[unit]
            if bodies[state.form].speed > 0:
                share = (state.doubt + EXACT) / (state.doubt + noise)
                observe(state, share * dx, share * dy, share * noise)


@njit(cache=True, nogil=True)
def smooth(tracks: Records, links: NDArray[np.float32], units: int) -> None:
    """Carry each correction back along the path that led to it: a Rauch-Tung-Striebel pass.

    `links` has each row's gain and shift.
    """
    carried = np.zeros((units, 2), np.float32)
    for row in range(len(tracks) - 1, -1, -1):
        track = tracks[row]
        dx, dy = carried[track.unit, 0], carried[track.unit, 1]
        track.x += dx
        track.y += dy
        dx, dy = dx + links[row, 1], dy + links[row, 2]
        gain = links[row, 0] if abs(dx) + abs(dy) > _NEGLIGIBLE else 0
        carried[track.unit, 0], carried[track.unit, 1] = gain * dx, gain * dy
