"""Win rates and shares of openings. Each function takes rows of `OpeningsRun.played`."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from scipy.special import bdtr

Breakdown = Literal["patch", "date", "map", "skill"]

_Z = 1.959964  # For 95% intervals.
_FALSE_COUNTER_CHANCE = 0.05
_PRIOR_GAMES = (10.0, 60.0)
_EVEN_GAMES = 40  # A side's own rate starts from this many games at 50%.
_FEWEST_ACCOUNTS = 3
_MMR_BAND = 1000


def wilson(hits: pl.Expr, total: pl.Expr) -> dict[str, pl.Expr]:
    """`low` and `high`: Wilson's 95% interval for a share."""
    hits, total = hits.cast(pl.Float64), total.cast(pl.Float64)
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    half = _Z / (total + _Z**2) * (hits * (total - hits) / total + _Z**2 / 4).sqrt()
    return {"low": (centre - half).clip(0, 1), "high": (centre + half).clip(0, 1)}


def win_rates(played: pl.DataFrame, by: Sequence[str] = ("strategy",)) -> pl.DataFrame:
    """By side and `by`: `games`, `wins`, the raw `rate`, and a `shrunk` one in `low` to `high`.

    Shrinking pulls a rate toward its side's by as many games as the spread between the side's
    rows leaves room for (empirical Bayes). Games without a winner are left out, and so are those
    in which both play the same opening, since each is a win and a loss.
    """
    decided = played.filter(pl.col("result").is_in(["win", "loss"])).with_columns(
        won=pl.col("result") == "win"
    )
    mirror = (pl.col("race") == pl.col("opponent_race")) & pl.col("opening").eq(
        pl.col("opponent_opening")
    )
    games, base = pl.col("games"), pl.col("base")
    chance = base * (1 - base)
    excess = (games * (pl.col("rate") - base) ** 2 - chance).sum() / games.sum()
    prior = (chance / excess.over("side").clip(1e-9) - 1).clip(*_PRIOR_GAMES)
    rows = (
        decided.with_columns(
            base=((pl.col("won").sum() + _EVEN_GAMES / 2) / (pl.len() + _EVEN_GAMES)).over("side")
        )
        .filter(~mirror)
        .drop_nulls(by)
        .group_by("side", *by)
        .agg(
            base.first(),
            games=pl.len(),
            wins=pl.col("won").sum(),
            accounts=pl.coalesce("account", "game_id").n_unique(),
        )
        .with_columns(rate=pl.col("wins") / games)
        .with_columns(prior=prior)
        .sort("side", *by)
    )
    shrunk = (pl.col("wins") + pl.col("prior") * base) / (games + pl.col("prior"))
    interval = wilson(pl.col("wins"), games)
    return rows.with_columns(
        shrunk=shrunk,
        low=pl.min_horizontal(interval["low"], shrunk),
        high=pl.max_horizontal(interval["high"], shrunk),
    ).drop("prior")


def counter_matrix(played: pl.DataFrame) -> pl.DataFrame:
    """`win_rates` of opening against opening, with a `verdict`: `counters`, `countered` or null.

    A verdict needs an exact binomial test against the side's win rate to pass at 5% over all of
    the side's pairs together (Bonferroni), and at least three different players.
    """
    rows = win_rates(played, ("strategy", "opponent_strategy"))
    wins, games, base = (rows[column].to_numpy() for column in ("wins", "games", "base"))
    wins, games = wins.astype(int), games.astype(int)
    tail = np.minimum(bdtr(wins, games, base), bdtr(games - wins, games, 1 - base))
    clear = 2 * pl.lit(tail) * pl.len().over("side") <= _FALSE_COUNTER_CHANCE
    verdict = (
        pl.when(pl.col("rate") > pl.col("base"))
        .then(pl.lit("counters"))
        .otherwise(pl.lit("countered"))
    )
    return rows.with_columns(
        verdict=pl.when(clear & (pl.col("accounts") >= _FEWEST_ACCOUNTS)).then(verdict)
    )


def shares(played: pl.DataFrame, by: Sequence[str] = ()) -> pl.DataFrame:
    """Each opening's `count` out of `total` within its side and `by`, with `low` and `high`."""
    return (
        played.group_by("side", *by, "opening", "strategy")
        .len("count")
        .with_columns(total=pl.col("count").sum().over("side", *by))
        .with_columns(
            share=pl.col("count") / pl.col("total"), **wilson(pl.col("count"), pl.col("total"))
        )
        .sort("side", *by, pl.col("opening") < 0, "opening")
    )


def shares_by(played: pl.DataFrame, breakdown: Breakdown) -> pl.DataFrame:
    """`shares` with a `group` column, in its natural order. Games that lack it are left out."""
    day = pl.col("played_at")
    parts = pl.col("version").str.split(".").list.head(3)
    band = pl.col("mmr") // _MMR_BAND * _MMR_BAND
    long_span = played.select((day.max() - day.min()).dt.total_days() > 540).item()
    period = (
        pl.format("{} Q{}", day.dt.year(), day.dt.quarter())
        if long_span
        else day.dt.strftime("%Y-%m")
    )
    group, order = {
        "patch": (parts.list.join("."), parts.cast(pl.List(pl.Int32), strict=False)),
        "date": (period, period),
        "map": (pl.col("map"), pl.col("map")),
        "skill": (pl.format("{}+ MMR", band), band),
    }[breakdown]
    grouped = played.with_columns(group=group, order=order.rank("dense")).drop_nulls("group")
    return shares(grouped, ("order", "group")).drop("order")
