"""When research began, from its finish, the payment for it, and what Chrono Boost can save.

Each possible start gets a prior from how long the research would then have taken, and a
likelihood from the gas that was paid between the samples around it.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.orders.facts import RESEARCH
from fogline.replay.orders.payments import NOISE
from fogline.replay.tracker import ABSENT

# Priors. A time that is cut by whole boosts, or by none, weighs 1.
_PART_OF_A_BOOST = 1 / 500  # For each loop at which a boost that was cut short would put the start.
_UNKNOWN_PATCH = 1 / 20_000  # For each loop at which only other rules would put it.
_AT_ONCE = 0.5  # For a start in the first seconds in which it was possible.
_AT_ONCE_LOOPS = 60
_UNKNOWN_SHARES = (0.5, 1.5)  # Of the usual time.

# Likelihoods of what was paid, given that the research was ordered then.
_JUST_ITS_COST, _MORE, _CAME_BACK, _LESS, _NOTHING = 1.0, 0.3, 0.15, 0.03, 0.004


@njit(cache=True, nogil=True)
def date_research(
    pieces: NDArray[np.void],
    samples: NDArray[np.void],
    facts: NDArray[np.void],
    payments: tuple[NDArray[np.float64], NDArray[np.float64]],
    boost_speed: float,
    saved_loops: int,
) -> None:
    """Fill in `ordered_loop` for one player's finished research, and take it out of `payments`."""
    paid, kept = payments
    rows = [row for row in range(len(pieces)) if facts[pieces[row].piece].account == RESEARCH]
    steps = np.full(len(rows), ABSENT)
    # In the second round each knows which payments all the others have claimed.
    for _ in range(2):
        for i, row in enumerate(rows):
            research, fact = pieces[row], facts[pieces[row].piece]
            if steps[i] != ABSENT:
                paid[steps[i]] += fact.gas
                kept[steps[i]] += fact.gas
            speed = boost_speed if fact.is_boostable else 1.0
            research.ordered_loop, steps[i] = _likeliest_start(
                pieces, row, samples, facts, payments, speed, saved_loops
            )
            if steps[i] != ABSENT:
                paid[steps[i]] -= fact.gas
                kept[steps[i]] -= fact.gas


@njit(cache=True, nogil=True)
def _likeliest_start(
    pieces: NDArray[np.void],
    row: int,
    samples: NDArray[np.void],
    facts: NDArray[np.void],
    payments: tuple[NDArray[np.float64], NDArray[np.float64]],
    speed: float,
    saved_loops: int,
) -> tuple[int, int]:
    """The start, and the step between samples in which it was paid for, or ABSENT."""
    done, fact = pieces[row].done_loop, facts[pieces[row].piece]
    unboosted, throughout = done - fact.loops, done - round(fact.loops / speed)
    whole_boosts = np.arange(unboosted, throughout + 1, saved_loops or fact.loops)
    if not saved_loops:
        whole_boosts = np.array([unboosted, throughout])
    possible, queued = _first_chances(pieces, row, facts, whole_boosts)
    if queued != ABSENT:
        return queued, _last_payment(samples, payments[1], fact.gas, queued)

    best, best_step, best_weight = max(unboosted, 1), ABSENT, 0.0
    earliest = max(done - round(_UNKNOWN_SHARES[1] * fact.loops), possible, 1)
    latest = done - round(_UNKNOWN_SHARES[0] * fact.loops)
    for step in range(len(samples) - 1):
        first, end = max(samples[step].loop, earliest), min(samples[step + 1].loop, latest + 1)
        if first >= end:
            continue
        weight, start = 0.0, (first + end) // 2
        # Without a boost's help to tell, take the middle of what boosts allow.
        low, high = max(first, unboosted), min(end, throughout)
        if low < high:
            weight, start = _PART_OF_A_BOOST * (high - low), (low + high) // 2
            if low <= possible + _AT_ONCE_LOOPS // 2 < high:
                weight, start = weight + _AT_ONCE, possible + _AT_ONCE_LOOPS // 2
        for whole in whole_boosts:
            if first <= whole < end:
                weight, start = weight + 1, whole
        weight += _UNKNOWN_PATCH * (end - first)
        weight *= _likelihood(payments[0][step], payments[1][step], fact.gas)
        if weight > best_weight:
            best, best_step, best_weight = start, step, weight
    return best, best_step


@njit(cache=True, nogil=True)
def _first_chances(
    pieces: NDArray[np.void], row: int, facts: NDArray[np.void], starts: NDArray[np.int64]
) -> tuple[int, int]:
    """When the research first became possible, and the one of `starts` that follows in a queue."""
    fact = facts[pieces[row].piece]
    built, level_before, queued = ABSENT, ABSENT, ABSENT
    for other in pieces[:row]:
        if other.piece == fact.maker and other.done_loop != ABSENT:
            built = other.done_loop if built == ABSENT else min(built, other.done_loop)
        elif other.piece == fact.after:
            level_before = other.done_loop
        elif other.tag == ABSENT and facts[other.piece].maker == fact.maker:
            queued = other.done_loop if other.done_loop - 1 in starts else queued
    return max(built, level_before), queued


@njit(cache=True, nogil=True)
def _last_payment(samples: NDArray[np.void], kept: NDArray[np.float64], gas: int, by: int) -> int:
    for step in range(len(kept) - 1, -1, -1):
        if samples[step].loop <= by and kept[step] > gas - NOISE:
            return step
    return ABSENT


@njit(cache=True, nogil=True)
def _likelihood(paid: float, kept: float, cost: int) -> float:
    if abs(kept - cost) < NOISE:
        return _JUST_ITS_COST
    if kept > cost:
        return _MORE
    if paid > cost - NOISE:
        return _CAME_BACK
    return _LESS if abs(paid) > NOISE else _NOTHING
