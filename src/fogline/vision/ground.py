"""What is on the ground as a game goes on: buildings, creep, and who is fighting where."""

import numpy as np

from fogline.kernels import inlined, inner
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BUILDING, FLIES, HITS_AIR, HITS_GROUND, LOWERED
from fogline.vision.arrays import Record, Records
from fogline.vision.recording import MAP_CELLS
from fogline.vision.routes import ROUTING_FIELDS, is_near_ramp
from fogline.vision.state import DEAD

_BLOCK_BITS = 2
_BLOCKS = MAP_CELLS >> _BLOCK_BITS
_SEARCH_BLOCKS = 2
_CREEP_REACH = 8.5
_FOOTPRINT_RIM = 3  # Cells from the middle of the largest building to just outside it.

GROUND = np.dtype(
    [
        ("buildings", np.int32, (MAP_CELLS, MAP_CELLS)),
        ("creep", np.uint8, (_BLOCKS, _BLOCKS)),
        ("fighter", np.int32, (2, 2, _BLOCKS, _BLOCKS)),
        ("fighter_loop", np.int32, (2, 2, _BLOCKS, _BLOCKS)),
        *ROUTING_FIELDS,
    ],
    align=True,
)
"""`buildings` has the number, plus 1, of the last building in each cell. `fighter` has the last
fighting unit in each block, by seat and by ground or air, and `fighter_loop` says when."""


@inner
def tread(ground: Record, state: Record, body: Record, unit: int, loop: int) -> None:
    layer, x, y = 1 if body.traits & FLIES else 0, _block(state.x), _block(state.y)
    ground.fighter[state.seat, layer, x, y] = unit
    ground.fighter_loop[state.seat, layer, x, y] = loop


@inner
def nearest_enemy(ground: Record, states: Records, state: Record, body: Record, loop: int) -> int:
    """A fighting enemy nearby that this unit can hit, or ABSENT. Each block offers only one."""
    best, best_gap = ABSENT, np.inf
    seat, column, row = 1 - state.seat, _block(state.x), _block(state.y)
    for layer in range(0 if body.traits & HITS_GROUND else 1, 2 if body.traits & HITS_AIR else 1):
        for x in range(column - _SEARCH_BLOCKS, column + _SEARCH_BLOCKS + 1):
            for y in range(row - _SEARCH_BLOCKS, row + _SEARCH_BLOCKS + 1):
                if ground.fighter_loop[seat, layer, x, y] == loop:
                    enemy = ground.fighter[seat, layer, x, y]
                    gap = (states[enemy].x - state.x) ** 2 + (states[enemy].y - state.y) ** 2
                    if gap < best_gap:
                        best, best_gap = enemy, gap
    return best


@inner
def place_building(ground: Record, states: Records, body: Record, unit: int) -> None:
    """Mark the footprint, if this is a standing building. Those that touch at a ramp are a wall."""
    if not _is_obstacle(body):
        return
    state = states[unit]
    left, bottom = _cell(state.x - body.extent), _cell(state.y - body.extent)
    size = int(2 * body.extent) + 1
    at_ramp = is_near_ramp(ground, state.x, state.y, body.extent)
    for x in range(left - 1, left + size + 1):
        for y in range(bottom - 1, bottom + size + 1):
            other = ground.buildings[x, y] - 1
            if left <= x < left + size and bottom <= y < bottom + size:
                ground.buildings[x, y] = unit + 1
            elif at_ramp and other not in (ABSENT, unit) and states[other].on_map:
                state.in_wall = states[other].in_wall = True


@inlined
def standing_building(ground: Record, states: Records, bodies: Records, x: float, y: float) -> int:
    """The building that blocks this point now, or ABSENT."""
    unit = building_at(ground, x, y)
    if unit == ABSENT or states[unit].status & DEAD or not _is_obstacle(bodies[states[unit].form]):
        return ABSENT
    return unit


@inner
def building_at(ground: Record, x: float, y: float) -> int:
    """The last building that stood here, or ABSENT."""
    return ground.buildings[_cell(x), _cell(y)] - 1


@inner
def spread_creep(ground: Record, source: Record) -> None:
    for x in range(_block(source.x - _CREEP_REACH), _block(source.x + _CREEP_REACH) + 1):
        for y in range(_block(source.y - _CREEP_REACH), _block(source.y + _CREEP_REACH) + 1):
            ground.creep[x, y] = True


@inner
def is_on_creep(ground: Record, state: Record) -> bool:
    return bool(ground.creep[_block(state.x), _block(state.y)])


@inner
def _is_obstacle(body: Record) -> bool:
    return bool(body.traits & (BUILDING | LOWERED) == BUILDING and body.speed == 0)


@inner
def _cell(place: float) -> int:
    """Never so near the rim that a footprint which starts here would cross it."""
    return min(max(int(place), 1), MAP_CELLS - 2 * _FOOTPRINT_RIM - 1)


@inner
def _block(place: float) -> int:
    """Never so near the rim that a search from here would cross it."""
    return min(max(int(place) >> _BLOCK_BITS, _SEARCH_BLOCKS), _BLOCKS - 1 - _SEARCH_BLOCKS)
