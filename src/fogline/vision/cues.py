"""Cues: everything that changes a unit's course or tells where it is, in one stream."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.vision.arrays import Records
from fogline.vision.recording import MAP_CELLS

# What happens to `unit`. A MORPH is into the form `other`. SPEED_UP has no unit: it makes the form
# `other` of seat `first` faster by the factor `reach`. ENGAGE: it may fight until loop `other`.
BIRTH, FINISH, MORPH, DEATH, SPEED_UP, LEAP, ENGAGE = range(7)
# `unit` is within `reach` of the point; is there unless it is cargo; or is on a screen there.
NEAR, LISTED, ON_SCREEN = range(7, 10)
# The rest are about `count` units from `first` on in the list of actors. The camera jumped to them.
CENTRED = 10
# Orders. `other` is the target: a post for GATHER, else a unit. UNLOAD with a `reach` is at once.
STOP, MOVE, PATROL, ATTACK_MOVE, ATTACK, FOLLOW, GATHER, UNLOAD = range(11, 19)
# Abilities. Of the actors, only the nearest obeys BUILD, CAST, REVEAL and RECALL.
BUILD, CAST, REVEAL, RECALL, BLINK, JUMP, AIM, HASTE, CLOAK, DECLOAK, SCAN, IGNORED = range(19, 31)
# Seat `other` had the point in the fog.
FOGGED = 31

CUE = np.dtype(
    [(name, np.int64) for name in ("loop", "what", "unit", "other", "first", "count", "queued")]
    + [(name, np.float64) for name in ("x", "y", "reach")]
)

Columns = dict[str, Any]
"""Some cues, by column. `loop` is an array; the others may be one value for all, or left out."""


def only(columns: Columns, kept: NDArray[np.bool_]) -> Columns:
    rows = np.flatnonzero(kept)
    return {name: column[rows] for name, column in columns.items()}


def merge_cues(parts: Iterable[Columns]) -> Records:
    """CUE records by time. Within a loop they keep the order in which they were given."""
    parts = list(parts)
    bounds = np.cumsum([0, *(len(part["loop"]) for part in parts)]).tolist()
    cues = np.zeros(bounds[-1], CUE)
    cues["unit"] = cues["other"] = ABSENT
    for part, start, end in zip(parts, bounds, bounds[1:], strict=False):
        for name, values in part.items():
            cues[name][start:end] = values
    for axis in "xy":
        cues[axis] = cues[axis].clip(0, MAP_CELLS - 1)
    return cues.take(np.argsort(cues["loop"], kind="stable"))
