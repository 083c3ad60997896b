"""The way that a ground unit takes around cliffs and chasms.

The map is a grid of nodes, two cells wide, each with a level and a toll. The terrain is only an
estimate, so nothing is impassable: a cliff or untrodden ground is merely dear to cross.
"""

import numpy as np

from fogline.kernels import inner, int64, lowest_bit, unsigned
from fogline.vision.arrays import Record
from fogline.vision.recording import MAP_CELLS

NODE_CELLS = 2
SIDE = MAP_CELLS // NODE_CELLS
"""Nodes along the map's edge. A node's number is x * SIDE + y."""

UNPLANNED, STRAIGHT = -1, 0
"""Any other route packs the nodes of its next few waypoints into one number, the first lowest."""

_NODES = SIDE * SIDE
_SIDE_BITS = SIDE.bit_length() - 1
_WAYPOINTS = 4
_CACHED_ROUTES = 4093
_NEIGHBOURHOOD_NODES = 4  # Along its edge. A power of two.
_MAX_SEARCHED = 300
_MAX_FRONTIER = 4096  # A power of two, with room for the eight neighbours of every searched node.
_AT_ONCE = 16  # Entries of the frontier that vector instructions take in one round.
_NO_ENTRY = 2**62
_RAMP_REACH, _LEAST_RAMP_DROP, _MOST_RAMP_DROP = 2.5, 0.25, 1.75
_DIAGONAL = 2**0.5
_WAYS = np.array([(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1) if across or up])
_NODE_STEPS, _STRIDES = _WAYS @ (SIDE, 1), np.where(_WAYS.all(axis=1), _DIAGONAL, 1.0)

ROUTING_FIELDS = [
    ("level", np.float32, _NODES),
    ("toll", np.float32, _NODES),
    # The rest is scratch. A node's cost and successor hold if its `search` is the latest.
    ("searches", np.int64),
    ("search", np.int32, _NODES),
    ("cost", np.float32, _NODES),
    ("successor", np.int16, _NODES),
    ("frontier", np.int64, _MAX_FRONTIER),
    ("cached_key", np.int64, _CACHED_ROUTES),
    ("cached_route", np.int64, _CACHED_ROUTES),
]
"""The fields of the ground that routing uses. `toll` is the cost of a step, and at least 1."""


