"""From series to clusters: the thesis's scaling, its settings, and two of its open questions."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import MIN_CLUSTER_SHARE
from fogline.discovery.distances import Floats, Labels, spans
from fogline.discovery.indices import Index
from fogline.discovery.linkage import Linkage
from fogline.discovery.ward import WardClusterer
from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.series import Series
from fogline.notebook import Shown
from fogline.rules.clock import clock
from fogline.rules.pieces import PIECES

MIN_GAMES = 40
"""Below this, 5% of the games is a single game, and a cluster of one has no spread to judge."""

_PLACED_AT_ONCE = 8192
_GROUPS = {word for piece in PIECES.values() for word in (piece.kind, piece.role)}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to cluster. The defaults are the thesis's."""

    linkage: Linkage = "cosine"
    index: Index = "modified"
    max_clusters: int = 20
    min_share: float = MIN_CLUSTER_SHARE
    symmetric: bool = False
    """In a mirror match-up, seat the more unusual player first, whatever the replay calls them."""
    weights: dict[str, float] = field(default_factory=dict)
    """Factors on the scaled counts, by piece (`Forge`), role (`tech`) or kind (`unit`).
    The narrowest that fits a piece counts."""

    def __post_init__(self) -> None:
        self.clusterer().check_settings()
        for name, weight in self.weights.items():
            if name not in PIECES and name not in _GROUPS:
                raise UsageError(
                    f"{name!r} cannot be weighted. Name a piece as the pieces table spells it, "
                    f"such as DarkShrine, or one of {', '.join(sorted(_GROUPS))}."
                )
            if not 0 <= weight < math.inf:
                raise UsageError(f"The weight of {name} is {weight}, but it must be 0 or more.")

    def clusterer(self) -> WardClusterer:
        return WardClusterer(
            linkage=self.linkage,
            index=self.index,
            max_clusters=self.max_clusters,
            min_share=self.min_share,
        )

    def weight_of(self, piece: str) -> float:
        names = (piece, PIECES[piece].role, PIECES[piece].kind) if piece in PIECES else ()
        return next((self.weights[name] for name in names if name in self.weights), 1.0)


@dataclass(frozen=True, repr=False)
class Scaling(Shown):
    """Min-max scaling (section 3.1.3). Arrays have the shape (time, seat, piece)."""

    low: NDArray[np.int16]
    factor: Floats
    """0 for a count that never varied, which is then left out."""
    mean: Floats | None
    """The average player, if seats go by the distance from it."""

    def seated(self, series: Series) -> Series:
        """With the player who is further from the average in seat 1, if seats are symmetric."""
        if self.mean is None:
            return series
        distances = np.square((series.values - self.mean) * self.factor).sum(axis=(1, 3))
        return series.swapping(distances[:, 1] > distances[:, 0])

    def vectors(self, series: Series) -> Floats:
        """Shape (game, feature): the scaled counts, without those that never varied."""
        varying = np.flatnonzero(self.factor)
        counts = self.seated(series).vectors().take(varying, axis=1)
        return (counts - self.low.ravel()[varying]) * self.factor.ravel()[varying]


def fit_scaling(series: Series, recipe: Recipe) -> Scaling:
    symmetric = recipe.symmetric and series.mirror
    values, shape = series.values, series.values.shape[1:]
    if symmetric:
        values = np.concatenate([values[:, :, :1], values[:, :, 1:]])
    low = np.broadcast_to(values.min(axis=0), shape)
    span = values.max(axis=0) - low
    weights = np.array([recipe.weight_of(piece) for piece in series.pieces])
    factor = np.where(span > 0, weights / span.clip(min=1), 0)
    return Scaling(low, factor, values.mean(axis=0) if symmetric else None)


@dataclass(frozen=True)
class Clustering:
    """A fitted scaling and tree, which can place other games."""

    scaling: Scaling
    ward: WardClusterer

    def require_clusters(self, horizon_seconds: float) -> WardClusterer:
        """The fitted clusterer, or NotEnoughDataError if it found no valid cut."""
        if self.ward.n_clusters_ > 1:
            return self.ward
        reason = "the games do not differ"
        if len(shares := self.ward.smallest_shares_):
            reason = (
                f"the tree's first split sets apart only {shares[0]:.1%} of the games, "
                f"and each cluster must hold {self.ward.min_share * 100:g}%"
            )
        raise NotEnoughDataError(
            f"There is no valid clustering at {clock(horizon_seconds)}: {reason}. "
            "Try another horizon or linkage, a lower minimum share or more replays."
        )

    def place(self, series: Series) -> Labels:
        """The nearest cluster of other games, whose series have the same times and pieces."""
        parts = (series.take(part) for part in spans(len(series), _PLACED_AT_ONCE))
        return np.concatenate([self.ward.predict(self.scaling.vectors(part)) for part in parts])


def cluster_series(series: Series, recipe: Recipe, *, scratch: Floats | None = None) -> Clustering:
    """Cluster at the series' last time. If no cut is valid, there is one cluster.

    `scratch` is as for `linkage.ward`. Raises NotEnoughDataError if the games are few or alike.
    """
    horizon = clock(series.seconds[-1])
    if len(series) < MIN_GAMES:
        raise NotEnoughDataError(
            f"Only {len(series)} games last until {horizon}, and clustering needs {MIN_GAMES}. "
            "Add replays, loosen the filters or choose an earlier horizon."
        )
    scaling = fit_scaling(series, recipe)
    if not scaling.factor.any():
        raise NotEnoughDataError(
            f"Up to {horizon} all {len(series):,} games are alike in every piece that counts. "
            "Choose a later horizon."
        )
    return Clustering(scaling, recipe.clusterer().fit(scaling.vectors(series), scratch=scratch))
