"""Following every unit forwards in time, from its orders and the evidence so far."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CLOAKED, NYDUS
from fogline.vision import errands
from fogline.vision.arrays import Ints, Record, Records
from fogline.vision.cues import (
    ATTACK,
    BIRTH,
    BUILD,
    CAST,
    CENTRED,
    CUE,
    FOLLOW,
    GATHER,
    JUMP,
    MOVE,
    PATROL,
    RECALL,
    SPEED_UP,
    STOP,
    UNLOAD,
)
from fogline.vision.evidence import (
    observe_centred,
)
from fogline.vision.ground import Ground, is_enemy_near, is_on_creep, new_ground, tread
from fogline.vision.happenings import happen
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, DEAD, HIDDEN, Tuning
from fogline.vision.tasks import begin, board, head_for, leap, take_aside, walk

_HASTE = 1.55
_BUILD_PATIENCE = 40  # Loops for which a worker waits at its site before its next order.
_FOLLOW_REACH = 1.5
_CARGO_DOUBT = 4.0

_NODE = np.dtype([("order", CUE), ("next", np.int32)])
"""An order in a unit's queue. The first node holds none: its `next` is the last one in use."""


@njit(cache=True, nogil=True)
def follow(
    cues: Records,
    actors: Ints,
    states: Records,
    bodies: Records,
    posts: Records,
    tuning: Tuning,
    starts: Ints,
    tracks: Records,
    links: NDArray[np.float32],
) -> None:
    """Fill `tracks` frame by frame, and `starts` with each frame's first row.

    `links` gets each row's gain and shift. `states` are as at each unit's birth, and are used up.
    """
    room = 1
    for cue in cues:
        room += cue.count * cue.queued
    queue = np.zeros(room, _NODE)
    active, live = np.empty(len(states), np.int64), 0
    boosts = np.ones((2, len(bodies)), np.float32)
    ground = new_ground()
    number = row = 0
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        _advance(states, bodies, active[:live], queue, posts, boosts, ground, tuning, loop)
        while number < len(cues) and cues[number].loop < loop + FRAME_LOOPS:
            cue = cues[number]
            if cue.what == SPEED_UP:
                boosts[cue.first, cue.other] = cue.reach
            elif cue.what >= CENTRED:
                _obey(states, bodies, active[:live], cue, actors, queue, posts, tuning)
            elif cue.unit != ABSENT:
                happen(states, bodies, active[:live], cue, posts, ground, tuning)
                if cue.what == BIRTH and live < len(active):
                    active[live] = cue.unit
                    live += 1
            number += 1

        starts[frame], staying = row, 0
        for unit in active[:live]:
            state = states[unit]
            if loop >= state.gone or row == len(tracks):
                state.on_map = False
                continue
            active[staying] = unit
            staying += 1
            track, body = tracks[row], bodies[state.form]
            track.x, track.y, track.unit = state.x, state.y, unit
            track.form, track.side = state.form, state.side
            is_hidden = loop < state.cloak_until or body.traits & CLOAKED
            track.status = state.status | (HIDDEN if is_hidden else 0)
            links[row, 0], links[row, 1], links[row, 2] = state.gain, state.shift_x, state.shift_y
            state.gain, state.shift_x, state.shift_y = 1, 0, 0
            if track.status == 0 and body.radius > 0:
                tread(ground, state, loop + FRAME_LOOPS)
            row += 1
        live = staying
    starts[len(starts) - 1] = row


