"""How one unit takes an order, and carries it out for a frame."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CARRIES, FLIES, MAKES_CREEP, NOTHING, NYDUS, WORKER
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
from fogline.vision.state import ABOARD, DEAD

Records = NDArray[np.void]

DISCONTINUOUS = -1.0
"""The gain of a frame in which a unit leapt."""
_CARGO_SLOTS = 8


@njit(cache=True, nogil=True)
def leap(state: np.record, x: float, y: float) -> None:
    state.x, state.y, state.gain = x, y, DISCONTINUOUS


@njit(cache=True, nogil=True)
def send_to_work(state: np.record, unit: int, post: int, posts: Records) -> None:
    post = posts[post].first + unit % posts[post].count
    state.task, state.goal_x, state.goal_y, state.reach = GATHER, posts[post].x, posts[post].y, 0


@njit(cache=True, nogil=True)
def begin(
    state: np.record, unit: int, body: np.record, order: np.record, posts: Records, crowding: float
) -> None:
    """Make `order` the unit's task."""
    state.task, state.target, state.reach = order.what, order.other, order.reach
    state.goal_x, state.goal_y = order.x, order.y
    state.order = 2 * order.loop + state.side
    if order.what == GATHER and body.traits & WORKER:
        send_to_work(state, unit, order.other, posts)
    elif order.what in (MOVE, ATTACK_MOVE, PATROL, GATHER):
        width = crowding * math.sqrt(order.count - 1)
        state.goal_x += width * state.slot_x
        state.goal_y += width * state.slot_y
        if order.what == PATROL:
            state.rally_x, state.rally_y = state.x, state.y
    elif order.what == ATTACK:
        state.reach = body.range + 1
    elif order.what == BLINK:
        gap = math.hypot(order.x - state.x, order.y - state.y)
        share = order.reach / max(gap, order.reach)
        state.x += share * (order.x - state.x)
        state.y += share * (order.y - state.y)
        state.task = STOP
    elif order.what == JUMP:
        state.wait_until = order.loop + int(order.reach)
    elif order.what == UNLOAD and (order.other != ABSENT or body.speed == 0):
        state.goal_x, state.goal_y = state.x, state.y


@njit(cache=True, nogil=True)
def take_aside(state: np.record, body: np.record, order: np.record) -> bool:
    """Deal with an order that leaves the unit's task as it is. False if it is not of that kind."""
    if order.what == HASTE:
        state.haste_until = order.loop + int(order.reach)
    elif order.what in (CLOAK, DECLOAK):
        state.cloak_until = order.loop + int(order.reach) * (order.what == CLOAK)
    elif order.what == AIM:
        state.rally_x, state.rally_y = order.x, order.y
    elif order.what == UNLOAD and order.other != ABSENT and not order.queued:
        state.load = 0  # Told to unload at itself, a transport does so on the move.
    elif body.speed == 0 and order.what in (MOVE, FOLLOW, ATTACK, GATHER):
        if order.what == GATHER:
            state.post = order.other
        else:
            state.rally_x, state.rally_y = order.x, order.y
            if not body.traits & MAKES_CREEP:  # A Hatchery keeps a rally for workers apart.
                state.post = ABSENT
        return state.form == NOTHING or body.traits & BUILDING > 0
    else:
        return False
    return True


@njit(cache=True, nogil=True)
def board(
    rider: np.record, body: np.record, carrier: np.record, vessel: np.record, number: int
) -> None:
    if not vessel.traits & CARRIES or body.traits & (FLIES | BUILDING) or rider.status & ABOARD:
        return
    slots = 0 if vessel.traits & NYDUS else 1 + (body.radius > 0.45) + 2 * (body.radius > 0.7)
    if carrier.load + slots <= _CARGO_SLOTS and carrier.alive and not carrier.status & DEAD:
        carrier.load += max(slots, 0 if carrier.load else 1)
        rider.carrier, rider.task, rider.head = number, STOP, ABSENT
        rider.status |= ABOARD


@njit(cache=True, nogil=True)
def observe(state: np.record, x: float, y: float, doubt: float) -> None:
    """Evidence puts the unit here."""
    state.shift_x += x - state.x
    state.shift_y += y - state.y
    state.x, state.y, state.doubt = x, y, min(state.doubt, doubt)


@njit(cache=True, nogil=True)
def observe_near(state: np.record, x: float, y: float, reach: float) -> None:
    gap = math.hypot(state.x - x, state.y - y)
    if gap > reach:
        share = 0.8 * reach / gap
        observe(
            state, x + share * (state.x - x), y + share * (state.y - y), 0.1 + reach * reach / 4
        )
    elif reach == 0:
        observe(state, x, y, 0.1)
