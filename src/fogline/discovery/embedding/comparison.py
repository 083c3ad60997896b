"""The SPIE paper's three clusterings side by side (its sections 2.1 and 2.2)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fogline.discovery.distances import Floats, Labels, by_size
from fogline.discovery.embedding.kmeans import SilhouetteKMeans
from fogline.discovery.embedding.model import Design, SideModel
from fogline.discovery.indices import explained_variance, silhouettes
from fogline.notebook import Shown

METHODS = ("HDBSCAN", "k-means", "random")
READINGS = {0.75: "strong", 0.5: "moderate", 0.25: "weak", -np.inf: "none"}
"""Table 2: the structure that a mean silhouette above each bound indicates."""
_PERPLEXITY = 30
_JITTER = 1e-4


@dataclass(frozen=True, repr=False)
class MethodComparison(Shown):
    """HDBSCAN, k-means and random labels on the same codes."""

    scores: pl.DataFrame
    """A row for each method, as `score_partitions` gives it."""
    k_search: pl.DataFrame
    """clusters, silhouette: what k-means chose from."""
    tsne: pl.DataFrame
    """For some players: their row of the codes, x, y, and each method's cluster (0 is noise)."""


def reading_of(silhouette: float) -> str | None:
    """Table 2's word for a mean silhouette, which it gives to two decimals."""
    return next((word for bound, word in READINGS.items() if round(silhouette, 2) > bound), None)


def compare(model: SideModel, inputs: Floats, design: Design, seed: int) -> MethodComparison:
    """`inputs` are the network's inputs for the players of `model.codes`."""
    rng = np.random.default_rng(seed)
    kmeans = SilhouetteKMeans(max_clusters=design.max_clusters, random_state=seed).fit(model.codes)
    random = rng.integers(kmeans.n_clusters_, size=len(inputs))
    found = zip(METHODS, (model.labels, kmeans.labels_, random), strict=True)
    partitions = {method: by_size(labels) for method, labels in found}
    mapped = rng.permutation(len(inputs))[: design.max_mapped]
    x, y = tsne(model.codes[mapped], seed).T
    tried = np.arange(len(kmeans.silhouettes_)) + 2
    return MethodComparison(
        score_partitions(partitions, model.codes, inputs),
        pl.DataFrame({"clusters": tried, "silhouette": kmeans.silhouettes_}),
        pl.DataFrame(
            {"row": mapped, "x": x, "y": y}
            | {name: of[mapped] + 1 for name, of in partitions.items()}
        ),
    )


def score_partitions(partitions: dict[str, Labels], codes: Floats, inputs: Floats) -> pl.DataFrame:
    """Silhouettes in both spaces and the input variance explained, all without the noise."""
    labelings = list(partitions.values())
    columns = {
        "method": pl.Series(list(partitions)),
        "clusters": pl.Series([int(labels.max()) + 1 for labels in labelings]),
        "noise": pl.Series([float((labels < 0).mean()) for labels in labelings]),
    }
    for space, points in (("latent", codes), ("input", inputs)):
        found = silhouettes(points, labelings).tolist()
        columns[f"{space}_silhouette"] = pl.Series(found)
        columns[f"{space}_structure"] = pl.Series(list(map(reading_of, found)), dtype=pl.String)
    columns["explained"] = pl.Series([explained_variance(inputs, of) for of in labelings])
    return pl.DataFrame(columns).fill_nan(None)


def tsne(codes: Floats, seed: int) -> Floats:
    """Shape (row, 2)."""
    from sklearn.manifold import TSNE

    # Equal rows have no neighbourhood to preserve, and make the tree method divide without end.
    jittered = codes + np.random.default_rng(seed).normal(0, _JITTER, codes.shape)
    layout = TSNE(
        perplexity=min(_PERPLEXITY, (len(codes) - 1) / 3),
        init="pca" if codes.shape[1] > 1 else "random",
        # Coarser and shorter than the defaults, which keep neighbours no better.
        angle=0.8,
        max_iter=500,
        random_state=seed,
    )
    return layout.fit_transform(jittered).astype(np.float64)
