"""What follows from the table `fights`."""

import polars as pl

from fogline.tables import GameSet

ATTACKS = ("harassment", "push")


def first_attacks(games: GameSet) -> pl.DataFrame:
    """When each player's first harassment and first push hit, if they made one.

    The columns are `game_id`, `player`, `kind` and `start_loop`, which is that of the first death.
    """
    return (
        games.scan("fights")
        .filter(pl.col("kind").is_in(ATTACKS))
        .group_by("game_id", pl.col("attacker").alias("player"), "kind")
        .agg(pl.min("start_loop"))
        .sort("game_id", "player", "start_loop", "kind")
        .collect()
    )
