"""How strong each player is, so that results can be set against what was to be expected."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.threads import one_blas_thread

_MMR_PER_LOGIT = 380  # The ladder gives 10 to 1 for a lead of about 880.
_MOST_MMR_GAP = 1200
# The prior's standard deviations, in logits.
_SKILL, _SKILL_BEYOND_MMR, _RACE_EDGE = 1.2, 0.6, 0.3

RATINGS = pl.Schema(
    {
        "game_id": pl.String,
        "player": pl.Int8,
        "expected": pl.Float64,  # the chance of winning this game
        "rating": pl.Float64,  # in logits
        "prior_precision": pl.Float64,
    }
)
WHO = pl.concat_str(
    pl.coalesce("account", "name", pl.format("{} {}", "game_id", "player")),
    "race",
    separator=" ",
    ignore_nulls=True,
)
"""Whom a row of `GameSet.sides` is rated as. One account is rated apart with each race."""


def rate(players: pl.DataFrame) -> pl.DataFrame:
    """RATINGS for the rows of `GameSet.sides`, from a Bradley-Terry model with a normal prior.

    The prior is centred on a player's mean ladder MMR, if there is one. Each side has an edge too.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    # Lobbies of tournaments show stale figures. Only a ladder match has two that are close.
    mmr_gap = (pl.col("mmr").max() - pl.col("mmr").min()).over("game_id")
    is_ladder = (pl.col("mmr").count().over("game_id") == 2) & (mmr_gap <= _MOST_MMR_GAP)
    coded = players.select(
        mmr=pl.when(is_ladder).then("mmr"),
        who=WHO.rank("dense") - 1,
        side=pl.concat_str("era", pl.col("side").fill_null("")).rank("dense") - 1,
        won=pl.col("result").replace_strict({"win": 1.0, "loss": 0.0}, default=None),
    )
    mmr = coded.group_by("who").agg(pl.mean("mmr")).sort("who")["mmr"].cast(pl.Float64)
    people, sides = len(mmr), coded["side"].n_unique()
    centres = ((mmr - mmr.mean()) / _MMR_PER_LOGIT if mmr.count() else mmr).fill_null(0)
    mean = np.r_[centres.to_numpy(), np.zeros(sides)]
    deviations = np.where(mmr.is_null(), _SKILL, _SKILL_BEYOND_MMR)
    precision = np.r_[deviations, np.full(sides, _RACE_EDGE)] ** -2.0
    who, side = coded["who"].to_numpy(), coded["side"].to_numpy() + people
    won = coded["won"].to_numpy().reshape(-1, 2)
    first_won = np.where(np.isnan(won[:, 0]), 1 - won[:, 1], won[:, 0])
    is_decided = np.isfinite(first_won)
    first_won = np.nan_to_num(first_won)

    def lead_of_first(ratings: NDArray[np.float64]) -> NDArray[np.float64]:
        strength = ratings[who] + ratings[side]
        return strength[::2] - strength[1::2]

    def loss(ratings: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        lead = lead_of_first(ratings)
        errors = np.outer((expit(lead) - first_won) * is_decided, (1, -1)).ravel()
        gradient = sum(np.bincount(codes, errors, len(mean)) for codes in (who, side))
        log_loss = ((np.logaddexp(0, lead) - first_won * lead) * is_decided).sum()
        penalty = precision * (ratings - mean)
        return log_loss + (penalty * (ratings - mean)).sum() / 2, gradient + penalty

    with one_blas_thread():
        ratings = minimize(loss, mean, jac=True, method="L-BFGS-B").x
    chance = expit(lead_of_first(ratings))
    return players.select(
        "game_id",
        "player",
        expected=np.c_[chance, 1 - chance].ravel(),
        rating=ratings[who],
        prior_precision=precision[who],
    )


def rate_like(players: pl.DataFrame, rated: pl.DataFrame) -> pl.DataFrame:
    """RATINGS for further games, from `rated`: rows of `players` with their RATINGS."""
    known = rated.select("rating", "prior_precision", who=WHO).unique("who")
    rating = pl.col("rating").fill_null(0)
    lead = 2 * rating - rating.sum().over("game_id")
    return (
        players.select("game_id", "player", who=WHO)
        .join(known, on="who", how="left")
        .with_columns(
            rating,
            pl.col("prior_precision").fill_null(_SKILL**-2),
            expected=1 / (1 + (-lead).exp()),
        )
        .select(RATINGS.names())
    )
