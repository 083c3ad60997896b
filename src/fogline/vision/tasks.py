"""How one unit takes an order."""

import math

from fogline.kernels import inner, int64
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CARRIES, FLIES, MAKES_CREEP, NOTHING, NYDUS, WORKER
from fogline.vision.arrays import Ints, Record, Records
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
from fogline.vision.evidence import is_present, wake
from fogline.vision.routes import UNPLANNED
from fogline.vision.state import ABOARD, DEAD

_CARGO_SLOTS = 8
_SAME_GOAL = 3.0  # Players click on one spot many times, and routes are slow to find.


@inner
def head_for(state: Record, task: int, x: float, y: float) -> None:
    state.task, state.goal_x, state.goal_y, state.reach = task, x, y, 0
    state.target, state.route = ABSENT, UNPLANNED
    wake(state)


@inner
def leap(state: Record, x: float, y: float) -> None:
    """Where a unit turns up after a leap says nothing of where it was before."""
    state.x, state.y, state.gain, state.route = x, y, 0, UNPLANNED
    wake(state)


@inner
def send_to_work(state: Record, unit: int, post: int, posts: Records) -> None:
    """Workers spread over the patches of a base, whichever was clicked."""
    post = posts[post].first + unit % posts[post].count
    head_for(state, int64(GATHER), posts[post].x, posts[post].y)


@inner
def begin(
    state: Record, unit: int, body: Record, order: Record, posts: Records, tuning: Record
) -> None:
    """Make `order` the unit's task."""
    what, x, y = order.what, order.x, order.y
    state.group, state.group_size = order.first, order.count
    if what == GATHER and body.traits & WORKER and order.count > 1:
        send_to_work(state, unit, order.other, posts)
    elif what == GATHER and body.traits & WORKER:
        head_for(state, int64(GATHER), posts[order.other].x, posts[order.other].y)
    elif what in (MOVE, ATTACK_MOVE, PATROL, GATHER):
        width = tuning.crowding * math.sqrt(order.count - 1)
        x, y = x + width * state.slot_x, y + width * state.slot_y
        is_repeat = (x - state.goal_x) ** 2 + (y - state.goal_y) ** 2 < _SAME_GOAL**2
        route = state.route if is_repeat else UNPLANNED
        head_for(state, MOVE if what == GATHER else what, x, y)
        state.route = route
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
        state.reach = body.range + tuning.target_size if what == ATTACK else order.reach
        if what == JUMP:
            state.wait_until = order.loop + int(order.reach)


@inner
def keep_formation(states: Records, group: Ints, tuning: Record) -> None:
    """A group arrives much as it set out, so move each unit's slot towards its present place."""
    count = x = y = 0.0
    for unit in group:
        if unit != ABSENT and is_present(states[unit]):
            count, x, y = count + 1, x + states[unit].x, y + states[unit].y
    width = tuning.crowding * math.sqrt(len(group) - 1)
    for unit in group:
        if unit != ABSENT and is_present(states[unit]):
            state = states[unit]
            dx, dy = state.x - x / count, state.y - y / count
            scale = max(width, math.sqrt(dx * dx + dy * dy))
            state.slot_x += tuning.formation * (dx / scale - state.slot_x)
            state.slot_y += tuning.formation * (dy / scale - state.slot_y)


@inner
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


@inner
def board(rider: Record, body: Record, carrier: Record, vessel: Record, number: int) -> None:
    """Put `rider` into `carrier`, which is unit `number`, if it is that kind and has room."""
    can_ride = not (body.traits & (FLIES | BUILDING) or rider.status & (ABOARD | DEAD))
    can_carry = vessel.traits & CARRIES and carrier.on_map and not carrier.status & DEAD
    slots = 1 + (body.radius > 0.45) + 2 * (body.radius > 0.7)
    if can_ride and can_carry and (carrier.load + slots <= _CARGO_SLOTS or vessel.traits & NYDUS):
        carrier.load += slots
        rider.carrier, rider.task, rider.head = number, STOP, ABSENT
        rider.status |= ABOARD
        wake(rider)
