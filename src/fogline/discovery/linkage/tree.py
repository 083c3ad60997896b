"""Trees in SciPy's linkage format: a row of (left, right, height, size) for each merge."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from fogline.discovery.distances import Floats, Labels, by_size


def tree_of(pairs: Labels, heights: Floats) -> Floats:
    """From merges in any order, each naming any one point of both of its clusters."""
    leaves = len(pairs) + 1
    order = np.argsort(heights, kind="stable")
    clusters, nodes = DisjointSet(range(leaves)), list(range(leaves))
    rows: list[tuple[float, ...]] = []
    for (a, b), height in zip(pairs[order].tolist(), heights[order].tolist(), strict=True):
        children = sorted((nodes[clusters[a]], nodes[clusters[b]]))
        clusters.merge(a, b)
        nodes[clusters[a]] = leaves + len(rows)
        rows.append((*children, height, clusters.subset_size(a)))
    return np.array(rows, dtype=np.float64).reshape(-1, 4)


def leaf_spans(tree: Floats) -> tuple[Labels, Labels]:
    """Each node's first place and its number of leaves, in the dendrogram's order of leaves."""
    leaves = len(tree) + 1
    sizes = [1] * leaves + tree[:, 3].astype(int).tolist()
    starts = [0] * len(sizes)
    for merge, (left, right) in reversed(list(enumerate(tree[:, :2].astype(int).tolist()))):
        starts[left] = starts[leaves + merge]
        starts[right] = starts[left] + sizes[left]
    return np.array(starts), np.array(sizes)


def cuts(tree: Floats, most: int) -> list[Labels]:
    """The partitions into 1, 2, ... `most` clusters. Equal points are never parted."""
    starts, _ = leaf_spans(tree)
    places, borders = starts[: len(tree) + 1], []
    partitions = [np.zeros(len(places), np.intp)]
    for _, right, height, _ in tree[::-1][: most - 1]:
        if height < 1e-12:
            break
        borders.append(starts[int(right)])
        partitions.append(by_size(np.searchsorted(sorted(borders), places, side="right")))
    return partitions
