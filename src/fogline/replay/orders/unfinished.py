"""Research that was paid for and never finished, which only the player's commands can name."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fogline.replay.lives import CANCELLED, DESTROYED, LIFE
from fogline.replay.orders.payments import NOISE
from fogline.replay.tracker import ABSENT


def unfinished_research(
    pieces: NDArray[np.void],
    commands: Mapping[int, int],
    payments: NDArray[np.void],
    facts: NDArray[np.void],
    end_loop: int,
) -> NDArray[np.void]:
    """LIFE records with no start, tag or place. `commands` is from `last_research_commands`."""
    finished = set(pieces["piece"].tolist())
    orders = sorted(
        (loop, code)
        for code, loop in commands.items()
        if code not in finished and _was_accepted(loop, payments)
    )
    rows = np.full(len(orders), ABSENT, LIFE)
    for row, (loop, code) in zip(rows, orders, strict=True):
        row["player"], row["piece"], row["ordered_loop"] = pieces["player"][0], code, loop
        # Nothing surer than this shows a cancel: a refund may as well be a queued unit's.
        if loop + facts["loops"][code] < end_loop:
            row["end_loop"], row["fate"] = _stop(loop, facts[code], pieces, payments), CANCELLED
    return rows


def _was_accepted(loop: int, payments: NDArray[np.void]) -> bool:
    """A replay records a command even if the game refuses it, as for lack of gas."""
    step = payments["end_loop"].searchsorted(loop, "right")
    return bool(step == len(payments) or payments["paid"][step] > NOISE)


def _stop(ordered: int, fact: np.void, pieces: NDArray[np.void], payments: NDArray[np.void]) -> int:
    """The first refund of its cost or loss of such a building, and at the latest its due time."""
    refunds = payments["end_loop"][np.abs(payments["paid"] + fact["gas"]) < NOISE]
    losses = pieces["end_loop"][(pieces["piece"] == fact["maker"]) & (pieces["fate"] == DESTROYED)]
    signs = np.concatenate([refunds, losses])
    return int(signs[signs > ordered].min(initial=ordered + fact["loops"]))
