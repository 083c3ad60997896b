"""Trees in SciPy's linkage format: a row of (left, right, height, size) for each merge."""

import numpy as np
from numba import njit

from fogline.discovery.distances import Floats, Labels, by_size


def tree_of(pairs: Labels, heights: Floats) -> Floats:
    """From merges in any order, each naming any one point of both of its clusters."""
    order = np.argsort(heights, kind="stable")
    return _number_nodes(pairs[order], heights[order])


@njit(cache=True, nogil=True)
def _number_nodes(pairs: Labels, heights: Floats) -> Floats:
    leaves = len(pairs) + 1
    tree, parents = np.empty((leaves - 1, 4)), np.arange(2 * leaves - 1)
    for merge in range(leaves - 1):
        left, right = _root(parents, pairs[merge, 0]), _root(parents, pairs[merge, 1])
        parents[left] = parents[right] = leaves + merge
        tree[merge, 0], tree[merge, 1] = min(left, right), max(left, right)
        tree[merge, 2], tree[merge, 3] = heights[merge], 0
        for child in (left, right):
            tree[merge, 3] += 1 if child < leaves else tree[child - leaves, 3]
    return tree


@njit(cache=True, nogil=True)
def _root(parents: Labels, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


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
