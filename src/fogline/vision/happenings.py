"""The cues that are about one unit: its birth, its morphs, its death and its known places."""

from fogline.kernels import inner
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, CLOAKED, MAKES_CREEP
from fogline.vision import errands
from fogline.vision.arrays import Ints, Record, Records
from fogline.vision.cues import BIRTH, DEATH, ENGAGE, FINISH, LEAP, LISTED, MORPH, MOVE, NEAR, STOP
from fogline.vision.evidence import EXACT, frames_early, observe_near, observe_on_screen
from fogline.vision.ground import place_building, spread_creep
from fogline.vision.state import ABOARD, DEAD, UNFINISHED
from fogline.vision.tasks import leap

_UNLOADED_REACH = 12.0  # How far a unit may have walked from its transport unnoticed.
# The tracker names a burrowed form at once, but the unit shows until it is under the ground. Those
# that fight from there, the Widow Mine and the Lurker, take longest.
_BURROWING_LOOPS, _DIGGING_IN_LOOPS = 16, 40


@inner
def happen(
    states: Records,
    bodies: Records,
    active: Ints,
    cue: Record,
    posts: Records,
    ground: Record,
    tuning: Record,
) -> None:
    what, state = cue.what, states[cue.unit]
    body, state.asleep = bodies[state.form], False
    if what == BIRTH:
        if state.done > cue.loop and body.traits & BUILDING:
            errands.hold_builder(states, bodies, active, cue.unit)
        elif state.done == cue.loop and body.speed > 0:
            errands.rally(states, bodies, active, posts, cue.unit)
        state.on_map, state.status = True, UNFINISHED
        place_building(ground, states, body, cue.unit)
    elif what == ENGAGE:
        state.fight_until = cue.other
    elif not state.on_map or state.status & DEAD:
        return
    elif what == FINISH:
        state.status &= ~UNFINISHED
        if body.traits & MAKES_CREEP:
            spread_creep(ground, state)
    elif what == MORPH:
        state.form = cue.other
        _morph(state, body, bodies[state.form], cue.loop)
        place_building(ground, states, bodies[state.form], cue.unit)
    elif what == DEATH:
        state.status |= DEAD
    elif what == LEAP:
        leap(state, cue.x, cue.y)
        state.variance = EXACT
        if state.head == ABSENT:
            state.task = STOP
    elif what in (NEAR, LISTED):
        early = frames_early(cue.loop)
        at_x, at_y = cue.x + early * state.step_x, cue.y + early * state.step_y
        if state.status & ABOARD and what == NEAR:
            observe_near(states[state.carrier], at_x, at_y, cue.reach + _UNLOADED_REACH)
            state.status &= ~ABOARD
        stands = body.speed == 0 and body.traits & BUILDING
        if not state.status & ABOARD and not (stands and (cue.reach > 0 or what == LISTED)):
            observe_near(state, at_x, at_y, cue.reach)
    elif body.speed > 0:
        state.status &= ~ABOARD
        observe_on_screen(state, cue, tuning)


@inner
def _morph(state: Record, before: Record, after: Record, loop: int) -> None:
    if after.traits & CLOAKED and not before.traits & CLOAKED:
        state.digging_until = loop + (_DIGGING_IN_LOOPS if after.range > 1 else _BURROWING_LOOPS)
    if before.speed > 0 and after.speed == 0:  # To land, siege or burrow ends a move.
        if before.traits & BUILDING and state.task == MOVE:
            observe_near(state, state.goal_x, state.goal_y, 0.0)
        state.task, state.target = STOP, ABSENT
