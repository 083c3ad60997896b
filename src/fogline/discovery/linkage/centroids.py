"""Ward's merges for Euclidean distance, in memory that grows only with the number of points.

Each round merges all pairs that are each other's nearest. That is exact because Ward is reducible:
a merged cluster is never nearer to a third than the nearer of its parts was. For the same reason
a cluster need rarely search everything again. It keeps a shortlist, and a floor under the cost of
all that was not on it; while the best of the clusters that now hold its shortlist
is under that floor, it is the nearest.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.discovery.distances import Floats, Labels, spans

_SHORTLIST = 24
_TILE_ROWS, _TILE_COLUMNS = 1024, 2048
_ROUNDING_MARGIN = 8
_Rough = NDArray[np.floating]
"""In single or double precision, and used only to screen."""


def merges(points: Floats, sizes: Floats) -> tuple[Labels, Floats]:
    """The pairs merged and the cost of each merge. Point i stands for `sizes[i]` equal ones."""
    count = len(points)
    centres, sizes = points - points.mean(axis=0), sizes.copy()
    merged_into, alive = np.arange(count), np.arange(count)
    shortlists, floors = np.zeros((count, _SHORTLIST), np.intp), np.full(count, -np.inf)
    nearest, costs = np.zeros(count, np.intp), np.zeros(count)
    all_pairs, all_costs = [np.empty((0, 2), np.intp)], [np.empty(0)]
    stale = alive
    while len(alive) > 1:
        _choose(stale, shortlists, merged_into, centres, sizes, nearest, costs)
        # Single precision is twice as fast, and settles all but the closest calls.
        for precision in (np.float32, np.float64):
            stale = stale[costs[stale] > floors[stale]]
            if len(stale):
                _search(
                    stale,
                    alive,
                    centres.astype(precision, copy=False)[alive],
                    sizes,
                    shortlists,
                    floors,
                )
                _choose(stale, shortlists, merged_into, centres, sizes, nearest, costs)

        kept = alive[(nearest[nearest[alive]] == alive) & (alive < nearest[alive])]
        if not len(kept):  # Ties can form a ring, but the cheapest merge of all is always right.
            kept = alive[[costs[alive].argmin()]]
        gone = nearest[kept]
        all_pairs.append(np.column_stack([kept, gone]))
        all_costs.append(costs[kept])
        sizes[kept] += sizes[gone]
        centres[kept] += (sizes[gone] / sizes[kept])[:, None] * (centres[gone] - centres[kept])
        floors[kept] = -np.inf
        merged_into[gone] = kept
        merged_into = merged_into[merged_into]
        alive = alive[merged_into[alive] == alive]
        changed = np.zeros(count, np.bool_)
        changed[kept] = changed[gone] = True
        stale = alive[changed[alive] | changed[nearest[alive]]]
    return np.vstack(all_pairs), np.concatenate(all_costs)


def _search(
    seekers: Labels, alive: Labels, rough: _Rough, sizes: Floats, lists: Labels, floors: Floats
) -> None:
    """Fill the shortlists and floors of `seekers`. `rough` are the centres of `alive`."""
    squares = np.einsum("ij,ij->i", rough, rough)
    inverse_sizes = (1 / sizes[alive]).astype(rough.dtype)
    # Shrinking the lengths by more than the rounding error keeps every rough cost a lower bound.
    squares *= 1 - _ROUNDING_MARGIN * np.finfo(rough.dtype).eps * np.sqrt(rough.shape[1])
    places = np.searchsorted(alive, seekers)
    for part in spans(len(seekers), _TILE_ROWS):
        own = places[part]
        found = np.repeat(own[:, None], _SHORTLIST, axis=1)
        offers = np.full(found.shape, np.inf, rough.dtype)
        queries = rough[own]
        for columns in spans(len(alive), _TILE_COLUMNS):
            products = queries @ rough[columns].T
            _screen(products, own, columns.start, squares, inverse_sizes, found, offers)
        lists[seekers[part]], floors[seekers[part]] = alive[found], offers[:, -1]


@njit(cache=True, nogil=True, error_model="numpy")
def _screen(
    products: _Rough,
    own: Labels,
    first: int,
    squares: _Rough,
    inverse_sizes: _Rough,
    found: Labels,
    offers: _Rough,
) -> None:
    """Add a tile's cheapest merges to each row's sorted `offers`, and their partners to `found`."""
    their_squares, their_inverse_sizes = squares[first:], inverse_sizes[first:]
    for row in range(len(own)):
        costs, square, inverse_size = products[row], squares[own[row]], inverse_sizes[own[row]]
        for column in range(len(costs)):
            costs[column] = (square + their_squares[column] - costs[column] - costs[column]) / (
                inverse_size + their_inverse_sizes[column]
            )
        dearest = offers[row, -1]
        for column in range(len(costs)):
            if costs[column] < dearest and first + column != own[row]:
                place = _SHORTLIST - 1
                while place and offers[row, place - 1] > costs[column]:
                    offers[row, place] = offers[row, place - 1]
                    found[row, place] = found[row, place - 1]
                    place -= 1
                offers[row, place], found[row, place] = costs[column], first + column
                dearest = offers[row, -1]


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _choose(
    clusters: Labels,
    shortlists: Labels,
    merged_into: Labels,
    centres: Floats,
    sizes: Floats,
    nearest: Labels,
    costs: Floats,
) -> None:
    """Find each cluster's cheapest merge among those that now hold its shortlist, exactly."""
    for cluster in clusters:
        costs[cluster] = np.inf
        for listed in shortlists[cluster]:
            other = merged_into[listed]
            if other == cluster:
                continue
            square = 0.0
            for axis in range(centres.shape[1]):
                square += (centres[cluster, axis] - centres[other, axis]) ** 2
            cost = square / (1 / sizes[cluster] + 1 / sizes[other])
            if cost < costs[cluster] or (cost == costs[cluster] and other < nearest[cluster]):
                nearest[cluster], costs[cluster] = other, cost
