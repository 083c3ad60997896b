"""What the enemy really did in stored games: what is learned and scored, and never an input."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import code_of, piece_counts
from fogline.networks.network import Floats
from fogline.prediction.activity import work_of
from fogline.prediction.encoding import LAST_SECONDS, Encoding
from fogline.prediction.evidence import SIGHTING, Records, locate, of_rows
from fogline.prediction.outputs import ATTACK_SECONDS
from fogline.prediction.stored import coded, places_of, records_from, starts_of, stretches_of
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.spots import MAIN_SPOTS, SPOTS
from fogline.tables import GameSet

GRID_SECONDS = 15
GRID = np.arange(0, LAST_SECONDS + 1, GRID_SECONDS, dtype=np.float32)
"""The moments at which a predictor is trained and scored, on its own clock."""

LIFE = np.dtype(
    [
        ("row", "i4"),
        ("piece", "i4"),
        ("tag", "u4"),
        ("at", "f4"),
        ("end", "f4"),
        ("spot", "i4"),
        ("way", "f4"),
        ("zone", "i4"),
        ("from_home", "f4"),
    ]
)
"""An enemy piece, with the place where it appeared as in `evidence.FIND`, and the nearest spot."""

NO_SPOT = SPOTS
LIVES_UNTIL_SECONDS = 570

# How far from the enemy's start each of these reaches: the start, the ring around it, the natural
# and the next expansion.
_REACHES = np.array([5.5, 21, 38, 65])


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
    lives: Records
    """Those that began by `LIVES_UNTIL_SECONDS`."""
    work: Records
    """When a building of each kind was at work, with the fields of `evidence.SIGHTING`."""

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(
            lasted=self.lasted[rows],
            firsts=self.firsts[rows],
            counts=self.counts[rows],
            attacks=self.attacks[rows],
            has_attacks=self.has_attacks[rows],
            lives=of_rows(self.lives, rows),
            work=of_rows(self.work, rows),
        )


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
    last_loop = to_loop(encoding.game_seconds(float(LIVES_UNTIL_SECONDS)))
    lives, work = (
        coded(stretches_of(table, enemies, last_loop), encoding.enemy).with_columns(
            pl.col("end").fill_null(np.inf), pl.col("tag").fill_null(0)
        )
        for table in (games.scan("pieces"), work_of(games.scan("pieces")))
    )
    return Truth(
        lasted=encoding.model_seconds(lasted).astype(np.float32),
        firsts=encoding.model_seconds(first_seconds(games, enemies, pieces)),
        counts=counts,
        attacks=_attacks(games, enemies, moments),
        has_attacks=observers["game_id"].is_in(recorded.implode()).to_numpy(),
        lives=_lives(lives, observers, encoding),
        work=records_from(work, SIGHTING, encoding),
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


def _lives(pieces: pl.DataFrame, observers: pl.DataFrame, encoding: Encoding) -> Records:
    lives, places = records_from(pieces, LIFE, encoding), places_of(pieces)
    start, enemy_start = (own[lives["row"]] for own in starts_of(observers))
    locate(lives, places, enemy_start, start)
    east, north = (places - enemy_start).T
    ring = MAIN_SPOTS - 1
    on_ring = 1 + np.round(np.arctan2(north, east) / (2 * np.pi) * ring).astype(int) % ring
    reach = _REACHES.searchsorted(np.hypot(east, north))
    lives["spot"] = np.choose(reach, [0, on_ring, MAIN_SPOTS, MAIN_SPOTS + 1, NO_SPOT])
    return lives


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
