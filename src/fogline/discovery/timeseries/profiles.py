"""What sets each cluster apart (the thesis's sections 3.5 and 4.3)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from fogline.discovery.distances import Floats, Labels
from fogline.features.series import Series
from fogline.rules.pieces import label_of

_FOREST_GAMES = 5_000
_CLEAR_GAP = 0.3
"""A difference in the share of games that is large enough to describe a cluster by."""


def importances(series: Series, labels: Labels, *, trees: int, seed: int) -> Floats:
    """Shape (cluster, time, seat, piece): Gini importances, each cluster against all others."""
    vectors = series.vectors()
    varying = np.flatnonzero(np.ptp(vectors, axis=0))
    found = np.zeros((labels.max() + 1, vectors.shape[1]))
    for cluster in range(len(found)):
        if cluster == 1 and len(found) == 2:  # Two clusters pose the same question twice.
            found[1] = found[0]
            break
        forest = RandomForestClassifier(
            trees, random_state=seed, max_samples=min(len(series), _FOREST_GAMES)
        )
        forest.fit(vectors[:, varying], labels == cluster)
        found[cluster, varying] = forest.feature_importances_
    return found.reshape(-1, *series.values.shape[1:])


def profile_table(series: Series, labels: Labels, importance: Floats) -> pl.DataFrame:
    """A row for each cluster, seat, piece and time, of the pieces that a seat ever had."""
    members = [series.values[labels == cluster] for cluster in range(len(importance))]
    cluster, time, seat, piece = np.indices(importance.shape).reshape(4, -1)
    table = pl.DataFrame(
        {
            "cluster": cluster + 1,
            "seat": seat + 1,
            "piece": pl.Series(series.pieces).gather(piece),
            "seconds": np.array(series.seconds)[time],
            "importance": importance.ravel(),
            "mean_count": np.ravel([games.mean(axis=0) for games in members]),
            "share_with_any": np.ravel([(games > 0).mean(axis=0) for games in members]),
        }
    )
    ever_had = pl.col("mean_count").max().over("seat", "piece") > 0
    return table.filter(ever_had).sort("cluster", "seat", "piece", "seconds")


def play_of(
    counts: NDArray[np.int16],
    inside: NDArray[np.bool_],
    importance: Floats,
    pieces: tuple[str, ...],
) -> str | None:
    """What one seat does in one cluster, as in table 4.2; None if nothing sets it apart.

    `counts` has the shape (game, time, piece), and `importance` (time, piece).
    """
    for piece in np.argsort(-importance.sum(axis=0), kind="stable")[:3]:
        ours, theirs = counts[inside, :, piece], counts[~inside, :, piece]
        label, time = label_of(pieces[piece]), importance[:, piece].argmax()
        share = ours.any(axis=1).mean()
        if abs(gap := share - theirs.any(axis=1).mean()) >= _CLEAR_GAP:
            if gap > 0:
                return label if share >= 0.6 else f"often {label}"
            return f"no {label}" if share <= 0.2 else f"{label} less often"
        ours, theirs = ours[:, time], theirs[:, time]
        if abs(gap := (ours > 0).mean() - (theirs > 0).mean()) >= _CLEAR_GAP:
            return f"{'early' if gap > 0 else 'late'} {label}"
        if abs(gap := ours.mean() - theirs.mean()) > 0.8 * counts[:, time, piece].std():
            return f"{'high' if gap > 0 else 'low'} {label} count"
    return None
