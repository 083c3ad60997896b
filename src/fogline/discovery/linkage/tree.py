"""Trees in SciPy's linkage format: a row of (left, right, height, size) for each merge."""

import numpy as np
from numba import njit

from fogline.discovery.distances import ROUNDING_ERROR, Floats, Labels, by_size


def tree_of(pairs: Labels, heights: Floats) -> Floats:
    """From merges in any order, each naming any one point of both of its clusters."""
    order = np.argsort(heights, kind="stable")
    nodes = 2 * len(pairs) + 1
    children, sizes = pairs[order], np.ones(nodes)
    _number_nodes(children, sizes, np.arange(nodes))
    return np.column_stack([np.sort(children, axis=1), heights[order], sizes[len(pairs) + 1 :]])


@njit(cache=True, nogil=True)
def _number_nodes(children: Labels, sizes: Floats, parents: Labels) -> None:
    """Replace the points in `children` by the nodes that then hold them, and add up `sizes`."""
    leaves = len(children) + 1
    for merge in range(len(children)):
        left, right = _root(parents, children[merge, 0]), _root(parents, children[merge, 1])
        children[merge, 0], children[merge, 1] = left, right
        parents[left] = parents[right] = leaves + merge
        sizes[leaves + merge] = sizes[left] + sizes[right]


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
    lefts, rights = tree[:, :2].T.astype(int).tolist()
    for merge in reversed(range(len(tree))):
        left, right = lefts[merge], rights[merge]
        starts[left] = starts[leaves + merge]
        starts[right] = starts[left] + sizes[left]
    return np.array(starts), np.array(sizes)


def cuts(tree: Floats, most: int) -> list[Labels]:
    """The partitions into 1, 2, ... `most` clusters. Equal points are never parted."""
    starts, _ = leaf_spans(tree)
    places, borders = starts[: len(tree) + 1], []
    partitions = [np.zeros(len(places), np.intp)]
    for _, right, height, _ in tree[::-1][: most - 1]:
        if height < ROUNDING_ERROR:
            break
        borders.append(starts[int(right)])
        partitions.append(by_size(np.searchsorted(sorted(borders), places, side="right")))
    return partitions
