"""Research that was ordered and never finished, as LIFE records with no start, tag or place."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from fogline.replay.lives import CANCELLED, DESTROYED, LIFE
from fogline.replay.orders.payments import NOISE
from fogline.replay.tracker import ABSENT

Unfinished = tuple[int, int, int, int]
"""The player, the piece's code, when it was ordered, and when it was given up or ABSENT."""

_LEAST_PAYMENT = 25


def as_lives(orders: list[Unfinished]) -> NDArray[np.void]:
    lives = np.full((len(orders), len(LIFE)), ABSENT).view(LIFE)[:, 0]
    if orders:
        lives["player"], lives["piece"], lives["ordered_loop"], lives["end_loop"] = zip(
            *orders, strict=True
        )
        lives["fate"] = np.where(lives["end_loop"] == ABSENT, ABSENT, CANCELLED)
    return lives


def unfinished_research(
    pieces: NDArray[np.void],
    commands: Mapping[int, int],
    samples: NDArray[np.void],
    paid: NDArray[np.float64],
    facts: NDArray[np.void],
) -> Iterator[tuple[int, int, int]]:
    """The code, the order and the end or ABSENT, of research that a player paid for and never got.

    `commands` is from `last_research_commands`, and `paid` from `find_payments`.
    """
    for code in sorted(commands.keys() - set(pieces["piece"].tolist())):
        ordered, cost = commands[code], facts["gas"][code]
        step = max(samples["loop"].searchsorted(ordered, "right") - 1, 0)
        # The game records a command even if it then refuses it.
        if step < len(paid) and paid[step] < min(cost - NOISE, _LEAST_PAYMENT):
            continue
        due = ordered + facts["loops"][code]
        refunds = samples["loop"][step + 2 :][np.abs(paid[step + 1 :] + cost) < NOISE]
        is_lost_maker = (pieces["piece"] == facts["maker"][code]) & (pieces["fate"] == DESTROYED)
        losses = pieces["end_loop"][is_lost_maker & (pieces["end_loop"] > ordered)]
        # A refund may be a queued unit's, and the lost building another. So they date the stop
        # only of research that would else have been finished.
        is_overdue = due < samples["loop"].max(initial=0)
        stop = np.concatenate([refunds, losses]).min(initial=due) if is_overdue else ABSENT
        yield code, ordered, int(stop)
