"""Ward's merges for any dissimilarity, from the full matrix, by a nearest-neighbour chain.

Updating a merged cluster's column misses the cache at every entry, and that is most of SciPy's
time. Here only rows are written: a row catches up with the merges it missed when it is next read.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from numba import njit

from fogline.discovery.distances import Distance, Floats, Labels, tiles
from fogline.errors import UsageError

_GONE = -np.inf
_RUN = 64


def free_bytes() -> int:
    free = psutil.virtual_memory().available
    # A container's limit is often far below its host's memory.
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            allowed = int(Path("/sys/fs/cgroup", limit).read_text())
            free = min(free, allowed - psutil.Process().memory_info().rss)
    return free


def check_memory(linkage: str, games: int) -> None:
    needed, free = 8 * games**2, free_bytes()
    if needed > 0.85 * free:
        raise UsageError(
            f"The {linkage} linkage of {games:,} games needs a matrix of {needed / 1e9:,.1f} GB, "
            f"and {free / 1e9:,.1f} GB are free. Use the chord linkage, which is exact Ward on "
            "unit vectors and needs no matrix, or filter the games."
        )


def merges(points: Floats, sizes: Floats, distance: Distance) -> tuple[Labels, Floats]:
    """The pairs merged and the cost of each merge. Point i stands for `sizes[i]` equal ones."""
    squares = np.empty((len(points), len(points)))
    for rows, columns, tile in tiles(points, distance):
        squares[rows, columns] = np.square(tile, out=tile)
        squares[columns, rows] = tile.T
    return _chain(squares, 1 / sizes)


@njit(cache=True, nogil=True, error_model="numpy")
def _chain(squares: Floats, lightness: Floats) -> tuple[Labels, Floats]:
    """`squares[a, b]` is the mean squared dissimilarity between clusters, `lightness` 1 / size.

    With `spread` half that mean within a cluster, Lance and Williams's update for Ward comes to
    cost = (squares[a, b] - spread[a] - spread[b]) / (lightness[a] + lightness[b]).
    """
    count = len(lightness)
    pairs, costs = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    shares, spread = np.empty(count - 1), np.zeros(count)
    caught_up, chain = np.zeros(count, np.intp), np.zeros(count, np.intp)
    chained = np.zeros(count, np.bool_)
    done, length = 0, 0
    while done < count - 1:
        if length == 0:
            # The lower slot survives a merge, so slot 0 always holds a cluster.
            chain[0], chained[0], length = 0, True, 1
        top, below = chain[length - 1], chain[max(length - 2, 0)]
        row = squares[top]
        _catch_up(row, pairs, shares, caught_up[top], done)
        caught_up[top] = done
        cost = _cost(row, spread, lightness, top, below) if length > 1 else np.inf
        nearest = _cheapest(row, spread, lightness, top, below, cost)
        if not chained[nearest]:
            chain[length], chained[nearest] = nearest, True
            length += 1
            continue

        _catch_up(squares[below], pairs, shares, caught_up[below], done)
        kept, gone = min(top, below), max(top, below)
        share = lightness[kept] / (lightness[kept] + lightness[gone])
        rest = 1 - share
        spread[kept] = rest**2 * spread[kept] + share**2 * spread[gone] + rest * share * row[below]
        spread[gone] = _GONE
        lightness[kept] *= rest
        kept_row, gone_row = squares[kept], squares[gone]
        for other in range(count):
            kept_row[other] += share * (gone_row[other] - kept_row[other])
        pairs[done, 0], pairs[done, 1], shares[done], costs[done] = kept, gone, share, cost
        done += 1
        caught_up[kept] = done
        chained[top] = chained[below] = False
        length -= 2
    return pairs, costs


@njit(cache=True, nogil=True)
def _catch_up(row: Floats, pairs: Labels, shares: Floats, first: int, last: int) -> None:
    for merge in range(first, last):
        kept, gone = np.uintp(pairs[merge, 0]), np.uintp(pairs[merge, 1])
        row[kept] += shares[merge] * (row[gone] - row[kept])


@njit(cache=True, nogil=True, error_model="numpy")
def _cost(row: Floats, spread: Floats, lightness: Floats, own: int, other: int) -> float:
    return (row[other] - spread[own] - spread[other]) / (lightness[own] + lightness[other])


@njit(cache=True, nogil=True, error_model="numpy")
def _cheapest(
    row: Floats, spread: Floats, lightness: Floats, own: int, best: int, lowest: float
) -> int:
    """The cluster that costs least to merge with `own`: `best`, unless one is under `lowest`."""
    own_spread, own_lightness = spread[own], lightness[own]
    for start in range(0, len(row), _RUN):
        end = min(start + _RUN, len(row))
        # Few runs hold an improvement, and without a branch or a division this test vectorises.
        hopeful = False
        for other in range(np.uintp(start), np.uintp(end)):
            excess = row[other] - own_spread - spread[other]
            hopeful |= excess < lowest * (own_lightness + lightness[other])
        if hopeful:
            for candidate in range(start, end):
                cost = _cost(row, spread, lightness, own, candidate)
                if cost < lowest and candidate != own:
                    best, lowest = candidate, cost
    return best
