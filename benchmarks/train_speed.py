"""What `train` costs on a large workspace, on Linux.

The workspace is made of copies of real games under new ids, so its scores mean nothing.

python benchmarks/train_speed.py WORKSPACE NEW_FOLDER [GAMES]
"""

import subprocess
import sys
from pathlib import Path

import polars as pl

import fogline
from fogline.tables import GAME_TABLES, GameSet
from fogline.workspace.store import Workspace
from harness import describe_machine

_BATCH_GAMES = 1000
# In a process of its own, whose peak memory is that of training alone.
_TRAIN = """
import re, sys, time
import fogline
wall, cpu = time.perf_counter(), time.process_time()
fogline.train(workspace=sys.argv[1])
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 2**20
print(f"{wall:.0f} s, {cpu:.0f} CPU seconds, {peak:.2f} GB")
"""


def copy_of(games: GameSet, number: int) -> dict[str, pl.DataFrame]:
    new_id = pl.format("{}-{}", "game_id", pl.lit(number)).alias("game_id")
    names = [name for name in GAME_TABLES if name != "camera_sightings"]
    tables = {name: games.scan(name).with_columns(new_id).collect() for name in names}
    tables["games"] = tables["games"].with_columns(
        path="game_id", unseeded_id="game_id", seed=pl.col("seed") + (number << 32)
    )
    return tables


def main(workspace: str, folder: str, count: str = "15000") -> None:
    if not Path(folder).exists():
        games, store = Workspace.open(workspace).games(), Workspace.open(folder, create=True)
        batches, number = list(games.games["game_id"].to_frame().iter_slices(_BATCH_GAMES)), 0
        while (missing := int(count) - len(store.games())) > 0:
            ids, number = batches[number % len(batches)]["game_id"], number + 1
            store.add(copy_of(games.only(ids[:missing]), number))
        fogline.discover(workspace=folder)
    cost = subprocess.check_output([sys.executable, "-c", _TRAIN, folder], text=True)
    print(describe_machine("numpy", "numba"), f"`train` on {count} games: {cost}", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
