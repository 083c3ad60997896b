"""A reconstructed game, thinned out and packed for a page to play back."""

import base64
import zlib
from typing import Any

import numpy as np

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
from fogline.vision.orders import spread
from fogline.vision.reconstruct import Scene
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS
from fogline.vision.sightings import chance_at, find_stretches, in_view, screens
from fogline.vision.state import ABOARD, DEAD, UNFINISHED

_MAX_MARKS = 120_000
_MIN_STRIDE = 3  # Frames, which is about a second.
_RIM = 10
_SHADES_PER_CELL = 12


def pack_minimap(scene: Scene) -> dict[str, Any]:
    """Plain data. `marks` is four rows of bytes: x, y, form, and bits for side, seen, unfinished.

    Step i has the marks from `starts[i]` to `starts[i + 1]`. `ground` is a shade for each cell of
    `bounds`, row by row from the top. Both are deflated and in base 64.
    """
    stride = max(-(-len(scene.tracks) // _MAX_MARKS), _MIN_STRIDE)
    frames = np.arange(0, scene.recording.frames, stride)
    rows, step = spread(scene.starts[frames], np.diff(scene.starts)[frames])
    shown = scene.tracks["status"][rows] & (ABOARD | DEAD) == 0
    marks, step = scene.tracks.take(rows[shown]), step[shown]

    stretches = in_view(find_stretches(scene, np.empty((0, 3))), sight.FOG)
    stretches["subject"] = scene.units.find(scene.recording.lives["tag"])[stretches["subject"]]
    loops = frames[step] * FRAME_LOOPS + FRAME_LOOPS // 2
    is_seen = chance_at(stretches, marks["unit"].astype(np.int64), loops) > 0
    bits = marks["side"] | is_seen << 1 | (marks["status"] & UNFINISHED > 0) << 2
    places = [marks[axis].clip(0, MAP_CELLS - 1) for axis in "xy"]

    corners = np.vstack([scene.bases.resources, [side.start for side in scene.recording.sides]])
    low = (corners.min(axis=0) - _RIM).clip(0, MAP_CELLS - 1).astype(int)
    high = (corners.max(axis=0) + _RIM).clip(low + 1, MAP_CELLS).astype(int)
    ground = scene.heights[low[0] : high[0], low[1] : high[1]].T[::-1]
    shades = 128 + _SHADES_PER_CELL * (ground - np.median(ground))
    return {
        "seconds": stride * FRAME_LOOPS / LOOPS_PER_SECOND,
        "starts": np.searchsorted(step, np.arange(len(frames) + 1)).tolist(),
        "marks": _packed(np.stack([*places, marks["form"], bits])),
        "bounds": [*low.tolist(), *(high - low).tolist()],
        "ground": _packed(shades.clip(0, 255)),
        "resources": scene.bases.resources.tolist(),
        "towers": {"places": scene.towers.tolist(), "reach": TOWER_REACH, "sight": TOWER_SIGHT},
        "cameras": screens(scene)[:, frames].round().astype(int).tolist(),
        "screen": sight.CAMERA_REACH,
        "unfinishedSight": UNFINISHED_SIGHT,
        "forms": [
            [
                label_of(piece_of(name) or name),
                float(body["sight"]),
                round(float(body["radius"]), 2),
                int(body["traits"] & BUILDING > 0),
                int(body["traits"] & (BUILDING | FLIES) == 0),
            ]
            for name, body in zip(FORMS, bodies_in(scene.recording.base_build), strict=True)
        ],
    }


def _packed(values: np.ndarray[Any, Any]) -> str:
    return base64.b64encode(zlib.compress(values.astype(np.uint8).tobytes())).decode()
