"""Who was selected when each order was given."""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, int64, kernel
from fogline.replay.commands import (
    APPEND,
    CLEAR,
    GROUP,
    KEEP_LISTED,
    RECALL,
    SELECT,
    SELECTION,
    STEAL_APPEND,
)
from fogline.vision.arrays import Ints, Records

_MAX_SELECTED = 512
_SPARE = SELECTION + 1


def replay_selections(
    events: Records, rows: Ints, wanted: NDArray[np.bool_], items: Ints, selected: Ints
) -> tuple[Ints, Ints, int]:
    """Play the `rows` of `events`, which are one user's, and note the selection at `wanted` ones.

    Returns where each row's tags start in `selected`, the size of the selection after each row,
    and the room that the tags take. If that is more than `selected` has, the rest are left out.

    Every group is sorted by tag and keeps its dead, since that is what masks count places in.
    """
    groups = np.empty((_SPARE + 1, _MAX_SELECTED), np.int64)
    sizes, marks = np.zeros(_SPARE + 1, np.int64), np.zeros(_MAX_SELECTED, np.int64)
    firsts, counts = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64)
    used = _play(events, rows, wanted, items, selected, groups, sizes, marks, firsts, counts)
    return firsts, counts, used


@kernel
def _play(
    events: Records,
    rows: Ints,
    wanted: NDArray[np.bool_],
    items: Ints,
    selected: Ints,
    groups: Ints,
    sizes: Ints,
    marks: Ints,
    firsts: Ints,
    counts: Ints,
) -> int:
    first, used, is_noted = 0, 0, False
    for place in range(len(rows)):
        event = events[rows[place]]
        if wanted[place] and not is_noted:
            first, is_noted = used, True
            used += sizes[SELECTION]
            for i in range(min(used, len(selected)) - first):
                selected[first + i] = groups[SELECTION, i]
        elif event.kind in (SELECT, GROUP) and 0 <= event.group <= SELECTION:
            source = target = event.group
            if event.kind == GROUP and event.action == RECALL:
                target = SELECTION
            elif event.kind == GROUP and event.action not in (APPEND, STEAL_APPEND):
                source = _SPARE  # Which is empty. What is stolen leaves by events of its own.
            is_noted &= target != SELECTION

            added = max(event.first + event.listed, 0)
            for i in range(max(event.first, 0), min(added, len(items))):
                if 0 <= items[i] < _MAX_SELECTED:
                    marks[items[i]] = place + 1
            size = int64(0)
            for i in range(sizes[source]):
                if (marks[i] == place + 1) == (event.mask == KEEP_LISTED):
                    groups[target, size] = groups[source, i]
                    size += 1
            if event.kind == SELECT:
                for i in range(added, min(added + event.added, len(items))):
                    size = _insert(groups, target, size, items[i])
            elif event.action not in (RECALL, CLEAR):
                for i in range(sizes[SELECTION]):
                    size = _insert(groups, target, size, groups[SELECTION, i])
            sizes[target] = size
        firsts[place], counts[place] = first, sizes[SELECTION]
    return used


@inner
def _insert(groups: Ints, group: int, size: int, tag: int) -> int:
    place = size
    while place > 0 and groups[group, place - 1] > tag:
        place -= 1
    if size == _MAX_SELECTED or (place > 0 and groups[group, place - 1] == tag):
        return size
    for i in range(size, place, -1):
        groups[group, i] = groups[group, i - 1]
    groups[group, place] = tag
    return size + 1
