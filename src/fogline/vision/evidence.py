"""Correcting a unit's position by what is known of it, and the path that led there."""

import math

from fogline.kernels import inner, kernel
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import FLIES, SEES_OVER_CLIFFS
from fogline.vision.arrays import Ints, Record, Records
from fogline.vision.ground import building_at
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.routes import UNPLANNED, level_at
from fogline.vision.state import ABOARD, DEAD

EXACT = 0.1
"""The variance of a position that is known."""

# Measured on clicks and on camera jumps: the ground that a 16:9 screen shows, and how far its
# middle, a centred ground unit and a centred flyer are above the camera's target.
_SCREEN_WIDTH, _SCREEN_HEIGHT, _SCREEN_RISE = 13.0, 8.5, 2.2
_GROUND_RISE, _AIR_RISE = 1.75, -0.6
_INSIDE = 0.67  # A unit that must be in an area is more likely well inside it than on its edge.
_CAMERA_LAG = 3  # Loops from what the screen shows to the event that records it.
_GROUP_REACH = 9.0
_WELL_OUT_OF_SIGHT = 1.5  # Cells beyond a sight radius.
_FOG_TRUST = 3.0  # The most standard deviations by which a snapshot may move a unit.
_NEGLIGIBLE = 0.01
_OFF_ROUTE = 3.0  # A unit that turns out to be this far from its place needs a new route.


@inner
def is_present(state: Record) -> bool:
    return bool(state.on_map and not state.status & (DEAD | ABOARD))


@inner
def wake(state: Record) -> None:
    state.rests, state.asleep = 0, False


@inner
def frames_early(loop: int) -> float:
    """How long before the middle of its frame, which is when positions hold, a loop is."""
    return 0.5 - loop % FRAME_LOOPS / FRAME_LOOPS


@inner
def observe(state: Record, dx: float, dy: float, variance: float) -> None:
    """Evidence moves the unit by this much, and leaves it with at most this variance."""
    state.x += dx
    state.y += dy
    state.shift_x += dx
    state.shift_y += dy
    wake(state)
    if variance < state.variance:
        state.shrink *= variance / state.variance
        state.variance = variance
    if dx * dx + dy * dy > _OFF_ROUTE**2:
        state.route = UNPLANNED


@inner
def observe_near(state: Record, x: float, y: float, reach: float) -> None:
    dx, dy = x - state.x, y - state.y
    gap = math.sqrt(dx * dx + dy * dy)
    share = 1 - _INSIDE * reach / max(gap, _NEGLIGIBLE) if gap >= reach else 0.0
    observe(state, share * dx, share * dy, EXACT + reach * reach / 4)


@inner
def observe_on_screen(state: Record, camera: Record, tuning: Record) -> None:
    """Units are mostly selected on screen. Hotkeys can select others, so far ones are left be."""
    x, y = state.x - camera.x, state.y - camera.y - _SCREEN_RISE
    width, height = tuning.screen_middle * _SCREEN_WIDTH, tuning.screen_middle * _SCREEN_HEIGHT
    dx, dy = min(max(x, -width), width) - x, min(max(y, -height), height) - y
    if dx * dx + dy * dy < tuning.screen_trust**2 * (state.variance + 1):
        is_outside = abs(x) > _SCREEN_WIDTH or abs(y) > _SCREEN_HEIGHT
        share = 1.0 if is_outside else state.variance / (state.variance + tuning.screen_variance)
        observe(state, share * dx, share * dy, tuning.screen_variance)


