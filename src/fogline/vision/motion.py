"""Following every unit forwards in time, from its orders and the evidence so far."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CLOAKED, MAKES_CREEP, NYDUS
from fogline.vision import errands
from fogline.vision.cues import (
    ATTACK,
    BIRTH,
    BUILD,
    CAST,
    CENTRED,
    DEATH,
    FINISH,
    FOLLOW,
    GATHER,
    JUMP,
    LEAP,
    LISTED,
    MORPH,
    MOVE,
    NEAR,
    PATROL,
    RECALL,
    SPEED_UP,
    STOP,
    UNLOAD,
)
from fogline.vision.evidence import (
    EXACT,
    frames_early,
    observe_centred,
    observe_near,
    observe_on_screen,
)
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, HIDDEN, UNFINISHED, Tuning
from fogline.vision.tasks import begin, board, head_for, leap, take_aside, walk

Records = NDArray[np.void]
Ints = NDArray[np.int64]

_BLOCK_BITS = 2
_BLOCKS = MAP_CELLS >> _BLOCK_BITS
_CREEP = 2  # The layer of `ground` after the two that hold when each side was last near.
_CREEP_REACH = 8.0
_HASTE = 1.55
_BUILD_PATIENCE = 40
_FOLLOW_REACH, _UNLOADED_REACH, _CARGO_DOUBT = 1.5, 12.0, 4.0
_ORDER, _NEXT = range(2)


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
    """Fill `tracks` frame by frame, `starts` with each frame's first row, and `links` with each
    row's gain and shift. `states` begin as each unit is born, and are used up."""
    room = 1
    for cue in cues:
        room += cue.count * cue.queued
    queue, nodes = np.empty((room, 2), np.int64), np.int64(0)
    active, live = np.empty(len(states), np.int64), 0
    boosts = np.ones((2, len(bodies)), np.float32)
    ground = np.zeros((3, _BLOCKS, _BLOCKS), np.int32)
    number = row = 0
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        _advance(states, bodies, active[:live], cues, queue, posts, boosts, ground, tuning, loop)
        while number < len(cues) and cues[number].loop < loop + FRAME_LOOPS:
            cue = cues[number]
            if cue.what == SPEED_UP:
                boosts[cue.first, cue.other] = cue.reach
            elif cue.what >= CENTRED:
                group = actors[cue.first : cue.first + cue.count]
                nodes = _obey(
                    states,
                    bodies,
                    active[:live],
                    cue,
                    np.int64(number),
                    group,
                    queue,
                    nodes,
                    posts,
                    tuning,
                )
            elif cue.unit != ABSENT:
                _happen(states, bodies, active[:live], cue, posts, ground, tuning)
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
                ground[state.side, _block(state.x), _block(state.y)] = loop + FRAME_LOOPS
            row += 1
        live = staying
    starts[len(starts) - 1] = row


