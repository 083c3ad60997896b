"""Games as the thesis's time series (its section 3.1.3 and appendix A.4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.counts import Counts, piece_counts
from fogline.notebook import Shown
from fogline.rules.clock import to_loop
from fogline.tables import GameSet

STEP_SECONDS = 30
_LONGEST_HORIZON_SECONDS = 2 * 60 * 60


@dataclass(frozen=True, repr=False)
class Series(Shown):
    """Both players' pieces over time. A game that has ended keeps its last state."""

    values: NDArray[np.int16]
    """Shape (game, time, seat, piece). See `seat_rows` for who sits where."""
    seconds: tuple[float, ...]
    """The game time of each sample, from 0."""
    pieces: tuple[str, ...]
    game_ids: NDArray[np.object_]
    end_loops: NDArray[np.int32]
    races: tuple[str, ...]
    """Of the two seats."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def mirror(self) -> bool:
        return self.races[0] == self.races[1]

    @property
    def seats(self) -> tuple[str, ...]:
        """What to call the two seats."""
        return ("Player 1", "Player 2") if self.mirror else self.races

    def take(self, games: NDArray[Any] | slice) -> Self:
        """Some games, by their places or by a mask."""
        return replace(
            self,
            values=self.values[games],
            game_ids=self.game_ids[games],
            end_loops=self.end_loops[games],
        )

    def swapping(self, games: NDArray[np.bool_]) -> Self:
        """With the two seats exchanged in the games of a mask."""
        exchanged = self.values[:, :, ::-1]
        return replace(self, values=np.where(games[:, None, None, None], exchanged, self.values))

    def until(self, seconds: float) -> Self:
        """All games, cut off after `seconds`."""
        times = int(np.searchsorted(self.seconds, seconds, side="right"))
        return replace(self, values=self.values[:, :times], seconds=self.seconds[:times])

    def lasting(self, seconds: float) -> NDArray[np.bool_]:
        """A mask of the games that last at least this long."""
        return self.end_loops >= to_loop(seconds)

    def at(self, horizon_seconds: float) -> Self:
        """What the thesis clusters at a horizon: the games that last that long, up to then."""
        return self.until(horizon_seconds).take(self.lasting(horizon_seconds))

    def vectors(self) -> NDArray[np.int16]:
        """A row for each game: its states one after the other, each seat 1 and then seat 2."""
        return self.values.reshape(len(self), int(np.prod(self.values.shape[1:])))


def sample_times(horizon_seconds: float) -> tuple[float, ...]:
    """Every 30 s from the start, and the horizon itself."""
    if not 0 < horizon_seconds <= _LONGEST_HORIZON_SECONDS:
        raise UsageError(
            f"The horizon is {horizon_seconds} s, but it must be above 0 and at most two hours."
        )
    return (*np.arange(0.0, horizon_seconds, STEP_SECONDS).tolist(), float(horizon_seconds))


def matchup_in(games: GameSet) -> str:
    """The one match-up of `games`."""
    matchups = games.games["matchup"].unique().sort().to_list()
    if not matchups:
        raise NotEnoughDataError("There are no games. Add replays, or loosen the filters.")
    if len(matchups) > 1:
        raise UsageError(f"These games are of {', '.join(matchups)}. Choose one match-up.")
    return matchups[0]


def seat_rows(games: GameSet) -> NDArray[np.intp]:
    """Shape (game, seat): rows of `games.players`, by race (P, T, Z) and then by player id."""
    order = games.players.select(pl.arg_sort_by("game_id", "race", "player")).to_series()
    return order.to_numpy().astype(np.intp).reshape(-1, 2)


def game_series(
    games: GameSet, horizon_seconds: float, pieces: Sequence[str] | None = None
) -> Series:
    """The series of games of one match-up, by default with every piece that appears.

    Raises UsageError for games of several match-ups, and NotEnoughDataError for no games.
    """
    matchup_in(games)
    return series_of(games, piece_counts(games, sample_times(horizon_seconds), pieces))


def series_of(games: GameSet, counts: Counts) -> Series:
    """Arrange any counts by player, such as those of what each has seen, by game and seat."""
    rows = seat_rows(games)
    return Series(
        values=counts.values[rows].transpose(0, 2, 1, 3),
        seconds=counts.seconds,
        pieces=counts.pieces,
        game_ids=games.games["game_id"].to_numpy(),
        end_loops=games.games["end_loop"].to_numpy(),
        races=tuple(games.players["race"].gather(rows[0])),
    )
