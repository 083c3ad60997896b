"""The predictor against the thesis's classifiers, with a replay cut short, and its live speed.

It scores a model that was built without the test games and with `--compare`, as the atlas is.

python benchmarks/prediction_quality.py [MODEL]
"""

import subprocess
import sys
import time
from collections import Counter

import numpy as np
import polars as pl
from fogline.prediction.evaluation import FOGLINE, FOREST
from fogline.prediction.lessons import classes_of, enemy_builds

from fogline.errors import UnusableReplayError
from fogline.live import LivePredictor, Seen
from fogline.prediction.model import Model, load_model
from fogline.prediction.stored import watchers_of
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from harness import describe_machine, held_out_files

_LOAD = """
import time
start = time.perf_counter()
from fogline.live import LivePredictor
LivePredictor("Zerg", "Zerg", start=(0, 0), enemy_start=(9, 9)).update(1, own={})
print(time.perf_counter() - start)
"""


def read_test_games(cut_loop: int | None) -> GameSet:
    rows = []
    for file in held_out_files():
        try:
            rows.append(read_game(file.read_bytes(), str(file), ReadOptions(), cut_loop=cut_loop))
        except UnusableReplayError:
            continue
    return GameSet.of(to_tables(rows)).with_vision()


def accuracy(model: Model, watched: GameSet, whole: GameSet, seconds: float) -> float:
    """From what was seen in `watched`, against the openings of the `whole` games."""
    right = []
    for seen, true in zip(watchers_of(watched), watchers_of(whole), strict=True):
        tree, predictor = model.book.sides[seen.side].tree, model.sides[seen.side]
        actual = classes_of(tree, enemy_builds(true, predictor.horizon_seconds))
        right.append(predictor.believe(seen.evidence, seconds).openings.argmax(axis=1) == actual)
    return np.concatenate(right).mean()


def update_milliseconds(model: Model, games: GameSet) -> np.ndarray:
    """For a call every half second of the first 15 minutes, in some long games."""
    costs = []
    for side in games.sides().filter(pl.col("end_loop") > to_loop(900)).head(12).to_dicts():
        own, sightings = (
            games.scan(table).filter(game_id=side["game_id"], **{who: side["player"]}).collect()
            for table, who in (("pieces", "player"), ("sightings", "observer"))
        )
        places = (side["start_x"], side["start_y"]), (side["opponent_x"], side["opponent_y"])
        live = LivePredictor(side["race"], start=places[0], enemy_start=places[1], model=model)
        moments = []
        for loop in range(0, to_loop(900), 11):
            now = (pl.col("start_loop") <= loop) & (pl.col("end_loop").fill_null(10**9) > loop)
            enemies = [Seen(*row) for row in sightings.filter(now)[Seen._fields].rows()]
            moments.append((loop / LOOPS_PER_SECOND, Counter(own.filter(now)["piece"]), enemies))
        for seconds, counts, enemies in moments:
            start = time.perf_counter()
            live.update(seconds, own=counts, enemies=enemies, spots=(0, 9))
            costs.append(1000 * (time.perf_counter() - start))
    return np.array(costs)


def main(path: str | None = None) -> None:
    model = load_model(path)
    scores, horizon = model.evaluation.scores, model.book.horizon_seconds
    ours, forest = (scores.filter(held_out="games", model=name) for name in (FOGLINE, FOREST))
    ratios = ours.join(forest, on=["side", "seconds"]).select(
        *("side", "seconds", "players", "accuracy", "calibration_error"),
        error_ratio=(1 - pl.col("accuracy")) / (1 - pl.col("accuracy_right")),
        log_loss_ratio=pl.col("log_loss") / pl.col("log_loss_right"),
    )
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, float_precision=3, tbl_formatting="MARKDOWN", tbl_width_chars=200
    ):
        print(describe_machine("numpy", "scikit-learn"), scores.filter(side="all", seconds=horizon))
        print(ratios.filter((pl.col("side") == "all") | (pl.col("seconds") == horizon)))
        print(model.evaluation.hidden)

    whole = read_test_games(None)
    for seconds in (180, horizon):
        cut = read_test_games(to_loop(seconds))
        both = whole.only(cut.games["game_id"])
        scored = (
            accuracy(model, games, both, seconds)
            for games in (both, cut.only(both.games["game_id"]))
        )
        print("At {} s: {:.1%} from whole replays, {:.1%} from cut ones".format(seconds, *scored))

    median, slow = np.percentile(update_milliseconds(model, whole), (50, 99))
    load = float(subprocess.check_output([sys.executable, "-c", _LOAD]))
    print(
        f"Live: {median:.2f} ms a call, {slow:.2f} ms at the 99th percentile, {load:.2f} s to load"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