@njit(cache=True, nogil=True)
def _advance(
    states: Records,
    bodies: Records,
    active: Ints,
    cues: Records,
    queue: Ints,
    posts: Records,
    boosts: NDArray[np.float32],
    ground: NDArray[np.int32],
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
            x, y = _block(state.x), _block(state.y)
            speed = body.speed * boosts[state.side, state.form]
            speed *= (_HASTE if loop < state.haste_until else 1) * (
                body.on_creep if ground[_CREEP, x, y] else 1
            )
            in_contact = False
            if loop and (state.step_x or state.step_y):
                for i in range(9):
                    in_contact |= ground[1 - state.side, x + i // 3 - 1, y + i % 3 - 1] == loop
            arrived = walk(state, body, speed, in_contact, tuning)
            if not arrived:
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
            begin(state, unit, body, cues[queue[state.head, _ORDER]], posts, tuning.crowding)
            state.head = queue[state.head, _NEXT]


@njit(cache=True, nogil=True)
def _obey(
    states: Records,
    bodies: Records,
    active: Ints,
    order: np.record,
    number: int,
    group: Ints,
    queue: Ints,
    nodes: int,
    posts: Records,
    tuning: Tuning,
) -> int:
    """Give cue `number` to `group`. Returns how many `nodes` of the queue are in use then."""
    what, chosen = order["what"], ABSENT
    if what in (BUILD, CAST, RECALL, CENTRED):
        chosen = errands.nearest(states, bodies, group, order, np.int64(ABSENT), np.int64(0))
        if chosen == ABSENT:
            return nodes
        if what == RECALL:
            errands.recall(states, bodies, active, order, states[chosen])
            return nodes
        if what == CENTRED:
            observe_centred(states, bodies, group, states[chosen], order, tuning)
            return nodes
    for unit in group:
        if (
            unit == ABSENT
            or (chosen != ABSENT and unit != chosen)
            or (what == FOLLOW and unit == order["other"])
        ):
            continue
        state = states[unit]
        body = bodies[state.form]
        if state.status & (DEAD | ABOARD) or take_aside(state, body, order):
            continue
        if order["queued"] and (state.task != STOP or state.head != ABSENT):
            queue[nodes, _ORDER], queue[nodes, _NEXT] = number, ABSENT
            if state.head == ABSENT:
                state.head = nodes
            else:
                queue[state.tail, _NEXT] = nodes
            state.tail = nodes
            nodes += 1
        elif state.task != JUMP:
            state.head, state.wait_until = ABSENT, 0
            begin(state, unit, body, order, posts, tuning.crowding)
    return nodes


@njit(cache=True, nogil=True)
def _happen(
    states: Records,
    bodies: Records,
    active: Ints,
    cue: np.record,
    posts: Records,
    ground: NDArray[np.int32],
    tuning: Tuning,
) -> None:
    """Apply a cue that is about one unit."""
    what, state = cue["what"], states[cue["unit"]]
    body = bodies[state.form]
    if what == BIRTH:
        if state.done > cue["loop"] and body.traits & BUILDING:
            errands.hold_builder(states, bodies, active, state)
        elif state.done == cue["loop"] and body.speed > 0:
            errands.rally(states, bodies, active, posts, np.int64(cue["unit"]))
        state.on_map, state.status = True, UNFINISHED
    elif not state.on_map or state.status & DEAD:
        return
    elif what == FINISH:
        state.status &= ~UNFINISHED
        if body.traits & MAKES_CREEP:
            for x in range(_block(state.x - _CREEP_REACH), _block(state.x + _CREEP_REACH) + 1):
                for y in range(_block(state.y - _CREEP_REACH), _block(state.y + _CREEP_REACH) + 1):
                    ground[_CREEP, x, y] = 1
    elif what == MORPH:
        state.form = cue["other"]
        if body.traits & BUILDING and body.speed > 0 and state.task == MOVE:  # It has landed.
            observe_near(state, np.float64(state.goal_x), np.float64(state.goal_y), 0.0)
            state.task = STOP
    elif what == DEATH:
        state.status |= DEAD
    elif what == LEAP:
        leap(state, cue["x"], cue["y"])
        state.doubt = EXACT
        if state.head == ABSENT:
            state.task = STOP
    elif what in (NEAR, LISTED):
        early = frames_early(cue["loop"])
        at_x, at_y = cue["x"] + early * state.step_x, cue["y"] + early * state.step_y
        if state.status & ABOARD and what == NEAR:
            observe_near(states[state.carrier], at_x, at_y, cue["reach"] + _UNLOADED_REACH)
            state.status &= ~ABOARD
        stands = body.speed == 0 and body.traits & BUILDING
        if not state.status & ABOARD and not (stands and (cue["reach"] > 0 or what == LISTED)):
            observe_near(state, at_x, at_y, np.float64(cue["reach"]))
    elif body.speed > 0:
        state.status &= ~ABOARD
        observe_on_screen(state, cue, tuning.screen_trust)


@njit(cache=True, nogil=True)
def _block(place: float) -> int:
    """Never one on the rim, so that its neighbours exist too."""
    return min(max(int(place) >> _BLOCK_BITS, 1), _BLOCKS - 2)
