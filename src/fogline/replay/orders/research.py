"""When research began, from its finish, the payment for it, and what Chrono Boost can save.

Each possible start gets a prior from how long the research would then have taken, and a
likelihood from the gas that was paid between the samples around it.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, int64, short_kernel
from fogline.replay.orders.facts import RESEARCH
from fogline.replay.orders.payments import NOISE
from fogline.replay.tracker import ABSENT

# Priors of single starts.
_BY_WHOLE_BOOSTS = np.array([1, 0.8, 0.5, 0.15, 0.02])  # By their number.
_BY_RECORDED_BOOSTS = 30.0
_AT_ONCE = 0.08  # For a start just after the building was ready or the gas was there.
_REACTION_LOOPS = 30
# Priors of each loop in a range.
_BY_PART_OF_A_BOOST = 1 / 1000
_BY_OTHER_RULES, _BY_OTHER_RULES_IN_NEW_BUILDS = 1 / 50_000, 1 / 5000
_OTHER_SHARES = (0.5, 1.5)  # Of the usual time: what other rules may make of it.
_EARLY_BOOST_LOOPS = 12  # A boost is often cast a moment before the research, or on another's end.

# Likelihoods of what was paid, given that the research was ordered then.
_JUST_ITS_COST, _MORE, _CAME_BACK, _LESS, _NOTHING = 1.0, 0.3, 0.15, 0.03, 0.004

_START = np.dtype([("loop", np.int64), ("prior", np.float64)])


def date_research(
    pieces: NDArray[np.void],
    facts: NDArray[np.void],
    payments: NDArray[np.void],
    boosts: NDArray[np.void],
    boost_speed: float,
    saved_loops: int,
) -> None:
    """Fill in `ordered_loop` for one player's finished research, and take it out of `payments`.

    `boosts` are USE records of the player's Chrono Boosts, and may be missing.
    """
    claims = np.full(len(pieces), ABSENT)
    room = np.empty(len(_BY_WHOLE_BOOSTS) + len(pieces), _START)
    _date(pieces, facts, payments, boosts, boost_speed, saved_loops, claims, room)


@short_kernel
def _date(
    pieces: NDArray[np.void],
    facts: NDArray[np.void],
    payments: NDArray[np.void],
    boosts: NDArray[np.void],
    boost_speed: float,
    saved_loops: int,
    claims: NDArray[np.int64],
    room: NDArray[np.void],
) -> None:
    """`claims` gets the step in which each was paid for. `room` is for one's likely starts."""
    # In the second round each knows which payments all the others have claimed.
    for _ in range(2):
        for row in range(len(pieces)):
            research, fact = pieces[row], facts[pieces[row].piece]
            if fact.account != RESEARCH:
                continue
            _claim(payments, claims[row], -fact.gas)
            speed = boost_speed if fact.is_boostable else 1.0
            starts = room[: _likely_starts(pieces, row, fact, boosts, speed, saved_loops, room)]
            possible, previous_finish = _preconditions(pieces, row, facts, starts)
            if previous_finish != ABSENT:
                research.ordered_loop = previous_finish
                claims[row] = _last_payment(payments, fact.gas, previous_finish)
            else:
                research.ordered_loop, claims[row] = _likeliest_start(
                    research.done_loop, fact, starts, possible, payments, speed
                )
            _claim(payments, claims[row], fact.gas)


@inner
def _claim(payments: NDArray[np.void], step: int, gas: int) -> None:
    if step != ABSENT:
        payments[step].paid -= gas
        payments[step].kept -= gas


@inner
def _likely_starts(
    pieces: NDArray[np.void],
    row: int,
    fact: np.record,
    boosts: NDArray[np.void],
    speed: float,
    saved_loops: int,
    starts: NDArray[np.void],
) -> int:
    """Write each start that whole boosts or the recorded ones would give. Returns their number."""
    done, loops = pieces[row].done_loop, fact["loops"]
    throughout = done - round(loops / speed)
    count = _add_start(starts, int64(0), done - loops, 1.0)
    if speed == 1:
        return count
    if not saved_loops:
        return _add_start(starts, count, throughout, 1.0)
    for whole_boosts in range(1, len(_BY_WHOLE_BOOSTS)):
        start = done - loops + whole_boosts * saved_loops
        if start <= throughout:
            count = _add_start(starts, count, start, _BY_WHOLE_BOOSTS[whole_boosts])
    if len(boosts):
        # The replay does not say which of two Forges did the work.
        for maker in pieces[:row]:
            is_standing = maker.end_loop == ABSENT or maker.end_loop >= done
            if maker.piece == fact["maker"] and maker.done_loop != ABSENT and is_standing:
                start = _start_under_boosts(done, loops, maker.tag, boosts, speed, saved_loops)
                if start >= maker.done_loop - 1:
                    count = _add_start(starts, count, start, _BY_RECORDED_BOOSTS)
    return count


