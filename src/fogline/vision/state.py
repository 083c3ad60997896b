"""What is believed about one unit at one moment, and the settings of that belief."""

from typing import NamedTuple

import numpy as np

TRACK = np.dtype(
    [
        *(("x", np.float32), ("y", np.float32), ("unit", np.int32)),
        *(("form", np.int16), ("side", np.int8), ("status", np.int8)),
    ]
)
"""One unit in the middle of one frame. `status` has the bits below."""
UNFINISHED, HIDDEN, ABOARD, DEAD = (1 << bit for bit in range(4))

LINKS = ("target", "carrier", "parent", "post", "head", "tail")
"""The fields of STATE that name a unit, a post or a node of the queue, or else are ABSENT."""
_PAIRS = ("goal", "rally", "slot", "step", "shift")
_LOOPS = ("done", "gone", "wait_until", "haste_until", "cloak_until")
STATE = np.dtype(
    [(f"{pair}_{axis}", np.float32) for pair in _PAIRS for axis in "xy"]
    + [(name, np.float32) for name in ("x", "y", "reach", "doubt", "gain")]
    + [(name, np.int32) for name in (*_LOOPS, *LINKS, "task", "form", "side", "status")]
    + [("load", np.int32), ("on_map", np.int32)]
)
"""A unit works at its `task` until it is within `reach` of its `goal`. `head` and `tail` end its
queue of further orders, and `slot` is its place in a crowd.

`doubt` is the variance of the position. In the latest frame the unit walked by `step`, evidence
moved it by `shift`, and `gain` is the share of a correction that carries back a frame further.
"""


class Tuning(NamedTuple):
    """The estimate's free settings, fitted to clicks in games other than the test games.

    Sight radii and speeds are not among them: those are the game's.
    """

    contact_pace: float = 0.02
    """The share of its speed that a unit on attack-move keeps with an enemy near."""
    ground_ramp: float = 0.6
    """The share of its speed that a unit gains in a frame."""
    air_ramp: float = 0.4
    crowding: float = 0.5
    """The radius of a group, in cells per root of its size."""
    walk_doubt: float = 0.4
    """Variance gained per cell travelled."""
    air_doubt: float = 0.02
    idle_doubt: float = 0.1
    """Variance gained per frame."""
    fight_doubt: float = 0.25
    memory: float = 0.97
    """The share of variance that is left after a frame under orders."""
    focus: float = 0.5
    """How far nearing its goal makes up for where a unit came from."""
    screen_trust: float = 10.0
    """The most standard deviations by which being selected may move a unit."""
    centre_trust: float = 6.0
    """The same for the camera's jump to it."""
    group_doubt: float = 2.0
    """The variance of a group's middle about the place that the camera jumps to."""