@njit(cache=True, nogil=True)
def _advance(
    states: Records,
    bodies: Records,
    active: Ints,
    queue: Records,
    posts: Records,
    boosts: NDArray[np.float32],
    ground: Ground,
    tuning: Tuning,
    loop: int,
) -> None:
    """Every unit spends a frame on its task, and takes up its next order if that is done."""
    for unit in active:
        state = states[unit]
        body = bodies[state.form]
        is_free = not state.status and (body.speed > 0 or state.task == UNLOAD)
        if not is_free or state.task in (STOP, JUMP) or loop < state.wait_until:
            state.step_x = state.step_y = 0
        if state.status & ABOARD:
            carrier = states[state.carrier]
            state.x, state.y, state.doubt = carrier.x, carrier.y, carrier.doubt + _CARGO_DOUBT
            if carrier.load == 0 or carrier.status & DEAD:
                state.status &= ~ABOARD
                if bodies[carrier.form].traits & BUILDING and carrier.rally_x > 0:
                    head_for(state, np.int64(MOVE), carrier.rally_x, carrier.rally_y)
        if not is_free:
            continue
        if state.task == STOP or loop < state.wait_until:
            state.gain = state.doubt / (state.doubt + tuning.idle_doubt)
            state.doubt += tuning.idle_doubt
            if loop < state.wait_until:
                continue
        elif state.task == JUMP:
            leap(state, state.goal_x, state.goal_y)
            state.task = STOP
        else:
            if state.target != ABSENT and states[state.target].on_map:
                other = states[state.target]
                if state.task == FOLLOW:
                    state.goal_x, state.goal_y = other.x, other.y
                    state.reach = bodies[other.form].radius + _FOLLOW_REACH
                elif state.task == ATTACK:
                    state.goal_x += other.step_x
                    state.goal_y += other.step_y
            speed = body.speed * boosts[state.side, state.form]
            speed *= _HASTE if loop < state.haste_until else 1
            speed *= body.on_creep if is_on_creep(ground, state) else 1
            is_moving = state.step_x != 0 or state.step_y != 0
            in_contact = is_moving and is_enemy_near(ground, state, loop)
            if not walk(state, body, speed, in_contact, tuning):
                continue
            if state.task == UNLOAD:
                state.load, state.task = 0, STOP
                if body.traits & NYDUS:
                    errands.leave_nydus(states, bodies, active, unit)
            elif state.task == FOLLOW:
                other = states[state.target]
                board(state, body, other, bodies[other.form], np.int64(state.target))
                board(other, bodies[other.form], state, body, unit)
                if other.status & ABOARD:
                    state.task = STOP
            elif state.task == GATHER and state.head == ABSENT:
                errands.start_mining(states, bodies, active, state, loop)
            elif state.task == PATROL:
                state.goal_x, state.rally_x = state.rally_x, state.goal_x
                state.goal_y, state.rally_y = state.rally_y, state.goal_y
            elif state.task == BUILD:
                state.task, state.wait_until = MOVE, loop + _BUILD_PATIENCE
                continue
        if state.head != ABSENT:
            begin(state, unit, body, queue[state.head].order, posts, tuning.crowding)
            state.head = queue[state.head].next


@njit(cache=True, nogil=True)
def _obey(
    states: Records,
    bodies: Records,
    active: Ints,
    order: Record,
    actors: Ints,
    queue: Records,
    posts: Records,
    tuning: Tuning,
) -> None:
    """Apply a cue that is about a group."""
    group = actors[order.first : order.first + order.count]
    what, chosen = order.what, ABSENT
    if what in (BUILD, CAST, RECALL, CENTRED):
        chosen = errands.nearest(states, bodies, group, order, np.int64(ABSENT), np.int64(0))
        if chosen == ABSENT:
            return
        if what == RECALL:
            errands.recall(states, bodies, active, order, states[chosen])
            return
        if what == CENTRED:
            observe_centred(states, bodies, group, states[chosen], order, tuning)
            return
    for unit in group:
        is_followed = what == FOLLOW and unit == order.other
        if unit == ABSENT or is_followed or (chosen != ABSENT and unit != chosen):
            continue
        state = states[unit]
        body = bodies[state.form]
        if state.status & (DEAD | ABOARD) or take_aside(state, body, order):
            continue
        if order.queued and (state.task != STOP or state.head != ABSENT):
            node = queue[0].next = queue[0].next + 1
            queue[node].order, queue[node].next = order, ABSENT
            if state.head == ABSENT:
                state.head = node
            else:
                queue[state.tail].next = node
            state.tail = node
        elif state.task != JUMP:
            state.head, state.wait_until = ABSENT, 0
            begin(state, unit, body, order, posts, tuning.crowding)
