"""How alike builds are, and the stored games that are nearest to one."""

import polars as pl

from fogline.explain.builds.groups import PLAYER
from fogline.explain.builds.steps import FAR_APART_SECONDS, WEIGHT, ordered_steps
from fogline.tables import GameSet

AFTER_LAST_STEP_SECONDS = 20
"""A written build is compared for this long after its last step."""

_STEP = ["piece", "nth", "proxy"]
_MISTIMED_CREDIT = 0.5  # The right step at the wrong time is still half right.
_FADE_SECONDS = 30


def match_to(
    build: pl.DataFrame, others: pl.DataFrame, by: list[str], until_seconds: float
) -> pl.DataFrame:
    """The columns `by`, which tell the builds in `others` apart, and `match`. The best is first.

    `match` is the share of the two builds' steps that they have in common (a weighted Jaccard
    index), so 1 for the same steps at the same times. Steps fade out toward `until_seconds`,
    since one just before it may be just after it in the other build.
    """
    fading = ((until_seconds - pl.col("seconds")) / _FADE_SECONDS).clip(0, 1)
    own = build.select(*_STEP, own_seconds="seconds", own_weight=WEIGHT * fading)
    apart = ((pl.col("seconds") - pl.col("own_seconds")).abs() / FAR_APART_SECONDS).clip(0, 1)
    shared = pl.min_horizontal("weight", pl.col("own_weight").fill_null(0))
    either = own["own_weight"].sum() + pl.col("weight").sum() - shared.sum()
    credit = shared * (1 - (1 - _MISTIMED_CREDIT) * apart)
    return (
        others.with_columns(weight=WEIGHT * fading)
        .join(own, on=_STEP, how="left")
        .group_by(by)
        .agg(match=(credit.sum() / either).fill_nan(0).round(4))
        .sort(-pl.col("match"), *by)
    )


def nearest_games(
    build: pl.DataFrame, games: GameSet, players: pl.DataFrame, until_seconds: float, most: int
) -> pl.DataFrame:
    """The `most` rows of `players` whose builds are most like `build`, with their `match`."""
    steps = ordered_steps(games, players, until_seconds)
    best = match_to(build, steps, PLAYER, until_seconds).head(most)
    return best.join(players, on=PLAYER, maintain_order="left")
