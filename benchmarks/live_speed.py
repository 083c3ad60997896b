"""What a call of the live predictor costs a bot, on real games.

python benchmarks/live_speed.py WORKSPACE [GAMES] [MODEL]
"""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from fogline.live import EarlierGame, LivePredictor, Seen
from fogline.prediction.history import MOST_GAMES
from fogline.prediction.model import Model, load_model
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.tables import GameSet
from fogline.threads import one_blas_thread
from fogline.workspace.store import Workspace
from harness import describe_machine

_STEP_LOOPS, _LAST_LOOP = 11, to_loop("15:00")
_LOAD = """
import time
start = time.process_time()
from fogline.live import LivePredictor
LivePredictor("Zerg", "Zerg", start=(0, 0), enemy_start=(9, 9)).update(1, own={})
print(time.process_time() - start)
"""


def calls_of(games: GameSet, side: dict[str, Any]) -> Iterator[tuple[float, dict[str, Any]]]:
    """The arguments of a call every half second of the first 15 minutes."""
    games = games.only([side["game_id"]])
    own, sightings, visits = (
        games.scan(table).filter(pl.col(who) == side["player"]).collect()
        for table, who in (
            ("pieces", "player"),
            ("sightings", "observer"),
            ("base_visits", "observer"),
        )
    )
    for loop in range(0, _LAST_LOOP, _STEP_LOOPS):
        now = (pl.col("start_loop") <= loop) & (pl.col("end_loop").fill_null(_LAST_LOOP) > loop)
        in_sight = sightings.filter(now)["tag", "piece", "x", "y", "progress"]
        enemies = [Seen(*row, is_working=False) for row in in_sight.rows()]
        counts, spots = Counter(own.filter(now)["piece"]), visits.filter(now)["spot"].to_list()
        yield loop / LOOPS_PER_SECOND, {"own": counts, "enemies": enemies, "spots": spots}


def play(
    model: Model, side: dict[str, Any], calls: list[Any], history: list[EarlierGame]
) -> tuple[list[float], EarlierGame | None]:
    """The CPU milliseconds of each call, and the record of the game."""
    starts = (side["start_x"], side["start_y"]), (side["opponent_x"], side["opponent_y"])
    live = LivePredictor(
        side["race"], start=starts[0], enemy_start=starts[1], model=model, history=history
    )
    costs = []
    for seconds, moment in calls:
        start = time.thread_time()
        live.update(seconds, **moment)
        costs.append(1000 * (time.thread_time() - start))
    return costs, live.record()


@one_blas_thread()
def main(workspace: str, count: str = "6", model_path: str | None = None) -> None:
    games, model = Workspace.open(workspace).games().with_vision(), load_model(model_path)
    lasting = games.sides().filter(pl.col("end_loop") > _LAST_LOOP).head(2 * int(count))
    costs: dict[str, list[float]] = {"no history": [], f"{MOST_GAMES} earlier games": []}
    plain, with_history = costs.values()
    for side in lasting.to_dicts():
        calls = list(calls_of(games, side))
        own, record = play(model, side, calls, [])
        plain += own
        with_history += play(model, side, calls, [record] * MOST_GAMES if record else [])[0]
    print(describe_machine("numpy"))
    for name, own in costs.items():
        median, slow = np.percentile(own, (50, 99))
        print(f"With {name}: {median:.2f} ms a call, and {slow:.2f} ms at the 99th percentile")
    print(f"Loading: {float(subprocess.check_output([sys.executable, '-c', _LOAD])):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
