"""The opening tree as a scikit-learn clusterer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.openings.growth import MIN_GAIN, MIN_SHARE, grow_tree
from fogline.features.steps import Builds, Step


class OpeningClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """X has the second at which each player took each step, and NaN or infinity for never.

    `steps` describes the columns, as in `features.steps.side_builds`; by default each is some
    building. `played` gives each game's length, where some ended before the horizon. The label
    -1 is unclassified, and `tree_` holds the rules.
    """

    def __init__(
        self,
        *,
        steps: Sequence[Step] | None = None,
        horizon_seconds: float = 270,
        min_share: float = MIN_SHARE,
        min_gain: float = MIN_GAIN,
    ) -> None:
        self.steps = steps
        self.horizon_seconds = horizon_seconds
        self.min_share = min_share
        self.min_gain = min_gain

    def fit(self, X: Any, y: None = None, played: Any = np.inf) -> Self:
        builds = self._builds(X, played, reset=True)
        settings = {name: value for name, value in self.get_params().items() if name != "steps"}
        self.tree_ = grow_tree(builds.in_order(), **settings)
        self.labels_ = self.tree_.place(builds)[0]
        return self

    def predict(self, X: Any, played: Any = np.inf) -> NDArray[np.intp]:
        check_is_fitted(self)
        return self.tree_.place(self._builds(X, played, reset=False))[0]

    def _builds(self, X: Any, played: Any, *, reset: bool) -> Builds:
        X = validate_data(self, X, dtype=np.float32, ensure_all_finite=False, reset=reset)
        steps = self.steps or [Step(f"x{column}", 1, False, "tech") for column in range(X.shape[1])]
        seconds = np.where(self.horizon_seconds >= X, X.clip(0), np.float32(np.inf))
        return Builds(tuple(steps), seconds, np.full(len(X), played, np.float32))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
