"""Following every unit forwards in time, from its orders and the evidence so far."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import (
    BUILDING,
    CLOAKED,
    FLIES,
    FORMS,
    MAKES_CREEP,
    NOTHING,
    NYDUS,
    STAYS_TO_BUILD,
    WORKER,
)
from fogline.vision.cues import (
    ATTACK,
    ATTACK_MOVE,
    BIRTH,
    BUILD,
    CAST,
    DEATH,
    FINISH,
    FOLLOW,
    JUMP,
    LEAP,
    MORPH,
    MOVE,
    NEAR,
    PATROL,
    RECALL,
    SPEED_UP,
    STOP,
    UNLOAD,
)
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.state import ABOARD, DEAD, HIDDEN, UNFINISHED, Tuning
from fogline.vision.tasks import (
    DISCONTINUOUS,
    Records,
    begin,
    board,
    leap,
    observe,
    observe_near,
    send_to_work,
    take_aside,
)

Ints = NDArray[np.int64]

SCREEN_HALF_WIDTH, SCREEN_HALF_HEIGHT, SCREEN_RISE = 13.0, 8.5, 2.5
"""The ground that a 16:9 screen shows, and how far its middle is above the camera's target."""

_MULE = FORMS["MULE"]
_BLOCK = 4
_BLOCKS = MAP_CELLS // _BLOCK + 2
_CREEP_BLOCKS = 2
_HASTE = 1.55
_RECALL_LOOPS = 80
_BUILD_PATIENCE = 40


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
    row's gain and shift."""
    active, live = np.empty(len(states), np.int64), np.int64(0)
    queued = 1
    for cue in cues:
        queued += cue.count * cue.queued
    queue, queued = np.empty((queued, 2), np.int64), 0  # An order, and the next node.
    boosts = np.ones((2, len(bodies)), np.float32)
    creep = np.zeros((_BLOCKS, _BLOCKS), np.int8)
    presence = np.zeros((2, _BLOCKS, _BLOCKS), np.int32)
    next_cue = row = 0
    for frame in range(len(starts) - 1):
        loop = frame * FRAME_LOOPS
        for i in range(live):
            unit = active[i]
            state = states[unit]
            body = bodies[state.form]
            state.gain = 1
            if state.status & ABOARD:
                carrier = states[state.carrier]
                state.x, state.y, state.doubt = carrier.x, carrier.y, carrier.doubt + 4
                if carrier.load == 0 or carrier.status & DEAD:
                    state.status &= ~ABOARD
                    if bodies[carrier.form].traits & BUILDING and carrier.rally_x > 0:
                        state.task, state.reach = MOVE, 0
                        state.goal_x, state.goal_y = carrier.rally_x, carrier.rally_y
                continue
            if state.status & (DEAD | UNFINISHED) or (body.speed == 0 and state.task != UNLOAD):
                continue
            kept, added, arrived = state.doubt, tuning.idle_doubt, state.task == STOP
            if loop < state.wait_until:
                arrived = False
            elif state.task == JUMP:
                leap(state, state.goal_x, state.goal_y)
                state.task = STOP
            elif state.task != STOP:
                if state.task == FOLLOW:
                    leader = states[state.target]
                    if leader.alive:
                        state.goal_x, state.goal_y = leader.x, leader.y
                        state.reach = 1 + bodies[leader.form].radius
                    if bodies[leader.form].traits & NYDUS or bodies[leader.form].traits & FLIES:
                        state.reach += 2
                dx, dy = state.goal_x - state.x, state.goal_y - state.y
                gap = math.sqrt(dx * dx + dy * dy)
                left = gap - state.reach
                kept *= tuning.memory
                arrived = left < 0.01
                if not arrived:
                    bx, by = _block(state.x), _block(state.y)
                    step = body.speed * FRAME_LOOPS * boosts[state.side, state.form]
                    if loop < state.haste_until:
                        step *= _HASTE
                    if creep[bx, by]:
                        step *= body.on_creep
                    if not body.traits & FLIES:
                        step *= tuning.ground_pace
                    added += step * (tuning.air_doubt if body.traits & FLIES else tuning.walk_doubt)
                    if state.task == ATTACK_MOVE and body.range > 0:
                        contact = presence[1 - state.side, bx, by] == frame
                        if body.range > 2:
                            for nx in range(bx - 1, bx + 2):
                                for ny in range(by - 1, by + 2):
                                    contact |= presence[1 - state.side, nx, ny] == frame
                        if contact:
                            step *= tuning.contact_pace
                    arrived = step >= left
                    share = min(step, left) / gap
                    state.x += share * dx
                    state.y += share * dy
            if state.gain != DISCONTINUOUS:
                state.gain = kept / (kept + added)
            state.doubt = kept + added
            if not arrived:
                continue
            if state.task == UNLOAD:
                state.load, state.task = 0, STOP
                if body.traits & NYDUS:
                    _leave_nydus(states, active, live, bodies, unit)
            elif state.task == FOLLOW:
                leader = states[state.target]
                board(state, body, leader, bodies[leader.form], state.target)
                board(leader, bodies[leader.form], state, body, unit)
                if leader.status & ABOARD:
                    state.task = STOP
            elif state.task == PATROL:
                state.goal_x, state.rally_x = state.rally_x, state.goal_x
                state.goal_y, state.rally_y = state.rally_y, state.goal_y
            elif state.task == BUILD:
                state.task, state.wait_until = MOVE, loop + _BUILD_PATIENCE
                continue
            if state.head != ABSENT:
                begin(state, unit, body, cues[queue[state.head, 0]], posts, tuning.crowding)
                state.head = queue[state.head, 1]

        while next_cue < len(cues) and cues[next_cue].loop <= loop:
            cue = cues[next_cue]
            next_cue += 1
            if cue.what == SPEED_UP:
                boosts[cue.first, cue.other] = cue.reach
            elif cue.what >= STOP:
                first, last = cue.first, cue.first + cue.count
                if cue.what in (BUILD, CAST, RECALL):
                    first = _nearest(states, actors, first, last, bodies, ABSENT, 0, cue.x, cue.y)
                    last = first + 1 if first != ABSENT else first
                for place in range(first, last):
                    unit = actors[place]
                    if unit == ABSENT or states[unit].status & (DEAD | ABOARD):
                        continue
                    state = states[unit]
                    body = bodies[state.form]
                    if cue.what == RECALL:
                        _recall(states, active, live, bodies, cue, state)
                    elif take_aside(state, body, cue) or (cue.what == FOLLOW and cue.other == unit):
                        continue
                    elif cue.queued and (state.task != STOP or state.head != ABSENT):
                        queue[queued, 0], queue[queued, 1] = next_cue - 1, ABSENT
                        if state.head == ABSENT:
                            state.head = queued
                        else:
                            queue[state.tail, 1] = queued
                        state.tail = queued
                        queued += 1
                    elif state.task != JUMP:
                        state.head, state.wait_until = ABSENT, 0
                        begin(state, unit, body, cue, posts, tuning.crowding)
            elif cue.unit != ABSENT:
                state = states[cue.unit]
                body = bodies[state.form]
                if cue.what == BIRTH:
                    if state.done > cue.loop and body.traits & BUILDING:
                        _hold_builder(states, active, live, bodies, state)
                    elif body.speed > 0:
                        _rally(states, active, live, bodies, posts, cue.unit)
                    active[live], state.alive = cue.unit, 1
                    state.status |= UNFINISHED
                    live += 1
                elif cue.what == FINISH:
                    state.status &= ~UNFINISHED
                    if body.traits & MAKES_CREEP:
                        for nx in range(-_CREEP_BLOCKS, _CREEP_BLOCKS + 1):
                            for ny in range(-_CREEP_BLOCKS, _CREEP_BLOCKS + 1):
                                creep[
                                    _block(state.x + nx * _BLOCK), _block(state.y + ny * _BLOCK)
                                ] = 1
                elif cue.what == MORPH:
                    if state.form != NOTHING:
                        state.form = cue.other
                        if body.traits & BUILDING and body.speed > 0 and state.task == MOVE:
                            observe(state, state.goal_x, state.goal_y, 0.1)  # It has landed.
                            state.task = STOP
                elif cue.what == DEATH:
                    state.status |= DEAD
                elif not state.alive or state.status & DEAD:
                    continue
                elif cue.what == LEAP:
                    leap(state, cue.x, cue.y)
                    state.doubt = 0.1
                    if state.head == ABSENT:
                        state.task = STOP
                elif cue.what == NEAR:
                    if state.status & ABOARD:
                        observe_near(states[state.carrier], cue.x, cue.y, cue.reach + 12)
                        state.status &= ~ABOARD
                    if not (body.traits & BUILDING and body.speed == 0 and cue.reach > 0):
                        x, y = state.x, state.y
                        observe_near(state, cue.x, cue.y, cue.reach)
                        state.fixed = frame
                        _pull_company(states, active, live, state, x, y, frame, tuning)
                elif body.speed > 0 and not state.status & ABOARD:
                    dx, dy = state.x - cue.x, state.y - cue.y - SCREEN_RISE
                    if abs(dx) > SCREEN_HALF_WIDTH or abs(dy) > SCREEN_HALF_HEIGHT:
                        width = SCREEN_HALF_WIDTH * (1 - tuning.screen_inset)
                        height = SCREEN_HALF_HEIGHT * (1 - tuning.screen_inset)
                        dx, dy = (
                            min(max(dx, -width), width) - dx,
                            min(max(dy, -height), height) - dy,
                        )
                        if dx * dx + dy * dy < tuning.screen_trust**2 * (state.doubt + 1):
                            observe(state, state.x + dx, state.y + dy, 25.0)

        starts[frame], kept_count = row, 0
        for i in range(live):
            unit = active[i]
            state = states[unit]
            if loop >= state.gone_at or row == len(tracks):
                state.alive = 0
                continue
            active[kept_count] = unit
            kept_count += 1
            track = tracks[row]
            track.x, track.y, track.unit = state.x, state.y, unit
            track.form, track.side = state.form, state.side
            is_hidden = loop < state.cloak_until or bodies[state.form].traits & CLOAKED
            track.status = state.status | (HIDDEN if is_hidden else 0)
            links[row, 0], links[row, 1], links[row, 2] = state.gain, state.shift_x, state.shift_y
            state.shift_x = state.shift_y = 0
            if track.status == 0 and bodies[state.form].radius > 0:
                presence[state.side, _block(state.x), _block(state.y)] = frame + 1
            row += 1
        live = kept_count
    starts[len(starts) - 1] = row


