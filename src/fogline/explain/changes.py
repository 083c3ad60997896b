"""Telling a change of the game from a change of who was playing it.

A group's figure counts each player once, however many games they played. A difference is a change
of the game only if the players who are in both groups show it themselves.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import ndtr

from fogline.features.splits import TELLING_NAME

CHANGED, OTHER_PLAYERS = "changed", "other players"
"""The verdicts: the same players changed, or the groups differ but their common players do not
show it beyond chance."""

FEWEST_PLAYERS = 3

_FALSE_DISCOVERY_RATE = 0.05
_IS_ON_LADDER = pl.col("mmr").is_not_null().any().over("account")

PERSON = pl.coalesce(
    pl.when(~_IS_ON_LADDER).then(TELLING_NAME),
    "account",
    pl.format("{} {}", "game_id", "player"),
)
"""Who played a row. Tournaments hand out new accounts, so off the ladder a name counts for more."""


def with_verdicts(
    rows: pl.DataFrame, per_player: Sequence[pl.DataFrame], key: list[str]
) -> pl.DataFrame:
    """Adds the `returning` players' mean `own_change`, for how many it `rose`, and the `verdict`.

    `rows` has `key` and the standard score `z` of the difference between the groups. `per_player`
    has, for each group, `key`, `who`, their `value`, and the number of `games` that it rests on.
    """
    first, second = per_player
    games, later_games = pl.col("games"), pl.col("games_right")
    weight = (games * later_games / (games + later_games)).sqrt()
    change = weight * (pl.col("value_right") - pl.col("value"))
    paired = (
        first.join(second, on=[*key, "who"])
        .group_by(key)
        .agg(
            returning=pl.len(),
            rose=(change > 0).sum(),
            own_change=change.sum() / weight.sum(),
            # A sign-flip test, in which no single player can score more than 1.
            own_z=change.sum() / (change**2).sum().sqrt(),
        )
    )
    rows = rows.join(paired, on=key, how="left", maintain_order="left")
    differs = beyond_chance(rows["z"])
    # Where the groups differ, the returning players need only confirm it, which takes fewer.
    agreeing = rows.select(pl.when(pl.col("z") * pl.col("own_z") > 0).then("own_z")).to_series()
    confirmed = differs.clone().scatter(differs.arg_true(), beyond_chance(agreeing.filter(differs)))
    verdict = (
        pl.when(confirmed | beyond_chance(rows["own_z"]))
        .then(pl.lit(CHANGED))
        .when(differs)
        .then(pl.lit(OTHER_PLAYERS))
    )
    return rows.with_columns(pl.col("returning", "rose").fill_null(0), verdict=verdict).drop(
        "z", "own_z"
    )


def beyond_chance(z: pl.Series) -> pl.Series:
    """Which of these standard scores pass together (Benjamini and Hochberg). Null never does."""
    # `scipy.stats` has this, but takes longer to import than a page takes to make.
    p = 2 * ndtr(-np.abs(z.cast(pl.Float64).fill_nan(0).fill_null(0).to_numpy()))
    ordered = np.sort(p)
    passing = ordered[ordered <= _FALSE_DISCOVERY_RATE * np.arange(1, len(p) + 1) / max(len(p), 1)]
    return pl.Series(p <= passing.max(initial=-1.0))
