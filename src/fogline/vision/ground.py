"""A coarse grid of what is on the ground: when each side was last there, and creep."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.vision.arrays import Record
from fogline.vision.recording import MAP_CELLS

Ground = NDArray[np.int32]
"""Shape (layer, x, y). The layers are the two sides and then creep."""

_BLOCK_BITS = 2
_BLOCKS = MAP_CELLS >> _BLOCK_BITS
_CREEP = 2
_CREEP_REACH = 8.0


@njit(cache=True, nogil=True)
def new_ground() -> Ground:
    return np.zeros((3, _BLOCKS, _BLOCKS), np.int32)


@njit(cache=True, nogil=True, inline="always")
def tread(ground: Ground, state: Record, loop: int) -> None:
    ground[state.side, _block(state.x), _block(state.y)] = loop


@njit(cache=True, nogil=True, inline="always")
def is_enemy_near(ground: Ground, state: Record, loop: int) -> bool:
    x, y, is_near = _block(state.x), _block(state.y), False
    for i in range(9):
        is_near |= ground[1 - state.side, x + i // 3 - 1, y + i % 3 - 1] == loop
    return is_near


@njit(cache=True, nogil=True)
def spread_creep(ground: Ground, source: Record) -> None:
    for x in range(_block(source.x - _CREEP_REACH), _block(source.x + _CREEP_REACH) + 1):
        for y in range(_block(source.y - _CREEP_REACH), _block(source.y + _CREEP_REACH) + 1):
            ground[_CREEP, x, y] = 1


@njit(cache=True, nogil=True, inline="always")
def is_on_creep(ground: Ground, state: Record) -> bool:
    return ground[_CREEP, _block(state.x), _block(state.y)] > 0


@njit(cache=True, nogil=True)
def _block(place: float) -> int:
    """Never one on the rim, so that its neighbours exist too."""
    return min(max(int(place) >> _BLOCK_BITS, 1), _BLOCKS - 2)