@inner
def next_waypoint(ground: Record, state: Record, tuning: Record) -> tuple[float, float]:
    """Where the unit heads now. Plans its route if it has none, and drops what it has passed."""
    if state.route == UNPLANNED:
        is_short = (state.goal_x - state.x) ** 2 + (
            state.goal_y - state.y
        ) ** 2 < tuning.short_walk**2
        start, goal = _node(state.x, state.y), _node(state.goal_x, state.goal_y)
        state.route = STRAIGHT if is_short else _route(ground, start, goal, tuning)
    while state.route > STRAIGHT:
        node = state.route % _NODES
        x, y = NODE_CELLS * (node // SIDE + 0.5), NODE_CELLS * (node % SIDE + 0.5)
        if (x - state.x) ** 2 + (y - state.y) ** 2 > tuning.corner_reach**2:
            return x, y
        state.route = state.route // _NODES if state.route >= _NODES else UNPLANNED
    return state.goal_x, state.goal_y


@inner
def level_at(ground: Record, x: float, y: float) -> float:
    return ground.level[_node(x, y)]


@inner
def is_near_ramp(ground: Record, x: float, y: float, extent: float) -> bool:
    """Whether ground beside this square is lower than it, but by less than a whole cliff."""
    level, reach = level_at(ground, x, y), extent + _RAMP_REACH
    for across in range(-1, 2):
        for up in range(-1, 2):
            drop = level - level_at(ground, x + across * reach, y + up * reach)
            if _LEAST_RAMP_DROP < drop < _MOST_RAMP_DROP:
                return True
    return False


@inner
def _node(x: float, y: float) -> int:
    """Never one on the rim, so that its neighbours exist too."""
    column = min(max(int(x / NODE_CELLS), 1), SIDE - 2)
    return column * SIDE + min(max(int(y / NODE_CELLS), 1), SIDE - 2)


@inner
def _route(ground: Record, start: int, goal: int, tuning: Record) -> int:
    """The units of a group, and repeated clicks, share the route between their neighbourhoods."""
    key = _neighbourhood(ground, start) << 32 | _neighbourhood(ground, goal)
    slot = key % _CACHED_ROUTES
    if ground.cached_key[slot] != key:
        ground.cached_key[slot], ground.cached_route[slot] = key, STRAIGHT
        straight = _line_cost(ground, start, goal, tuning)
        is_blocked = straight > _distance(start, goal) * tuning.free_toll + tuning.least_saving
        if is_blocked and _search(ground, start, goal, straight, tuning):
            ground.cached_route[slot] = _waypoints(ground, start, goal, tuning)
    return ground.cached_route[slot]


@inner
def _neighbourhood(ground: Record, node: int) -> int:
    """One number for the nodes on one level of a small square."""
    corner = node & ~((_NEIGHBOURHOOD_NODES - 1) * (SIDE + 1))
    return (int(ground.level[node] + 0.5) & 0xFF) * _NODES + corner


@inner
def _distance(node: int, other: int) -> float:
    """In steps along and across the grid."""
    across = abs((node >> _SIDE_BITS) - (other >> _SIDE_BITS))
    up = abs((node & SIDE - 1) - (other & SIDE - 1))
    return max(across, up) + (_DIAGONAL - 1) * min(across, up)


@inner
def _cliff_toll(level: float, other: float, tuning: Record) -> float:
    return float(tuning.cliff_toll * (abs(level - other) > tuning.cliff_step))


@inner
def _line_cost(ground: Record, start: int, goal: int, tuning: Record) -> float:
    across, up = goal // SIDE - start // SIDE, goal % SIDE - start % SIDE
    steps = max(abs(across), abs(up), 1)
    length, cost, level = _distance(start, goal) / steps, 0.0, ground.level[start]
    x, y, dx, dy = start // SIDE + 0.5, start % SIDE + 0.5, across / steps, up / steps
    for step in range(1, steps + 1):
        node = unsigned(int(x + step * dx) * SIDE + int(y + step * dy))
        cost += length * ground.toll[node] + _cliff_toll(level, ground.level[node], tuning)
        level = ground.level[node]
    return cost


@inner
def _search(ground: Record, start: int, goal: int, straight: float, tuning: Record) -> bool:
    """A* from the goal back to the start. True if it finds a way that beats going straight."""
    ground.searches += 1
    search, most = ground.searches, straight - tuning.least_saving
    ground.search[goal], ground.cost[goal] = search, 0
    ground.frontier[0], size = goal, int64(1)
    for _ in range(_MAX_SEARCHED):
        if size == 0:
            break
        node, size = _pop(ground, size), size - 1
        if node == start:
            return True
        if ground.search[node] < 0:  # Done already, at a lower cost.
            continue
        ground.search[node] = -search
        so_far, level = ground.cost[unsigned(node)], ground.level[unsigned(node)]
        toll, column, row = ground.toll[unsigned(node)], node >> _SIDE_BITS, node & SIDE - 1
        # A processor cannot predict which neighbours matter, so no branch depends on that.
        open_ways = 0
        for way in range(len(_WAYS)):
            x, y = column + _WAYS[way, 0], row + _WAYS[way, 1]
            is_inside = (min(x, y) > 0) & (max(x, y) < SIDE - 1)
            open_ways |= (is_inside & (ground.search[unsigned(x * SIDE + y)] != -search)) << way
        while open_ways:
            way, open_ways = lowest_bit(open_ways), open_ways & open_ways - 1
            other = node + _NODE_STEPS[way]
            cost = so_far + toll * _STRIDES[way]
            cost += _cliff_toll(level, ground.level[unsigned(other)], tuning)
            ahead, is_new = _distance(other, start), ground.search[unsigned(other)] != search
            is_better = (is_new | (cost < ground.cost[unsigned(other)])) & (cost + ahead < most)
            noted = unsigned(other * is_better)  # Node 0 is on the rim, so nothing reads it.
            ground.search[noted], ground.cost[noted], ground.successor[noted] = search, cost, node
            priority = int(8 * (cost + tuning.greed * ahead))
            ground.frontier[unsigned(size)] = priority * _NODES + other
            size += is_better
    return False


@inner
def _waypoints(ground: Record, start: int, goal: int, tuning: Record) -> int:
    """Pull the found path taut: keep a node only where going straight past it would cost more."""
    route, place, corner, node = STRAIGHT, 1, start, start
    while node != goal and place < _NODES**_WAYPOINTS:
        after = int64(ground.successor[node])
        by_path = ground.cost[corner] - ground.cost[after]
        if node != corner and _line_cost(ground, corner, after, tuning) > by_path + tuning.slack:
            route, place, corner = route + place * node, place * _NODES, node
        node = after
    return route


@inner
def _pop(ground: Record, size: int) -> int:
    """Take the node of the least entry. The frontier lists priority * _NODES + node, unsorted.

    It is so short that looking at all of it, many entries at once, is faster than a heap.
    """
    least = int64(_NO_ENTRY)
    for place in range((size + _AT_ONCE - 1) // _AT_ONCE * _AT_ONCE):
        entry = ground.frontier[unsigned(place)] * _MAX_FRONTIER + place
        least = min(least, entry if place < size else _NO_ENTRY)
    ground.frontier[least % _MAX_FRONTIER] = ground.frontier[unsigned(size - 1)]
    return least // _MAX_FRONTIER % _NODES
