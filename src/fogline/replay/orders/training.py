"""When units began their training, from their births and the resources in progress.

A unit is first taken to have needed its usual time, or to have followed the one before it in its
building. Each statistics sample then says what was in production at that moment, and where that is
less than we count, some units must have begun later and been boosted.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.replay.orders.facts import ARMY, ECONOMY
from fogline.replay.tracker import ABSENT, MAX_UNIT_INDEX

_ARMY_MINERALS, _ARMY_GAS, _ECONOMY_MINERALS = range(3)
_MOST_IN_DOUBT = 8  # Every subset of these is tried.
_SHORTEST_SHARE = 1 / 3  # Of the usual time: a boosted Gateway with Warp Gate, from 5.0.16 on.


@njit(cache=True)
def date_training(
    pieces: NDArray[np.void],
    samples: NDArray[np.void],
    facts: NDArray[np.void],
    boost_speed: float,
    saved_loops: int,
) -> None:
    """Fill in `ordered_loop` for one player's units and morphed buildings, where it is ABSENT.

    `pieces` are LIFE records in the order of time, and `samples` the player's STATISTICS.
    """
    trained, free_since = _date_by_usual_time(pieces, facts)
    unexplained = _unexplained_production(pieces, samples, facts)
    for sample in range(len(samples) - 1):
        if not (unexplained[sample, 0] or unexplained[sample, 1] or unexplained[sample, 2]):
            continue
        loop, next_loop = samples[sample].loop, samples[sample + 1].loop
        for row in _begun_later(pieces, trained, facts, loop, unexplained[sample], boost_speed):
            unit, fact = pieces[row], facts[pieces[row].piece]
            _book(unexplained[sample], fact, 1)
            unit.ordered_loop = _boosted_start(
                unit.done_loop, fact.loops, loop, next_loop, boost_speed, saved_loops
            )
    for sample in range(len(samples) - 1, 0, -1):
        if unexplained[sample, _ARMY_MINERALS] > 0 or unexplained[sample, _ECONOMY_MINERALS] > 0:
            _begin_one_earlier(pieces, trained, free_since, facts, samples, unexplained, sample)


@njit(cache=True)
def _unexplained_production(
    pieces: NDArray[np.void], samples: NDArray[np.void], facts: NDArray[np.void]
) -> NDArray[np.int64]:
    """What the game counts in production and `pieces` do not, at each sample.

    The columns are the army's minerals, the army's gas and the economy's minerals.
    """
    loops = samples["loop"].copy()
    changes = np.zeros((len(samples) + 1, 3), np.int64)
    for piece in pieces:
        until = piece.end_loop if piece.done_loop == ABSENT else piece.done_loop
        if piece.ordered_loop in (ABSENT, until):
            continue
        _book(changes[np.searchsorted(loops, piece.ordered_loop + 1)], facts[piece.piece], 1)
        if until != ABSENT:
            _book(changes[np.searchsorted(loops, until + 1)], facts[piece.piece], -1)
    unexplained = np.empty((len(samples), 3), np.int64)
    counted = np.zeros(3, np.int64)
    for row, sample in enumerate(samples):
        for column in range(3):
            counted[column] += changes[row, column]
        unexplained[row, 0] = sample.minerals_used_in_progress_army - counted[0]
        unexplained[row, 1] = sample.vespene_used_in_progress_army - counted[1]
        unexplained[row, 2] = sample.minerals_used_in_progress_economy - counted[2]
    return unexplained


@njit(cache=True, inline="always")
def _book(amounts: NDArray[np.int64], fact: np.record, sign: int) -> None:
    if fact["account"] == ARMY:
        amounts[_ARMY_MINERALS] += sign * fact["minerals"]
        amounts[_ARMY_GAS] += sign * fact["gas"]
    elif fact["account"] == ECONOMY:
        amounts[_ECONOMY_MINERALS] += sign * fact["minerals"]


@njit(cache=True)
def _date_by_usual_time(
    pieces: NDArray[np.void], facts: NDArray[np.void]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Returns the rows of the trained units, and for each row when its maker was last free."""
    last_births = np.zeros((MAX_UNIT_INDEX, 2), np.int32)  # A Reactor trains two at once.
    trained, count = np.empty(len(pieces), np.int64), 0
    free_since = np.zeros(len(pieces), np.int64)
    for row, piece in enumerate(pieces):
        fact = facts[piece.piece]
        if piece.ordered_loop != ABSENT or piece.tag == ABSENT:
            continue
        start = max(piece.done_loop - fact.loops, 1)
        if piece.maker >= 0 and fact.is_trained:
            births = last_births[piece.maker]
            free_since[row] = births[0] if fact.is_boostable else births[1]
            # The next in a queue does its first loop's work in the loop of the birth before.
            if start + 1 in (births[0], births[1]):
                free_since[row] = start + 1
            if free_since[row] <= piece.done_loop - _SHORTEST_SHARE * fact.loops:
                start = max(start, free_since[row])
            births[0], births[1] = piece.done_loop, births[0]
        piece.ordered_loop = start
        if fact.is_trained:
            trained[count] = row
            count += 1
    return trained[:count], free_since


