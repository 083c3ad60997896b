"""95% intervals from resampling whole games, since the cases of one game are alike."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import bootstrap


def ratio_interval(above: ArrayLike, below: ArrayLike) -> tuple[float, float]:
    """Of the ratio of two sums, each with one term for each game."""

    def ratio(above: np.ndarray, below: np.ndarray, axis: int) -> np.ndarray:
        return above.sum(axis=axis) / below.sum(axis=axis)

    low, high = bootstrap((above, below), ratio, paired=True, rng=0).confidence_interval
    return float(low), float(high)
