"""Ward's hierarchical clustering under four distances."""

from typing import Literal

import numpy as np

from fogline.discovery.distances import Distance, Floats, points_for
from fogline.discovery.linkage import centroids, matrix
from fogline.discovery.linkage.tree import tree_of
from fogline.errors import UsageError

__all__ = ["Linkage", "check_linkage", "distance_of", "needs_matrix", "ward"]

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


def ward(X: Floats, linkage: Linkage = "cosine") -> Floats:
    """The tree of the rows of `X`, as `scipy.cluster.hierarchy.linkage` gives it but for ties."""
    check_linkage(linkage, len(X))
    distance = distance_of(linkage)
    points = np.ascontiguousarray(points_for(X, distance), dtype=np.float64)
    # Early in a game most vectors are equal. They merge first anyway, so they start as one.
    as_bytes = points.view(f"V{points.itemsize * points.shape[1]}").ravel()
    _, firsts, kinds, sizes = np.unique(
        as_bytes, return_index=True, return_inverse=True, return_counts=True
    )
    copies = np.flatnonzero(firsts[kinds] != np.arange(len(points)))
    points, weights = points[firsts], sizes.astype(np.float64)
    if needs_matrix(linkage):
        pairs, costs = matrix.merges(points, weights, distance)
    else:
        pairs, costs = centroids.merges(points, weights)
    return tree_of(
        np.vstack([np.column_stack([firsts[kinds[copies]], copies]), firsts[pairs]]),
        # A cost is the rise in the sum of squares, which is half of SciPy's height squared.
        np.concatenate([np.zeros(len(copies)), np.sqrt(2 * costs.clip(0))]),
    )
