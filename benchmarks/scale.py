"""Ingest at scale, on Linux.

`cores` compares the rate on one core with that on two, and needs a quiet machine. `workspace`
builds a large workspace of simulated games, then opens it and adds replays to it.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from fogline.sources.options import READER_VERSION
from fogline.sources.simulation import simulate_batches
from fogline.workspace.store import Workspace
from harness import REPLAYS, describe_machine, timed

_INGEST = """
import sys, time
from fogline import ingest
marks, start = [], time.perf_counter()
def note(task, done, total):
    marks.append((done, time.perf_counter()))
read = ingest(sys.argv[2:], workspace=sys.argv[1], progress=note).read
end = time.perf_counter()
done, warm = next(mark for mark in marks if mark[0] >= read / 10)
print(read / (end - start), (read - done) / (end - warm))
"""
# VmHWM, since `getrusage` would report the peak of the process that started this one.
_FILTER = """
import re, sys
from fogline.features.selection import select
from fogline.workspace.store import Workspace
games = select(Workspace.open(sys.argv[1]).games(), matchup="PvT").games
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(f"{len(games):,} PvT games, {int(peak) / 2**20:.2f} GB")
"""
_BATCH = 512  # As `ingest` stores them.


def python(*arguments: object, cores: int | None = None) -> str:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        capture_output=True,
        check=True,
        text=True,
    ).stdout.strip()


def cores(folder: Path, count: int) -> None:
    files = sorted(REPLAYS.glob("*/*.SC2Replay"), key=lambda file: file.name)[:count]
    python("-m", "fogline", "ingest", files[0], "-w", folder / "compiled")
    rates = (python("-c", _INGEST, folder / str(n), *files, cores=n).split() for n in (1, 2))
    for span, *pair in zip(("From the start", "After the first tenth"), *rates, strict=True):
        one, two = map(float, pair)
        print(f"{span}: {one:.1f} replays a second on one core, {two:.1f} on two: ×{two / one:.2f}")


def workspace(folder: Path, count: int) -> None:
    store = Workspace.open(folder / "large", create=True)
    for tables in simulate_batches(count, until_seconds=120):
        for games in tables["games"].iter_slices(_BATCH):
            own = pl.col("game_id").is_in(games["game_id"].implode())
            files = games.select("path", "game_id", kind=pl.lit("replay"), reader=READER_VERSION)
            store.add({name: rows.filter(own) for name, rows in tables.items()} | {"files": files})
    for _ in range(3):
        with timed() as cost:
            found = python("-c", _FILTER, store.root)
        print(f"Opening and filtering: {cost.wall:.1f} s ({cost.cpu:.1f} s of CPU), {found}")
    files = sorted(REPLAYS.glob("*/*.SC2Replay"))
    for first in range(0, 30, 10):
        shutil.rmtree(folder / "empty", ignore_errors=True)
        for name in ("empty", "large"):
            with timed() as cost:
                python("-m", "fogline", "ingest", *files[first : first + 10], "-w", folder / name)
            print(f"10 replays into the {name} one: {cost.wall:.1f} s ({cost.cpu:.1f} s of CPU)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["cores", "workspace"])
    parser.add_argument("--games", type=int, help="by default all replays, and 500,000")
    parser.add_argument("--keep", type=Path, help="a new folder for the workspaces")
    given = parser.parse_args()
    benchmark, count = {"cores": (cores, 2000), "workspace": (workspace, 500_000)}[given.benchmark]
    print(describe_machine("polars", "numba"))
    with tempfile.TemporaryDirectory() as folder:
        benchmark(given.keep or Path(folder), given.games or count)


if __name__ == "__main__":
    main()
