"""Tests of whether a difference in one player's games is more than chance would give.

They stand on `scipy.special`, since `scipy.stats` takes longer to import than `scout` to run.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, ndtr

FALSE_FINDING_CHANCE = 0.05
"""Of any finding at all in one table, where there is nothing to find."""

_MOST_SUMMED_EXACTLY = 150  # Games. For more, the normal curve is as good and far quicker.


def stands_out(tails: ArrayLike, tests: int) -> NDArray[np.bool_]:
    """Which one-sided tail chances pass a two-sided test over all `tests` together (Bonferroni)."""
    return np.asarray(tails) <= FALSE_FINDING_CHANCE / 2 / max(tests, 1)


def fisher_tail(
    hits: ArrayLike, total: ArrayLike, other_hits: ArrayLike, other_total: ArrayLike
) -> NDArray[np.float64]:
    """The chance of at least `hits` in `total`, if both groups have one rate (Fisher's test).

    The arguments are counts, each of shape (test,).
    """
    own, size, other, other_size = (
        np.asarray(counts, np.int64)[:, None] for counts in (hits, total, other_hits, other_total)
    )
    possible = own + np.arange(np.minimum(size - own, other).max(initial=0) + 1)
    ways = _log_choose(size, possible) + _log_choose(other_size, own + other - possible)
    tails: NDArray[np.float64] = np.exp(ways - _log_choose(size + other_size, own + other)).sum(1)
    return tails


def record_tail(wins: int, chances: Sequence[float]) -> float:
    """The chance of a record at least this far from expectation, in the same direction."""
    if len(chances) > _MOST_SUMMED_EXACTLY:
        odds = np.array(chances)
        return float(ndtr((0.5 - abs(wins - odds.sum())) / np.sqrt(odds @ (1 - odds))))
    by_wins = np.ones(1)
    for chance in chances:
        by_wins = np.convolve(by_wins, (1 - chance, chance))
    return float(min(by_wins[: wins + 1].sum(), by_wins[wins:].sum()))


def _log_choose(total: NDArray[np.int64], chosen: NDArray[np.int64]) -> NDArray[np.float64]:
    """Minus infinity where the choice is impossible."""
    ways: NDArray[np.float64] = gammaln(total + 1) - gammaln(chosen + 1)
    return ways - gammaln(total - chosen + 1)
