"""A reconstructed game, thinned out and packed for a page to play back."""

import base64
import re
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fogline.rules.bodies import (
    BUILDING,
    FLIES,
    FORMS,
    TOWER_REACH,
    TOWER_SIGHT,
    UNFINISHED_SIGHT,
    bodies_in,
)
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.forms import piece_of
from fogline.rules.pieces import label_of
from fogline.vision import sight
from fogline.vision.arrays import Ints, Records
from fogline.vision.confidence import PROBABLE_BELOW
from fogline.vision.reconstruct import Scene
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.sightings import chance_at, find_stretches, in_view, screens
from fogline.vision.state import ABOARD, DEAD, KEY_FRAMES, UNFINISHED
from fogline.vision.units import NEVER

_MAX_MARKS = 120_000
_MIN_STRIDE = 2  # Frames, which is about a second.
_RIM = 10
_SHADES_PER_CELL = 12
# By how their forms' names begin.
_OTHER_LABELS = {
    "CreepTumor": "Creep Tumor",
    "Changeling": "Changeling",
    "Locust": "Locust",
    "InfestorTerran": "Infested Terran",
    "OracleStasisTrap": "Stasis Ward",
    "AdeptPhaseShift": "Adept's shade",
    "DisruptorPhased": "Purification Nova",
    "LurkerMPEgg": "Lurker Cocoon",
    "TransportOverlordCocoon": "Overlord Cocoon",
}


def pack_minimap(scene: Scene) -> dict[str, Any]:
    """Plain data. `marks` is four rows of bytes: x, y, form, and the bits of `_flags`.

    Step i has the marks from `starts[i]` to `starts[i + 1]`. `ground` is a shade for each cell of
    `bounds`, row by row from the top. Both are deflated and in base 64.
    """
    all_marks = KEY_FRAMES * int(np.diff(scene.starts)[::KEY_FRAMES].sum())
    stride = max(-(-all_marks // _MAX_MARKS), _MIN_STRIDE)
    frames = np.arange(0, scene.recording.frames, stride)
    marks, step = scene.in_frames(frames)
    shown = marks["status"] & (ABOARD | DEAD) == 0
    marks, step = marks[shown], step[shown]

    flags = _flags(scene, marks, frames[step] * FRAME_LOOPS + FRAME_LOOPS // 2)
    bits = sum(flag.astype(np.uint8) << place for place, flag in enumerate(flags))
    places = [marks[axis].clip(0, MAP_CELLS - 1) for axis in "xy"]

    corners = np.vstack([scene.bases.resources, [seat.start for seat in scene.recording.seats]])
    low = (corners.min(axis=0) - _RIM).clip(0, MAP_CELLS - 1).astype(int)
    high = (corners.max(axis=0) + _RIM).clip(low + 1, MAP_CELLS).astype(int)
    ground = scene.heights[low[0] : high[0], low[1] : high[1]].T[::-1]
    shades = 128 + _SHADES_PER_CELL * (ground - np.median(ground))
    return {
        "seconds": stride * FRAME_LOOPS / LOOPS_PER_SECOND,
        "starts": np.searchsorted(step, np.arange(len(frames) + 1)).tolist(),
        "marks": _packed(np.stack([*places, marks["form"], bits])),
        "hasHallucinations": bool(flags[-1].any()),
        "bounds": [*low.tolist(), *(high - low).tolist()],
        "ground": _packed(shades.clip(0, 255)),
        "resources": scene.bases.resources.tolist(),
        "towers": {"places": scene.towers.tolist(), "reach": TOWER_REACH, "sight": TOWER_SIGHT},
        "cameras": screens(scene)[:, frames].round().astype(int).tolist(),
        "screen": sight.CAMERA_REACH,
        "unfinishedSight": UNFINISHED_SIGHT,
        "forms": [
            [
                form_label(name),
                float(body["sight"]),
                round(float(body["radius"]), 2),
                int(body["traits"] & BUILDING > 0),
                int(body["traits"] & (BUILDING | FLIES) == 0),
            ]
            for name, body in zip(FORMS, bodies_in(scene.recording.base_build), strict=True)
        ],
    }


def form_label(name: str) -> str:
    """What players call one of `rules.bodies.FORMS`, be it a piece or not."""
    if piece := piece_of(name):
        return label_of(piece)
    known = (label for start, label in _OTHER_LABELS.items() if name.startswith(start))
    return next(known, re.sub("(?<=[a-z])(?=[A-Z])", " ", name))


def _flags(scene: Scene, marks: Records, loops: Ints) -> list[NDArray[Any]]:
    """For each mark: its seat, and whether it is in sight, is unfinished, was seen by then, is ever
    seen, rests on doubtful sightings, and is a hallucination. Sight is always the enemy's."""
    lives, unit = scene.recording.lives, marks["unit"].astype(np.int64)
    unit_of_life = scene.units.find(lives["tag"])
    stretches = in_view(find_stretches(scene, np.empty((0, 3))), sight.FOG)
    stretches["subject"] = unit_of_life[stretches["subject"]]
    chance = chance_at(stretches, unit, loops)

    def first_loops(sightings: Records) -> Ints:
        firsts = np.full(scene.unit_count, NEVER)
        np.minimum.at(firsts, sightings["subject"], sightings["start_loop"])
        return firsts[unit]

    first_seen = first_loops(stretches)
    first_sure = first_loops(stretches[stretches["chance"] >= PROBABLE_BELOW])
    is_doubtful = np.where(chance > 0, chance < PROBABLE_BELOW, first_sure > loops)
    return [
        marks["seat"],
        chance > 0,
        marks["status"] & UNFINISHED > 0,
        first_seen <= loops,
        first_seen < NEVER,
        is_doubtful & (first_seen <= loops),
        np.isin(unit, unit_of_life[lives["hallucinated"] > 0]),
    ]


def _packed(values: np.ndarray[Any, Any]) -> str:
    return base64.b64encode(zlib.compress(values.astype(np.uint8).tobytes())).decode()
