"""Ward clustering that chooses its own number of clusters (the thesis's section 3.2)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.defaults import MIN_CLUSTER_SHARE
from fogline.discovery.checks import check_at_least, check_min_share
from fogline.discovery.distances import Floats, Labels, between, points_for, spans
from fogline.discovery.indices import INDICES, Index
from fogline.discovery.linkage import Linkage, distance_of, ward_of_points
from fogline.discovery.linkage.tree import cuts
from fogline.errors import UsageError


class WardClusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cuts Ward's tree where Dunn's index is highest and every cluster has `min_share` of the rows.

    Fitting sets `tree_` in SciPy's format; `indices_` and `smallest_shares_` for the cuts into
    2, 3, ... clusters; and `n_clusters_` and `labels_`, numbered from the largest cluster.
    If no cut is valid there is one cluster.
    """

    def __init__(
        self,
        *,
        linkage: Linkage = "cosine",
        index: Index = "modified",
        max_clusters: int = 20,
        min_share: float = MIN_CLUSTER_SHARE,
    ) -> None:
        self.linkage = linkage
        self.index = index
        self.max_clusters = max_clusters
        self.min_share = min_share

    def check_settings(self) -> None:
        distance_of(self.linkage)
        if self.index not in INDICES:
            raise UsageError(f"{self.index!r} is not an index. Choose from {', '.join(INDICES)}.")
        check_at_least(self, max_clusters=2)
        check_min_share(self.min_share)

    def fit(self, X: Any, y: Any = None, *, scratch: Floats | None = None) -> Self:
        """`X` has the shape (row, feature). `scratch` and the errors are as for `linkage.ward`."""
        self.check_settings()
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        distance = distance_of(self.linkage)
        self.points_ = points_for(X, distance)
        self.tree_ = ward_of_points(X, self.points_, self.linkage, scratch)
        whole, *partitions = cuts(self.tree_, self.max_clusters)
        self.smallest_shares_ = np.array([np.bincount(cut).min() / len(X) for cut in partitions])
        self.indices_ = np.empty(0)
        if partitions:
            self.indices_ = INDICES[self.index](self.points_, partitions, distance)
        # The smallest cluster only shrinks down the tree, so the valid cuts come first.
        valid_indices = self.indices_[self.smallest_shares_ >= self.min_share]
        self.labels_ = partitions[valid_indices.argmax()] if len(valid_indices) else whole
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def predict(self, X: Any) -> Labels:
        """The cluster of each row's nearest fitted row, which is where the tree would put it."""
        check_is_fitted(self)
        distance = distance_of(self.linkage)
        points = points_for(validate_data(self, X, dtype=np.float64, reset=False), distance)
        nearest = [
            between(points[rows], self.points_, distance).argmin(axis=1)
            for rows in spans(len(points))
        ]
        return self.labels_[np.concatenate(nearest)]
