"""What is believed about one unit at one moment, and the settings of that belief."""

from typing import NamedTuple

import numpy as np

TRACK = np.dtype(
    [
        *(("x", np.float32), ("y", np.float32), ("unit", np.int32)),
        *(("form", np.int16), ("side", np.int8), ("status", np.int8)),
    ]
)
"""One unit in one frame. `status` has the bits below."""
UNFINISHED, HIDDEN, ABOARD, DEAD = (1 << bit for bit in range(4))

_PLACES = (
    "x",
    "y",
    "goal_x",
    "goal_y",
    "rally_x",
    "rally_y",
    "slot_x",
    "slot_y",
    "shift_x",
    "shift_y",
)
_LOOPS = ("done", "wait_until", "haste_until", "cloak_until", "gone_at")
_LINKS = ("target", "carrier", "parent", "post", "head", "tail")
STATE = np.dtype(
    [(name, np.float32) for name in (*_PLACES, "reach", "doubt", "gain")]
    + [
        (name, np.int32)
        for name in (
            *_LOOPS,
            *_LINKS,
            "task",
            "form",
            "side",
            "status",
            "load",
            "alive",
            "order",
            "fixed",
        )
    ]
)
"""`doubt` is the variance of the position. `shift` is how far evidence moved the unit in this
frame, and `gain` how much of a correction carries back to the frame before. `slot` is its place
in a crowd. `head` and `tail` are the ends of its queue of orders."""


class Tuning(NamedTuple):
    """The estimate's free settings. Sight radii are not among them: those are the game's."""

    ground_pace: float = 0.9
    """The share of its speed that a ground unit makes good."""
    contact_pace: float = 0.3
    """The same, for a unit on attack-move that has an enemy near."""
    crowding: float = 0.5
    """The radius of a group, in cells per root of its size."""
    walk_doubt: float = 1.0
    """Variance gained per cell walked."""
    air_doubt: float = 0.2
    idle_doubt: float = 0.05
    """Variance gained per frame."""
    memory: float = 0.98
    """The share of variance that is left after a frame under orders."""
    screen_trust: float = 10.0
    """The most standard deviations that a selection on screen may move a unit by."""
    screen_inset: float = 0.3
    company: float = 0.5
    """The share of a correction that a unit passes on to those walking with it."""
    company_reach: float = 6.0
    death_loops: float = 24.0
    spare: float = 2.0
    spare2: float = 0.0
