"""How good a partition is: Dunn's indices, silhouettes and variance, with no distance matrix."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np
from scipy import sparse

from fogline.discovery.distances import (
    ROUNDING_ERROR,
    Distance,
    Floats,
    Labels,
    between,
    membership,
    spans,
    tiles,
)
from fogline.threads import one_blas_thread

Index = Literal["modified", "original"]


@one_blas_thread()
def modified_dunn(points: Floats, partitions: Sequence[Labels], distance: Distance) -> Floats:
    """Mean distance between clusters over mean distance within them (the thesis's 3.2.2).

    `partitions` are nested, the finest last, so that one pass over the points serves them all.
    """
    finest = membership(partitions[-1])
    if distance == "cosine":
        sizes, directions = finest.sum(axis=0), finest.T @ points
        totals = np.outer(sizes, sizes) - directions @ directions.T
    else:
        totals = np.zeros((finest.shape[1],) * 2)
        for rows, columns, tile in tiles(points, distance):
            part = finest[rows].T @ tile @ finest[columns]
            totals += part if rows == columns else part + part.T
    indices = []
    for labels in partitions:
        merged, sizes = membership(_parents(partitions[-1], labels)), np.bincount(labels)
        pair_counts = np.outer(sizes, sizes) - np.diag(sizes)
        means = merged.T @ totals @ merged / pair_counts.clip(min=1)
        separation = means[np.triu_indices(len(sizes), 1)].mean()
        indices.append(_ratio(separation, means.diagonal().mean()))
    return np.array(indices)


def original_dunn(points: Floats, partitions: Sequence[Labels], distance: Distance) -> Floats:
    """The least distance between clusters over the greatest within one, for nested partitions."""
    groups = [points[partitions[-1] == group] for group in range(partitions[-1].max() + 1)]
    least, greatest = np.full((len(groups),) * 2, np.inf), np.zeros((len(groups),) * 2)
    for a, b in combinations_with_replacement(range(len(groups)), 2):
        for rows in spans(len(groups[a])):
            tile = between(groups[a][rows], groups[b], distance)
            least[a, b] = min(least[a, b], tile.min())
            greatest[a, b] = max(greatest[a, b], tile.max())
    indices = []
    for labels in partitions:
        parents = _parents(partitions[-1], labels)
        together = parents[:, None] == parents
        indices.append(_ratio(least[~together].min(), greatest[together].max()))
    return np.array(indices)


INDICES = {"modified": modified_dunn, "original": original_dunn}


def silhouettes(points: Floats, partitions: Sequence[Labels]) -> Floats:
    """Each partition's mean Euclidean silhouette, without its noise; NaN under two clusters.

    scikit-learn's `silhouette_score` gives the same, but computes all distances again for each
    partition, and the search for k-means's k has 29 of them. Here they are computed once.
    """
    members = sparse.vstack([_members(labels) for labels in partitions], format="csc")
    owners = {part.start: members[:, part] for part in spans(len(points))}
    totals = np.zeros(members.shape)
    for rows, columns, tile in tiles(points, "euclidean"):
        totals[:, columns] += owners[rows.start] @ tile
        if rows != columns:
            totals[:, rows] += owners[columns.start] @ tile.T
    ends = np.cumsum([labels.max() + 1 for labels in partitions])
    parts = zip(np.split(totals, ends[:-1]), partitions, strict=True)
    return np.array([_silhouette(part.T, labels) for part, labels in parts])


def explained_variance(X: Floats, labels: Labels) -> float:
    """The share of the clustered rows' variance that lies between their clusters, or NaN."""
    X, labels = X[labels >= 0], labels[labels >= 0]
    if not len(X) or not np.ptp(X, axis=0).any():
        return np.nan
    centred, members = X - X.mean(axis=0), _members(labels)
    sums_of_squares = np.square(members @ centred).sum(axis=1) / members.sum(axis=1).clip(min=1)
    return float(sums_of_squares.sum() / np.square(centred).sum())


def _members(labels: Labels) -> sparse.coo_array:
    rows = np.flatnonzero(labels >= 0)
    shape = (labels.max() + 1, len(labels))
    return sparse.coo_array((np.ones(len(rows)), (labels[rows], rows)), shape=shape)


def _silhouette(totals: Floats, labels: Labels) -> float:
    """`totals` is each point's summed distance to each cluster."""
    sizes, clustered = np.bincount(labels[labels >= 0]), labels >= 0
    if np.count_nonzero(sizes) < 2:
        return np.nan
    totals, own = totals[clustered], labels[clustered]
    rows = np.arange(len(own))
    within = totals[rows, own] / (sizes[own] - 1).clip(min=1)
    means = np.where(sizes > 0, totals / sizes.clip(min=1), np.inf)
    means[rows, own] = np.inf
    nearest = means.min(axis=1)
    scores = (nearest - within) / np.maximum(nearest, within).clip(min=np.finfo(np.float64).tiny)
    return float(np.where(sizes[own] > 1, scores, 0).mean())


def _parents(finest: Labels, labels: Labels) -> Labels:
    """The cluster in `labels` of each cluster in `finest`."""
    parents = np.zeros(finest.max() + 1, np.intp)
    parents[finest] = labels
    return parents


def _ratio(separation: float, spread: float) -> float:
    # Clusters of equal points have no spread but rounding error.
    return separation / spread if spread > ROUNDING_ERROR else np.inf
