"""Distances between many points, a tile at a time so that no caller needs them all at once."""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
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

_TILE = 600
"""Not a power of two, whose columns would all compete for the same lines of the cache."""
_RARE = 0.3
"""A column with one value in all but this share of the rows is quicker to multiply as sparse."""
_SAMPLED_ROWS = 200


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


def tiles(X: Floats, distance: Distance) -> Iterator[tuple[slice, slice, Floats]]:
    """The rows, columns and values of the distance matrix's tiles on and above its diagonal.

    For `cosine`, the rows need not be unit vectors, and plain counts are much quicker.
    """
    parts = spans(len(X))

    def plain_tile(row_part: int, column_part: int) -> Floats:
        return between(X[parts[row_part]], X[parts[column_part]], distance)

    tile_at = _cosine_tiles(X, parts) if distance == "cosine" else plain_tile
    for row_part, column_part in combinations_with_replacement(range(len(parts)), 2):
        tile = tile_at(row_part, column_part)
        if row_part == column_part:
            np.fill_diagonal(tile, 0)
        yield parts[row_part], parts[column_part], tile


def _cosine_tiles(X: Floats, parts: list[slice]) -> Callable[[int, int], Floats]:
    """Most counts are the same in most games, so only what differs from that is multiplied.

    With x = usual + s, the product x.y is s_x.s_y + shift_x + shift_y. The shifts, and the 1 from
    which the cosine is taken, ride along as three more columns of the dense product.
    """
    sample = X[:: max(len(X) // _SAMPLED_ROWS, 1)]
    usual = np.quantile(sample, 0.5, axis=0, method="lower")
    is_sparse = (sample != usual).mean(axis=0) < _RARE
    usual = usual[is_sparse]
    lefts, rights, by_row, by_axis = [], [], [], []
    for part in parts:
        lengths = np.sqrt(np.einsum("ij,ij->i", X[part], X[part]))[:, None]
        inverses = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        dense = X[part].compress(~is_sparse, axis=1) * inverses
        unusual = X[part].compress(is_sparse, axis=1) - usual
        shifts = (unusual @ usual + usual @ usual / 2)[:, None] * inverses
        lefts.append(np.hstack([dense, shifts, inverses, np.ones_like(inverses)]))
        rights.append(np.hstack([-dense, -inverses, -shifts, np.ones_like(inverses)]))
        compressed = sparse.csr_array(unusual * inverses)
        by_row.append(_arrays(compressed))
        by_axis.append(_arrays(compressed.tocsc()))

    def tile_at(row_part: int, column_part: int) -> Floats:
        tile: Floats = lefts[row_part] @ rights[column_part].T
        _subtract_products(tile, by_row[row_part], by_axis[column_part])
        return tile

    return tile_at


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
