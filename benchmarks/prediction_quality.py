"""The predictor's scores, and whether vision's hindsight flatters them.

It prints the scores of a model that was built with `fogline atlas --compare`, as the shipped one
is. Then it asks the forecast's questions of the test games, whole and cut at the moment.

python benchmarks/prediction_quality.py [MODEL]

With `--further`, it instead scores the model on another workspace's games that the atlas lacks, and
on those whose enemy it lacks too. The baselines learn from the same games as the model did, which
are those of the atlas's workspace but the test games. The openings are the shipped atlas's.

python benchmarks/prediction_quality.py --further WORKSPACE --atlas-games WORKSPACE
"""

import argparse
from collections import defaultdict

import numpy as np
import polars as pl

from fogline.errors import UnusableReplayError
from fogline.prediction.baselines import baseline_answers
from fogline.prediction.evaluation import Answers, all_answers, known_enemies, summarise
from fogline.prediction.lead_times import lead_time_scores, peak_chances
from fogline.prediction.model import Evaluation, Model, load_model
from fogline.prediction.outputs import FORECAST_SECONDS, OPENINGS
from fogline.prediction.scores import QUESTIONS, SCORED_AT, THESIS_FOREST
from fogline.prediction.stored import observers_of
from fogline.prediction.stored_history import Past
from fogline.prediction.timeline import timelines_of
from fogline.prediction.training_set import sides_of
from fogline.rules.clock import clock, to_loop
from fogline.rules.eras import MAIN_ERA
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from fogline.verbs.atlas import is_copy_of
from fogline.verbs.labelling import labels_of
from fogline.workspace.store import Workspace
from harness import describe_machine, held_out_files, split_off_test_games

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


def score_further_games(model: Model, further: GameSet, atlas_games: GameSet) -> None:
    """For each era. An enemy is unseen if no game of the atlas has their account or their name."""
    fitted = split_off_test_games(atlas_games)[0].where(pl.col("era") == MAIN_ERA).with_vision()
    training = {
        side.side: side for side in sides_of(fitted, observers_of(fitted), labels_of(fitted, None))
    }
    past = Past(further, labels_of(further, None))
    observers = observers_of(further.with_vision().where(~is_copy_of(atlas_games)))
    met = (
        pl.col(f"opponent_{column}").is_in(atlas_games.players[column].implode()).fill_null(False)
        for column in ("account", "name")
    )
    strangers = observers.filter(~pl.any_horizontal(met))

    answers, known, peaks = defaultdict(Answers), [], defaultdict(list)
    for test in sides_of(further, observers, past.labels):
        predictor = model.predictor(test.side, test.era)
        history = past.history_of(test.observers, predictor.outputs)
        openings = predictor.outputs.chapters.get(OPENINGS)
        answers[test.era].extend(all_answers(predictor, test, history))
        answers[test.era].extend(
            baseline_answers(training[test.side], fitted, test, further, openings, seed=0)
        )
        known.append(known_enemies(test, history))
        peaks[test.era].append(peak_chances(predictor, test).with_columns(held_out=pl.lit("games")))
    for era, own in answers.items():
        print(f"\nThe {era} era")
        scores = summarise({"games": own, "players": own.only(strangers)}, pl.concat(known))
        show(scores.forecast, strategy_table(scores), lead_time_scores(pl.concat(peaks[era])))


def show(*tables: pl.DataFrame | None) -> None:
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, float_precision=4, tbl_formatting="MARKDOWN", tbl_width_chars=200
    ):
        print(*tables, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--further", metavar="WORKSPACE")
    parser.add_argument("--atlas-games", metavar="WORKSPACE")
    given = parser.parse_args()
    if bool(given.further) != bool(given.atlas_games):
        parser.error("--further and --atlas-games go together.")
    model = load_model(given.model)
    print(describe_machine("numpy", "scikit-learn"))
    if given.further:
        workspaces = given.further, given.atlas_games
        score_further_games(model, *(Workspace.open(root).games() for root in workspaces))
    else:
        scores = model.evaluation
        show(scores.forecast, strategy_table(scores), scores.warnings, scores.hidden)
        compare_with_cut_replays(model)


if __name__ == "__main__":
    main()
