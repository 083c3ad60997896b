"""What sets each cluster apart (the thesis's sections 3.5 and 4.3)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.distances import Floats, Labels
from fogline.discovery.forest import QuickForest
from fogline.features.series import Series
from fogline.rules.pieces import label_of

FOREST_GAMES = 5_000
"""The most games that one tree learns from."""
_LEADING_PIECES = 3
_USUAL = 0.75
"""The share of a cluster's games that must have a piece for it to be named without "often"."""
_CLEAR_DEVIATIONS = 0.8
"""A difference in mean counts, in standard deviations, that Cohen's scale calls large."""
_CLEAR_GAP = 0.3
"""A difference in the share of games that is large enough to describe a cluster by."""


def importances(series: Series, labels: Labels, *, trees: int, seed: int) -> Floats:
    """Shape (cluster, time, seat, piece): Gini importances, each cluster against all others."""
    vectors = series.vectors()
    varying = np.flatnonzero(np.ptp(vectors, axis=0))
    found = np.zeros((labels.max() + 1, vectors.shape[1]))
    forest = QuickForest(trees, max_samples=min(len(series), FOREST_GAMES), random_state=seed)
    for cluster in range(len(found)):
        is_same_question = cluster == 1 and len(found) == 2
        if not is_same_question:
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
    leading = np.argsort(-importance.sum(axis=0), kind="stable")[:_LEADING_PIECES]
    # Whether a piece is there says more to a player than how many there are, so that goes first.
    for describe in (_by_presence, _by_count):
        for piece in leading:
            if words := describe(counts[:, :, piece], inside, importance[:, piece].argmax()):
                return words.format(label_of(pieces[piece]))
    return None


def _by_presence(counts: NDArray[np.int16], inside: NDArray[np.bool_], time: np.intp) -> str | None:
    ever, by_then = counts.max(axis=1) > 0, counts[:, time] > 0
    share = ever[inside].mean()
    if abs(gap := share - ever[~inside].mean()) >= _CLEAR_GAP:
        if gap > 0:
            return "{}" if share >= _USUAL else "often {}"
        return "no {}" if share <= 1 - _USUAL else "{} less often"
    if abs(gap := by_then[inside].mean() - by_then[~inside].mean()) >= _CLEAR_GAP:
        return "early {}" if gap > 0 else "late {}"
    return None


def _by_count(counts: NDArray[np.int16], inside: NDArray[np.bool_], time: np.intp) -> str | None:
    then = counts[:, time]
    if abs(gap := then[inside].mean() - then[~inside].mean()) > _CLEAR_DEVIATIONS * then.std():
        return "high {} count" if gap > 0 else "low {} count"
    return None
