"""What follows from the table `economy`."""

import polars as pl

from fogline.rules.clock import LOOPS_PER_SAMPLE, to_loop
from fogline.rules.pieces import PIECES
from fogline.rules.supply import MAX_SUPPLY
from fogline.tables import GameSet

_CHEAPEST_UNIT = 50  # Minerals: a worker, a Marine or a pair of Zerglings.
_STARTING_LOOPS = to_loop("1:30")
_LEAST_LOOPS = 1.5 * LOOPS_PER_SAMPLE  # More than one sample stands for, and less than two.


def supply_blocks(games: GameSet) -> pl.DataFrame:
    """`game_id`, `player`, `start_loop`, `end_loop` and `supply_cap` of each supply block.

    A player is blocked while less than one supply is free under a cap below 200, and there are
    minerals for a unit. Good builds touch their cap for a moment on purpose, so a block must hold
    in two samples in a row. It is taken to begin and end halfway to the samples on either side.
    At the starting cap nothing waits until the worker that filled it is out, so that time is free.
    """
    player = ("game_id", "player")
    loop, cap = pl.col("loop"), pl.col("supply_cap")
    is_full = (cap - pl.col("supply_used") < 1) & (cap < MAX_SUPPLY)
    is_blocked = is_full & (pl.col("minerals") >= _CHEAPEST_UNIT)
    # A cap that rose and was filled at once is no block, but one that fell makes it worse.
    continues = (is_blocked.shift() & (cap <= cap.shift())).over(player).fill_null(False)
    has_starting_cap = (cap == cap.first().over(player)) & (loop < _STARTING_LOOPS)
    free_loops = pl.when(has_starting_cap).then(PIECES["Probe"].loops).otherwise(0)
    return (
        games.scan("economy")
        .sort(*player, "loop")
        .with_columns(
            block=(~continues).cum_sum(),
            start_loop=(loop + loop.shift().over(player).fill_null(loop)) // 2 + free_loops,
            end_loop=(loop + loop.shift(-1).over(player).fill_null(loop)) // 2,
        )
        .filter(is_blocked)
        .group_by(*player, "block")
        .agg(pl.min("start_loop"), pl.max("end_loop"), cap.first())
        .filter(pl.col("end_loop") - pl.col("start_loop") >= _LEAST_LOOPS)
        .drop("block")
        .sort(*player, "start_loop")
        .collect()
    )
