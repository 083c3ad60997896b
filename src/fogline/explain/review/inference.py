"""What each player could have inferred of the other, set beside what was true."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from fogline.explain.review.scouting import seconds_of
from fogline.features.fights import ATTACKS
from fogline.rules.threats import ATTACK, THREATS
from fogline.tables import GameSet

_LABELS = {name: threat.label for name, threat in THREATS.items()}
_MOMENT = {"observer": pl.Int8, "seconds": pl.Float64}
CALLS = pl.Schema(
    {
        **_MOMENT,
        "method": pl.String,  # the chapter
        "strategy": pl.String,  # the likeliest
        "probability": pl.Float64,
        "too_early": pl.Boolean,  # to name it
        "because_of": pl.String,
        "verdict": pl.String,  # right, right family or wrong; null if the truth has no name
    }
)
FORECAST = pl.Schema(
    {**_MOMENT, "piece": pl.String, "probability": pl.Float64, "usual": pl.Float64}
)
WARNINGS = pl.Schema(
    {
        **_MOMENT,
        "threat": pl.String,  # a piece, or "attack"
        "label": pl.String,
        "probability": pl.Float64,
        "usual": pl.Float64,
        "headline": pl.String,
        "text": pl.String,
        "came_seconds": pl.Float64,  # null if it never did, or for an attack, not soon after
    }
)

STEP_SECONDS, LAST_SECONDS = 15, 900
"""The moments at which the predictor is asked."""

SOON_SECONDS = 90
"""How far ahead a warning looks."""


@dataclass(frozen=True)
class Inference:
    """A row is about the `observer`'s enemy, and rests on what had been seen by `seconds`."""

    calls: pl.DataFrame
    """CALLS."""
    forecast: pl.DataFrame
    """FORECAST: for each piece that has not been seen, the chance that one is there within 90 s."""
    warnings: pl.DataFrame
    """WARNINGS. One has a row at every moment at which it holds."""

    @classmethod
    def empty(cls) -> Self:
        return cls(CALLS.to_frame(), FORECAST.to_frame(), WARNINGS.to_frame())

    @classmethod
    def checked(
        cls,
        game: GameSet,
        placed: pl.DataFrame,
        *,
        calls: pl.DataFrame,
        forecast: pl.DataFrame,
        warnings: pl.DataFrame,
    ) -> Self:
        """From the predictor's frames for one game, with each call's `family` added.

        `placed` has what was really played.
        """
        observers = game.sides().select("player", observer="opponent")
        actual = placed.join(observers, on="player").select(
            "observer", "method", actual="key", actual_family="family"
        )
        verdict = (
            pl.when(key=pl.col("actual"))
            .then(pl.lit("right"))
            .when(family=pl.col("actual_family"))
            .then(pl.lit("right family"))
            .when(pl.col("actual").is_not_null())
            .then(pl.lit("wrong"))
        )
        calls = calls.join(actual, on=["observer", "method"], how="left", maintain_order="left")
        calls = calls.with_columns(
            verdict=verdict, too_early=pl.col("too_early") | pl.col("key").is_null()
        )
        frames = (
            (calls, CALLS),
            (forecast.remove("is_seen"), FORECAST),
            (_with_outcome(warnings, game, observers), WARNINGS),
        )
        return cls(*(rows.select(schema.names()).cast(schema) for rows, schema in frames))


def _with_outcome(warnings: pl.DataFrame, game: GameSet, observers: pl.DataFrame) -> pl.DataFrame:
    firsts = (
        game.scan("pieces")
        .group_by("player", threat="piece")
        .agg(came_seconds=seconds_of(pl.min("start_loop")))
        .collect()
        .join(observers, on="player")
    )
    attacks = (
        game.scan("fights")
        .filter(pl.col("kind").is_in(ATTACKS))
        .select(observer="defender", start=seconds_of("start_loop"), end=seconds_of("end_loop"))
        .sort("end")
        .collect()
    )
    is_soon = pl.col("start") <= pl.col("seconds") + SOON_SECONDS
    return (
        warnings.join(firsts, on=["observer", "threat"], how="left", maintain_order="left")
        .join_asof(
            attacks,
            left_on="seconds",
            right_on="end",
            by="observer",
            strategy="forward",
            check_sortedness=False,
        )
        .with_columns(
            came_seconds=pl.when(is_soon, threat=ATTACK).then("start").otherwise("came_seconds"),
            label=pl.col("threat").replace_strict(_LABELS, return_dtype=pl.String),
        )
    )


def warning_spans(warnings: pl.DataFrame) -> pl.DataFrame:
    """The first row of each run of one warning, with its `end_seconds` and highest `peak`."""
    gap = pl.col("seconds").diff().over("observer", "threat")
    return (
        warnings.sort("observer", "threat", "seconds")
        .with_columns(run=(gap > 2 * STEP_SECONDS).fill_null(True).cum_sum())
        .group_by("run")
        .agg(
            pl.exclude("came_seconds").first(),
            pl.min("came_seconds"),
            end_seconds=pl.max("seconds") + STEP_SECONDS,
            peak=pl.max("probability"),
        )
        .drop("run")
        .sort("observer", "seconds", "threat")
    )
