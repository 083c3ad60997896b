"""The measures of a predictor, and the names and moments that its scores are filed under."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.prediction.outputs import ARMIES, OPENINGS, STARTS

FOGLINE, WITH_HISTORY = "Fogline", "Fogline, with earlier games"
UNADJUSTED = "Fogline, before your games"
BASE_RATES = "What is usual"
FOREST, THESIS_FOREST, THESIS_NETWORK = "Forest on counts", "Thesis forest", "Thesis network"
FOREST_ON_INPUTS = "Thesis forest on Fogline's inputs"

MOMENTS = {
    STARTS: (60, 90, 135, 180, 240),
    OPENINGS: (90, 150, 210, 270, 330, 420),
    ARMIES: (330, 420, 540, 660, 780),
}
SCORED_AT = {STARTS: 135, OPENINGS: 330, ARMIES: 660}
"""The moment at which each chapter ends."""

FEWEST_TO_SHOW = 10

_LEAST_PROBABILITY = 1e-3  # So that a forest's vote of none costs a finite loss.
_BINS = 10


def log_loss(chance_of_truth: pl.Expr) -> pl.Expr:
    return -chance_of_truth.clip(_LEAST_PROBABILITY).log().mean()


def calibration_error(chances: NDArray[np.floating], came_true: NDArray[np.bool_]) -> float:
    """The mean gap between stated chances and outcomes, within ten bins of equal width."""
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(np.intp)
    return float(np.abs(np.bincount(bins, came_true - chances)).sum() / len(chances))
