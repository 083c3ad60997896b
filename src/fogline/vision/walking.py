"""One frame of one unit's movement, and the uncertainty that it adds."""

import math

from fogline.kernels import inlined, inner, unsigned
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import CARRIES, CLIMBS, FLIES, HITS_AIR, HITS_GROUND, WORKER
from fogline.vision.arrays import Record, Records
from fogline.vision.cues import ATTACK, ATTACK_MOVE, PATROL, STOP
from fogline.vision.ground import nearest_enemy, standing_building
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.routes import next_waypoint

_THERE, _NEARLY_THERE = 0.01, 2.0


@inner
def stand(state: Record, body: Record, frames: float, tuning: Record) -> None:
    added = tuning.idle_variance
    if body.traits & FLIES:
        added = tuning.air_idle_variance
    elif body.traits & WORKER:
        added = tuning.mining_variance
    kept = state.variance * (1 - frames * (1 - tuning.idle_memory))
    state.step_x = state.step_y = 0
    state.variance = kept + frames * added
    state.gain *= kept / state.variance


@inner
def _reach_to_building(body: Record, building: Record, tuning: Record) -> float:
    """A unit that is sent at a building halts in range, or flies right up if it cannot hit it."""
    can_hit = body.traits & HITS_GROUND and not body.traits & CARRIES
    return float(building.radius + tuning.attacker_size + (body.range if can_hit else 0.0))


@inlined
def walk(
    states: Records,
    bodies: Records,
    ground: Record,
    state: Record,
    speed: float,
    loop: int,
    tuning: Record,
) -> bool:
    """Spend a frame on the way to the goal, or on an enemy. True if the unit has arrived."""
    body = bodies[unsigned(state.form)]
    dx, dy = state.goal_x - state.x, state.goal_y - state.y
    reach = state.reach
    if state.task == ATTACK:
        aimed = standing_building(ground, states, bodies, state.goal_x, state.goal_y)
        if aimed != ABSENT:
            reach = _reach_to_building(body, bodies[states[aimed].form], tuning)
    left = 0.0 if state.task == STOP else math.sqrt(dx * dx + dy * dy) - reach
    is_idle, is_fighting = left <= _THERE, loop < state.fight_until
    if is_idle and not is_fighting:
        stand(state, body, 1.0, tuning)
        state.rests += state.target == ABSENT and state.task != PATROL
        return True

    flies, state.rests = body.traits & FLIES, 0
    pace, is_diverted = 1.0, False
    added = tuning.air_move_variance if flies else tuning.move_variance
    if is_fighting:
        added += tuning.fight_variance
        enemy = ABSENT
        if body.traits & (HITS_GROUND | HITS_AIR):
            enemy = nearest_enemy(ground, states, state, body, loop)
        if enemy != ABSENT:
            ex, ey = states[enemy].x - state.x, states[enemy].y - state.y
            gap = math.sqrt(ex * ex + ey * ey) - bodies[states[enemy].form].radius - body.radius
            is_free = state.task in (ATTACK_MOVE, PATROL) or (is_idle and state.task == ATTACK)
            if gap < max(body.range, tuning.least_range) + tuning.notice_reach:
                if is_free or (is_idle and not body.traits & WORKER):
                    dx, dy, is_diverted = ex, ey, True
                    left = gap - body.range - tuning.range_slack
                    pace = 1.0 if is_free else tuning.idle_charge_pace
                elif gap < tuning.contact_reach and not flies:
                    pace = tuning.contact_pace

    step = 0.0
    if left > _THERE:
        if not (is_diverted or body.traits & (FLIES | CLIMBS)):
            x, y = next_waypoint(ground, state, tuning)
            dx, dy = x - state.x, y - state.y
        length = max(math.sqrt(dx * dx + dy * dy), _THERE)
        dx, dy, full = dx / length, dy / length, speed * FRAME_LOOPS
        crowd = 1 - 1 / math.sqrt(max(state.group_size, 1))
        if flies:
            step = full
            added += step * tuning.air_variance
        else:
            step = full * (1 - crowd * tuning.crowd_drag)
            added += step * (tuning.walk_variance + crowd * tuning.crowd_variance)
            ahead = standing_building(
                ground, states, bodies, state.x + step * dx, state.y + step * dy
            )
            if ahead != ABSENT and left > step:
                is_wall = states[ahead].in_wall and states[ahead].seat != state.seat
                pace *= tuning.wall_pace if is_wall else tuning.building_pace
                added += tuning.wall_variance if is_wall else 0
        step = min(step * pace, left)
        if step == left:
            state.head_start = 0

    kept = state.variance * tuning.memory
    if not is_diverted:
        kept *= 1 - tuning.focus * step / (max(left, 0.0) + _NEARLY_THERE)
    dx, dy = step * dx, step * dy
    state.x += dx + state.head_start * (dx - state.step_x)
    state.y += dy + state.head_start * (dy - state.step_y)
    state.step_x, state.step_y, state.head_start = dx, dy, 0
    state.variance = kept + added
    state.gain *= kept / state.variance
    return bool(is_idle or (not is_diverted and left - step <= _THERE))
