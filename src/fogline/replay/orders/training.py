"""When units began their training, from their births and the resources in progress.

A unit is first taken to have needed its usual time, or to have followed the one before it in its
building. Each statistics sample then says what was in production at that moment, and where that is
less than we count, some units must have begun later and been boosted.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, int64, short_kernel
from fogline.replay.orders.facts import ARMY, ECONOMY
from fogline.replay.tracker import ABSENT, MAX_UNIT_INDEX

_ARMY_MINERALS, _ARMY_GAS, _ECONOMY_MINERALS = range(3)
_IN_PROGRESS = (
    "minerals_used_in_progress_army",
    "vespene_used_in_progress_army",
    "minerals_used_in_progress_economy",
)
_ADD, _REMOVE = int64(1), int64(-1)
_MOST_CANDIDATES = 8  # Every subset of these is tried.
_SHORTEST_SHARE = 1 / 3  # Of the usual time: a boosted Gateway with Warp Gate, from 5.0.16 on.

# A unit that may have begun later than we think, how unlikely that is, and what it costs.
_CANDIDATE = np.dtype([("row", np.int64), ("penalty", np.float64), ("costs", np.int64, 3)])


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
    last_births = np.zeros((MAX_UNIT_INDEX, 2), np.int32)  # A Reactor trains two at once.
    trained, free_since = np.zeros((2, len(pieces)), np.int64)
    trained = trained[: _date_by_usual_time(pieces, facts, last_births, trained, free_since)]
    unexplained = _unexplained_production(pieces, samples, facts)
    candidates = np.empty(_MOST_CANDIDATES, _CANDIDATE)
    _correct(
        pieces,
        trained,
        free_since,
        samples,
        unexplained,
        facts,
        boost_speed,
        saved_loops,
        candidates,
    )


@short_kernel
def _correct(
    pieces: NDArray[np.void],
    trained: NDArray[np.int64],
    free_since: NDArray[np.int64],
    samples: NDArray[np.void],
    unexplained: NDArray[np.int64],
    facts: NDArray[np.void],
    boost_speed: float,
    saved_loops: int,
    candidates: NDArray[np.void],
) -> None:
    """Move the starts of the `trained` rows so that they account for what is `unexplained`."""
    for sample in range(len(samples) - 1):
        missing = unexplained[sample]
        if missing[0] >= 0 and missing[1] >= 0 and missing[2] >= 0:
            continue
        loop, next_loop = samples[sample].loop, samples[sample + 1].loop
        count = _list_candidates(pieces, trained, facts, loop, boost_speed, candidates)
        begun_later = _best_subset(candidates[:count], missing)
        for i in range(count):
            if begun_later >> i & 1:
                unit = pieces[candidates[i].row]
                fact = facts[unit.piece]
                _book(missing, fact, _ADD)
                unit.ordered_loop = _boosted_start(
                    unit.done_loop, fact.loops, loop, next_loop, boost_speed, saved_loops
                )
    for sample in range(len(samples) - 1, 0, -1):
        if unexplained[sample, _ARMY_MINERALS] > 0 or unexplained[sample, _ECONOMY_MINERALS] > 0:
            _begin_one_earlier(pieces, trained, free_since, facts, samples, unexplained, sample)


def _unexplained_production(
    pieces: NDArray[np.void], samples: NDArray[np.void], facts: NDArray[np.void]
) -> NDArray[np.int64]:
    """What the game counts in production and `pieces` do not, at each sample.

    The columns are the army's minerals, the army's gas and the economy's minerals.
    """
    until = np.where(pieces["done_loop"] == ABSENT, pieces["end_loop"], pieces["done_loop"])
    first, end = np.searchsorted(samples["loop"], (pieces["ordered_loop"], until), "right")
    changes = np.zeros((len(samples) + 1, 3), np.int64)
    _book_production(pieces, until, first, end, facts, changes)
    reported = np.column_stack([samples[name] for name in _IN_PROGRESS])
    return reported - changes[:-1].cumsum(axis=0)


@short_kernel
def _book_production(
    pieces: NDArray[np.void],
    until: NDArray[np.int64],
    first: NDArray[np.int64],
    end: NDArray[np.int64],
    facts: NDArray[np.void],
    changes: NDArray[np.int64],
) -> None:
    """Each piece is in production `until` a loop, which is from sample `first` to before `end`."""
    for row, piece in enumerate(pieces):
        if piece.ordered_loop == ABSENT or piece.ordered_loop == until[row]:
            continue
        _book(changes[first[row]], facts[piece.piece], _ADD)
        if until[row] != ABSENT:
            _book(changes[end[row]], facts[piece.piece], _REMOVE)


@inner
def _book(amounts: NDArray[np.int64], fact: np.record, sign: int) -> None:
    if fact["account"] == ARMY:
        amounts[_ARMY_MINERALS] += sign * fact["minerals"]
        amounts[_ARMY_GAS] += sign * fact["gas"]
    elif fact["account"] == ECONOMY:
        amounts[_ECONOMY_MINERALS] += sign * fact["minerals"]


@short_kernel
def _date_by_usual_time(
    pieces: NDArray[np.void],
    facts: NDArray[np.void],
    last_births: NDArray[np.int32],
    trained: NDArray[np.int64],
    free_since: NDArray[np.int64],
) -> int:
    """Write the rows of the `trained` units, and for each row when its maker was last free.

    Returns the number of trained units.
    """
    count = 0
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
    return count


@inner
def _list_candidates(
    pieces: NDArray[np.void],
    trained: NDArray[np.int64],
    facts: NDArray[np.void],
    loop: int,
    boost_speed: float,
    candidates: NDArray[np.void],
) -> int:
    """Write the units that we count in production at `loop`, but that may have begun after it."""
    count = 0
    for row in trained:
        unit, fact = pieces[row], facts[pieces[row].piece]
        if not unit.ordered_loop < loop <= unit.done_loop - _SHORTEST_SHARE * fact.loops:
            continue
        share_left = (unit.done_loop - loop) / fact.loops
        fastest = 1 / boost_speed if fact.is_boostable else 1
        # More than a boost can do takes a patch that we do not know.
        candidates[count].row = row
        candidates[count].penalty = 1 - share_left + (1 if share_left < fastest else 0)
        costs = candidates[count].costs[:]
        costs[0] = costs[1] = costs[2] = 0
        _book(costs, fact, _ADD)
        count += 1
        if count == len(candidates):
            break
    return count


@inner
def _best_subset(candidates: NDArray[np.void], unexplained: NDArray[np.int64]) -> int:
    """A bit for each of the units that together best explain an excess in what we count."""
    best, least_misfit = 0, np.inf
    for subset in range(1 << len(candidates)):
        army, gas, economy = unexplained[0], unexplained[1], unexplained[2]
        penalty = 0.0
        for i in range(len(candidates)):
            if subset >> i & 1:
                costs = candidates[i].costs
                army, gas, economy = army + costs[0], gas + costs[1], economy + costs[2]
                penalty += candidates[i].penalty
        misfit = abs(army) + abs(gas) + abs(economy) + penalty
        if misfit < least_misfit:
            best, least_misfit = subset, misfit
    return best


@inner
def _boosted_start(
    done: int, usual_loops: int, earliest: int, before: int, boost_speed: float, saved_loops: int
) -> int:
    """A start between two samples: that of a whole boost or of a boost throughout, if it fits."""
    throughout = done - round(usual_loops / boost_speed)
    for start in (min(done - usual_loops + saved_loops, throughout), throughout):
        if earliest <= start < before:
            return start
    return (earliest + min(before, done)) // 2


@inner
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
            _book(missing, fact, _REMOVE)
