"""Builds as points, so that it can be said how alike two are."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fogline.features.steps import Builds, Step

Matrix = NDArray[np.float32]

# How much a step counts: the first of its piece, and later ones.
_WEIGHTS = {
    "supply": (0.0, 0.0),
    "worker": (0.2, 0.2),
    "army": (1.0, 0.1),
    "upgrade": (1.0, 1.0),
    "addon": (1.0, 0.3),
    "defence": (1.0, 0.3),
    "base": (1.0, 1.0),
}
_BUILDING_WEIGHTS = (1.0, 0.4)
_LATENESS = 0.2  # What a step loses by coming at the horizon and not at once.
_TIMED_ROLES = ("base", "gas", "production", "tech")
_TIMED_UNTIL, _TIMING_WEIGHT, _TIMING_SECONDS = 150.0, 0.2, 40.0


@dataclass(frozen=True)
class Space:
    """Has a coordinate for each step, and one more for how early each basic building came."""

    steps: tuple[Step, ...]
    horizon_seconds: float
    usual_seconds: Matrix
    """The median time of each step, among those who took it."""
    timed: NDArray[np.intp]
    """The steps that most players take early."""

    @classmethod
    def of(cls, builds: Builds, horizon_seconds: float) -> Self:
        """`builds` must have no step that nobody took."""
        usual = [np.median(times[np.isfinite(times)]) for times in builds.seconds.T]
        early = (builds.seconds < _TIMED_UNTIL).mean(axis=0) > 0.5
        basic = np.array([step.role in _TIMED_ROLES and not step.proxy for step in builds.steps])
        return cls(
            builds.steps, horizon_seconds, np.array(usual, "f4"), np.flatnonzero(early & basic)
        )

    def known(self, builds: Builds) -> NDArray[np.bool_]:
        """Shape (player, step): False where the game ended before a missing step was due."""
        return np.isfinite(builds.seconds) | (builds.played[:, None] >= self.usual_seconds)

    def points(self, builds: Builds) -> Matrix:
        """Shape (player, coordinate), with NaN for what is not known."""
        weights = np.array(
            [_WEIGHTS.get(step.role, _BUILDING_WEIGHTS)[step.nth > 1] for step in self.steps], "f4"
        )
        seconds = np.minimum(builds.seconds, self.horizon_seconds)
        seconds[~self.known(builds)] = np.nan
        taken = np.isfinite(builds.seconds) * (1 - _LATENESS * seconds / self.horizon_seconds)
        delay = (seconds[:, self.timed] - self.usual_seconds[self.timed]) / _TIMING_SECONDS
        return np.hstack([weights * taken, _TIMING_WEIGHT * delay.clip(-1, 1)])

    def coordinate_pieces(self) -> NDArray[np.str_]:
        pieces = np.array([step.piece for step in self.steps])
        return np.concatenate([pieces, pieces[self.timed]])


def centre_of(points: Matrix) -> Matrix:
    return np.nansum(points, axis=0) / np.maximum(np.isfinite(points).sum(axis=0), 1).astype("f4")


def squared_distances(points: Matrix, centres: Matrix) -> Matrix:
    """Over the coordinates that are known."""
    return np.nansum((points - centres) ** 2, axis=-1)
