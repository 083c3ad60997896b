"""What is believed about one unit at one moment, and the settings that shape that belief."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fogline.vision.arrays import Record

TRACK = np.dtype(
    [
        *(("x", np.float32), ("y", np.float32), ("variance", np.float32), ("unit", np.int32)),
        *(("form", np.int16), ("seat", np.int8), ("status", np.int8)),
    ]
)
"""One unit in the middle of one frame. `variance` is of its place. `status` has these bits:"""
UNFINISHED, HIDDEN, ABOARD, DEAD, REVEALED, ASLEEP = (1 << bit for bit in range(6))

KEY_FRAMES = 8
"""Every unit has a row in every frame that is a multiple of this. If that row is ASLEEP, it holds
until the unit's next one. Any other unit has a row in each frame until the next key frame."""

CORRECTION = np.dtype([(name, np.float32) for name in ("gain", "shift_x", "shift_y", "shrink")])
"""What smoothing needs of one row of the tracks. STATE explains the fields."""

LINKS = ("target", "carrier", "parent", "post", "head", "tail")
"""The fields of STATE that name a unit, a post or a node of the queue, or else are ABSENT."""
_PAIRS = ("goal", "rally", "slot", "step", "shift")
_LOOPS = (
    *("done", "gone", "wait_until", "haste_until"),
    *("cloak_until", "fight_until", "reveal_until", "digging_until"),
)
STATE = np.dtype(
    [(f"{pair}_{axis}", np.float64) for pair in _PAIRS for axis in "xy"]
    + [(name, np.float64) for name in ("x", "y", "reach", "head_start")]
    + [(name, np.float64) for name in ("variance", "gain", "shrink")]
    + [(name, np.int64) for name in (*_LOOPS, *LINKS, "task", "form", "seat", "status")]
    + [(name, np.int64) for name in ("load", "on_map", "route", "group", "group_size")]
    + [(name, np.int64) for name in ("in_wall", "rests", "asleep")]
)
"""A unit works at its `task` until its `route` brings it within `reach` of its `goal`. `head` and
`tail` end its queue of further orders. It got its last order with the `group_size` actors from
`group` on, and `slot` is its place in that crowd. `head_start` is the share of a frame by which
that order came before the moment at which positions hold. `rests` counts the frames since it
arrived, and is 0 once an order or evidence moves it.

In the latest frame the unit walked by `step`, and evidence moved it by `shift` and multiplied the
`variance` of its position by `shrink`. `gain` is the share of that which carries back a frame.
"""


class Tuning(NamedTuple):
    """Fitted to withheld clicks, in other games than those that the accuracy is measured on.

    Sight radii and speeds are not among them: those are the game's.
    """

    # Walking. A pace is a share of the unit's speed, and a reach is in cells.
    crowd_drag: float = 0.024
    """The pace that a very large group loses."""
    building_pace: float = 0.74
    """While going round a building."""
    wall_pace: float = 0.54
    """While passing the enemy's wall at a ramp, which may or may not be shut."""
    crowding: float = 0.22
    """The radius of a group, in cells per root of its size."""
    formation: float = 0.3
    """How far each move makes a unit's present place in its group its future one."""
    target_size: float = 2.26
    """What an attacker's range is lengthened by, for its own and its target's radius."""
    attacker_size: float = 0.34
    """The same for its own radius alone, where the target is a building of known size."""
    forgetting_frames: float = 9.8
    """After resting this long at its goal, a unit no longer returns there."""

    # Fighting, for units that the tracker lists as in combat.
    least_range: float = 1.6
    notice_reach: float = 3.6
    """A unit turns on an enemy this far beyond its range, or beyond `least_range`."""
    range_slack: float = 0.44
    """It halts this far short of its range."""
    idle_charge_pace: float = 0.1
    """Low, since an idle unit may be holding its position."""
    contact_reach: float = 1.8
    contact_pace: float = 0.83
    """While pushing past an enemy that is within `contact_reach`."""

    # Routes. Costs are in steps between nodes.
    short_walk: float = 11.0
    """A goal within this many cells is walked to straight."""
    corner_reach: float = 2.8
    """A waypoint counts as passed within this distance."""
    cliff_step: float = 1.15
    """A greater change of height between two nodes is a cliff."""
    cliff_toll: float = 19.0
    untrodden_toll: float = 2.0
    free_toll: float = 1.3
    least_saving: float = 6.0
    """A straight line is kept unless it costs this much more than `free_toll` for each step."""
    greed: float = 2.0
    """The weight of the search's heuristic."""
    slack: float = 0.7
    """What cutting a corner of the found path may add to its cost."""

    # The variance that a position gains: per cell travelled, and then per frame.
    walk_variance: float = 0.34
    crowd_variance: float = 0.085
    air_variance: float = 0.007
    idle_variance: float = 0.075
    air_idle_variance: float = 0.035
    mining_variance: float = 0.26
    move_variance: float = 0.27
    air_move_variance: float = 0.15
    fight_variance: float = 0.17
    wall_variance: float = 0.95
    memory: float = 0.988
    """The share of variance that is left after a frame under orders."""
    idle_memory: float = 0.983
    focus: float = 0.58
    """How far nearing its goal makes up for where a unit came from."""

    # Evidence.
    screen_trust: float = 15.0
    """The most standard deviations by which being selected may move a unit."""
    screen_middle: float = 0.45
    """The share of the screen's width and height that a selected unit is drawn into."""
    screen_variance: float = 11.0
    centre_trust: float = 7.3
    """The most standard deviations by which the camera's jump to a unit may move it."""
    single_variance: float = 0.05
    """The variance of a unit about the place that the camera jumps to."""
    group_variance: float = 2.2
    refusal_variance: float = 8.5
    """What a jump that is too far to believe adds to a unit's variance."""
    company: float = 0.57
    """The share of a unit's correction that its companions within `company_reach` get."""
    company_reach: float = 2.1
    company_variance: float = 3.0
    """The doubt that a companion needs to get half of that share."""

    # Sight.
    edge: float = 0.5
    """A cell is visible when its centre is within this of the sight radius."""
    fog_lag: float = 1.0
    """Loops by which the fog on screen trails the units."""
    base_spread: float = 0.17
    """The squared width of the edge of sight, which grows with both parties' variance."""
    eye_spread: float = 0.94
    subject_spread: float = 0.2
    unreliability: float = 0.015
    """The odds, per unit of its variance, that a witness is somewhere else altogether."""
    cliff_height: float = 0.93
    """Levels are 2 apart, and a unit sees the next one from part of the way up a ramp."""
    height_blur: float = 1.4
    """The span of heights, around `cliff_height`, over which sight of higher ground fades."""
    cliff_blur: float = 0.44
    """Cells by which the edge of a cliff is uncertain."""
    uphill_chance: float = 0.15
    """What is left of a chance if the subject seems to be on higher ground."""
    corroboration: float = 1.06
    """The weight of further witnesses."""
    least_chance: float = 0.5
    """Below this, a piece counts as not seen."""


@lru_cache(maxsize=4)
def as_record(tuning: Tuning) -> Record:
    """The form that kernels take."""
    return np.array([tuple(tuning)], [(name, np.float64) for name in Tuning._fields])[0]
