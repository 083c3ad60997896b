"""The orders and events that involve more than one unit.

`active` lists the units that are on the map.
"""

import math

import numpy as np

from fogline.kernels import inner, int64
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import (
    BUILDING,
    FORMS,
    HALL,
    IGNORES_RALLY,
    NOTHING,
    NYDUS,
    REVELATION_RADIUS,
    STAYS_TO_BUILD,
    WORKER,
)
from fogline.vision.arrays import Ints, Record, Records
from fogline.vision.cues import BUILD, JUMP, MOVE, PATROL, STOP
from fogline.vision.evidence import is_present, observe_near
from fogline.vision.state import ABOARD
from fogline.vision.tasks import head_for, leap, send_to_work
from fogline.vision.units import NEVER

_MULE, _DRONE = FORMS["MULE"], FORMS["Drone"]
_SAME_SITE = 1.5
_MINING_REACH, _MINING_LOOPS = 12.0, 64
_RECALL_LOOPS, _RECALL_SPREAD = 80, 4.0
_PRODUCER_REACH = 5.0


@inner
def nearest(
    states: Records, bodies: Records, units: Ints, to: Record, seat: int, traits: int
) -> int:
    """Which of `units` is nearest, of those on the map with all `traits`, or ABSENT.

    If `seat` is not ABSENT, only its units count.
    """
    best, best_gap = ABSENT, np.inf
    for unit in units:
        if unit == ABSENT or not is_present(states[unit]):
            continue
        state = states[unit]
        gap = (state.x - to.x) ** 2 + (state.y - to.y) ** 2
        is_fit = bodies[state.form].traits & traits == traits
        if gap < best_gap and is_fit and (seat < 0 or seat == state.seat):
            best, best_gap = unit, gap
    return best


@inner
def rally(states: Records, bodies: Records, active: Ints, posts: Records, unit: int) -> None:
    """Send a new unit where its egg, its building or its caster was told to send it."""
    state = states[unit]
    source, is_worker = state.parent, bodies[state.form].traits & WORKER
    if bodies[state.form].traits & IGNORES_RALLY:
        return
    if source == ABSENT:  # Old builds do not say what made a unit.
        source = nearest(states, bodies, active, state, state.seat, int64(BUILDING))
        if source != ABSENT and _gap(states[source], state.x, state.y) > _PRODUCER_REACH:
            source = ABSENT
    elif states[source].form == NOTHING and states[source].rally_x == 0 and states[source].post < 0:
        source = states[source].parent
    post = ABSENT if source == ABSENT or state.form == _MULE else states[source].post
    if source != ABSENT and states[source].rally_x > 0 and not (is_worker and post != ABSENT):
        head_for(
            state,
            int64(MOVE),
            states[source].rally_x + state.slot_x,
            states[source].rally_y + state.slot_y,
        )
    elif is_worker:
        best = _MINING_REACH
        for candidate in range(len(posts) if post == ABSENT else 0):
            gap = _gap(state, posts[candidate].x, posts[candidate].y)
            if gap < best and posts[candidate].count > 1:
                post, best = candidate, gap
        if post != ABSENT and state.form == _MULE:  # It lands beside the patch that it was sent to.
            head_for(state, int64(MOVE), posts[post].x, posts[post].y)
        elif post != ABSENT:
            send_to_work(state, unit, post, posts)


@inner
def start_mining(states: Records, bodies: Records, active: Ints, worker: Record, loop: int) -> None:
    """Far from its own bases, as at the enemy's minerals, a worker walks home and back."""
    worker.task = MOVE
    hall = nearest(states, bodies, active, worker, worker.seat, int64(HALL))
    if hall != ABSENT and _gap(worker, states[hall].x, states[hall].y) > _MINING_REACH:
        worker.rally_x, worker.rally_y = worker.x, worker.y
        head_for(worker, int64(PATROL), states[hall].x, states[hall].y)
        worker.wait_until = loop + _MINING_LOOPS


@inner
def hold_builder(states: Records, bodies: Records, active: Ints, building: int) -> None:
    """A building has been begun, so the worker that was sent there has arrived."""
    site = states[building]
    for unit in active:
        state = states[unit]
        was_sent = state.task == BUILD or (state.task == MOVE and state.reach > 0)
        if (
            was_sent
            and state.seat == site.seat
            and _gap(site, state.goal_x, state.goal_y) < _SAME_SITE
        ):
            observe_near(state, site.x, site.y, bodies[site.form].radius + 1.0)
            stays = bodies[state.form].traits & STAYS_TO_BUILD
            state.task, state.wait_until = STOP, min(site.done, site.gone) if stays else 0
            if state.form == _DRONE and site.done == NEVER:
                # The tracker names the drone only at the finish. A cancel gives it back.
                state.carrier, site.load = building, 1
                state.status |= ABOARD
            return


@inner
def recall(states: Records, bodies: Records, active: Ints, cast: Record, home: Record) -> None:
    for unit in active:
        state = states[unit]
        is_caught = _gap(state, cast.x, cast.y) < cast.reach
        if is_caught and state.seat == home.seat and bodies[state.form].speed > 0:
            x, y = (
                home.x + _RECALL_SPREAD * state.slot_x,
                home.y + _RECALL_SPREAD * state.slot_y,
            )
            head_for(state, int64(JUMP), x, y)
            state.head, state.wait_until = ABSENT, cast.loop + _RECALL_LOOPS


@inner
def reveal(states: Records, active: Ints, oracle: Record, until: int) -> None:
    """Revelation shows the enemies around the Oracle's goal, wherever they then go."""
    for unit in active:
        state = states[unit]
        is_hit = _gap(state, oracle.goal_x, oracle.goal_y) < REVELATION_RADIUS
        if is_hit and state.seat != oracle.seat and is_present(state):
            state.reveal_until, state.asleep = until, False


@inner
def leave_nydus(states: Records, bodies: Records, active: Ints, way_out: int) -> None:
    """All that went into any entrance of the network come out of this one."""
    for unit in active:
        state = states[unit]
        is_inside = state.status & ABOARD and bodies[states[state.carrier].form].traits & NYDUS
        if is_inside and state.seat == states[way_out].seat:
            state.carrier = way_out
            leap(state, states[way_out].x, states[way_out].y)


@inner
def _gap(state: Record, x: float, y: float) -> float:
    return math.sqrt((state.x - x) ** 2 + (state.y - y) ** 2)
