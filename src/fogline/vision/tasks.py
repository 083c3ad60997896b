"""How one unit takes an order, and how it walks."""

import math

from numba import njit

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CARRIES, FLIES, MAKES_CREEP, NOTHING, NYDUS, WORKER
from fogline.vision.arrays import Record, Records
from fogline.vision.cues import (
    AIM,
    ATTACK,
    ATTACK_MOVE,
    BLINK,
    CLOAK,
    DECLOAK,
    FOLLOW,
    GATHER,
    HASTE,
    JUMP,
    MOVE,
    PATROL,
    STOP,
    UNLOAD,
)
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, DEAD, Tuning

_CARGO_SLOTS = 8
_TARGET_SIZE = 1.5
_THERE, _NEARLY_THERE = 0.01, 2.0


@njit(cache=True, nogil=True)
def head_for(state: Record, task: int, x: float, y: float) -> None:
    state.task, state.goal_x, state.goal_y, state.reach = task, x, y, 0
    state.target = ABSENT


@njit(cache=True, nogil=True)
def leap(state: Record, x: float, y: float) -> None:
    """Where a unit turns up after a leap says nothing of where it was before."""
    state.x, state.y, state.gain = x, y, 0


@njit(cache=True, nogil=True)
def send_to_work(state: Record, unit: int, post: int, posts: Records) -> None:
    """Workers spread over the patches of a base, whichever was clicked."""
    post = posts[post].first + unit % posts[post].count
    head_for(state, GATHER, posts[post].x, posts[post].y)


@njit(cache=True, nogil=True)
def begin(
    state: Record, unit: int, body: Record, order: Record, posts: Records, crowding: float
) -> None:
    """Make `order` the unit's task."""
    what, x, y = order.what, order.x, order.y
    if what == GATHER and body.traits & WORKER and order.count > 1:
        send_to_work(state, unit, order.other, posts)
    elif what == GATHER and body.traits & WORKER:
        head_for(state, GATHER, posts[order.other].x, posts[order.other].y)
    elif what in (MOVE, ATTACK_MOVE, PATROL, GATHER):
        width = crowding * math.sqrt(order.count - 1)
        x, y = x + width * state.slot_x, y + width * state.slot_y
        head_for(state, MOVE if what == GATHER else what, x, y)
        if what == PATROL:
            state.rally_x, state.rally_y = state.x, state.y
    elif what == BLINK:
        share = order.reach / max(math.hypot(x - state.x, y - state.y), order.reach)
        state.x += share * (x - state.x)
        state.y += share * (y - state.y)
        state.task = STOP
    else:
        if what == UNLOAD and order.reach > 0:
            x, y = state.x, state.y
        head_for(state, what, x, y)
        state.target = order.other
        state.reach = body.range + _TARGET_SIZE if what == ATTACK else order.reach
        if what == JUMP:
            state.wait_until = order.loop + int(order.reach)


@njit(cache=True, nogil=True)
def take_aside(state: Record, body: Record, order: Record) -> bool:
    """Deal with an order that leaves the unit's task as it is. False if it is not of that kind."""
    what, until = order.what, order.loop + int(order.reach)
    if what == HASTE:
        state.haste_until = until
    elif what in (CLOAK, DECLOAK):
        state.cloak_until = until if what == CLOAK else 0
    elif what == AIM:
        state.rally_x, state.rally_y = order.x, order.y
    elif what == UNLOAD and order.reach > 0 and body.speed > 0 and not order.queued:
        state.load = 0  # Told to unload where it is, a transport does so on the move.
    elif body.speed == 0 and what in (MOVE, FOLLOW, ATTACK, GATHER):
        if what == GATHER:
            state.post = order.other
        else:
            state.rally_x, state.rally_y = order.x, order.y
            if not body.traits & MAKES_CREEP:  # A Hatchery keeps a rally for workers apart.
                state.post = ABSENT
        return bool(state.form == NOTHING or body.traits & BUILDING)
    else:
        return False
    return True


@njit(cache=True, nogil=True)
def walk(state: Record, body: Record, speed: float, in_contact: bool, tuning: Tuning) -> bool:
    """Spend a frame on the straight way to the goal. True if the unit has arrived."""
    dx, dy = state.goal_x - state.x, state.goal_y - state.y
    gap = math.sqrt(dx * dx + dy * dy)
    left, step = gap - state.reach, 0.0
    kept = state.doubt * tuning.memory
    added = tuning.idle_doubt + in_contact * tuning.fight_doubt
    if left > _THERE:
        flies = body.traits & FLIES
        full = speed * FRAME_LOOPS
        # Momentum is all kept when going straight on, and all lost when turning back.
        last = math.sqrt(state.step_x**2 + state.step_y**2)
        momentum = (last + (dx * state.step_x + dy * state.step_y) / gap) / 2
        step = min(full, left, momentum + full * (tuning.air_ramp if flies else tuning.ground_ramp))
        added += step * (tuning.air_doubt if flies else tuning.walk_doubt)
        if in_contact and state.task == ATTACK_MOVE and body.range > 0:
            step *= tuning.contact_pace
        kept *= 1 - tuning.focus * step / (left + _NEARLY_THERE)
    state.step_x, state.step_y = step / max(gap, _THERE) * dx, step / max(gap, _THERE) * dy
    state.x += state.step_x
    state.y += state.step_y
    state.doubt, state.gain = kept + added, kept / (kept + added)
    return bool(left - step <= _THERE)


@njit(cache=True, nogil=True)
def board(rider: Record, body: Record, carrier: Record, vessel: Record, number: int) -> None:
    """Put `rider` into `carrier`, which is unit `number`, if it is that kind and has room."""
    can_ride = not (body.traits & (FLIES | BUILDING) or rider.status & (ABOARD | DEAD))
    can_carry = vessel.traits & CARRIES and carrier.on_map and not carrier.status & DEAD
    slots = 1 + (body.radius > 0.45) + 2 * (body.radius > 0.7)
    if can_ride and can_carry and (carrier.load + slots <= _CARGO_SLOTS or vessel.traits & NYDUS):
        carrier.load += slots
        rider.carrier, rider.task, rider.head = number, STOP, ABSENT
        rider.status |= ABOARD
