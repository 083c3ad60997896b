"""When each piece was ordered, and at what supply. `docs/orders.md` describes the method."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fogline.replay.orders.facts import facts_in
from fogline.replay.orders.payments import find_payments
from fogline.replay.orders.research import date_research
from fogline.replay.orders.training import date_training
from fogline.replay.orders.unfinished import as_lives, unfinished_research
from fogline.replay.tracker import join_records
from fogline.rules.patches import chrono_boost_in, income_loops_in
from fogline.rules.supply import SupplyHistory, supply_costs


def date_orders(
    pieces: NDArray[np.void],
    samples: Mapping[int, NDArray[np.void]],
    research_commands: Mapping[int, Mapping[int, int]],
    base_build: int,
) -> NDArray[np.void]:
    """LIFE records with every `ordered_loop` and `supply`, followed by unfinished research.

    `samples` has each player's STATISTICS, and `research_commands` their `last_research_commands`.
    The commands serve only to name unfinished research, and the game's supply figure is not read.
    """
    facts, boost = facts_in(base_build), chrono_boost_in(base_build)
    research = []
    for player, own_samples in samples.items():
        rows = np.flatnonzero(pieces["player"] == player)
        own = pieces.take(rows)
        date_training(own, own_samples, facts, boost.speed, boost.saved_loops)
        paid, kept = find_payments(own_samples, income_loops_in(base_build))
        date_research(own, own_samples, facts, (paid, kept), boost.speed, boost.saved_loops)
        pieces["ordered_loop"][rows] = own["ordered_loop"]
        orders = unfinished_research(own, research_commands[player], own_samples, paid, facts)
        research += [(player, *order) for order in orders]
    if research:
        pieces = join_records([pieces, as_lives(research)])

    players, ordered = pieces["player"], pieces["ordered_loop"]
    costs = supply_costs(base_build)[pieces["piece"]]
    history = SupplyHistory.of(players, costs, ordered, pieces["start_loop"], pieces["end_loop"])
    pieces["supply"] = history.shown_before(players, ordered)
    return pieces
