"""A player's build as steps, such as "second Gateway" or "Barracks away from home"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.armies import army_shares
from fogline.features.orders import OrderTimes, Seconds
from fogline.features.pace import MOST_LAG_SECONDS, PACE_SECONDS, lag_seconds, on_even_clock
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES, label_of
from fogline.tables import HAS_RULES, GameSet

_COUNTS = {
    "army": (1, 2, 4, 8, 16, 24),
    "worker": (20, 26, 32, 38, 44, 50),
    "supply": (1, 2),
    "upgrade": (1,),
}
_BUILDING_COUNTS = (1, 2, 3, 4, 5, 6, 7, 8)
_ORDINAL_ENDINGS = {2: "nd", 3: "rd"}


@dataclass(frozen=True, order=True)
class Step:
    piece: str
    nth: int = 1
    """Counting the pieces that a player starts with, so the second Nexus is the expansion."""
    proxy: bool = False
    role: str = "tech"
    """As in `rules.pieces`. Pieces of other games get one from their kind."""

    def __str__(self) -> str:
        """`Stargate`, `2nd Gateway`, `8 Marine` or `proxy Barracks`."""
        label = label_of(self.piece)
        if self.proxy:
            return f"proxy {label}"
        if self.nth == 1:
            return label
        if self.role in ("army", "worker"):
            return f"{self.nth} {label}"
        return f"{self.nth}{_ORDINAL_ENDINGS.get(self.nth, 'th')} {label}"


def step_of(piece: str, nth: int = 1, *, proxy: bool = False) -> Step:
    """For a piece of StarCraft II."""
    return Step(piece, nth, proxy, PIECES[piece].role)


@dataclass(frozen=True, repr=False)
class Builds(Shown):
    """When some players ordered each step, and what their armies were made of."""

    steps: tuple[Step, ...]
    seconds: Seconds
    """Shape (player, step), and infinite for a step not taken by the horizon."""
    played: Seconds
    """How long each player's game lasted."""
    army: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """As `features.armies.army_shares` gives it."""

    def __len__(self) -> int:
        return len(self.played)

    def seconds_of(self, step: Step) -> Seconds:
        if step in self._columns:
            return self.seconds[:, self._columns[step]]
        return np.full(len(self), np.inf, np.float32)

    def army_share(self, units: Iterable[str]) -> NDArray[np.float32]:
        nothing = np.zeros(len(self), np.float32)
        return sum((self.army.get(unit, nothing) for unit in units), nothing)

    def rows(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Builds":
        army = {unit: shares[chosen] for unit, shares in self.army.items()}
        return Builds(self.steps, self.seconds[chosen], self.played[chosen], army)

    def until(self, horizon_seconds: float) -> "Builds":
        """Without what was ordered later, and without the steps that nobody has left."""
        taken = self.seconds <= horizon_seconds
        kept = np.flatnonzero(taken.any(axis=0))
        seconds = np.where(taken[:, kept], self.seconds[:, kept], np.float32(np.inf))
        return replace(self, steps=tuple(self.steps[column] for column in kept), seconds=seconds)

    def at_even_pace(self, lag: Seconds) -> "Builds":
        seconds = on_even_clock(self.seconds, lag[:, None])
        return replace(self, seconds=seconds, played=on_even_clock(self.played, lag))

    def sample(self, most: int) -> "Builds":
        """At most `most` players, evenly spaced."""
        return self.rows(np.linspace(0, len(self) - 1, min(most, len(self))).astype(np.intp))

    @cached_property
    def _columns(self) -> dict[Step, int]:
        return {step: column for column, step in enumerate(self.steps)}


@dataclass(frozen=True)
class SideBuilds:
    """The players of one side, such as `ZvP`, and what they did."""

    players: pl.DataFrame
    """Their rows of `GameSet.sides`."""
    clocked: Builds
    """On the clock that the players saw."""
    lag: Seconds
    """How far each ran behind the usual pace."""
    extra: Builds
    """On the clock that the players saw, with only the steps that were asked for by name."""

    @cached_property
    def even(self) -> Builds:
        """On the even clock of `features.pace`, which is what strategies are told by."""
        return self.clocked.at_even_pace(self.lag)


def read_sides(
    games: GameSet, horizon_seconds: float, extra_steps: Mapping[Step, float] = {}
) -> dict[str, SideBuilds]:
    """Each side's builds up to the horizon on the even clock, and its armies.

    `extra_steps` are those of `SideBuilds.extra`, each with the second up to which it matters.
    """
    players = games.sides()
    until = max(horizon_seconds + MOST_LAG_SECONDS, PACE_SECONDS)
    latest_last = sorted(extra_steps.items(), key=lambda pair: pair[1])
    longer = {step.piece: seconds + MOST_LAG_SECONDS for step, seconds in latest_last}
    orders = OrderTimes.of(games, until, longer)
    played = (players["end_loop"] / LOOPS_PER_SECOND).to_numpy().astype(np.float32)
    has_pace = players.select(HAS_RULES).to_series().to_numpy()
    lag = np.where(has_pace, lag_seconds(orders, played), np.float32(0))
    armies = army_shares(games)
    sides = players["side"].drop_nulls().unique().sort()
    places = {side: np.flatnonzero(players["side"].eq_missing(side)) for side in sides}
    times = [_times(orders, steps, places) for steps in (_all_steps(orders), sorted(extra_steps))]
    found = {}
    for side, rows in places.items():
        army = {unit: own for unit, shares in armies.items() if (own := shares[rows]).any()}
        clocked, extra = (_as_builds(each.pop(side), played[rows], army) for each in times)
        found[side] = SideBuilds(players[rows], clocked, lag[rows], extra)
    return found


def side_builds(games: GameSet, horizon_seconds: float) -> dict[str, tuple[pl.DataFrame, Builds]]:
    """For each side, its rows of `games.sides()` and their builds up to the horizon.

    Times are those of the orders, on the even clock of `features.pace`.
    """
    sides = read_sides(games, horizon_seconds)
    return {side: (own.players, own.even.until(horizon_seconds)) for side, own in sides.items()}


def _times(
    orders: OrderTimes, steps: Iterable[Step], places: Mapping[str, NDArray[np.intp]]
) -> dict[str, dict[Step, Seconds]]:
    """For each side, the times of the steps that any of its players took."""
    times: dict[str, dict[Step, Seconds]] = {side: {} for side in places}
    for step in steps:
        seconds = orders.seconds_of(step.piece, step.nth, proxy=step.proxy)
        for side, rows in places.items():
            if np.isfinite(own := seconds[rows]).any():
                times[side][step] = own
    return times


def _as_builds(
    times: dict[Step, Seconds], played: Seconds, army: dict[str, NDArray[np.float32]]
) -> Builds:
    table = np.array(list(times.values()), np.float32).reshape(len(times), len(played))
    return Builds(tuple(times), table.T, played, army)


def _all_steps(orders: OrderTimes) -> list[Step]:
    steps = [
        Step(name, nth, False, piece.role)
        for name, piece in orders.pieces.items()
        for nth in _COUNTS.get(piece.role, _BUILDING_COUNTS)
        if nth <= piece.nth.max()
    ]
    return sorted([*steps, *(step_of(name, proxy=True) for name in orders.proxies)])
