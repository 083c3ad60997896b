"""What is believed about one unit at one moment."""

import numpy as np

TRACK = np.dtype(
    [
        *(("x", np.float32), ("y", np.float32), ("variance", np.float32), ("unit", np.int32)),
        *(("form", np.int16), ("side", np.int8), ("status", np.int8)),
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
    *("cloak_until", "fight_until", "reveal_until"),
)
STATE = np.dtype(
    [(f"{pair}_{axis}", np.float64) for pair in _PAIRS for axis in "xy"]
    + [(name, np.float64) for name in ("x", "y", "reach", "head_start")]
    + [(name, np.float64) for name in ("variance", "gain", "shrink")]
    + [(name, np.int64) for name in (*_LOOPS, *LINKS, "task", "form", "side", "status")]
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