@inner
def _add_start(starts: NDArray[np.void], count: int, loop: int, prior: float) -> int:
    starts[count].loop, starts[count].prior = loop, prior
    return count + 1


@inner
def _start_under_boosts(
    done: int, loops: int, building: int, boosts: NDArray[np.void], speed: float, saved_loops: int
) -> int:
    """Go back from the finish, through the building's boosts, until all the work is undone."""
    duration = saved_loops / (speed - 1)
    moment, work = float(done), float(loops)
    for i in range(len(boosts) - 1, -1, -1):
        if boosts[i].target != building or boosts[i].loop >= moment:
            continue
        boost_end = min(boosts[i].loop + duration, moment)
        if moment - boost_end >= work:
            break
        work -= moment - boost_end
        boosted = min(boost_end - boosts[i].loop, work / speed)
        moment, work = boost_end - boosted, work - boosted * speed
    return round(moment - work)


@inner
def _preconditions(
    pieces: NDArray[np.void], row: int, facts: NDArray[np.void], starts: NDArray[np.void]
) -> tuple[int, int]:
    """When the research first became possible, and the finish that it was queued behind, if any."""
    fact = facts[pieces[row].piece]
    built = level_before = previous_finish = ABSENT
    for other in pieces[:row]:
        if other.piece == fact.maker and other.done_loop != ABSENT:
            built = other.done_loop if built == ABSENT else min(built, other.done_loop)
        elif other.piece == fact.after:
            level_before = other.done_loop
        elif other.tag == ABSENT and facts[other.piece].maker == fact.maker:
            for start in starts:
                if 0 <= other.done_loop - start.loop <= 2:
                    previous_finish = other.done_loop
    return max(built, level_before), previous_finish


@inner
def _likeliest_start(
    done: int,
    fact: np.record,
    starts: NDArray[np.void],
    possible: int,
    payments: NDArray[np.void],
    speed: float,
) -> tuple[int, int]:
    """The start, and the step between samples in which it was paid for, or ABSENT."""
    loops, cost = fact["loops"], fact["gas"]
    unboosted, throughout = done - loops, done - round(loops / speed)
    earliest = max(done - round(_OTHER_SHARES[1] * loops), possible - 1, 1)
    latest = done - round(_OTHER_SHARES[0] * loops)
    by_other_rules = _BY_OTHER_RULES_IN_NEW_BUILDS if fact["is_new"] else _BY_OTHER_RULES
    best, best_step, best_weight = max(unboosted, 1), ABSENT, 0.0
    for step in range(len(payments)):
        payment = payments[step]
        first, end = max(payment.start_loop, earliest), min(payment.end_loop, latest + 1)
        if first >= end:
            continue
        # Having the gas comes first. The margin is for the trips that are under way.
        lacking = cost - payment.bank - NOISE / 2
        ready = possible
        if 0 < lacking < payment.gathered:
            share = lacking / payment.gathered
            ready = max(ready, payment.start_loop + int(share * (end - payment.start_loop)))

        weight, start, strongest = by_other_rules * (end - first), (first + end) // 2, 0.0
        low, high = max(first, unboosted, ready), min(end, throughout)
        if low < high:
            strongest, start = _BY_PART_OF_A_BOOST * (high - low), (low + high) // 2
            if ready + _REACTION_LOOPS >= low:
                strongest += _AT_ONCE
                start = min(start, low + _REACTION_LOOPS * 3 // 2)
            weight += strongest
            strongest /= 2  # No one start is near more than about half of the range.
        for likely in starts:
            loop, prior = likely.loop, likely.prior
            if loop > unboosted and end <= loop < end + _EARLY_BOOST_LOOPS:
                loop, prior = end - 1, prior / 5
            if first <= loop < end:
                weight += prior
                if prior > strongest:
                    strongest, start = prior, loop
        weight *= _likelihood(payment.paid, payment.kept, cost)
        if weight > best_weight:
            best, best_step, best_weight = start, step, weight
    return best, best_step


@inner
def _last_payment(payments: NDArray[np.void], gas: int, by_loop: int) -> int:
    for step in range(len(payments) - 1, -1, -1):
        if payments[step].start_loop <= by_loop and payments[step].kept > gas - NOISE:
            return step
    return ABSENT


@inner
def _likelihood(paid: float, kept: float, cost: int) -> float:
    if abs(kept - cost) < NOISE:
        return _JUST_ITS_COST
    if kept > cost:
        return _MORE
    if paid > cost - NOISE:
        return _CAME_BACK
    return _LESS if abs(paid) > NOISE else _NOTHING
