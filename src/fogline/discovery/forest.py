"""The thesis's random forest, made of scikit-learn's trees."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.distances import Floats, membership

_LARGEST_SEED = np.iinfo(np.int32).max
_THREADS_FROM_ROWS = 2_000


class QuickForest(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The forest that RandomForestClassifier grows from the same seed, but for rounding.

    On a few hundred games, that class spends three quarters of its time on copying settings and
    on checking the same input again for every tree. This one checks once. Its trees are
    regressors of one-hot labels, which skip those checks: their squared error is proportional to
    the Gini impurity, so they choose the same splits.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: str | float = "sqrt",
        min_samples_leaf: int = 1,
        max_samples: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32, order="F")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        one_hot = membership(labels)
        seeds = check_random_state(self.random_state).randint(_LARGEST_SEED, size=self.n_estimators)
        grow = partial(self._grow, X, one_hot)
        # Small trees spend most of their time in Python, where threads only hinder each other.
        if len(X) < _THREADS_FROM_ROWS:
            self.estimators_ = grow(seeds)
            return self
        with ThreadPoolExecutor(cpu_count()) as threads:
            groves = threads.map(grow, np.array_split(seeds, cpu_count()))
            self.estimators_ = [tree for grove in groves for tree in grove]
        return self

    def _grow(self, X: Any, one_hot: Floats, seeds: NDArray[np.integer]) -> list[Any]:
        # Seeding one generator again is much quicker than making one for each tree.
        generator, trees = np.random.RandomState(), []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for seed in seeds:
                generator.seed(seed)
                drawn = generator.randint(len(X), size=self.max_samples or len(X), dtype=np.int32)
                times_drawn = np.bincount(drawn, minlength=len(X)).astype(np.float64)
                generator.seed(seed)
                tree = DecisionTreeRegressor(
                    max_features=self.max_features,
                    min_samples_leaf=self.min_samples_leaf,
                    random_state=generator,
                )
                trees.append(tree.fit(X, one_hot, times_drawn, check_input=False))
        return trees

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in Gini impurity, averaged over the trees."""
        total = np.sum([tree.tree_.compute_feature_importances() for tree in self.estimators_], 0)
        return total / total.sum() if total.any() else total

    def votes(self, X: Any) -> Floats:
        """Shape (tree, row, class): each tree's probabilities."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        return np.array([tree.tree_.predict(X).reshape(len(X), -1) for tree in self.estimators_])

    def predict_proba(self, X: Any) -> Floats:
        return self.votes(X).mean(axis=0)

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
