"""The thesis's clustering in plain SciPy: the truth for tests, and the baseline for speed."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import minmax_scale


def scaled(vectors: NDArray) -> NDArray:
    X = minmax_scale(vectors[:, np.ptp(vectors, axis=0) > 0].astype(np.float64))
    # SciPy has no cosine for a row of zeros. Like Fogline, give those an axis of their own.
    return np.column_stack([X, ~X.any(axis=1)])


def modified_dunn(matrix: NDArray, labels: NDArray) -> float:
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    within = np.mean([matrix[np.ix_(a, a)].sum() / max(len(a) * (len(a) - 1), 1) for a in members])
    between = np.mean([matrix[np.ix_(a, b)].mean() for a, b in combinations(members, 2)])
    return between / within if within > 1e-12 else np.inf


def best_cut(tree: NDArray, distances: NDArray) -> NDArray:
    """The labels with the highest index, among cuts whose clusters all hold 5%; empty if none."""
    matrix, best, highest = squareform(distances), np.empty(0, int), 0.0
    for clusters in range(2, 21):
        labels = fcluster(tree, clusters, "maxclust")
        if np.bincount(labels)[1:].min() < 0.05 * len(labels):
            break
        if (index := modified_dunn(matrix, labels)) > highest:
            best, highest = labels, index
    return best


def plain_clusters(vectors: NDArray) -> NDArray:
    distances = pdist(scaled(vectors), "cosine")
    return best_cut(linkage(distances, "ward"), distances)


def same_partition(labels: NDArray, others: NDArray) -> bool:
    if len(labels) != len(others):
        return False
    return len(set(zip(labels, others, strict=True))) == len(set(labels)) == len(set(others))
