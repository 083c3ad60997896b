"""The map's expansions and its symmetry, from the resources that it starts with."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.recording import MAP_CELLS, Recording
from fogline.vision.units import Units

POST = np.dtype([("x", np.float64), ("y", np.float64), ("first", np.int64), ("count", np.int64)])
"""Where a resource's workers are on average. They spread over `count` posts from `first` on."""

_MAX_RESOURCES = 600
_SAME_BASE = 8.5  # Cells between neighbouring resources of one base.
_MIN_RESOURCES = 5  # Fewer are a wall of minerals.
_CLEARANCE = 6.0  # A town hall keeps this far from minerals, and a cell more from geysers.
_TOWARDS_HALL = 0.3
_SEARCH = np.mgrid[-9:10, -9:10].reshape(2, -1).T + 0.5
# A half turn, then the mirrors in both axes and both diagonals.
_SYMMETRIES = np.array(
    [[[-1, 0], [0, -1]], [[-1, 0], [0, 1]], [[1, 0], [0, -1]], [[0, 1], [1, 0]], [[0, -1], [-1, 0]]]
)


@dataclass(frozen=True)
class Bases:
    sites: Floats
    """Shape (n, 2): where each town hall would stand."""
    resources: Floats
    """Shape (n, 2), in the order of `posts`."""
    posts: Records
    symmetries: Floats
    """Shape (n, 2, 2): the matrices that map the resources onto themselves about `centre`."""
    centre: Floats

    def resource_at(self, x: Floats, y: Floats) -> Ints:
        """The resource in the cell of each point, or -1. Snapshots name theirs by no tag."""
        grid = np.full((MAP_CELLS, MAP_CELLS), -1, np.int16)
        cells = self.resources.astype(int)
        grid[cells[:, 0], cells[:, 1]] = np.arange(len(cells))
        x, y = x.clip(0, MAP_CELLS - 1), y.clip(0, MAP_CELLS - 1)
        return grid[x.astype(int), y.astype(int)].astype(np.int64)


def find_bases(recording: Recording, units: Units) -> Bases:
    names, is_scenery = recording.tracker.names, (units.born == 0) & (units.seat < 0)
    is_gas = units.named(names, "Geyser")
    kept = is_scenery & (is_gas | units.named(names, "MineralField"))
    resources = np.column_stack([units.x[kept], units.y[kept], is_gas[kept]])[:_MAX_RESOURCES]
    return _survey(resources[np.lexsort(resources.T)].tobytes())


@lru_cache(maxsize=256)
def _survey(packed: bytes) -> Bases:
    """Cached, since many games share a map."""
    resources = np.frombuffer(packed).reshape(-1, 3)
    near = _distances(resources[:, :2], resources[:, :2]) <= _SAME_BASE
    base = np.arange(len(resources))
    while (
        base != (joined := np.where(near, base, len(base)).min(axis=1, initial=len(base)))
    ).any():
        base = joined
    order = np.lexsort((resources[:, 2], base))
    points, is_gas, base = resources[order, :2], resources[order, 2] > 0, base[order]

    sites, posts = [], np.zeros(len(points), POST)
    posts["first"], posts["count"], work = np.arange(len(points)), 1, points.copy()
    for label in np.unique(base):
        members = np.flatnonzero(base == label)
        if len(members) >= _MIN_RESOURCES:
            candidates = np.floor(points[members].mean(axis=0)) + _SEARCH
            gaps = _distances(candidates, points[members])
            crowding = (_CLEARANCE + is_gas[members] - gaps).clip(0).sum(axis=1)
            sites.append(candidates[np.argmin(gaps.sum(axis=1) + 100 * crowding)])
            work[members] += _TOWARDS_HALL * (sites[-1] - points[members])
            minerals = members[~is_gas[members]]
            posts["first"][minerals], posts["count"][minerals] = members[0], len(minerals)
    posts["x"], posts["y"] = work.T

    geysers = points[is_gas]
    centre = (geysers.min(axis=0, initial=np.inf) + geysers.max(axis=0, initial=0)) / 2
    symmetries = [
        matrix
        for matrix in _SYMMETRIES
        if len(geysers)
        and np.mean(_distances((geysers - centre) @ matrix + centre, geysers).min(axis=1) < 1.5)
        > 0.9
    ]
    return Bases(
        np.reshape(sites, (-1, 2)), points, posts, np.reshape(symmetries, (-1, 2, 2)), centre
    )


def _distances(these: Floats, those: Floats) -> Floats:
    return np.hypot(these[:, :1] - those[:, 0], these[:, 1:] - those[:, 1])
