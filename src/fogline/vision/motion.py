"""Following every unit forwards in time, from its orders and the evidence so far."""

import numpy as np

from fogline.kernels import float64, inner, int64, kernel, unsigned
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CLOAKED, NYDUS
from fogline.vision import errands
from fogline.vision.arrays import Floats, Ints, Record, Records
from fogline.vision.cues import (
    ATTACK,
    ATTACK_MOVE,
    BIRTH,
    BUILD,
    CAST,
    CENTRED,
    CUE,
    FOGGED,
    FOLLOW,
    GATHER,
    JUMP,
    MOVE,
    NEAR,
    PATROL,
    RECALL,
    REVEAL,
    SPEED_UP,
    STOP,
    UNLOAD,
)
from fogline.vision.evidence import frames_early, observe_centred, observe_fog, pull_companions
from fogline.vision.ground import is_on_creep, tread
from fogline.vision.happenings import happen
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import ABOARD, ASLEEP, DEAD, HIDDEN, KEY_FRAMES, REVEALED
from fogline.vision.tasks import begin, board, head_for, keep_formation, leap, take_aside
from fogline.vision.walking import stand, walk

_HASTE = 1.55
_BUILD_PATIENCE = 40  # Loops for which a worker waits at its site before its next order.
_FOLLOW_REACH = 1.5
_CARGO_VARIANCE = 4.0
_LAST_LOOK_LOOPS = 4  # A unit that lives this far into a frame still sees in it.

QUEUE_NODE = np.dtype([("order", CUE), ("next", np.int64)])
"""An order in a unit's queue. The first node holds none: its `next` is the last one in use."""


@kernel
def follow(
    cues: Records,
    actors: Ints,
    states: Records,
    bodies: Records,
    posts: Records,
    ground: Record,
    tuning: Record,
    reveal_loops: int,
    scratch: tuple[Records, Ints, Ints, Floats],
    starts: Ints,
    tracks: Records,
    corrections: Records,
) -> None:
    """Fill `tracks` and `corrections` frame by frame, and `starts` with each frame's first row.

    `states` are as at each unit's birth; they and `ground` are used up. `scratch` is a zeroed
    QUEUE_NODE for each queued order and one more, two numbers for each unit, and a 1 for each seat
    and form.
    """
    queue, on_map, awake, boosts = scratch
    number = row = live = awake_count = 0
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        active = on_map[:live]
        for unit in awake[:awake_count]:
            state = states[unsigned(unit)]
            body = bodies[unsigned(state.form)]
            if state.status & ABOARD:
                _ride(state, states[state.carrier], bodies)
            if state.status or (body.speed == 0 and state.task != UNLOAD):
                state.step_x = state.step_y = 0
                continue
            if loop < state.wait_until:
                stand(state, body, 1.0, tuning)
                continue
            if state.task == JUMP:
                leap(state, state.goal_x, state.goal_y)
                state.task = STOP
            if state.target != ABSENT and states[state.target].on_map:
                _track_target(state, states[state.target], bodies)
            speed = body.speed * boosts[state.seat, state.form]
            speed *= _HASTE if loop < state.haste_until else 1
            speed *= body.on_creep if body.on_creep > 1 and is_on_creep(ground, state) else 1
            if not walk(states, bodies, ground, state, speed, loop, tuning):
                continue
            if state.task in (UNLOAD, FOLLOW, GATHER, PATROL, BUILD, REVEAL):
                _arrive(states, bodies, active, unit, loop, reveal_loops)
            if state.head != ABSENT and (state.task != MOVE or loop >= state.wait_until):
                begin(state, unit, body, queue[state.head].order, posts, tuning)
                state.head = queue[state.head].next

        while number < len(cues) and cues[number].loop < loop + FRAME_LOOPS:
            cue, active = cues[number], on_map[:live]
            number += 1
            if cue.what == SPEED_UP:
                boosts[cue.first, cue.other] = cue.reach
            elif cue.what == FOGGED:
                observe_fog(states, bodies, active, ground, cue, tuning)
            elif cue.what >= CENTRED:
                _obey(states, bodies, active, cue, actors, queue, posts, tuning)
            elif cue.unit != ABSENT:
                state = states[cue.unit]
                x, y = state.x, state.y
                happen(states, bodies, active, cue, posts, ground, tuning)
                if cue.what >= NEAR and state.group_size > 1 and (x != state.x or y != state.y):
                    group = actors[state.group : state.group + state.group_size]
                    pull_companions(states, group, state, x, y, tuning)
                if cue.what == BIRTH and live < len(on_map):
                    on_map[live] = cue.unit
                    live += 1

        starts[frame], staying, awake_count, is_key = row, 0, 0, frame % KEY_FRAMES == 0
        for unit in on_map[:live]:
            state = states[unsigned(unit)]
            sleeps_on = state.asleep and not is_key
            if not sleeps_on and (loop >= state.gone or row == len(tracks)):
                state.on_map = False
                continue
            on_map[unsigned(staying)] = unit
            staying += 1
            if sleeps_on:
                continue
            track, correction, body = tracks[row], corrections[row], bodies[state.form]
            track.x, track.y, track.variance, track.unit = state.x, state.y, state.variance, unit
            track.form, track.seat = state.form, state.seat
            track.status = _shown_status(state, body, loop)
            correction.gain, correction.shrink = state.gain, state.shrink
            correction.shift_x, correction.shift_y = state.shift_x, state.shift_y
            state.gain, state.shrink, state.shift_x, state.shift_y = 1, 1, 0, 0
            if loop < state.fight_until and not (state.status or track.status & HIDDEN):
                tread(ground, state, body, unit, loop + FRAME_LOOPS)
            if is_key:
                state.asleep = _can_sleep(state, body, loop)
                if state.asleep:
                    track.status |= ASLEEP
                    _sleep(state, body, tuning)
            if not state.asleep:
                awake[awake_count] = unit
                awake_count += 1
            row += 1
        live = staying
    starts[len(starts) - 1] = row


