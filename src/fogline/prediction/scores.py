"""The measures of a predictor, and the names and moments that its scores are filed under."""

import numpy as np
import polars as pl

from fogline.prediction.outputs import ARMIES, OPENINGS, STARTS

FOGLINE, WITH_HISTORY = "Fogline", "Fogline, with earlier games"
UNADJUSTED = "Fogline, before your games"
BASE_RATES = "What is usual"
FOREST, THESIS_FOREST, THESIS_NETWORK = "Forest on counts", "Thesis forest", "Thesis network"
FOREST_ON_INPUTS = "Thesis forest on Fogline's inputs"

MOMENTS = {
    STARTS: (60, 90, 135, 180, 240),
    OPENINGS: (90, 150, 210, 270, 330, 420),
    ARMIES: (330, 420, 540, 660, 780),
}
SCORED_AT = {STARTS: 135, OPENINGS: 330, ARMIES: 660}
"""The moment at which each chapter ends."""

QUESTIONS = {
    "P": (
        *("DarkTemplar", "Oracle", "VoidRay", "Phoenix"),
        *("WarpPrism", "Immortal", "Colossus", "Archon"),
    ),
    "T": (
        *("Banshee", "Battlecruiser", "Liberator", "WidowMine"),
        *("Medivac", "SiegeTank", "Cyclone", "Raven"),
    ),
    "Z": ("Roach", "Ravager", "Baneling", "Mutalisk", "Hydralisk", "NydusNetwork"),
}
QUESTION_SECONDS = range(120, 481, 45)
"""At these moments the forecast is scored for each of these pieces that has not been seen."""

FEWEST_TO_SHOW = 10

_LEAST_PROBABILITY = 1e-3  # So that a forest's vote of none costs a finite loss.
_BINS, _RESAMPLES = 10, 500
_CHANCE_OF_OUTCOME = pl.when("came").then("probability").otherwise(1 - pl.col("probability"))


def strategy_scores(answers: pl.DataFrame) -> pl.DataFrame:
    """As `Evaluation.scores`."""
    is_right, key = pl.col("actual") == pl.col("predicted"), ["held_out", "model", "method", "side"]
    return (
        pl.concat([answers, answers.with_columns(side=pl.lit("all"))])
        .group_by(*key, "seconds")
        .agg(
            players=pl.len(),
            accuracy=is_right.mean(),
            log_loss=_loss(pl.col("chance")).mean(),
            calibration_error=_calibration_error(pl.col("confidence"), is_right),
        )
        .sort(*key, "seconds")
    )


def forecast_scores(answers: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """As `Evaluation.forecast`. `known` has the observers whose enemy is known."""
    of_known = answers.join(known, on=["game_id", "observer"], how="semi")
    rows = pl.concat(
        own.with_columns(enemies=pl.lit(name), loss=_loss(_CHANCE_OF_OUTCOME))
        for name, own in (("all", answers), ("known", of_known))
    )
    key = ["held_out", "enemies", "model"]
    scores = rows.group_by(key).agg(
        questions=pl.len(),
        log_loss=pl.mean("loss"),
        calibration_error=_calibration_error(pl.col("probability"), pl.col("came")),
    )
    if FOREST in rows["model"]:
        gains = rows.group_by("held_out", "enemies").map_groups(_gains)
        scores = scores.join(gains, on=key)
    return scores.sort(key)


def hidden_scores(errors: pl.DataFrame) -> pl.DataFrame:
    """As `Evaluation.hidden`."""
    return errors.group_by("target", "guess", maintain_order=True).agg(
        squared_error=(pl.col("error") ** 2).mean(), absolute_error=pl.col("error").abs().mean()
    )


def confusion_of(answers: pl.DataFrame) -> pl.DataFrame:
    """As `Evaluation.confusion`."""
    key = ["era", "method", "side", "seconds", "actual", "predicted"]
    return answers.group_by(key).agg(players=pl.len(), sure=pl.sum("sure")).sort(key)


def overall_loss(strategies: pl.DataFrame, forecasts: pl.DataFrame) -> float:
    """One figure by which to choose between two models. A forecast's loss is a tenth as large."""
    of_strategies = strategies.select(_loss(pl.col("chance")).mean()).item()
    of_forecasts = forecasts.select(_loss(_CHANCE_OF_OUTCOME).mean()).item()
    return float((of_strategies or 0) + 10 * (of_forecasts or 0))


def _loss(chance_of_truth: pl.Expr) -> pl.Expr:
    return -chance_of_truth.clip(_LEAST_PROBABILITY).log()


def _calibration_error(chances: pl.Expr, came_true: pl.Expr) -> pl.Expr:
    """The mean gap between stated chances and outcomes, within ten bins of equal width."""
    bins = (chances * _BINS).floor().clip(upper_bound=_BINS - 1)
    gaps = ((came_true - chances).filter(bins == number).sum().abs() for number in range(_BINS))
    return pl.sum_horizontal(gaps) / pl.len()


def _gains(rows: pl.DataFrame) -> pl.DataFrame:
    """Each model's, with an interval from resampling the games."""
    losses = rows.pivot("model", index="game_id", values="loss", aggregate_function="sum")
    losses = losses.sort("game_id").drop("game_id")
    draws = np.random.default_rng(0).poisson(size=(_RESAMPLES, losses.height))
    totals = np.vstack([np.ones(losses.height), draws]) @ losses.to_numpy()
    saved = totals[:, [losses.columns.index(BASE_RATES)]] - totals
    with np.errstate(divide="ignore", invalid="ignore"):
        gains = saved / saved[:, [losses.columns.index(FOREST)]]
        low, high = np.quantile(gains[1:], [0.025, 0.975], axis=0)
    figures = pl.DataFrame({"model": losses.columns, "gain": gains[0], "low": low, "high": high})
    return rows.select("held_out", "enemies").head(1).join(figures, how="cross")
