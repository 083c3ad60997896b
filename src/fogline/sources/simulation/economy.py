"""The statistics of simulated games: counted from their pieces, with a made-up bank."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.rules.clock import LOOPS_PER_SAMPLE, LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES
from fogline.rules.supply import MAX_SUPPLY
from fogline.sources.simulation.timings import NEVER_LOOP

_SUPPLY_GIVEN = {
    **dict.fromkeys(("Pylon", "SupplyDepot", "Overlord"), 8),
    **dict.fromkeys(("Nexus", "CommandCenter"), 15),
    "Hatchery": 6,
}
_WORKER_INCOME, _GEYSER_INCOME, _GEYSER_WORKERS = 55, 160, 3  # Per minute.
_BANK_MINUTES = 0.2  # What the usual bank holds of a minute's income.
_LUCKY_SHARE = 0.3  # Of the samples in which the cap would be full, those with one supply free.
_ACCOUNTS = {
    "army_lost": ("army",),
    "economy_lost": ("worker", "supply", "base", "gas"),
    "technology_lost": ("production", "addon", "tech", "defence"),
}


def draw_economy(
    sides: pl.DataFrame, pieces: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """Rows of `economy`, for dated `pieces` that carry their owner's `row` in `sides`."""
    last_loops = sides["until"].to_numpy() * LOOPS_PER_SECOND
    loops = np.arange(0, last_loops.max() + 1, LOOPS_PER_SAMPLE, dtype=np.int32)
    shape = (sides.height, len(loops) + 1)  # The last column takes what never happens.
    codes = pieces["piece"].cast(pl.Enum(list(PIECES))).to_physical().to_numpy()
    first_cells = pieces["row"].to_numpy().astype(np.int64) * shape[1]
    cells = {
        moment: first_cells + loops.searchsorted(pieces[f"{moment}_loop"].fill_null(NEVER_LOOP))
        for moment in ("ordered", "done", "end")
    }

    def so_far(amounts: list[float], moment: str) -> NDArray[np.float64]:
        """Shape (player, sample): the sum of each piece's amount, once its `moment` has come."""
        sums = np.bincount(cells[moment], np.array(amounts, float)[codes], shape[0] * shape[1])
        return sums.reshape(shape).cumsum(axis=1, dtype=np.float64)[:, :-1]

    def standing(amounts: list[float], moment: str = "done") -> NDArray[np.float64]:
        return so_far(amounts, moment) - so_far(amounts, "end")

    def values(*roles: str) -> list[float]:
        return [piece.value * (piece.role in roles) for piece in PIECES.values()]

    used = standing([piece.added_supply for piece in PIECES.values()], "ordered").clip(
        0, MAX_SUPPLY
    )
    given = standing([_SUPPLY_GIVEN.get(name, 0) for name in PIECES])
    workers = standing([piece.role == "worker" for piece in PIECES.values()])
    geysers = standing([piece.role == "gas" for piece in PIECES.values()])
    geysers = np.minimum(geysers, workers // (2 * _GEYSER_WORKERS))
    is_lucky = random.random(used.shape) < _LUCKY_SHARE
    columns = {
        "supply_used": used,
        # Pieces are drawn with no regard to supply, so the cap has to follow them.
        "supply_cap": np.maximum(given, np.ceil(used) + is_lucky).clip(0, MAX_SUPPLY),
        "workers": workers,
        "mineral_income": _WORKER_INCOME * (workers - _GEYSER_WORKERS * geysers),
        "gas_income": _GEYSER_INCOME * geysers,
        "army_value": standing(values("army")),
        **{account: so_far(values(*roles), "end") for account, roles in _ACCOUNTS.items()},
    }
    for bank, income in (("minerals", "mineral_income"), ("gas", "gas_income")):
        columns[bank] = _BANK_MINUTES * columns[income] * random.uniform(0.2, 1.8, used.shape)
    row, sample = np.nonzero(loops <= last_loops[:, None])
    return sides.select("game_id", "player")[row].with_columns(
        loop=loops[sample], **{name: column[row, sample] for name, column in columns.items()}
    )
