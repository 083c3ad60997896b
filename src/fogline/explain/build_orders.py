"""What the players of each opening build, when, and how that differs from the others."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.openings.space import Space
from fogline.explain.wording import step_words
from fogline.features.steps import Builds

STEP_TABLE = pl.Schema(
    {
        "opening": pl.Int32,
        "step": pl.Int32,  # a place in the tree's steps
        "words": pl.String,
        "share": pl.Float64,  # of the opening's players whose game lasted long enough
        "others": pl.Float64,  # the same for the rest of the side
        "early": pl.Float64,  # the first quartile, in seconds
        "median": pl.Float64,
        "late": pl.Float64,
    }
)
TYPICAL = 0.5
"""The share of an opening's players from which a step is part of its build order."""

_NOTABLE_DIFFERENCE = 0.2
_MIN_TIMES = 3  # Fewer would be one game's figures, not an opening's.


def step_table(space: Space, builds: Builds, labels: NDArray[np.intp]) -> pl.DataFrame:
    """A STEP_TABLE row for each step that is typical of an opening or sets it apart."""
    taken, known = np.isfinite(builds.seconds), space.known(builds)
    rows = []
    for opening in range(labels.max() + 1):
        own = labels == opening
        shares, others = (_shares(taken[group], known[group]) for group in (own, ~own))
        listed = (shares >= TYPICAL) | (abs(shares - others) >= _NOTABLE_DIFFERENCE)
        for column in np.flatnonzero(listed & (space.usual_seconds > 0)).tolist():
            times = builds.seconds[own & taken[:, column], column]
            timed = len(times) >= _MIN_TIMES
            quartiles = np.percentile(times, (25, 50, 75)).round().tolist() if timed else [None] * 3
            words = step_words(space.steps[column])
            rows.append((opening, column, words, shares[column], others[column], *quartiles))
    return pl.DataFrame(rows, STEP_TABLE, orient="row").sort("opening", "median", "step")


def _shares(taken: NDArray[np.bool_], known: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Of those whose game lasted long enough, unless most did not: a few cannot speak for all."""
    lasted = known.sum(axis=0)
    return taken.sum(axis=0) / np.maximum(np.where(2 * lasted >= len(known), lasted, len(known)), 1)


def what_sets_apart(space: Space, own_steps: pl.DataFrame, most: int = 3) -> str:
    """The largest differences from the other openings, one for each piece."""
    difference = (pl.col("share") - pl.col("others")).abs()
    ranked = own_steps.filter(difference >= _NOTABLE_DIFFERENCE).sort(difference, descending=True)
    by_piece: dict[str, str] = {}
    for step, words, share, others in ranked["step", "words", "share", "others"].iter_rows():
        by_piece.setdefault(space.steps[step].piece, f"{words} {share:.0%} (others {others:.0%})")
    return "; ".join(list(by_piece.values())[:most])
