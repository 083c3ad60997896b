"""The fights of simulated games: each half minute's losses, given an attacker and a place."""

import numpy as np
import polars as pl

from fogline.rules.clock import to_loop
from fogline.rules.pieces import PIECES

_FIGHT_LOOPS = to_loop(30)
_ARMY_VALUES = {name: piece.value for name, piece in PIECES.items() if piece.role == "army"}
_WORKERS = [name for name, piece in PIECES.items() if piece.role == "worker"]
_LOSSES = ("army_lost", "workers_lost", "buildings_lost")
_AT_BASE_SHARE = 0.6
_LARGE_LOSSES, _HARASSED_WORKERS = 700, 2
_WAY_TO_BASE = 0.85  # From the attacker's start to the defender's.


def draw_fights(
    sides: pl.DataFrame, pieces: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """Rows of `fights`, for `pieces` that carry their owner's `row` in `sides`."""
    losses = {
        "army_lost": pl.col("piece").replace_strict(_ARMY_VALUES, default=0),
        "workers_lost": pl.col("piece").is_in(_WORKERS),
        "buildings_lost": pl.col("kind") == "building",
    }
    seat, death = pl.col("row") % 2, pl.col("end_loop")
    fights = (
        pieces.filter(fate="destroyed")
        .with_columns(**losses)
        .group_by(first_row=pl.col("row") - seat, window=death // _FIGHT_LOOPS)
        .agg(
            *(
                pl.col(loss).filter(seat == own).sum().alias(f"{loss}_{own}")
                for loss in _LOSSES
                for own in range(2)
            ),
            start_loop=death.min(),
            end_loop=death.max(),
        )
        .sort("first_row", "window")
    )
    # Whoever lost more workers was at home.
    chance, way = random.random((2, fights.height))
    lead = fights["workers_lost_0"].cast(pl.Int64) - fights["workers_lost_1"].cast(pl.Int64)
    attacking_seat = lead.to_numpy() + way > 0.5
    attacker = sides[fights["first_row"].to_numpy() + attacking_seat]
    is_at_base = chance < _AT_BASE_SHARE
    way = np.where(is_at_base, _WAY_TO_BASE, 0.5 + way / 5)
    fights = fights.select(
        *("start_loop", "end_loop"),
        *(
            pl.when(pl.lit(attacking_seat) == is_attacker)
            .then(f"{loss}_1")
            .otherwise(f"{loss}_0")
            .alias(f"{role}_{loss}")
            for loss in _LOSSES
            for role, is_attacker in (("attacker", True), ("defender", False))
        ),
        game_id=attacker["game_id"],
        attacker=attacker["player"],
        defender=attacker["opponent"],
        x=attacker["start_x"] * (1 - way) + attacker["opponent_x"] * way,
        y=attacker["start_y"] * (1 - way) + attacker["opponent_y"] * way,
    )
    return fights.with_columns(kind=_kind(pl.lit(is_at_base)))


def _kind(is_at_base: pl.Expr) -> pl.Expr:
    is_large = pl.col("attacker_army_lost") + pl.col("defender_army_lost") >= _LARGE_LOSSES
    return (
        pl.when(is_at_base & is_large)
        .then(pl.lit("push"))
        .when(is_at_base & (pl.col("defender_workers_lost") >= _HARASSED_WORKERS))
        .then(pl.lit("harassment"))
        .when(is_large)
        .then(pl.lit("battle"))
        .otherwise(pl.lit("skirmish"))
    )
