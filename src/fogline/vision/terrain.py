"""The shape of the ground.

A replay holds no map. But every order's target has a height, and where ground units were sent,
were born and died outlines what can be walked on.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import kernel
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BODIES, BUILDING, FLIES
from fogline.vision import cues
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.bases import Bases
from fogline.vision.orders import Orders
from fogline.vision.recording import MAP_CELLS
from fogline.vision.routes import NODE_CELLS, SIDE
from fogline.vision.state import Tuning
from fogline.vision.units import Units

Heights = NDArray[np.float32]
"""Shape (MAP_CELLS, MAP_CELLS), indexed by x and then y. Cliff levels are 2 apart."""


def survey_heights(orders: Orders, units: Units, bases: Bases) -> Heights:
    """Each cell takes the height of the nearest click on the ground, or of its mirror image."""
    on_ground = (orders.x >= 0) & (orders.z > 0)
    on_ground &= ~orders.on_enemy | (orders.target != ABSENT)
    # The height of a flying target is that of its flight.
    aimed = np.flatnonzero(orders.target != ABSENT)
    forms = units.form_at(orders.target[aimed], orders.loop[aimed])
    on_ground[aimed[BODIES["traits"][forms] & FLIES > 0]] = False
    x, y = _with_mirror_images(orders.x[on_ground], orders.y[on_ground], bases)
    heights = np.zeros(MAP_CELLS * MAP_CELLS, np.float32)
    known = np.tile(orders.z[on_ground], 1 + len(bases.symmetries))
    _flood(x * MAP_CELLS + y, known, heights, np.empty(len(heights), np.int32))
    return heights.reshape(MAP_CELLS, MAP_CELLS)


def survey_tolls(
    stream: Records, actors: Ints, units: Units, bases: Bases, tuning: Tuning
) -> Floats:
    """The cost of a step into each node of the routes: 1 where ground units often were."""
    walks = (BODIES["traits"][units.form] & FLIES == 0) & (units.seat >= 0)
    is_mobile = BODIES["traits"][units.form] & BUILDING == 0
    what = stream["what"]
    sent = np.flatnonzero((what == cues.MOVE) | (what == cues.ATTACK_MOVE))
    sent = sent[(walks & is_mobile)[actors[stream["first"][sent]]]]
    found = np.flatnonzero((what == cues.NEAR) | (what == cues.LISTED))
    found = found[walks[stream["unit"][found]] & (stream["reach"][found] == 0)]
    known = np.append(sent, found)
    xs = np.append(stream["x"][known], units.x[walks])
    ys = np.append(stream["y"][known], units.y[walks])
    x, y = _with_mirror_images(xs, ys, bases)
    trodden = np.zeros((SIDE + 2, SIDE + 2), np.float32)
    trodden[x // NODE_CELLS + 1, y // NODE_CELLS + 1] = 1
    rows = trodden[:-2] + trodden[1:-1] + trodden[2:]
    around = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
    support = around + 2 * trodden[1:-1, 1:-1]
    return (1 + tuning.untrodden_toll / (1 + support * support)).ravel()


def _with_mirror_images(x: Floats, y: Floats, bases: Bases) -> tuple[Ints, Ints]:
    """The cells of these points, and then those of their images under each symmetry of the map."""
    points = np.stack([x, y])
    centre = bases.centre[:, None]
    images = [matrix @ (points - centre) + centre for matrix in bases.symmetries]
    columns, rows = np.hstack([points, *images]).clip(0, MAP_CELLS - 1).astype(np.int64)
    return columns, rows


@kernel
def _flood(cells: Ints, heights: Floats, ground: Heights, queue: NDArray[np.int32]) -> None:
    count = done = 0
    for i in range(len(cells)):
        if ground[cells[i]] == 0:
            ground[cells[i]], queue[count] = heights[i], cells[i]
            count += 1
    while done < count:
        cell = queue[done]
        done += 1
        for step in (1, -1, MAP_CELLS, -MAP_CELLS):
            if 0 <= cell + step < len(ground) and ground[cell + step] == 0:
                ground[cell + step], queue[count] = ground[cell], cell + step
                count += 1
