"""A player's supply at any moment, summed from their pieces."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fogline.rules.patches import catalogue_in

Ints = NDArray[np.int64]

MAX_SUPPLY = 200

_MOST_SHOWN = 2**15 - 1  # A modded game may be far past the cap.
_LOOP_BITS = 32


@cache
def supply_costs(base_build: int | None) -> NDArray[np.float64]:
    """Shape (piece code, 2): what its order adds, and what it takes up once it exists."""
    return np.array(
        [(piece.added_supply, piece.supply) for piece in catalogue_in(base_build).values()]
    )


@dataclass(frozen=True)
class SupplyHistory:
    """Every change in the supply of any number of players, each known by a number from 0 up."""

    moments: Ints
    """A player's number and a loop in one integer, sorted."""
    totals: NDArray[np.float64]
    """The sum of all changes before each moment, and then of all."""

    @classmethod
    def of(
        cls, players: Ints, costs: NDArray[np.float64], ordered: Ints, start: Ints, end: Ints
    ) -> "SupplyHistory":
        """From one entry for each piece, with rows of `supply_costs`, and -1 for a null loop."""
        added, whole = costs.T
        # A morph takes over the supply of what it was, which ends in the same loop.
        inherited = (whole - added) * (start >= 0)
        changes = np.concatenate([added, inherited, -(added + inherited) * (end >= 0)])
        moments = (np.stack([ordered, start, end]) + (players << _LOOP_BITS)).ravel()
        happen = np.flatnonzero(changes)
        in_order = happen[moments[happen].argsort()]
        return cls(moments[in_order], np.concatenate([[0], changes[in_order].cumsum()]))

    def before(self, players: Ints, loops: Ints) -> NDArray[np.float64]:
        """Each player's supply just before each loop, with the halves that Zerglings take."""
        firsts = self.moments.searchsorted(np.arange(players.max(initial=0) + 1) << _LOOP_BITS)
        lasts = self.moments.searchsorted(loops + (players << _LOOP_BITS))
        return self.totals[lasts] - self.totals[firsts][players]

    def shown_before(self, players: Ints, loops: Ints) -> Ints:
        """The same, rounded up as the game shows it."""
        return np.ceil(self.before(players, loops)).clip(0, _MOST_SHOWN).astype(np.int64)
