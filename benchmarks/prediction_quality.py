"""The predictor's scores, and whether vision's hindsight flatters them.

It prints the scores of a model that was built with `fogline atlas --compare`, as the shipped one
is. Then it asks the forecast's questions of the test games, whole and cut at the moment.

python benchmarks/prediction_quality.py [MODEL]
"""

import sys

import numpy as np
import polars as pl

from fogline.errors import UnusableReplayError
from fogline.prediction.model import Evaluation, Model, load_model
from fogline.prediction.outputs import FORECAST_SECONDS, OPENINGS
from fogline.prediction.scores import QUESTIONS, SCORED_AT, THESIS_FOREST
from fogline.prediction.timeline import timelines_of
from fogline.rules.clock import clock, to_loop
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from harness import describe_machine, held_out_files

_CUT_SECONDS = 300
_QUESTION = ["path", "observer", "piece"]


def strategy_table(evaluation: Evaluation) -> pl.DataFrame:
    """At the end of each chapter, with the opening's errors as a share of the thesis's forest's."""
    is_end = pl.col("seconds") == pl.col("method").replace_strict(SCORED_AT)
    errors = 1 - pl.col("accuracy")
    forest = errors.filter(pl.col("model") == THESIS_FOREST).first()
    return (
        evaluation.scores.filter(is_end, side="all")
        .with_columns(error_ratio=errors / forest.over("held_out", "method"))
        .sort(pl.col("method") != OPENINGS, "method", "held_out", "log_loss")
        .drop("side")
    )


def read_test_games(cut_loop: int | None) -> GameSet:
    rows = []
    for file in held_out_files():
        try:
            rows.append(read_game(file.read_bytes(), str(file), ReadOptions(), cut_loop=cut_loop))
        except UnusableReplayError:
            continue
    return GameSet.of(to_tables(rows)).with_vision()


def forecast_of(games: GameSet, model: Model) -> pl.DataFrame:
    rows = timelines_of(games, model, [_CUT_SECONDS]).forecast
    scored = rows.filter(pl.col("piece").is_in([p for own in QUESTIONS.values() for p in own]))
    return scored.join(games.games.select("game_id", "path", "end_loop"), on="game_id")


def compare_with_cut_replays(model: Model) -> None:
    whole, deadline = read_test_games(None), to_loop(_CUT_SECONDS + FORECAST_SECONDS)
    made = whole.scan("pieces").filter(pl.col("start_loop") <= deadline).collect()
    came = made.join(whole.sides(), on=["game_id", "player"]).select(
        "path", "piece", observer="opponent", came=True
    )
    cut = forecast_of(read_test_games(to_loop(_CUT_SECONDS)), model)
    questions = (
        forecast_of(whole, model)
        .filter(~pl.col("is_seen"), pl.col("end_loop") >= deadline)
        .join(cut.select(*_QUESTION, cut="probability"), on=_QUESTION)
        .join(came.unique(), on=_QUESTION, how="left")
    )
    for name, column in (("whole", "probability"), ("cut", "cut")):
        chances = np.where(questions["came"].is_null(), 1 - questions[column], questions[column])
        loss = -np.log(chances.clip(0.001)).mean()
        print(f"Log loss at {clock(_CUT_SECONDS)} from {name} replays: {loss:.4f}")


def main(path: str | None = None) -> None:
    model = load_model(path)
    scores = model.evaluation
    print(describe_machine("numpy", "scikit-learn"))
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, float_precision=4, tbl_formatting="MARKDOWN", tbl_width_chars=200
    ):
        print(scores.forecast, strategy_table(scores), scores.warnings, scores.hidden, sep="\n")
    compare_with_cut_replays(model)


if __name__ == "__main__":
    main(*sys.argv[1:])
