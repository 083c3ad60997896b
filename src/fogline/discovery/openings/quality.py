"""How good a set of openings is: its stability, and how much of the builds it explains."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.intp]

_RERUN_SHARE = 0.8


def stability(
    labels: Labels, rerun: Callable[[NDArray[np.intp]], Labels], *, reruns: int, seed: int
) -> tuple[float, NDArray[np.float64]]:
    """Agreement with `rerun`, which labels the given rows afresh, on random 80% samples.

    Returns the mean adjusted Rand index, with unclassified (-1) as one more group, and for each
    opening its mean Jaccard overlap with the closest one of a rerun.
    """
    random = np.random.default_rng(seed)
    indices, overlaps = [], []
    for _ in range(reruns):
        rows = np.sort(random.permutation(len(labels))[: round(_RERUN_SHARE * len(labels))])
        again = rerun(rows)
        table = np.zeros((labels.max() + 2, again.max() + 2))
        np.add.at(table, (labels[rows] + 1, again + 1), 1)
        indices.append(_adjusted_rand(table))
        union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
        overlaps.append((table / np.maximum(union, 1))[1:, 1:].max(axis=1, initial=0))
    return float(np.mean(indices)), np.mean(overlaps, axis=0)


def explained(labels: Labels, started: NDArray[np.bool_]) -> float:
    """The share of the variance in `started`, shape (player, piece), that lies between groups."""
    within = sum(started[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))
    return float(1 - within / (started.var(axis=0).sum() * len(labels)))


def _adjusted_rand(table: NDArray[np.float64]) -> float:
    # From the table that the overlaps need anyway, which spares a second of scikit-learn's import.
    both, first, second, total = (
        (counts * (counts - 1)).sum()
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = first * second / total
    best = (first + second) / 2
    return 1.0 if best == chance else (both - chance) / (best - chance)
