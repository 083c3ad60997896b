"""Scoring a reconstruction against the players' own clicks, and against the engine's grids.

A click on an enemy says whether it was in sight or only a picture in the fog. So every replay
labels itself, for a reconstruction that was made with `ignore_clicks`.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.replay.commands import LIVE, SNAPSHOT
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BODIES, BUILDING
from fogline.rules.clock import to_loop
from fogline.vision import sight
from fogline.vision.arrays import Ints
from fogline.vision.confidence import as_confidence
from fogline.vision.reconstruct import Scene
from fogline.vision.sightings import IS_BUILDING, chance_at, find_stretches, in_view
from fogline.vision.units import or_never

_SAME_CLICK_LOOPS = to_loop(5)
_SAME_PLACE = 1.5
_ENGINE_VISIBLE = 2


def score_clicks(scene: Scene) -> pl.DataFrame:
    """A row for each click on an enemy or a snapshot, one per player and target in 5 seconds.

    `label` is `unit` or `building` for a piece that was in sight. It is `fogged building` for a
    building's snapshot, and `fogged unit` for a unit that slipped into the fog under the cursor.
    `fogged scenery` is a snapshot of minerals, a geyser, rocks or a watchtower.
    `in_sight` is the reconstruction's verdict: a snapshot counts as in sight if the clicked cell
    or its building is. `confidence` is that of the piece's sighting, if it has one.
    `error` is the distance to the estimated position, in cells.
    """
    orders, lives = scene.input.orders, scene.recording.lives
    rows = _distinct_clicks(scene)
    loop, x, y, on_enemy = orders.loop[rows], orders.x[rows], orders.y[rows], orders.on_enemy[rows]
    is_live = orders.target_flags[rows] & LIVE > 0
    on_grid = orders.on_grid[rows]
    life, error = np.full(len(rows), ABSENT), np.full(len(rows), np.nan)
    for i in np.flatnonzero(on_enemy):
        life[i], error[i] = _clicked_life(scene, rows[i], is_live=is_live[i], on_grid=on_grid[i])

    stretches = find_stretches(scene, np.column_stack([orders.seat[rows], x, y])[~is_live])
    chance = chance_at(in_view(stretches, sight.FOG), life, loop)
    in_sight = (chance > 0) & (is_live | on_grid)
    points = np.arange(np.count_nonzero(~is_live))
    in_sight[~is_live] |= chance_at(in_view(stretches, sight.POINT), points, loop[~is_live]) > 0
    label = np.where(
        is_live,
        np.where(IS_BUILDING[lives["piece"][life]], "building", "unit"),
        np.select([~on_enemy, on_grid], ["fogged scenery", "fogged building"], "fogged unit"),
    )
    scores = pl.DataFrame(
        {
            "label": label,
            "loop": loop,
            "in_sight": in_sight,
            "confidence": np.where(chance > 0, as_confidence(chance), np.nan),
            "error": error,
        }
    )
    return scores.fill_nan(None).filter(pl.Series(~is_live | (life != ABSENT)))


def _clicked_life(scene: Scene, row: int, *, is_live: bool, on_grid: bool) -> tuple[int, float]:
    """The life that an order was aimed at, or ABSENT, and how far the estimate was from the click.

    A snapshot names no unit, so it stands for the nearest enemy of its kind, if one is there.
    """
    orders, lives = scene.input.orders, scene.recording.lives
    loop, unit = orders.loop[row], orders.target[row]
    tracks = scene.at(loop)
    gaps = np.hypot(tracks["x"] - orders.x[row], tracks["y"] - orders.y[row])
    if is_live:
        meant = tracks["unit"] == unit
    else:
        meant = (BODIES["traits"][tracks["form"]] & BUILDING > 0) == on_grid
        meant &= (tracks["seat"] != orders.seat[row]) & (gaps < _SAME_PLACE)
        meant &= tracks["unit"] < len(scene.units.tag)  # Which a scan is not.
    error = np.nan
    if meant.any():
        nearest = np.argmin(np.where(meant, gaps, np.inf))
        unit, error = tracks["unit"][nearest], gaps[nearest]
    if unit == ABSENT:
        return ABSENT, error
    is_its = (lives["tag"] == scene.units.tag[unit]) & (lives["start_loop"] <= loop)
    is_its &= loop < or_never(lives["end_loop"])
    return int(np.flatnonzero(is_its).max(initial=ABSENT)), error


def engine_overlap(
    scene: Scene, seat: int, loops: Ints, grids: NDArray[np.uint8], map_cells: float
) -> float:
    """Intersection over union with the engine's visibility minimaps, one for each of `loops`.

    They are square, have their first row at the top, and span `map_cells`.
    """
    rows, columns = (np.indices(grids.shape[1:]).reshape(2, -1) + 0.5) * map_cells / grids.shape[1]
    points = np.column_stack([np.full(len(rows), seat), columns, map_cells - rows])
    stretches = in_view(find_stretches(scene, points), sight.POINT)
    ours = chance_at(stretches, np.arange(len(points)), loops[:, None]) > 0
    theirs = grids.reshape(ours.shape) == _ENGINE_VISIBLE
    return float((ours & theirs).sum() / (ours | theirs).sum())


def _distinct_clicks(scene: Scene) -> Ints:
    orders, counted = scene.input.orders, []
    last: dict[tuple[float, ...], int] = {}
    flags = orders.target_flags.clip(0)
    on_scenery = (orders.target_seat == ABSENT) & (flags & (LIVE | SNAPSHOT) == SNAPSHOT)
    for row in np.flatnonzero(on_scenery | (orders.on_enemy & (flags & (LIVE | SNAPSHOT) > 0))):
        is_live = orders.target_flags[row] & LIVE
        key = (
            orders.seat[row],
            *((orders.target[row],) if is_live else (orders.x[row], orders.y[row])),
        )
        if key not in last or orders.loop[row] - last[key] >= _SAME_CLICK_LOOPS:
            last[key] = orders.loop[row]
            counted.append(row)
    return np.array(counted, np.int64)
