"""One observer's beliefs over a game, as rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from fogline.prediction.evidence import Evidence
from fogline.prediction.model import Beliefs, SideModel, tech_pieces
from fogline.rules.pieces import label_of

STEP_SECONDS, BEYOND_HORIZON = 30, 90
"""The moments that are shown and scored by default: this far apart, up to this far past the
horizon."""


def timeline_rows(
    model: SideModel, names: Sequence[str], evidence: Evidence, seconds: ArrayLike, actual: int
) -> pl.DataFrame:
    """`seconds`, `strategy`, `probability` and `actual`, for the one observer of `evidence`."""
    moments, beliefs = _over_time(model, evidence, seconds)
    return pl.DataFrame(
        {
            "seconds": moments.repeat(len(names)),
            "strategy": [*names] * len(moments),
            "probability": beliefs.openings.ravel().astype(float),
            "actual": np.tile(np.arange(len(names)) == actual, len(moments)),
        }
    )


def moment_rows(
    model: SideModel, names: Sequence[str], evidence: Evidence, seconds: ArrayLike
) -> pl.DataFrame:
    """A row for each moment: the likeliest `strategy`, whether it is `too_early`, and why."""
    moments, beliefs = _over_time(model, evidence, seconds)
    reasons = (model.reasons(evidence, moment) for moment in moments.tolist())
    likeliest, chances = beliefs.openings.argmax(axis=1), beliefs.openings.max(axis=1)
    return pl.DataFrame(
        {
            "seconds": moments,
            "strategy": [names[best] for best in likeliest],
            "probability": chances.astype(float),
            "too_early": chances < model.sure_from[likeliest],
            "because_of": [", ".join(label_of(piece) for piece, _ in own) for own in reasons],
        }
    )


def hidden_rows(model: SideModel, evidence: Evidence, seconds: ArrayLike) -> pl.DataFrame:
    """For each moment and enemy piece: the number `seen`, `expected`, and for tech its `chance`."""
    moments, beliefs = _over_time(model, evidence, seconds)
    chances = np.full(beliefs.counts.shape, np.nan)
    chances[:, tech_pieces(model.cast.enemy)] = beliefs.tech
    return pl.DataFrame(
        {
            "seconds": moments.repeat(len(model.cast.enemy)),
            "piece": model.cast.enemy * len(moments),
            "seen": beliefs.known.seen.ravel().astype(np.int32),
            "expected": beliefs.counts.ravel().astype(float),
            "chance": chances.ravel(),
        },
        nan_to_null=True,
    )


def _over_time(
    model: SideModel, evidence: Evidence, seconds: ArrayLike
) -> tuple[np.ndarray, Beliefs]:
    moments = np.asarray(seconds, float)
    return moments, model.believe(evidence.take(np.zeros(len(moments), np.intp)), moments)
