"""Ward's hierarchical clustering under four distances."""

from typing import Literal

import numpy as np

from fogline.discovery.distances import Distance, Floats, Labels, points_for
from fogline.discovery.linkage import centroids, matrix
from fogline.discovery.linkage.tree import tree_of
from fogline.errors import UsageError

Linkage = Literal["cosine", "chord", "euclidean", "manhattan"]
"""`cosine` gives Ward's update cosine dissimilarities as if they were distances, as the thesis's
code does. `chord` is Ward on unit vectors, as its appendix A.2 argues, and is a different tree."""

_DISTANCES: dict[str, Distance] = {
    "cosine": "cosine",
    "chord": "cosine",
    "euclidean": "euclidean",
    "manhattan": "manhattan",
}


def distance_of(linkage: str) -> Distance:
    """The distance by which a linkage's clusters are judged."""
    if linkage not in _DISTANCES:
        raise UsageError(f"{linkage!r} is not a linkage. Choose from {', '.join(_DISTANCES)}.")
    return _DISTANCES[linkage]


def needs_matrix(linkage: str) -> bool:
    return linkage in ("cosine", "manhattan")


def check_linkage(linkage: str, games: int) -> None:
    """Raise UsageError, before any work, if `linkage` cannot cluster this many games here."""
    distance_of(linkage)
    if needs_matrix(linkage):
        matrix.check_memory(linkage, games)


def scratch_for(linkage: str, games: int) -> Floats:
    """Memory for the tree of up to this many games. Raises as `check_linkage` does."""
    check_linkage(linkage, games)
    return np.empty(games**2 if needs_matrix(linkage) else 0)


def ward(X: Floats, linkage: Linkage = "cosine", *, scratch: Floats | None = None) -> Floats:
    """The tree of the rows of `X`, as `scipy.cluster.hierarchy.linkage` gives it but for ties.

    `X` has the shape (row, feature) and the tree (row - 1, 4). To build many trees, give each the
    same `scratch` from `scratch_for`, since fresh memory is slow to write to for the first time.
    Raises UsageError for an unknown linkage, or a matrix that does not fit in memory.
    """
    return ward_of_points(X, points_for(X, distance_of(linkage)), linkage, scratch)


def ward_of_points(X: Floats, points: Floats, linkage: Linkage, scratch: Floats | None) -> Floats:
    """As `ward`, for a caller who also has the rows as `points_for` gives them."""
    if scratch is None:
        scratch = scratch_for(linkage, len(points))
    points = np.ascontiguousarray(points, dtype=np.float64)
    # Early in a game most vectors are equal. They merge first anyway, so they start as one.
    distinct, counts, originals = _equal_rows(points)
    copies = np.flatnonzero(originals != np.arange(len(points)))
    sizes = counts.astype(np.float64)
    if needs_matrix(linkage):
        pairs, costs = matrix.merges(
            np.asarray(X, np.float64)[distinct], sizes, distance_of(linkage), scratch
        )
    else:
        pairs, costs = centroids.merges(points[distinct], sizes)
    # A cost is the rise in the sum of squares, which is half of SciPy's height squared.
    heights = np.sqrt(2 * costs.clip(min=0))
    return tree_of(
        np.vstack([np.column_stack([originals[copies], copies]), distinct[pairs]]),
        np.concatenate([np.zeros(len(copies)), heights]),
    )


def _equal_rows(points: Floats) -> tuple[Labels, Labels, Labels]:
    """The first row of each kind, how many are of that kind, and each row's first equal.

    The kinds are in the order of their bytes, so ties do not depend on the order of the rows.
    `np.unique` gives the same, but copies all rows several times.
    """
    as_bytes = points.view(f"V{points.itemsize * points.shape[1]}").ravel()
    order = as_bytes.argsort(kind="stable")
    first_places = as_bytes.searchsorted(as_bytes, sorter=order)
    places, counts = np.unique(first_places, return_counts=True)
    return order[places], counts, order[first_places]
