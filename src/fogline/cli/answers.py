"""How `predict` and `train` show their answers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from fogline.cli.display import say, say_notes, show_table, suggest
from fogline.explain.agreement import FORMATS
from fogline.prediction.outputs import OPENINGS
from fogline.prediction.scores import SCORED_AT
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of

if TYPE_CHECKING:
    from fogline.prediction.model import Model
    from fogline.verbs.predict import Predictions

_MOST_TIMELINES = 10
_MOST_SKIPPED = 10
_LIKELY_TECH, _PROVEN_TECH = 0.3, 0.975


def predictions(found: "Predictions", files: list[Path]) -> None:
    """`files` are those that the tables were written to. If there are any, no game is shown."""
    shown = found.players.head(0 if files else _MOST_TIMELINES)
    for path, observer, name, race, opponent, actual in shown.rows():
        say(f"{Path(path).name}: what {name} ({race}) could tell of {opponent}", "bold")
        own = (pl.col("path") == path) & (pl.col("observer") == observer)
        title = f"The opening was: {actual}" if actual else ""
        show_table(title, _timeline(found, own))
        if found.warnings.height:
            firsts = found.warnings.filter(own).unique("threat", keep="first", maintain_order=True)
            for seconds, text in firsts.select("seconds", "text").rows():
                say(f"{clock(seconds)}  {text}")
        _say_unseen_tech(found.hidden.filter(own))
    skipped = found.skipped.head(_MOST_SKIPPED).rows()
    say_notes(f"Skipped {path}: {reason}. {detail}" for path, reason, detail in skipped)
    say_notes(found.notes)
    if files:
        names = " and ".join(map(str, files))
        say(f"Wrote the probabilities for {found.players.height:,} players to {names}.")
    else:
        suggest("--to FILE saves every opening's probability, and --forecast-to FILE the forecast.")


def scores(model: "Model") -> None:
    if model.labels:
        show_table("Telling the label in unseen games", model.labels.shown_scores(), FORMATS)
    if model.evaluation is None or model.evaluation.forecast is None:
        if not model.labels:
            say("There are too few new games to score the predictor on.")
        return
    seconds = SCORED_AT[OPENINGS]
    openings = model.evaluation.scores.filter(side="all", method=OPENINGS, seconds=seconds)
    errors = {"log loss": "log_loss", "calibration": "calibration_error"}
    formats = {"accuracy": ".1%", "log loss": ".3f", "calibration": ".3f"}
    rows = openings.select(
        "model", unseen="held_out", builds="players", accuracy="accuracy", **errors
    )
    show_table(f"Telling the opponent's opening at {clock(seconds)}", rows, formats)
    forecast = model.evaluation.forecast.filter(enemies="all")
    rows = forecast.select("model", unseen="held_out", questions="questions", **errors)
    show_table("Telling which unit comes within 90 s", rows, formats)


def training_parts(model: "Model") -> dict[str, Any]:
    """What `train --json` prints."""
    scored = model.evaluation
    return {
        "scores": scored and scored.scores,
        "forecast": scored and scored.forecast,
        "hidden": scored and scored.hidden,
        "labels": model.labels and model.labels.scores,
        "notes": model.notes,
    }


def _timeline(found: "Predictions", own: pl.Expr) -> pl.DataFrame:
    moments, is_called = found.moments.filter(own), ~pl.col("too_early")
    return moments.select(
        time=pl.Series([clock(seconds) for seconds in moments["seconds"]], dtype=pl.String),
        opening=pl.when(is_called).then("strategy").otherwise(pl.lit("too early to tell")),
        chance=pl.when(is_called).then(_percent("probability")),
        **{"because of": pl.when(is_called).then("because_of")},
    )


def _say_unseen_tech(hidden: pl.DataFrame) -> None:
    is_last = pl.col("seconds") == pl.max("seconds")
    unseen = hidden.filter(is_last, pl.col("chance").is_between(_LIKELY_TECH, _PROVEN_TECH), seen=0)
    if unseen.height:
        rows = unseen.select("piece", "chance").rows()
        pieces = ", ".join(f"{label_of(piece)} {chance:.0%}" for piece, chance in rows)
        say(f"Not seen by {clock(unseen['seconds'][0])}, but may exist: {pieces}.")
    say()


def _percent(column: str) -> pl.Expr:
    return pl.format("{}%", (100 * pl.col(column)).round().cast(pl.Int32))
