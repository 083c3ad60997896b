"""Payments for research, found in the gas that leaves a player's books.

The game's statistics book every piece, but no research. So between two samples, the gas that was
gathered and is neither in the bank nor in a piece was spent on research. It may also have gone to
a unit in a queue or a building that is not yet placed, but that gas comes back when they begin.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, short_kernel

NOISE = 20
"""Income is known only as a rate, which is this much gas off at most between two samples."""
_LONGEST_WAIT = 10  # Samples that an order may spend in a queue.

PAYMENT = np.dtype(
    [(column, np.int64) for column in ("start_loop", "end_loop", "bank")]
    + [(column, np.float64) for column in ("gathered", "paid", "kept")]
)
"""The gas of one step from a sample to the next: what was in the bank at its start, what was
gathered, what left the books, and how much of that never came back."""


def find_payments(samples: NDArray[np.void], income_loops: int) -> NDArray[np.void]:
    """PAYMENT records from one player's STATISTICS."""
    payments = np.empty(max(len(samples) - 1, 0), PAYMENT)
    _balance(samples, income_loops, payments)
    return payments


@short_kernel
def _balance(samples: NDArray[np.void], income_loops: int, payments: NDArray[np.void]) -> None:
    for step in range(len(payments)):
        before, after, payment = samples[step], samples[step + 1], payments[step]
        payment.start_loop, payment.end_loop = before.loop, after.loop
        payment.bank = before.vespene_current
        payment.gathered = after.vespene_collection_rate * (after.loop - before.loop) / income_loops
        payment.paid = payment.gathered - (_booked_gas(after) - _booked_gas(before))
        payment.kept = payment.paid if payment.paid > NOISE else 0
        if payment.paid < -NOISE:
            _refund(payments[max(step - _LONGEST_WAIT, 0) : step], -payment.paid)


@inner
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


@inner
def _refund(recent: NDArray[np.void], amount: float) -> None:
    """Take gas that came back from the last payment of that size, or else from the last ones."""
    for step in range(len(recent) - 1, -1, -1):
        if recent[step].kept and abs(recent[step].kept - amount) < NOISE:
            recent[step].kept = 0
            return
    for step in range(len(recent) - 1, -1, -1):
        if amount < NOISE:
            return
        taken = min(recent[step].kept, amount)
        recent[step].kept -= taken
        amount -= taken
