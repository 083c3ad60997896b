"""The opening tree as a scikit-learn clusterer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.strategies import find_strategies
from fogline.discovery.strategies.tree import MIN_GAIN, MIN_SHARE
from fogline.features.conditions import first_met
from fogline.features.steps import Builds, Step


class OpeningClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """X has the second at which each player took each step, and NaN or infinity for never.

    `steps` describes the columns, as in `features.steps.side_builds`; by default each is some
    building. `played` gives each game's length, and changes no label. The label
    -1 is unclassified, and `rules_` holds each opening's conditions.
    """

    def __init__(
        self,
        *,
        steps: Sequence[Step] | None = None,
        horizon_seconds: float = 330,
        min_share: float = MIN_SHARE,
        min_gain: float = MIN_GAIN,
    ) -> None:
        self.steps = steps
        self.horizon_seconds = horizon_seconds
        self.min_share = min_share
        self.min_gain = min_gain

    def fit(self, X: Any, y: None = None, played: Any = np.inf) -> Self:
        builds = self._builds(X, played, reset=True)
        leaves = find_strategies(
            builds,
            "openings",
            self.horizon_seconds,
            min_share=self.min_share,
            min_gain=self.min_gain,
        )
        self.rules_ = [leaf.rule for leaf in leaves]
        self.labels_ = first_met(builds, self.rules_)
        return self

    def predict(self, X: Any, played: Any = np.inf) -> NDArray[np.intp]:
        check_is_fitted(self)
        return first_met(self._builds(X, played, reset=False), self.rules_)

    def _builds(self, X: Any, played: Any, *, reset: bool) -> Builds:
        X = validate_data(self, X, dtype=np.float32, ensure_all_finite=False, reset=reset)
        steps = self.steps or [Step(f"x{column}", 1, False, "tech") for column in range(X.shape[1])]
        seconds = np.where(self.horizon_seconds >= X, X.clip(0), np.float32(np.inf))
        return Builds(tuple(steps), seconds, np.full(len(X), played, np.float32))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
