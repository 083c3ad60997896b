"""The thesis's two classifiers (its section 3.3), and the linear one that it wished for (5.2.4)."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.distances import Floats, membership
from fogline.discovery.forest import QuickForest
from fogline.errors import UsageError
from fogline.networks.network import Network
from fogline.networks.trainer import Trainer, shuffled_batches

_ROWS_PER_VALIDATION_ROW = 10
_LEAST_PROBABILITY = 1e-7


def thesis_forest(seed: int = 0, *, trees: int = 300, **options: Any) -> RandomForestClassifier:
    """For many rows and classes. With few, `quick_forest` is the same forest in less time."""
    return RandomForestClassifier(trees, criterion="gini", random_state=seed, **options)


def quick_forest(seed: int = 0, *, trees: int = 300) -> QuickForest:
    return QuickForest(trees, random_state=seed)


def thesis_network(seed: int = 0, **options: Any) -> Pipeline:
    """Min-max scaling, and a NetworkClassifier with `options`."""
    return make_pipeline(MinMaxScaler(), NetworkClassifier(random_state=seed, **options))


def penalty_setting(penalty: float) -> dict[str, float]:
    """scikit-learn 1.10 replaced LogisticRegression's C, but does not install on Python 3.11."""
    return (
        {"alpha": penalty} if "alpha" in LogisticRegression().get_params() else {"C": 1 / penalty}
    )


def linear_baseline(seed: int = 0, *, penalty: float = 1.0) -> Pipeline:
    """Min-max scaling, and logistic regression with an L2 `penalty`."""
    regression = LogisticRegression(max_iter=2000, tol=1e-3, random_state=seed)
    regression.set_params(**penalty_setting(penalty))
    return make_pipeline(MinMaxScaler(), regression)


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A softmax network that stops as the thesis's did: when the loss on held-back rows has not
    fallen by `stopping_delta` for `patience` epochs.

    That rule was set for epochs of about 100 batches, and on a few hundred rows it would end
    training before it began. So an epoch repeats the rows until it has `min_batches`; give 1 for
    plain epochs. A tenth of the training rows is held back, where the thesis had a validation fold.
    """

    def __init__(
        self,
        *,
        hidden: tuple[int, ...] = (8, 4),
        learning_rate: float = 0.0005,
        batch_size: int = 64,
        max_epochs: int = 200,
        stopping_delta: float = 0.02,
        patience: int = 2,
        min_batches: int = 100,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.stopping_delta = stopping_delta
        self.patience = patience
        self.min_batches = min_batches
        self.random_state = random_state

    def check_settings(self) -> None:
        for name in ("hidden", "learning_rate", "batch_size", "max_epochs", "patience"):
            if not np.all(np.greater(value := getattr(self, name), 0)):
                raise UsageError(f"The network's {name} is {value}, but it must be above 0.")

    def fit(self, X: Any, y: Any) -> Self:
        self.check_settings()
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        rng = np.random.default_rng(self.random_state)
        validation, training = np.split(
            rng.permutation(len(X)), [len(X) // _ROWS_PER_VALIDATION_ROW]
        )
        validation = validation if len(validation) else training
        self.network_ = Network.start([X.shape[1], *self.hidden, len(self.classes_)], rng)
        targets = membership(labels)
        trainer = Trainer(self.network_, X[training], targets[training], self.learning_rate)
        batches = max(math.ceil(len(training) / self.batch_size), self.min_batches)
        best, waited, self.n_iter_ = np.inf, 0, 0
        while waited < self.patience and self.n_iter_ < self.max_epochs:
            trainer.train(shuffled_batches(len(training), self.batch_size, batches, rng))
            self.n_iter_ += 1
            right = (self.network_.probabilities(X[validation]) * targets[validation]).sum(axis=1)
            loss = -np.log(right.clip(min=_LEAST_PROBABILITY)).mean()
            if loss < best - self.stopping_delta:
                best, waited = loss, 0
            else:
                waited += 1
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.network_.probabilities(validate_data(self, X, dtype=np.float32, reset=False))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