@inner
def _shown_status(state: Record, body: Record, loop: int) -> int:
    """The unit's status in the track of the frame that begins at `loop`."""
    status = state.status
    if state.gone > loop + _LAST_LOOK_LOOPS:
        status &= ~DEAD
    if loop < state.cloak_until or (body.traits & CLOAKED and loop >= state.digging_until):
        status |= HIDDEN
    if loop < state.reveal_until:
        status |= REVEALED
    return int64(status)


@inner
def _can_sleep(state: Record, body: Record, loop: int) -> bool:
    """Whether nothing will change for this unit by the next key frame, unless a cue wakes it."""
    is_still = state.rests > 0 if body.speed > 0 else state.task != UNLOAD
    is_busy = loop < max(
        state.fight_until, state.cloak_until, state.reveal_until, state.digging_until
    )
    stays = state.gone > loop + KEY_FRAMES * FRAME_LOOPS and not state.status & (ABOARD | DEAD)
    return bool(is_still and stays and not is_busy and (state.head == ABSENT or body.speed == 0))


@inner
def _sleep(state: Record, body: Record, tuning: Record) -> None:
    if body.speed > 0:
        stand(state, body, float64(KEY_FRAMES), tuning)
        state.rests += KEY_FRAMES
        if state.rests > tuning.forgetting_frames:
            state.task = STOP  # If it turns up elsewhere now, it is not on its way here.


@inner
def _ride(state: Record, carrier: Record, bodies: Records) -> None:
    state.x, state.y, state.variance = carrier.x, carrier.y, carrier.variance + _CARGO_VARIANCE
    if carrier.load == 0 or carrier.status & DEAD:
        state.status &= ~ABOARD
        state.rests = 0
        if bodies[carrier.form].traits & BUILDING and carrier.rally_x > 0:
            head_for(state, int64(MOVE), carrier.rally_x, carrier.rally_y)


@inner
def _track_target(state: Record, target: Record, bodies: Records) -> None:
    if state.task == FOLLOW:
        state.goal_x, state.goal_y = target.x, target.y
        state.reach = bodies[target.form].radius + _FOLLOW_REACH
    elif state.task == ATTACK:
        state.goal_x += target.step_x
        state.goal_y += target.step_y


@inner
def _arrive(
    states: Records, bodies: Records, active: Ints, unit: int, loop: int, reveal_loops: int
) -> None:
    """Do what the unit went to its goal for."""
    state = states[unit]
    body = bodies[state.form]
    if state.task == UNLOAD:
        state.load, state.task = 0, STOP
        if body.traits & NYDUS:
            errands.leave_nydus(states, bodies, active, unit)
    elif state.task == FOLLOW and state.target != ABSENT:
        other = states[state.target]
        board(state, body, other, bodies[other.form], state.target)
        board(other, bodies[other.form], state, body, unit)
        if other.status & ABOARD:
            state.task = STOP
    elif state.task == GATHER and state.head == ABSENT:
        errands.start_mining(states, bodies, active, state, loop)
    elif state.task == PATROL:
        x, y = state.goal_x, state.goal_y
        head_for(state, state.task, state.rally_x, state.rally_y)
        state.rally_x, state.rally_y = x, y
    elif state.task == BUILD:
        state.task, state.wait_until = MOVE, loop + _BUILD_PATIENCE
    elif state.task == REVEAL:
        errands.reveal(states, active, state, loop + reveal_loops)
        state.task = STOP


@inner
def _obey(
    states: Records,
    bodies: Records,
    active: Ints,
    order: Record,
    actors: Ints,
    queue: Records,
    posts: Records,
    tuning: Record,
) -> None:
    """Apply a cue that is about a group."""
    group = actors[order.first : order.first + order.count]
    what, chosen = order.what, ABSENT
    if what in (BUILD, CAST, REVEAL, RECALL, CENTRED):
        chosen = errands.nearest(states, bodies, group, order, int64(ABSENT), int64(0))
        if chosen == ABSENT:
            return
        if what == RECALL:
            errands.recall(states, bodies, active, order, states[chosen])
            return
        if what == CENTRED:
            observe_centred(states, bodies, group, states[chosen], order, tuning)
            return
    if what in (MOVE, ATTACK_MOVE) and len(group) > 1 and not order.queued:
        keep_formation(states, group, tuning)
    for unit in group:
        is_followed = what == FOLLOW and unit == order.other
        if unit == ABSENT or is_followed or (chosen != ABSENT and unit != chosen):
            continue
        state = states[unit]
        body, state.asleep = bodies[state.form], False
        if what in (MOVE, ATTACK_MOVE, ATTACK):
            state.status &= ~ABOARD  # Cargo cannot be selected.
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
            state.head_start = frames_early(order.loop)
            begin(state, unit, body, order, posts, tuning)
