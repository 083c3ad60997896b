"""Everything that some players ordered, held by piece so that any step is quick to look up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.proxies import is_away, opens_proxy
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

Seconds = NDArray[np.float32]

_ROLE_OF_KIND = {"unit": "army", "building": "tech", "upgrade": "upgrade"}
# One of these may have several rows, since it can turn into something else and back.
_RETURNING_UNITS = ("Drone", "Hellion", "HellionTank")
_BEYOND_ANY_GAME_SECONDS = 1e6


@dataclass(frozen=True)
class PieceOrders:
    """The orders for one piece that were not cancelled, sorted by player and then by time."""

    role: str
    """As in `rules.pieces`. Pieces of other games get one from their kind."""
    rows: NDArray[np.uint32]
    """The player's place in `GameSet.players`."""
    seconds: Seconds
    nth: NDArray[np.uint16]
    """From 1, counting the pieces that the player started with."""


@dataclass(frozen=True)
class OrderTimes:
    players: int
    pieces: dict[str, PieceOrders]
    proxies: dict[str, Seconds]
    """For each piece, when each player began the first one away from home. Infinite for never."""

    @classmethod
    def of(cls, games: GameSet, until_seconds: float, longer: Mapping[str, float] = {}) -> Self:
        """What was ordered by `until_seconds`, or by the second that `longer` gives its piece."""
        loop = pl.col("ordered_loop")
        in_time = loop <= to_loop(until_seconds)
        for piece, seconds in longer.items():
            if seconds > until_seconds:
                in_time |= (pl.col("piece") == piece) & (loop <= to_loop(seconds))
        places = games.sides().with_row_index("row").lazy()
        starts = ("start_x", "start_y", "opponent_x", "opponent_y")
        can_return = (pl.col("kind") == "building") | pl.col("piece").is_in(_RETURNING_UNITS)
        ordered = (
            games.scan("pieces")
            .filter(in_time)
            .join(places.select("game_id", "player", "row", *starts), on=["game_id", "player"])
            .select(
                "row",
                pl.col("piece").cast(pl.Categorical),
                pl.col("kind").cast(pl.Enum(list(_ROLE_OF_KIND))),
                tag=pl.when(can_return).then("tag").cast(pl.UInt32, wrap_numerical=True),
                seconds=(loop / LOOPS_PER_SECOND).cast(pl.Float32),
                cancelled=pl.col("fate").eq_missing("cancelled"),
                away=is_away(),
            )
            .collect(engine="streaming")
        )
        count = games.players.height
        proxies = _proxies(ordered.filter("away"), count)
        return cls(count, _by_piece(ordered), proxies)

    def seconds_of(self, piece: str, nth: int = 1, *, proxy: bool = False) -> Seconds:
        """When each player ordered their `nth` of `piece`. Infinite for never."""
        seconds = np.full(self.players, np.inf, np.float32)
        if proxy:
            return self.proxies.get(piece, seconds)
        if piece in self.pieces:
            orders = self.pieces[piece]
            chosen = np.flatnonzero(orders.nth == nth)
            seconds[orders.rows[chosen]] = orders.seconds[chosen]
        return seconds


def _by_piece(ordered: pl.DataFrame) -> dict[str, PieceOrders]:
    """It takes `ordered` apart and sorts one piece at a time, since a copy doubles the memory."""
    names, take = ordered["piece"].unique().cast(pl.String).sort(), ordered.drop_in_place
    codes = take("piece").cast(pl.Enum(names)).to_physical().to_numpy()
    is_kept, has_tag = (~take("cancelled")).to_numpy(), ordered["tag"].is_not_null().to_numpy()
    rows, seconds = take("row").to_numpy(), take("seconds").to_numpy()
    tags = take("tag").fill_null(0).to_numpy()
    pieces = {}
    for code, piece in enumerate(names):
        own = np.flatnonzero((codes == code) & is_kept)
        if not len(own):
            continue
        own = own[np.argsort(rows[own] * _BEYOND_ANY_GAME_SECONDS + seconds[own], kind="stable")]
        is_new = ~has_tag[own]
        tagged = np.flatnonzero(~is_new)
        lives = rows[own[tagged]].astype(np.uint64) * 2**32 + tags[own[tagged]]
        is_new[tagged[np.unique(lives, return_index=True)[1]]] = True
        role = (
            PIECES[piece].role if piece in PIECES else _ROLE_OF_KIND[ordered["kind"][int(own[0])]]
        )
        pieces[piece] = _numbered(role, rows[own[is_new]], seconds[own[is_new]])
    return pieces


def _numbered(role: str, rows: NDArray[np.uint32], seconds: Seconds) -> PieceOrders:
    nth = np.arange(len(rows)) - rows.searchsorted(rows) + 1
    return PieceOrders(role, rows, seconds, nth.astype(np.uint16))


def _proxies(away: pl.DataFrame, players: int) -> dict[str, Seconds]:
    firsts = (
        away.cast({"piece": pl.String})
        .filter(opens_proxy())
        .group_by("piece", "row")
        .agg(pl.min("seconds"))
    )
    proxies = {}
    for (piece,), own in firsts.sort("piece").partition_by("piece", as_dict=True).items():
        proxies[str(piece)] = np.full(players, np.inf, np.float32)
        proxies[str(piece)][own["row"]] = own["seconds"]
    return proxies