@njit(cache=True)
def _begun_later(
    pieces: NDArray[np.void],
    trained: NDArray[np.int64],
    facts: NDArray[np.void],
    loop: int,
    unexplained: NDArray[np.int64],
    boost_speed: float,
) -> NDArray[np.int64]:
    """The units that we count in production at `loop`, and that best explain an excess there."""
    rows = np.empty(_MOST_IN_DOUBT, np.int64)
    if unexplained.min() >= 0:
        return rows[:0]
    costs, doubts, count = np.zeros((_MOST_IN_DOUBT, 3), np.int64), np.empty(_MOST_IN_DOUBT), 0
    for row in trained:
        unit, fact = pieces[row], facts[pieces[row].piece]
        if not unit.ordered_loop < loop <= unit.done_loop - _SHORTEST_SHARE * fact.loops:
            continue
        share_left = (unit.done_loop - loop) / fact.loops
        fastest = 1 / boost_speed if fact.is_boostable else 1
        # More than a boost can do takes a patch that we do not know.
        doubts[count] = 1 - share_left + (share_left < fastest)
        rows[count] = row
        _book(costs[count], fact, 1)
        count += 1
        if count == _MOST_IN_DOUBT:
            break
    best, least_misfit = 0, np.inf
    for subset in range(1 << count):
        army, gas, economy = unexplained[0], unexplained[1], unexplained[2]
        doubt = 0.0
        for i in range(count):
            if subset >> i & 1:
                army, gas, economy = army + costs[i, 0], gas + costs[i, 1], economy + costs[i, 2]
                doubt += doubts[i]
        misfit = abs(army) + abs(gas) + abs(economy) + doubt
        if misfit < least_misfit:
            best, least_misfit = subset, misfit
    return rows[np.flatnonzero(best >> np.arange(count) & 1)]


@njit(cache=True)
def _boosted_start(
    done: int, usual_loops: int, earliest: int, before: int, boost_speed: float, saved_loops: int
) -> int:
    """A start between two samples: that of a whole boost or of a boost throughout, if it fits."""
    throughout = done - round(usual_loops / boost_speed)
    for start in (min(done - usual_loops + saved_loops, throughout), throughout):
        if earliest <= start < before:
            return start
    return (earliest + min(before, done)) // 2


@njit(cache=True)
def _begin_one_earlier(
    pieces: NDArray[np.void],
    trained: NDArray[np.int64],
    free_since: NDArray[np.int64],
    facts: NDArray[np.void],
    samples: NDArray[np.void],
    unexplained: NDArray[np.int64],
    sample: int,
) -> None:
    """Find a unit that took longer than usual, as after a patch or while its building had no power.

    It is one that we begin just after `sample`, and whose cost is just what is missing there.
    """
    loop, earlier = samples[sample].loop, samples[sample - 1].loop
    for row in trained:
        unit, fact, missing = pieces[row], facts[pieces[row].piece], unexplained[sample]
        if not free_since[row] < loop <= unit.ordered_loop < 2 * loop - earlier:
            continue
        is_army = (missing[_ARMY_MINERALS], missing[_ARMY_GAS]) == (fact.minerals, fact.gas)
        if is_army if fact.account == ARMY else missing[_ECONOMY_MINERALS] == fact.minerals:
            follows = free_since[row] >= earlier
            unit.ordered_loop = free_since[row] if follows else (earlier + loop) // 2
            _book(missing, fact, -1)
