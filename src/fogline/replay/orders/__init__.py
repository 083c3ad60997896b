"""When each piece was ordered. `docs/orders.md` describes the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.replay.orders.abilities import chrono_boosts, last_research_commands
from fogline.replay.orders.facts import facts_in
from fogline.replay.orders.payments import find_payments
from fogline.replay.orders.research import date_research
from fogline.replay.orders.training import date_training
from fogline.replay.orders.unfinished import unfinished_research
from fogline.replay.tracker import join_records
from fogline.rules.patches import chrono_boost_in, income_loops_in


@dataclass(frozen=True)
class PlayerRecord:
    """What a replay holds about one player, apart from their pieces."""

    player: int
    race: str
    samples: NDArray[np.void]
    """STATISTICS records."""
    uses: NDArray[np.void]
    """USE records, which are missing unless the game stream was read."""


def date_orders(
    pieces: NDArray[np.void], players: Sequence[PlayerRecord], base_build: int, end_loop: int
) -> NDArray[np.void]:
    """LIFE records with every `ordered_loop`, followed by unfinished research.

    Neither the game's supply figure nor the command of a finished research is read, so both can
    check the result.
    """
    facts, boost = facts_in(base_build), chrono_boost_in(base_build)
    parts = [pieces]
    for record in players:
        rows = np.flatnonzero(pieces["player"] == record.player)
        own = pieces.take(rows)
        date_training(own, record.samples, facts, boost.speed, boost.saved_loops)
        payments = find_payments(record.samples, income_loops_in(base_build))
        boosts = chrono_boosts(record.uses, own)
        date_research(own, facts, payments, boosts, boost.speed, boost.saved_loops)
        pieces["ordered_loop"][rows] = own["ordered_loop"]
        if commands := last_research_commands(record.uses, record.race, base_build):
            parts.append(unfinished_research(own, commands, payments, facts, end_loop))
    return join_records(parts) if len(parts) > 1 else pieces