@njit(cache=True, nogil=True)
def _block(place: float) -> int:
    return min(max(int(place) // _BLOCK + 1, 1), _BLOCKS - 2)


@njit(cache=True, nogil=True)
def _pull_company(states, active, live, state, x, y, frame, tuning):
    dx, dy = tuning.company * (state.x - x), tuning.company * (state.y - y)
    if state.task not in (MOVE, ATTACK_MOVE, ATTACK) or dx * dx + dy * dy < 1:
        return
    for i in range(live):
        other = states[active[i]]
        if other.order == state.order and other.fixed != frame and other.task == state.task:
            if (other.x - x) ** 2 + (other.y - y) ** 2 < tuning.company_reach**2:
                share = other.doubt / (other.doubt + tuning.spare)
                observe(other, other.x + share * dx, other.y + share * dy, other.doubt)


@njit(cache=True, nogil=True)
def _nearest(
    states: Records,
    units: Ints,
    first: int,
    last: int,
    bodies: Records,
    side: int,
    traits: int,
    x: float,
    y: float,
) -> int:
    """The place in `units[first:last]` of the nearest living one with `traits`, or ABSENT."""
    best, best_gap = ABSENT, np.inf
    for place in range(first, last):
        if units[place] == ABSENT:
            continue
        state = states[units[place]]
        if (
            state.alive
            and not state.status & (DEAD | ABOARD)
            and (side == ABSENT or side == state.side)
        ):
            gap = (state.x - x) ** 2 + (state.y - y) ** 2
            if gap < best_gap and bodies[state.form].traits & traits == traits:
                best, best_gap = place, gap
    return best


@njit(cache=True, nogil=True)
def _rally(
    states: Records, active: Ints, live: int, bodies: Records, posts: Records, unit: int
) -> None:
    """Send a new unit where its egg or its building was told to send it."""
    state = states[unit]
    source, is_worker = state.parent, bodies[state.form].traits & WORKER
    if source != ABSENT and states[source].form == NOTHING:
        if states[source].rally_x == 0 and states[source].post == ABSENT:
            source = states[source].parent
    post = ABSENT if source == ABSENT else states[source].post
    if source != ABSENT and states[source].rally_x > 0 and not (is_worker and post != ABSENT):
        state.task, state.reach = MOVE, 0
        state.goal_x = states[source].rally_x + state.slot_x
        state.goal_y = states[source].rally_y + state.slot_y
    elif is_worker:
        if post == ABSENT or state.form == _MULE:
            post, best = ABSENT, 15.0**2
            for i in range(len(posts)):
                gap = (posts[i].x - state.x) ** 2 + (posts[i].y - state.y) ** 2
                if gap < best and posts[i].count > 1:
                    post, best = i, gap
        if post != ABSENT:
            send_to_work(state, unit, post, posts)


@njit(cache=True, nogil=True)
def _hold_builder(
    states: Records, active: Ints, live: int, bodies: Records, site: np.record
) -> None:
    """A building has been begun, so the worker that was sent there has arrived."""
    for i in range(live):
        state = states[active[i]]
        traits = bodies[state.form].traits
        if (
            traits & WORKER
            and state.side == site.side
            and state.task in (BUILD, MOVE)
            and state.reach > 0
        ):
            if abs(state.goal_x - site.x) + abs(state.goal_y - site.y) < 2:
                observe_near(state, site.x, site.y, bodies[site.form].radius + 1)
                state.task = STOP
                state.wait_until = min(site.done, site.gone_at) if traits & STAYS_TO_BUILD else 0
                return


@njit(cache=True, nogil=True)
def _recall(
    states: Records, active: Ints, live: int, bodies: Records, cue: np.record, home: np.record
) -> None:
    for i in range(live):
        state = states[active[i]]
        if state.side == home.side and bodies[state.form].speed > 0:
            if math.hypot(state.x - cue.x, state.y - cue.y) < cue.reach:
                state.task, state.head, state.wait_until = JUMP, ABSENT, cue.loop + _RECALL_LOOPS
                state.goal_x, state.goal_y = home.x + 4 * state.slot_x, home.y + 4 * state.slot_y


@njit(cache=True, nogil=True)
def _leave_nydus(states: Records, active: Ints, live: int, bodies: Records, way_out: int) -> None:
    for i in range(live):
        state = states[active[i]]
        if state.status & ABOARD and state.side == states[way_out].side:
            if bodies[states[state.carrier].form].traits & NYDUS:
                state.carrier = way_out
                leap(state, states[way_out].x, states[way_out].y)


@njit(cache=True, nogil=True)
def smooth(
    tracks: Records, links: NDArray[np.float32], starts: Ints, bodies: Records, units: int
) -> None:
    """Carry each correction back along the path that led to it (a Rauch-Tung-Striebel pass)."""
    carried = np.zeros((units, 2), np.float32)
    for row in range(len(tracks) - 1, -1, -1):
        track = tracks[row]
        dx, dy = carried[track.unit, 0], carried[track.unit, 1]
        track.x += dx
        track.y += dy
        gain = max(links[row, 0], 0)
        dx, dy = gain * (dx + links[row, 1]), gain * (dy + links[row, 2])
        is_small = abs(dx) + abs(dy) < 0.01
        carried[track.unit, 0], carried[track.unit, 1] = (0, 0) if is_small else (dx, dy)
