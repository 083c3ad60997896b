"""The height of the ground. A replay holds no map, but every order's target has a height."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BODIES, FLIES
from fogline.vision.arrays import Floats, Ints
from fogline.vision.bases import Bases
from fogline.vision.orders import Orders
from fogline.vision.recording import MAP_CELLS
from fogline.vision.units import Units

Heights = NDArray[np.float32]
"""Shape (MAP_CELLS, MAP_CELLS), indexed by x and then y. Cliff levels are 2 apart."""


def survey_heights(orders: Orders, units: Units, bases: Bases) -> Heights:
    """Each cell takes the height of the nearest click on the ground, or of its mirror image."""
    on_ground = (orders.x >= 0) & (orders.z > 0) & ~orders.on_enemy
    # The height of a flying target is that of its flight.
    aimed = np.flatnonzero(orders.target != ABSENT)
    forms = units.form_at(orders.target[aimed], orders.loop[aimed])
    on_ground[aimed[BODIES["traits"][forms] & FLIES > 0]] = False
    points = np.column_stack([orders.x[on_ground], orders.y[on_ground]])
    images = [(points - bases.centre) @ matrix + bases.centre for matrix in bases.symmetries]
    cells = np.vstack([points, *images]).clip(0, MAP_CELLS - 1).astype(np.int64)
    heights = np.tile(orders.z[on_ground], 1 + len(images))
    return _flood(cells[:, 0] * MAP_CELLS + cells[:, 1], heights).reshape(MAP_CELLS, MAP_CELLS)


@njit(cache=True, nogil=True)
def _flood(cells: Ints, heights: Floats) -> Heights:
    size = MAP_CELLS * MAP_CELLS
    ground, queue, count = np.zeros(size, np.float32), np.empty(size, np.int32), 0
    for i in range(len(cells)):
        if ground[cells[i]] == 0:
            ground[cells[i]], queue[count] = heights[i], cells[i]
            count += 1
    done = 0
    while done < count:
        cell = queue[done]
        done += 1
        for step in (1, -1, MAP_CELLS, -MAP_CELLS):
            if 0 <= cell + step < size and ground[cell + step] == 0:
                ground[cell + step], queue[count] = ground[cell], cell + step
                count += 1
    return ground