@inner
def observe_centred(
    states: Records, bodies: Records, group: Ints, core: Record, camera: Record, tuning: Record
) -> None:
    """The camera has jumped to a control group, or to the part of it that is around `core`."""
    x, y = core.x, core.y
    count = dx = dy = variance = 0.0
    early = frames_early(camera.loop) + _CAMERA_LAG / FRAME_LOOPS
    for unit in group:
        if _is_beside(states, unit, x, y, _GROUP_REACH):
            state = states[unit]
            rise = _AIR_RISE if bodies[state.form].traits & FLIES else _GROUND_RISE
            dx += camera.x - state.x + early * state.step_x
            dy += camera.y + rise - state.y + early * state.step_y
            variance += state.variance
            count += 1
    if count == 0:
        return
    dx, dy, variance = dx / count, dy / count, variance / count
    is_credible = dx * dx + dy * dy < tuning.centre_trust**2 * (variance + 1)
    noise = tuning.single_variance if count == 1 else tuning.group_variance
    for unit in group:
        if _is_beside(states, unit, x, y, _GROUP_REACH) and bodies[states[unit].form].speed > 0:
            state = states[unit]
            if is_credible:
                share = (state.variance + EXACT) / (state.variance + EXACT + noise)
                observe(state, share * dx, share * dy, share * noise)
            else:  # Either the camera or the estimate is wrong, so the next jump counts for more.
                state.variance += tuning.refusal_variance


@inner
def observe_fog(
    states: Records, bodies: Records, active: Ints, ground: Record, click: Record, tuning: Record
) -> None:
    """A player clicked on a snapshot, so their units that would see it were further off."""
    building = building_at(ground, click.x, click.y)
    extent = 0.5 if building == ABSENT else bodies[states[building].form].extent
    for unit in active:
        state = states[unit]
        body = bodies[state.form]
        if state.seat != click.other or body.speed == 0 or not is_present(state):
            continue
        dx = state.x - min(max(state.x, click.x - extent), click.x + extent)
        dy = state.y - min(max(state.y, click.y - extent), click.y + extent)
        gap = math.sqrt(dx * dx + dy * dy)
        push = body.sight + _WELL_OUT_OF_SIGHT - gap
        rise = level_at(ground, click.x, click.y) - level_at(ground, state.x, state.y)
        is_below = rise > tuning.cliff_height and not body.traits & SEES_OVER_CLIFFS
        if gap > 0 and 0 < push < _FOG_TRUST * math.sqrt(state.variance + 1) and not is_below:
            observe(state, push * dx / gap, push * dy / gap, state.variance)


@inner
def pull_companions(
    states: Records, group: Ints, leader: Record, x: float, y: float, tuning: Record
) -> None:
    """Evidence has moved `leader` from (x, y). Those that marched with it erred much as it did."""
    dx, dy = leader.x - x, leader.y - y
    for unit in group:
        if _is_beside(states, unit, x, y, tuning.company_reach):
            state = states[unit]
            if state.group == leader.group and state.variance > leader.variance:
                excess = state.variance - leader.variance
                share = tuning.company * excess / (excess + tuning.company_variance)
                observe(state, share * dx, share * dy, state.variance - share * share * excess)


@inner
def _is_beside(states: Records, unit: int, x: float, y: float, reach: float) -> bool:
    if unit == ABSENT or not is_present(states[unit]):
        return False
    return bool((states[unit].x - x) ** 2 + (states[unit].y - y) ** 2 < reach * reach)


@kernel
def smooth(tracks: Records, corrections: Records, carried: Records) -> None:
    """Carry each correction back along the path that led to it: a Rauch-Tung-Striebel pass.

    `carried` is scratch: a CORRECTION for each unit, with no shift and a `shrink` of 1.
    """
    for row in range(len(tracks) - 1, -1, -1):
        track, correction = tracks[row], corrections[row]
        later = carried[track.unit]
        track.x += later.shift_x
        track.y += later.shift_y
        track.variance *= later.shrink
        dx, dy = later.shift_x + correction.shift_x, later.shift_y + correction.shift_y
        gain = correction.gain if abs(dx) + abs(dy) > _NEGLIGIBLE else 0
        later.shift_x, later.shift_y = gain * dx, gain * dy
        later.shrink = 1 - correction.gain * (1 - later.shrink * correction.shrink)
