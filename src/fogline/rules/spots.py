"""The places that tell whether a player has looked into the enemy's base.

Seeing nothing is evidence only where one has looked. Stored games and live bots both come here,
so this needs NumPy alone and takes nothing that the enemy built.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SPOTS = 12
MAIN_SPOTS = 9
"""The start and the ring around it. The spots after them are expansions."""

_RING_RADIUS = 11
_SAME_BASE = 6  # Cells within which an expansion is the start itself.
_ANGLES = np.linspace(0, 2 * np.pi, MAIN_SPOTS - 1, endpoint=False)
_MAIN = np.vstack([(0, 0), _RING_RADIUS * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])])


def watch_spots(enemy_start: ArrayLike, expansions: ArrayLike) -> NDArray[np.float64]:
    """Shape (SPOTS, 2): the enemy's start, a ring anticlockwise from its east, and the three
    expansions nearest to it, the nearest first.

    `expansions` may include the start. On a map with too few, the start fills the last rows.
    """
    start = np.asarray(enemy_start, np.float64).reshape(2)
    sites = np.asarray(expansions, np.float64).reshape(-1, 2)
    distances = np.hypot(*(sites - start).T)
    order = np.lexsort((*sites.T, distances))  # Ties must not depend on the caller's order.
    nearest = sites[order[distances[order] > _SAME_BASE]]
    return np.vstack([start + _MAIN, nearest, np.tile(start, (SPOTS - MAIN_SPOTS, 1))])[:SPOTS]
