"""Payments for research, found in the gas that leaves a player's books.

The game's statistics book every piece, but no research. So between two samples, the gas that was
gathered and is neither in the bank nor in a piece was spent on research. It may also have gone to
a unit in a queue or a building that is not yet placed, but that gas comes back when they begin.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

NOISE = 20
"""Income is known only as a rate, which is this much gas off at most between two samples."""


@njit(cache=True, nogil=True)
def find_payments(
    samples: NDArray[np.void], income_loops: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The gas that left the books from each sample to the next, and how much of it for good."""
    paid = np.zeros(max(len(samples) - 1, 0))
    for step in range(len(paid)):
        before, after = samples[step], samples[step + 1]
        gathered = after.vespene_collection_rate * (after.loop - before.loop) / income_loops
        paid[step] = gathered - (_booked_gas(after) - _booked_gas(before))
    kept = np.where(paid > NOISE, paid, 0)
    for step in range(len(paid)):
        if paid[step] < -NOISE:
            _refund(kept[:step], -paid[step])
    return paid, kept


@njit(cache=True, nogil=True)
def _booked_gas(sample: np.record) -> int:
    return int(
        sample["vespene_current"]
        + sample["vespene_used_in_progress_army"]
        + sample["vespene_used_in_progress_economy"]
        + sample["vespene_used_in_progress_technology"]
        + sample["vespene_used_current_army"]
        + sample["vespene_used_current_economy"]
        + sample["vespene_used_current_technology"]
        + sample["vespene_lost_army"]
        + sample["vespene_lost_economy"]
        + sample["vespene_lost_technology"]
    )


_LONGEST_WAIT = 10  # Samples that an order may spend in a queue.


@njit(cache=True, nogil=True)
def _refund(kept: NDArray[np.float64], amount: float) -> None:
    """Take gas that came back from the last payment of that size, or else from the last ones."""
    recent = range(len(kept) - 1, max(len(kept) - _LONGEST_WAIT, 0) - 1, -1)
    for step in recent:
        if kept[step] and abs(kept[step] - amount) < NOISE:
            kept[step] = 0
            return
    for step in recent:
        if amount < NOISE:
            return
        taken = min(kept[step], amount)
        kept[step] -= taken
        amount -= taken
