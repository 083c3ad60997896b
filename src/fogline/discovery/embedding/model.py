"""From one side's first-build times to a model that can place any player of that side."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import HDBSCAN

from fogline.discovery.checks import check_at_least, check_min_share
from fogline.discovery.distances import Floats, Labels, by_size
from fogline.discovery.embedding.autoencoder import Autoencoder, Encoder
from fogline.errors import UsageError
from fogline.features.first_builds import FirstBuilds
from fogline.networks.network import Floats as Singles
from fogline.notebook import Shown

Coding = Literal["earliness", "paper"]

MIN_PLAYERS = 60
_LATE_SECONDS = 1200
_SMALLEST_CLUSTER = 10
_FEW_PLAYERS = 400
_CODE_SIZE, _SMALL_CODE_SIZE = 4, 3


@dataclass(frozen=True, kw_only=True)
class Design:
    """How to embed and cluster. The paper fixes none of this but its vectors."""

    coding: Coding = "earliness"
    """`paper` feeds in the times as they are, where never (0) is next to very early. `earliness`
    keeps 0 for never, and runs from 1 at the start down to 0.5 at 20:00."""
    hidden: tuple[int, ...] = (64, 32)
    code_size: int | None = None
    """By default 4, which allows about 16 clusters, or 3 for fewer than 400 players."""
    noise: float = 2.0
    """0 gives a plain autoencoder."""
    steps: int | None = None
    min_share: float = 0.02
    """Of the players, in HDBSCAN's smallest cluster."""
    max_clusters: int = 30
    """The largest k that k-means tries."""
    max_clustered: int = 20_000
    """The clusterings and silhouettes take quadratic time, so they use at most this many."""
    max_mapped: int = 5_000
    """The most players in a t-SNE plot."""

    def __post_init__(self) -> None:
        self.autoencoder(MIN_PLAYERS, 0).check_settings()
        if self.coding not in ("earliness", "paper"):
            raise UsageError(f"{self.coding!r} is not a coding. Choose earliness or paper.")
        check_min_share(self.min_share)
        check_at_least(self, max_clusters=2, max_clustered=MIN_PLAYERS, max_mapped=MIN_PLAYERS)

    def autoencoder(self, players: int, seed: int) -> Autoencoder:
        usual_size = _CODE_SIZE if players >= _FEW_PLAYERS else _SMALL_CODE_SIZE
        return Autoencoder(
            hidden=self.hidden,
            code_size=usual_size if self.code_size is None else self.code_size,
            noise=self.noise,
            steps=self.steps,
            random_state=seed,
        )

    def hdbscan(self, players: int) -> HDBSCAN:
        smallest = max(_SMALLEST_CLUSTER, int(self.min_share * players))
        return HDBSCAN(min_cluster_size=smallest, min_samples=_SMALLEST_CLUSTER, copy=True)


def coded(seconds: Singles, coding: Coding) -> Singles:
    """First-build times as the network's input."""
    lateness = seconds / np.float32(_LATE_SECONDS)
    if coding == "paper":
        return lateness
    return np.where(seconds > 0, 1 - lateness.clip(max=1) / 2, 0).astype(np.float32)


@dataclass(frozen=True, repr=False)
class SideModel(Shown):
    """What it takes to place a player of one side, such as `ZvP`, in its clusters."""

    pieces: tuple[str, ...]
    coding: Coding
    encoder: Encoder
    codes: Floats
    """Shape (player, code size), for the players that HDBSCAN clustered."""
    labels: Labels
    """Their clusters from 0, the largest first; -1 is noise."""

    def place(self, seconds: Singles) -> Labels:
        """The cluster, or noise, of the nearest clustered player. Columns follow `pieces`."""
        codes = self.encoder.encode(coded(seconds, self.coding))
        _, nearest = KDTree(self.codes).query(codes)
        return self.labels[nearest]


def fit_side(builds: FirstBuilds, clustered: Labels, design: Design, seed: int) -> SideModel:
    """The autoencoder learns from every player, and HDBSCAN takes the rows in `clustered`."""
    X = coded(builds.seconds, design.coding)
    autoencoder = design.autoencoder(len(X), seed).fit(X)
    codes = autoencoder.transform(X[clustered])
    labels = by_size(design.hdbscan(len(codes)).fit_predict(codes))
    return SideModel(builds.pieces, design.coding, autoencoder.encoder_, codes, labels)
