"""What the players of each cluster build, and the few pieces that set them apart."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.distances import Labels
from fogline.features.first_builds import FirstBuilds
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of

TRAITS = pl.Schema(
    {
        "cluster": pl.Int64,
        "trait": pl.String,
        "piece": pl.String,
        "share": pl.Float64,
        "share_elsewhere": pl.Float64,
    }
)
_QUANTILES = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
TIMINGS = pl.Schema(
    {"cluster": pl.Int64, "piece": pl.String, "share": pl.Float64}
    | dict.fromkeys(_QUANTILES, pl.Float64)
)
_MOST_TRAITS = 3
_USUAL = 0.7
"""The share of a cluster that must have a trait for it to describe them."""
_LEAST_LEAD = 0.1
"""How much commoner a trait must be in its cluster than among all other players."""
_CLEAR_GAP = 0.2
"""How much commoner it must be than among those whom the cluster's earlier traits fit."""
_APPEAL = {"made": 1.0, "by": 0.9, "after": 0.8, "never": 0.75}
"""How well each form of trait reads. Among traits that tell about as much, the plainest wins."""
_LIMIT_QUANTILES = (0.25, 0.5)
_LIMIT_STEP_SECONDS = 30


def trait_table(builds: FirstBuilds, labels: Labels) -> pl.DataFrame:
    """Up to three traits for each cluster, such as `Dark Shrine by 4:30` or `no Blink`.

    Each is the one that best tells the cluster from the other players whom its earlier traits
    also fit, so similar clusters get different names. The shares are of all players in or out.
    """
    words, pieces, holds, appeal = _candidates(builds)
    overall, rows = holds.sum(axis=0), []
    for cluster in range(labels.max() + 1):
        rivals = labels != cluster
        counts = holds[~rivals].sum(axis=0)
        shares, elsewhere = counts / (~rivals).sum(), (overall - counts) / max(rivals.sum(), 1)
        allowed = (shares >= _USUAL) & (shares > elsewhere + _LEAST_LEAD)
        for _ in range(_MOST_TRAITS):
            gaps = (shares - holds[rivals].sum(axis=0) / max(rivals.sum(), 1)) * allowed
            best = (gaps * appeal).argmax()
            if gaps[best] < _CLEAR_GAP or not rivals.any():
                break
            rows.append((cluster + 1, words[best], pieces[best], shares[best], elsewhere[best]))
            rivals &= holds[:, best]
            allowed &= np.array(pieces) != pieces[best]
    return pl.DataFrame(rows, TRAITS, orient="row")


def _candidates(
    builds: FirstBuilds,
) -> tuple[list[str], list[str], NDArray[np.bool_], NDArray[np.float64]]:
    """Each possible trait's words and piece, who has it (player, trait), and how well it reads."""
    traits = []
    for piece, seconds in zip(builds.pieces, builds.seconds.T, strict=True):
        label, made = label_of(piece), seconds > 0
        traits.append((label, piece, made, _APPEAL["made"]))
        traits.append((f"no {label}", piece, ~made, _APPEAL["never"]))
        steps = np.ceil(np.quantile(seconds[made], _LIMIT_QUANTILES) / _LIMIT_STEP_SECONDS)
        for limit in np.unique(steps * _LIMIT_STEP_SECONDS):
            early = made & (seconds <= limit)
            traits.append((f"{label} by {clock(limit)}", piece, early, _APPEAL["by"]))
            traits.append((f"{label} after {clock(limit)}", piece, made & ~early, _APPEAL["after"]))
    words, pieces, holds, appeal = zip(*traits, strict=True)
    return list(words), list(pieces), np.column_stack(holds), np.array(appeal)


def timing_table(builds: FirstBuilds, labels: Labels) -> pl.DataFrame:
    """By cluster and piece: the share who make it, and quantiles of when those do, in seconds."""
    rows = []
    for cluster in range(labels.max() + 1):
        for piece, seconds in zip(builds.pieces, builds.seconds[labels == cluster].T, strict=True):
            made = seconds[seconds > 0]
            times = [None] * len(_QUANTILES)
            if len(made):
                times = np.quantile(made, list(_QUANTILES.values())).tolist()
            rows.append((cluster + 1, piece, len(made) / len(seconds), *times))
    return pl.DataFrame(rows, TIMINGS, orient="row")
