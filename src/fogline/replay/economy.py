"""The game's own statistics, as rows of `economy`."""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import short_kernel
from fogline.replay.tracker import FOOD_SCALE
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.patches import income_loops_in
from fogline.rules.supply import MAX_SUPPLY
from fogline.tables import ECONOMY

_SAMPLE = np.dtype(
    [(name, np.float64 if name == "supply_used" else np.int64) for name in ECONOMY.names()[1:]]
)
_MOST_WORKERS = 10_000


def economy_rows(samples: NDArray[np.void], base_build: int) -> NDArray[np.void]:
    """From STATISTICS records, in the order of player and time."""
    rows = np.empty(len(samples), _SAMPLE)
    count = _convert(samples, 60 * LOOPS_PER_SECOND / income_loops_in(base_build), rows)
    return rows[:count]


@short_kernel
def _convert(samples: NDArray[np.void], income_scale: float, rows: NDArray[np.void]) -> int:
    count = 0
    for sample in samples:
        if count and (rows[count - 1].player, rows[count - 1].loop) == (sample.player, sample.loop):
            continue  # The game takes one more when a player leaves.
        row = rows[count]
        row.player, row.loop = sample.player, sample.loop
        row.supply_used = sample.food_used / FOOD_SCALE
        row.supply_cap = min(sample.food_made // FOOD_SCALE, MAX_SUPPLY)
        row.workers = min(sample.workers_active_count, _MOST_WORKERS)
        row.minerals, row.gas = sample.minerals_current, sample.vespene_current
        row.mineral_income = round(sample.minerals_collection_rate * income_scale)
        row.gas_income = round(sample.vespene_collection_rate * income_scale)
        row.army_value = sample.minerals_used_active_forces + sample.vespene_used_active_forces
        row.army_lost = sample.minerals_lost_army + sample.vespene_lost_army
        row.economy_lost = sample.minerals_lost_economy + sample.vespene_lost_economy
        row.technology_lost = sample.minerals_lost_technology + sample.vespene_lost_technology
        count += 1
    return count
