"""The settings of the thesis's experiments."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from fogline.defaults import THESIS_SECONDS
from fogline.discovery.checks import check_at_least
from fogline.errors import UsageError
from fogline.features.series import STEP_SECONDS, sample_times
from fogline.features.view import VIEW_TABLES, View
from fogline.prediction.classifiers import (
    NetworkClassifier,
    linear_baseline,
    quick_forest,
    thesis_network,
)
from fogline.studies.thesis.recovery import Classifier

FOREST, NETWORK, LINEAR = "Random forest", "Neural network", "Linear"
PLAIN_NETWORK = "Neural network, plain epochs"
_MOST_FOLDS = 20
_LARGEST_TEST_SHARE = 0.5


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The defaults are the thesis's, where it gives one."""

    horizon_seconds: float = THESIS_SECONDS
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
        check_at_least(self, repeats=1, curve_repeats=1, trees=1, folds=2, max_scored=100)
        if self.folds > _MOST_FOLDS or not 0 < self.test_share <= _LARGEST_TEST_SHARE:
            raise UsageError(
                f"folds must be at most {_MOST_FOLDS}, and test_share above 0 and at most "
                f"{_LARGEST_TEST_SHARE}."
            )
        if self.view not in VIEW_TABLES:
            raise UsageError(f"{self.view!r} is not a view. Choose from {', '.join(VIEW_TABLES)}.")
        NetworkClassifier(**self.network).check_settings()

    @property
    def other_view(self) -> View:
        return "fog" if self.view == "camera" else "camera"

    def classifier(self, model: str) -> Classifier:
        makers: dict[str, Classifier] = {
            FOREST: partial(quick_forest, trees=self.trees),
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
