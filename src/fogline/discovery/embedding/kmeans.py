"""k-means with the number of clusters chosen by silhouette (the SPIE paper's section 3)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.checks import check_at_least
from fogline.discovery.distances import Labels
from fogline.discovery.indices import silhouettes

_STARTS = 3
_DECIMALS = 5


class SilhouetteKMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Fitting sets `silhouettes_` for 2, 3, ... clusters, and `n_clusters_` and `labels_`."""

    def __init__(self, *, max_clusters: int = 30, random_state: int | None = None) -> None:
        self.max_clusters = max_clusters
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_at_least(self, max_clusters=2)
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        # k-means cannot part rows that are equal but for rounding.
        scale = np.abs(X).max() or 1
        distinct = len(np.unique((X / scale).round(_DECIMALS), axis=0))
        most = min(self.max_clusters, distinct, len(X) - 1)
        models = [
            KMeans(clusters, n_init=_STARTS, random_state=self.random_state).fit(X)
            for clusters in range(min(2, most), most + 1)
        ]
        self.silhouettes_ = silhouettes(X, [model.labels_ for model in models])
        self.kmeans_ = models[np.nan_to_num(self.silhouettes_, nan=-1).argmax()]
        self.labels_, self.n_clusters_ = self.kmeans_.labels_, self.kmeans_.n_clusters
        return self

    def predict(self, X: Any) -> Labels:
        check_is_fitted(self)
        return self.kmeans_.predict(validate_data(self, X, dtype=np.float64, reset=False))
