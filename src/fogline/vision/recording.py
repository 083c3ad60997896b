"""What the reconstruction takes: decoded events, whatever kind of file they came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fogline.errors import FoglineError
from fogline.replay.commands import Commands
from fogline.replay.lives import trace_lives
from fogline.replay.tracker import Tracker
from fogline.vision.arrays import Ints, Records

FRAME_LOOPS = 12
"""Positions and sight are worked out at every multiple of this: about twice a second."""
MAP_CELLS = 256
"""The width of the largest map."""


class TooLargeError(FoglineError):
    """A game has far more units or orders than any melee game, and would exhaust the memory."""


@dataclass(frozen=True)
class SeatedPlayer:
    player: int
    user: int | None
    """Whose events in `Commands` are this player's. The built-in AI has none."""
    start: tuple[int, int]


@dataclass(frozen=True)
class Recording:
    """A game up to `end_loop`. Neither stream may hold a later event."""

    tracker: Tracker
    commands: Commands
    lives: Records
    """From `trace_lives`, hallucinations included."""
    seats: tuple[SeatedPlayer, SeatedPlayer]
    """A seat is a place in this pair, 0 or 1."""
    end_loop: int
    base_build: int

    @classmethod
    def until(
        cls,
        end_loop: int,
        tracker: Tracker,
        commands: Commands,
        seats: tuple[SeatedPlayer, SeatedPlayer],
        base_build: int,
    ) -> Self:
        """From whole streams, of which all that comes after `end_loop` is dropped."""

        def cut(events: Records) -> Records:
            return events[: np.searchsorted(events["loop"], end_loop, "right")]

        tracker = replace(tracker, events=cut(tracker.events))
        commands = replace(commands, events=cut(commands.events))
        lives = trace_lives(tracker, base_build=base_build, end_loop=end_loop)
        own = (lives["player"] == seats[0].player) | (lives["player"] == seats[1].player)
        return cls(tracker, commands, lives.take(np.flatnonzero(own)), seats, end_loop, base_build)

    @property
    def frames(self) -> int:
        return self.end_loop // FRAME_LOOPS + 1

    def seat_of(self, players: Ints) -> Ints:
        """0 or 1 for the ids of the two players, and -1 for any other."""
        first, second = (players == seat.player for seat in self.seats)
        return first + 2 * second.astype(np.int64) - 1
