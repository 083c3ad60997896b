"""Ward's merges for any dissimilarity, from the full matrix, by a nearest-neighbour chain.

Updating a merged cluster's column misses the cache at every entry, and that is most of SciPy's
time. Here only rows are written: a row catches up with the merges it missed when it is next read.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

from fogline.discovery.distances import Distance, Floats, Labels, tiles
from fogline.errors import UsageError
from fogline.kernels import inlined, kernel, unsigned
from fogline.threads import one_blas_thread

_GONE = -np.inf
"""As the spread of a cluster that was merged away, this makes any merge with it infinitely dear."""
_RUN = 32
"""How many clusters are screened at once for a cheaper merge."""
_USABLE_MEMORY = 0.85
_BYTES_PER_ENTRY = 8
_MANY_MERGES = 50


def free_bytes() -> int:
    free = psutil.virtual_memory().available
    # A container's limit is often far below its host's memory.
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            allowed = int(Path("/sys/fs/cgroup", limit).read_text())
            free = min(free, allowed - psutil.Process().memory_info().rss)
    return free


def check_memory(linkage: str, games: int) -> None:
    needed, free = _BYTES_PER_ENTRY * games**2, free_bytes()
    if needed > _USABLE_MEMORY * free:
        raise UsageError(
            f"The {linkage} linkage of {games:,} games needs a matrix of {needed / 1e9:,.1f} GB, "
            f"and {free / 1e9:,.1f} GB are free. Use the chord linkage, which is exact Ward on "
            "unit vectors and needs no matrix, or filter the games."
        )


def merges(
    points: Floats, sizes: Floats, distance: Distance, scratch: Floats
) -> tuple[Labels, Floats]:
    """The pairs merged and the cost of each merge. Point i stands for `sizes[i]` equal ones.

    The matrix is built in `scratch`, a flat array with room for it.
    """
    count = len(points)
    squares = scratch[: count**2].reshape(count, count)
    with one_blas_thread():  # Others would share only the products, and spin through the rest.
        for rows, columns, tile in tiles(points, distance):
            squares[rows, columns] = np.square(tile, out=tile)
            squares[columns, rows] = tile.T
    pairs, costs = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    _follow_chain(
        squares,
        inverse_sizes=1 / sizes,
        spread=np.zeros(count),
        caught_up=np.zeros(count, np.intp),
        chain=np.zeros(count, np.intp),
        chained=np.zeros(count, np.bool_),
        pairs=pairs,
        costs=costs,
        shares=np.empty(count - 1),
    )
    return pairs, costs


@kernel
def _follow_chain(
    squares: Floats,
    inverse_sizes: Floats,
    spread: Floats,
    caught_up: Labels,
    chain: Labels,
    chained: NDArray[np.bool_],
    pairs: Labels,
    costs: Floats,
    shares: Floats,
) -> None:
    """Fill in each merge's `pairs`, `costs` and `shares` (the part that the second cluster gave).

    `squares[a, b]` is the mean squared dissimilarity between two clusters, and `spread` is half
    that mean within one. Lance and Williams's update for Ward then comes to
    cost = (squares[a, b] - spread[a] - spread[b]) / (inverse_sizes[a] + inverse_sizes[b]).
    `caught_up` counts the merges that each row has been told of. In `chain`, each cluster is
    followed by its nearest, and `chained` marks those that are in it.
    """
    count = len(inverse_sizes)
    done, length = 0, 0
    while done < count - 1:
        if length == 0:
            # The lower slot survives a merge, so slot 0 always holds a cluster.
            chain[0], chained[0], length = 0, True, 1
        top, below = chain[length - 1], chain[max(length - 2, 0)]
        row = squares[top]
        _catch_up(row, pairs, shares, caught_up[top], done)
        caught_up[top] = done
        cost = _cost(row, spread, inverse_sizes, top, below) if length > 1 else np.inf
        nearest = _cheapest(row, spread, inverse_sizes, top, below, cost)
        if not chained[nearest]:
            chain[length], chained[nearest] = nearest, True
            length += 1
            continue

        _catch_up(squares[below], pairs, shares, caught_up[below], done)
        kept, gone = min(top, below), max(top, below)
        share = inverse_sizes[kept] / (inverse_sizes[kept] + inverse_sizes[gone])
        rest = 1 - share
        spread[kept] = rest**2 * spread[kept] + share**2 * spread[gone] + rest * share * row[below]
        spread[gone] = _GONE
        inverse_sizes[kept] *= rest
        kept_row, gone_row = squares[kept], squares[gone]
        for other in range(count):
            kept_row[other] += share * (gone_row[other] - kept_row[other])
        pairs[done, 0], pairs[done, 1], shares[done], costs[done] = kept, gone, share, cost
        done += 1
        caught_up[kept] = done
        chained[top] = chained[below] = False
        length -= 2


@inlined
def _catch_up(row: Floats, pairs: Labels, shares: Floats, first: int, last: int) -> None:
    """Apply the merges from `first` up to `last` to one row's columns."""
    if last - first > _MANY_MERGES:
        # The merges jump about the row, and would wait for memory at every step. Touching it in
        # order first streams it into the cache, which more than halves the chain's time.
        for column in range(len(row)):
            row[column] += 0.0
    for merge in range(unsigned(first), unsigned(last)):
        kept, gone = unsigned(pairs[merge, 0]), unsigned(pairs[merge, 1])
        row[kept] += shares[merge] * (row[gone] - row[kept])


@inlined
def _cost(row: Floats, spread: Floats, inverse_sizes: Floats, own: int, other: int) -> float:
    return (row[other] - spread[own] - spread[other]) / (inverse_sizes[own] + inverse_sizes[other])


@inlined
def _cheapest(
    row: Floats, spread: Floats, inverse_sizes: Floats, own: int, best: int, lowest: float
) -> int:
    """The cluster that costs least to merge with `own`: `best`, unless one is under `lowest`."""
    own_spread, own_inverse_size = spread[own], inverse_sizes[own]
    for start in range(0, len(row), _RUN):
        end = min(start + _RUN, len(row))
        # Few runs hold an improvement, and without a branch or a division this test vectorises.
        hopeful = False
        for other in range(unsigned(start), unsigned(end)):
            excess = row[other] - own_spread - spread[other]
            hopeful |= excess < lowest * (own_inverse_size + inverse_sizes[other])
        if hopeful:
            for candidate in range(start, end):
                cost = _cost(row, spread, inverse_sizes, own, candidate)
                if cost < lowest and candidate != own:
                    best, lowest = candidate, cost
    return best
