"""The settings of the thesis's experiments."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from fogline.errors import UsageError
from fogline.features.series import STEP_SECONDS, sample_times
from fogline.features.view import VIEW_TABLES, View
from fogline.prediction.classifiers import (
    NetworkClassifier,
    linear_baseline,
    thesis_forest,
    thesis_network,
)
from fogline.prediction.recovery import Classifier

FOREST, NETWORK, LINEAR = "Random forest", "Neural network", "Linear"
PLAIN_NETWORK = "Neural network, plain epochs"


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The defaults are the thesis's, where it gives one."""

    horizon_seconds: float = 270
    """The clustering that is examined in detail."""
    last_horizon_seconds: float = 870
    repeats: int = 10
    """Runs behind table 4.1. A run is one split for the forest, and `folds` for the network."""
    curve_repeats: int = 3
    """Runs behind each point of a curve, and behind the hyper-parameter search."""
    trees: int = 300
    test_share: float = 0.25
    folds: int = 6
    network: dict[str, Any] = field(default_factory=dict)
    """Options of NetworkClassifier."""
    view: View = "camera"
    """The thesis saw only what was on the player's screen. Table 4.1 also has the other view."""
    search: bool = True
    trial_weights: dict[str, float] = field(
        default_factory=lambda: {"tech": 2.0, "production": 2.0, "worker": 0.5, "supply": 0.5}
    )
    """The weights whose effect the study shows beside the main clustering."""
    max_scored: int = 10_000
    """The most games that the classifiers use. Every split is clustered afresh."""

    def __post_init__(self) -> None:
        for seconds in (self.horizon_seconds, self.last_horizon_seconds):
            if sample_times(seconds)[-1] % STEP_SECONDS:
                raise UsageError(
                    f"A study's horizons are multiples of 30 s, and {seconds:g} is not."
                )
        if self.horizon_seconds > self.last_horizon_seconds:
            raise UsageError("The horizon is later than the last horizon. Raise that too.")
        limits = {"repeats": 1, "curve_repeats": 1, "trees": 1, "folds": 2, "max_scored": 100}
        for name, least in limits.items():
            if getattr(self, name) < least:
                raise UsageError(f"{name} is {getattr(self, name)}, but must be {least} or more.")
        if self.folds > 20 or not 0 < self.test_share <= 0.5:
            raise UsageError("folds must be at most 20, and test_share above 0 and at most 0.5.")
        if self.view not in VIEW_TABLES:
            raise UsageError(f"{self.view!r} is not a view. Choose from {', '.join(VIEW_TABLES)}.")
        NetworkClassifier(**self.network).check_settings()

    @property
    def other_view(self) -> View:
        return "fog" if self.view == "camera" else "camera"

    def classifier(self, model: str) -> Classifier:
        makers: dict[str, Classifier] = {
            FOREST: partial(thesis_forest, trees=self.trees),
            NETWORK: partial(thesis_network, **self.network),
            PLAIN_NETWORK: partial(thesis_network, **self.network | {"min_batches": 1}),
            LINEAR: linear_baseline,
        }
        return makers[model]

    def splits_per_run(self, model: str) -> int:
        return self.folds if model in (NETWORK, PLAIN_NETWORK) else 1

    def splitter(self, model: str, runs: int, seed: int) -> Any:
        if self.splits_per_run(model) > 1:
            return RepeatedKFold(n_splits=self.folds, n_repeats=runs, random_state=seed)
        return ShuffleSplit(runs, test_size=self.test_share, random_state=seed)
