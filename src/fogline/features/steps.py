"""A player's opening as steps, such as "second Gateway" or "Barracks away from home"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import with_player_rows
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

ANYTHING = ""
"""The piece of the step that any proxy takes."""

PROXY_UNTIL_SECONDS = 195
"""Buildings away from home only serve an attack, unless one is begun by then or is tech."""

_COUNTED = {"army": (1, 2, 4, 8, 16, 32), "worker": (20, 28, 36, 44, 52)}
_MOST_OF_A_BUILDING = 8
_ROLES = {name: piece.role for name, piece in PIECES.items()}
_ROLE_OF_KIND = {"unit": "army", "building": "tech", "upgrade": "upgrade"}
# How far toward the enemy a building counts as a proxy: 0 is one's own start and 1 is theirs.
# Home buildings stop at 0.25 in real games, third bases at 0.4, and proxies begin near 0.45.
_PROXY_FROM = {"production": 0.4, "tech": 0.4, "defence": 0.4, "base": 0.55}
# These stand far from home for other reasons: to block a base, or because of what came before.
_NEVER_PROXY = ("EngineeringBay", "NydusCanal", "WarpGate", "OrbitalCommand")


@dataclass(frozen=True, order=True)
class Step:
    piece: str
    nth: int
    """Counting the pieces that a player starts with, so the second Nexus is the expansion."""
    proxy: bool
    role: str
    """As in `rules.pieces`. Pieces of other games get one from their kind."""


@dataclass(frozen=True)
class Builds:
    """When some players took each step."""

    steps: tuple[Step, ...]
    seconds: NDArray[np.float32]
    """Shape (player, step), and infinite for a step not taken by the horizon."""
    played: NDArray[np.float32]
    """How long each player's game lasted."""

    def rows(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Builds":
        return Builds(self.steps, self.seconds[chosen], self.played[chosen])

    def in_order(self) -> "Builds":
        """Sorted by content, so that nothing drawn from them depends on seats or files."""
        return self.rows(np.lexsort([*self.seconds.T, self.played]))

    def thinned(self, most: int) -> "Builds":
        """At most `most` players, evenly spaced."""
        return self.rows(np.arange(0, len(self.played), -(-len(self.played) // most)))

    def on(self, steps: Sequence[Step]) -> "Builds":
        """The same players on other steps."""
        places = {step: place for place, step in enumerate(self.steps)}
        padded = np.pad(self.seconds, ((0, 0), (0, 1)), constant_values=np.inf)
        return Builds(
            tuple(steps), padded[:, [places.get(step, -1) for step in steps]], self.played
        )


def side_builds(games: GameSet, horizon_seconds: float) -> dict[str, tuple[pl.DataFrame, Builds]]:
    """For each side, such as `ZvP`, its rows of `games.sides()` and their builds."""
    sides = games.sides().with_row_index("row")
    taken = _steps_taken(games, sides, to_loop(horizon_seconds))
    found = {}
    recorded = sides.drop_nulls("side").sort("side", "row")
    for (side,), players in recorded.partition_by("side", as_dict=True).items():
        own = taken.join(players.select("row").with_row_index("place"), on="row")
        steps = (
            own.select(Step.__annotations__.keys()).unique().sort(pl.all()).with_row_index("column")
        )
        own = own.join(steps, on=["piece", "nth", "proxy", "role"])
        seconds = np.full((players.height, steps.height), np.inf, np.float32)
        seconds[own["place"], own["column"]] = own["start_loop"] / LOOPS_PER_SECOND
        played = (players["end_loop"] / LOOPS_PER_SECOND).to_numpy().astype(np.float32)
        listed = tuple(Step(*row[1:]) for row in steps.iter_rows())
        found[str(side)] = players.drop("row"), Builds(listed, seconds, played)
    return found


def numbered_pieces(games: GameSet, last_loop: int) -> pl.LazyFrame:
    """Pieces begun by `last_loop`, with the player's `row`, a `role`, and `nth` of their type.

    A piece that returns to an earlier type counts once, and a cancelled one has no `nth`.
    """
    role = pl.col("piece").replace_strict(_ROLES, default=pl.col("kind").replace(_ROLE_OF_KIND))
    kept = pl.col("fate").ne_missing("cancelled")
    first_life = pl.col("tag").is_null() | pl.struct("row", "piece", "tag").is_first_distinct()
    return (
        with_player_rows(games, games.scan("pieces").filter(pl.col("start_loop") <= last_loop))
        .select("row", "piece", "tag", "start_loop", "end_loop", "x", "y", kept=kept, role=role)
        .sort("start_loop")
        .filter(first_life)
        .with_columns(nth=pl.when("kept").then(pl.col("kept").cum_sum().over("row", "piece")))
    )


def can_be_proxy(piece: str) -> bool:
    return _ROLES.get(piece) in _PROXY_FROM and piece not in _NEVER_PROXY


def is_proxy(sides: pl.DataFrame) -> pl.Expr:
    """For rows of `numbered_pieces`, given `games.sides()`."""
    own, enemy = (
        sum(
            (pl.col(axis).cast(pl.Float32) - pl.lit(sides[f"{who}_{axis}"]).gather("row")) ** 2
            for axis in "xy"
        )
        ** 0.5
        for who in ("start", "opponent")
    )
    limit = pl.col("role").replace_strict(_PROXY_FROM, default=None)
    return ((own > limit * (own + enemy)) & ~pl.col("piece").is_in(_NEVER_PROXY)).fill_null(False)


def _steps_taken(games: GameSet, sides: pl.DataFrame, last_loop: int) -> pl.DataFrame:
    pieces = numbered_pieces(games, last_loop).collect().with_columns(proxy=is_proxy(sides))
    counted = pl.col("nth") <= _MOST_OF_A_BUILDING
    for role, counts in _COUNTED.items():
        counted = pl.when(role=role).then(pl.col("nth").is_in(counts)).otherwise(counted)
    # Rushers cancel many a cannon, but a cancelled base far from home was only a block.
    away = pieces.filter("proxy", pl.col("kept") | (pl.col("role") != "base"))
    opens = (pl.col("start_loop") <= to_loop(PROXY_UNTIL_SECONDS)) | (pl.col("role") == "tech")
    proxies = away.filter(opens.any().over("row")).with_columns(nth=pl.lit(1, pl.UInt32))
    any_proxy = proxies.with_columns(piece=pl.lit(ANYTHING), role=pl.lit("production"))
    return pl.concat(
        [
            pieces.filter(counted).with_columns(proxy=False),
            pl.concat([proxies, any_proxy]).unique(["row", "piece"], keep="first"),
        ]
    ).select("row", "piece", "nth", "proxy", "role", "start_loop")
