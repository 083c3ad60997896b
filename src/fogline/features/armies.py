"""What each player's army was made of."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import with_player_rows
from fogline.rules.clock import to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

ARMY_SECONDS = 660

_SHORTEST_GAME_SECONDS, _LEAST_SUPPLY = 420, 20
_SUPPLY = {
    piece.name: piece.supply
    for piece in PIECES.values()
    if piece.role == "army" and piece.supply and piece.name != "Queen"
}


def army_shares(games: GameSet) -> dict[str, NDArray[np.float32]]:
    """For each unit, its share of the army supply that each of `games.players` ordered by 11:00.

    A unit that became another counts as that one. A player whose game ended before 7:00, or who
    made under 20 supply, has no army, and all their shares are 0.
    """
    last_loop = to_loop(ARMY_SECONDS)
    morphed = pl.col("fate").eq_missing("morphed") & (pl.col("end_loop") <= last_loop)
    counts = (
        games.scan("pieces")
        .filter(pl.col("ordered_loop") <= last_loop, pl.col("piece").is_in(list(_SUPPLY)))
        .remove(morphed | pl.col("fate").eq_missing("cancelled"))
        .group_by("game_id", "player", "piece")
        .len()
    )
    made = with_player_rows(games, counts).select("row", "piece", "len").collect(engine="streaming")
    supply = {}
    for (unit,), own in made.sort("piece").partition_by("piece", as_dict=True).items():
        supply[str(unit)] = np.zeros(games.players.height, np.float32)
        supply[str(unit)][own["row"]] = own["len"] * _SUPPLY[str(unit)]
    total = sum(supply.values(), np.zeros(games.players.height, np.float32))
    lasted = (games.games["end_loop"] >= to_loop(_SHORTEST_GAME_SECONDS)).to_numpy().repeat(2)
    total[~lasted | (total < _LEAST_SUPPLY)] = np.inf
    return {unit: own / total for unit, own in supply.items()}
