"""Distances between many points, a tile at a time so that no caller needs them all at once."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

from fogline.kernels import kernel

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Distance = Literal["cosine", "euclidean", "manhattan"]
_Compressed = tuple[NDArray[np.uint32], NDArray[np.uint32], Floats]

NOISE = -1
"""The label of a point that is in no cluster."""
ROUNDING_ERROR = 1e-12
"""A distance below this is one between equal points."""

_TILE = 360
"""Not a power of two, whose columns would all compete for the same lines of the cache."""
_RARE = 0.3
"""A column that is zero in all but this share of the rows is quicker to multiply as sparse."""


def points_for(X: Floats, distance: Distance) -> Floats:
    """The rows of `X` as the other functions here take them: unit vectors for `cosine`.

    A row of zeros has no direction, so it gets an axis of its own, at right angles to all others.
    """
    if distance != "cosine":
        return X
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
    points = np.empty((len(X), X.shape[1] + 1))
    np.divide(X, np.where(lengths == 0, 1, lengths)[:, None], out=points[:, :-1])
    points[:, -1] = lengths == 0
    return points


def between(points: Floats, others: Floats, distance: Distance) -> Floats:
    """Shape (point, other). Both are as `points_for` gives them."""
    if distance == "manhattan":
        return cdist(points, others, "cityblock")
    if distance == "cosine":
        products = points @ others.T
        return np.subtract(1, products, out=products)
    squares = points @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def spans(count: int, step: int = _TILE) -> list[slice]:
    """Slices of at most `step` rows that together cover `count`."""
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def tiles(points: Floats, distance: Distance) -> Iterator[tuple[slice, slice, Floats]]:
    """The rows, columns and values of the distance matrix's tiles on and above its diagonal."""
    parts = spans(len(points))
    # Most pieces are missing from most games at most times.
    rare = np.zeros(points.shape[1], np.bool_)
    if distance == "cosine":
        rare = np.count_nonzero(points, axis=0) < _RARE * len(points)
    common = points.compress(~rare, axis=1)
    rare_parts = [sparse.csc_array(points[part].compress(rare, axis=1)) for part in parts]
    for place, (rows, own) in enumerate(zip(parts, rare_parts, strict=True)):
        by_row = _arrays(own.tocsr())
        for columns, theirs in zip(parts[place:], rare_parts[place:], strict=True):
            tile = between(common[rows], common[columns], distance)
            _subtract_products(tile, by_row, _arrays(theirs))
            if rows == columns:
                np.fill_diagonal(tile, 0)
            yield rows, columns, tile


def _arrays(compressed: sparse.sparray) -> _Compressed:
    return (
        compressed.indptr.astype(np.uint32),
        compressed.indices.astype(np.uint32),
        compressed.data,
    )


@kernel
def _subtract_products(tile: Floats, by_row: _Compressed, by_axis: _Compressed) -> None:
    """Subtract the product of two sparse matrices from `tile`, in place."""
    (row_starts, axes, values), (axis_starts, columns, their_values) = by_row, by_axis
    for row in range(len(tile)):
        distances = tile[row]
        for entry in range(row_starts[row], row_starts[row + 1]):
            axis, value = axes[entry], values[entry]
            for other in range(axis_starts[axis], axis_starts[axis + 1]):
                distances[columns[other]] -= value * their_values[other]


def membership(labels: Labels, clusters: int | None = None) -> Floats:
    """Shape (point, cluster): 1 for a point's own cluster. NOISE is in none."""
    columns = np.arange(labels.max() + 1 if clusters is None else clusters)
    return (labels[:, None] == columns).astype(np.float64)


def by_size(labels: Labels) -> Labels:
    """The same clusters, numbered from the largest. NOISE stays."""
    sizes = np.bincount(labels[labels >= 0])
    numbers = np.full(len(sizes) + 1, NOISE)  # The extra one is what the index -1 finds.
    numbers[np.argsort(-sizes, kind="stable")] = np.arange(len(sizes))
    return numbers[labels]
