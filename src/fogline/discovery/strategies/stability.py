"""How far a side's strategies would change if a fifth of its games were left out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.intp]

_RERUNS, _RERUN_SHARE = 8, 0.8


@dataclass(frozen=True)
class Stability:
    rand_index: float
    """The mean adjusted Rand index, with unclassified as one more group."""
    overlaps: NDArray[np.float64]
    """For each strategy, its mean Jaccard overlap with the closest one of a rerun."""


def stability(labels: Labels, rerun: Callable[[Labels], Labels], *, seed: int) -> Stability:
    """`rerun` labels the given rows afresh. The label -1 is unclassified."""
    from sklearn.metrics import adjusted_rand_score

    random = np.random.default_rng(seed)
    indices, overlaps = [], []
    for _ in range(_RERUNS):
        rows = np.sort(random.permutation(len(labels))[: round(_RERUN_SHARE * len(labels))])
        again = rerun(rows)
        indices.append(adjusted_rand_score(labels[rows], again))
        both = np.zeros((labels.max() + 2, again.max() + 2))
        np.add.at(both, (labels[rows] + 1, again + 1), 1)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        overlaps.append((both / np.maximum(either, 1))[1:, 1:].max(axis=1, initial=0))
    return Stability(float(np.mean(indices)), np.mean(overlaps, axis=0))
