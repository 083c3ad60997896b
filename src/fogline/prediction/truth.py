"""What the enemy really did in stored games: what is learned and scored, and never an input."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import code_of, piece_counts
from fogline.networks.network import Floats
from fogline.prediction.encoding import LAST_SECONDS, Encoding
from fogline.prediction.outputs import ATTACK_SECONDS
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import GameSet

GRID_SECONDS = 15
GRID = np.arange(0, LAST_SECONDS + 1, GRID_SECONDS, dtype=np.float32)
"""The moments at which a predictor is trained and scored, on its own clock."""


@dataclass(frozen=True, repr=False)
class Truth:
    """Each array has a row for each observer. Times are on the predictor's clock."""

    lasted: Floats
    firsts: Floats
    """Shape (observer, piece of the forecast): when the first came, and infinite if never."""
    counts: NDArray[np.int16]
    """Shape (observer, GRID, enemy piece)."""
    attacks: NDArray[np.bool_]
    """Shape (observer, GRID): whether the enemy began an attack within the next minute."""
    has_attacks: NDArray[np.bool_]
    """False for a game whose source records no fights."""

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def truth_of(
    games: GameSet, observers: pl.DataFrame, encoding: Encoding, pieces: tuple[str, ...]
) -> Truth:
    """For rows of `observers_of` that face one side. `pieces` are those of the forecast."""
    games = games.only(observers["game_id"])
    enemies = observers.select("game_id", player="opponent")
    places = enemies.join(
        games.players.with_row_index("place"), on=["game_id", "player"], maintain_order="left"
    )
    moments = encoding.game_seconds(GRID)
    counts = piece_counts(games, moments.tolist(), encoding.enemy).values[places["place"]]
    recorded = games.scan("economy").select("game_id").unique().collect()["game_id"]
    lasted = observers["end_loop"].to_numpy() / LOOPS_PER_SECOND
    return Truth(
        lasted=encoding.model_seconds(lasted).astype(np.float32),
        firsts=encoding.model_seconds(first_seconds(games, enemies, pieces)),
        counts=counts,
        attacks=_attacks(games, enemies, moments),
        has_attacks=observers["game_id"].is_in(recorded.implode()).to_numpy(),
    )


def first_seconds(games: GameSet, players: pl.DataFrame, pieces: tuple[str, ...]) -> Floats:
    """Shape (player, piece), on the game's clock, for rows of `game_id` and `player`."""
    rows = players.select("game_id", "player").with_row_index("row")
    firsts = (
        games.scan("pieces")
        .group_by("game_id", "player", "piece")
        .agg(pl.min("start_loop"))
        .join(rows.lazy(), on=["game_id", "player"])
        .select("row", code_of("piece", pieces), "start_loop")
        .drop_nulls()
        .collect()
    )
    seconds = np.full((players.height, len(pieces)), np.inf, np.float32)
    seconds[firsts["row"], firsts["piece"]] = firsts["start_loop"].to_numpy() / LOOPS_PER_SECOND
    return seconds


def _attacks(games: GameSet, players: pl.DataFrame, moments: Floats) -> NDArray[np.bool_]:
    """An attack is a fight that the player began at the other's bases."""
    fights = (
        games.scan("fights")
        .filter(pl.col("kind").is_in(["harassment", "push"]))
        .select("game_id", "start_loop", player="attacker")
        .join(players.with_row_index("row").lazy(), on=["game_id", "player"])
        .collect()
    )
    waits = fights["start_loop"].to_numpy()[:, None] / LOOPS_PER_SECOND - moments
    attacks = np.zeros((players.height, len(moments)), bool)
    np.logical_or.at(attacks, fights["row"].to_numpy(), (waits > 0) & (waits <= ATTACK_SECONDS))
    return attacks
