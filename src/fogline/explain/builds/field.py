"""Workers, supply and supply blocks by minute: one player's, and a group's middle half."""

import polars as pl

from fogline.explain.builds.groups import FEWEST_PLAYERS, PLAYER, label_columns, sample_of_each
from fogline.features.economy import supply_blocks
from fogline.rules.clock import LOOPS_PER_SAMPLE, LOOPS_PER_SECOND, to_loop
from fogline.tables import GameSet

MEASURES = ("workers", "supply", "blocked")
"""`blocked` is the seconds spent supply-blocked so far."""

LAST_MINUTE = 12

_QUARTILES = {"low": 0.25, "median": 0.5, "high": 0.75}
_MOST_PLAYERS = 1000
_LOOPS_PER_MINUTE = to_loop(60)


def by_minute(games: GameSet, players: pl.DataFrame) -> pl.DataFrame:
    """`game_id`, `player`, `minute` and MEASURES, from the last sample before each minute."""
    games = games.only(players["game_id"].unique())
    minute = (pl.col("loop") / _LOOPS_PER_MINUTE).ceil().cast(pl.Int32)
    is_last = minute * _LOOPS_PER_MINUTE - pl.col("loop") < LOOPS_PER_SAMPLE
    samples = (
        games.scan("economy")
        .filter(is_last, minute.is_between(1, LAST_MINUTE))
        .join(players.lazy().select(PLAYER), on=PLAYER, how="semi")
        .sort(*PLAYER, "loop")
        .select(
            *PLAYER, "workers", minute=minute, supply=pl.col("supply_used").ceil().cast(pl.Int32)
        )
        .unique([*PLAYER, "minute"], keep="last", maintain_order=True)
        .collect()
    )
    ended = pl.min_horizontal("end_loop", pl.col("minute") * _LOOPS_PER_MINUTE)
    blocked = (ended - pl.col("start_loop")).clip(0).sum() / LOOPS_PER_SECOND
    return (
        samples.join(supply_blocks(games), on=PLAYER, how="left", maintain_order="left")
        .group_by(*PLAYER, "minute", "workers", "supply", maintain_order=True)
        .agg(blocked=blocked.round().cast(pl.Int32))
    )


def field_by_minute(games: GameSet, groups: pl.DataFrame) -> pl.DataFrame:
    """Each group's label columns, `minute`, `players`, and the quartiles of each measure.

    Those are named like `workers_low`, `workers_median` and `workers_high`. `groups` is as for
    `typical_builds`. A minute counts the players whose game reached it, and needs three.
    """
    labels, players = label_columns(groups), sample_of_each(groups, _MOST_PLAYERS)
    quartiles = {
        f"{measure}_{name}": pl.col(measure).quantile(share, "nearest").cast(pl.Int32)
        for measure in MEASURES
        for name, share in _QUARTILES.items()
    }
    return (
        players.join(by_minute(games, players), on=PLAYER)
        .group_by(*labels, "minute")
        .agg(players=pl.len().cast(pl.Int32), **quartiles)
        .filter(pl.col("players") >= FEWEST_PLAYERS)
        .sort(*labels, "minute")
    )
