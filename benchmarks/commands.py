"""Wall time and peak memory of every command, as a user runs it.

python benchmarks/commands.py real 10         on that many of the shared replays
python benchmarks/commands.py simulated 15000
python benchmarks/commands.py race            `analyze` against sc2reader loading at level 4
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pool, get_context
from pathlib import Path
from typing import Any

import fogline
from fogline.sources.simulation import simulate_batches
from fogline.workspace.store import Workspace
from harness import REPLAYS, describe_machine, timed

FILES = sorted(REPLAYS.rglob("*.SC2Replay"), key=lambda file: file.name)


def run(workspace: Path, *words: object) -> float:
    """Print the command's costs, and return its seconds."""
    command = [sys.executable, "-m", "fogline", *map(str, words), "-w", workspace]
    with timed() as cost:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    title = " ".join(word for word in words if isinstance(word, str))
    outcome = "(refused)" if status else ""
    print(
        f"{title:40} {cost.wall:6.1f} s, {cost.cpu:6.1f} CPU s, "
        f"{usage.ru_maxrss / 2**20:4.1f} GB {outcome}",
        flush=True,
    )
    return cost.wall


def in_child(function: Callable[..., Any], *arguments: object) -> Any:
    """A command's peak memory starts from this process's, so large work is done elsewhere."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def simulate_into(workspace: Path, games: int) -> None:
    store = Workspace.open(workspace, create=True)
    for tables in simulate_batches(games):
        store.add(tables)


def busiest_account(workspace: Path) -> object:
    return Workspace.open(workspace).games().players["account"].drop_nulls().mode().min()


def library_calls(workspace: Path) -> None:
    """The quick verbs again, in a process that has already imported and used them."""
    calls = {
        "discover": fogline.discover,
        "report": fogline.report,
        "scout": partial(fogline.scout, busiest_account(workspace)),
        "predict": partial(fogline.predict, FILES[1]),
    }
    for name, call in calls.items():
        call(workspace=workspace)
        with timed() as cost:
            call(workspace=workspace)
        print(f"{f'fogline.{name}()':40} {cost.wall:6.2f} s", flush=True)


def every_command(folder: Path) -> None:
    workspace = folder / "workspace"
    run(workspace, "discover")
    run(workspace, "train")
    run(workspace, "report")
    print(f"report.html: {(workspace / 'report.html').stat().st_size / 1e6:.1f} MB")
    run(workspace, "scout", Path(in_child(busiest_account, workspace)))
    run(workspace, "predict", FILES[1])
    run(workspace, "export", "splits", "--to", folder / "splits.csv")
    run(workspace, "export", "pieces", "--to", folder / "pieces.parquet")
    in_child(library_calls, workspace)
    run(workspace, "discover", "--method", "timeseries")
    run(workspace, "discover", "--method", "embedding")


def load_in_sc2reader(file: Path) -> None:
    import sc2reader

    with suppress(Exception):  # A file that it fails on only makes it look faster.
        sc2reader.load_replay(str(file), load_level=4)


def main(kind: str, games: str = "0") -> None:
    print(describe_machine("polars", "numba", "numpy"), "-", kind, games)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if kind == "race":
            run(folder / "demo", "demo")
            ours = run(folder / "workspace", "analyze", REPLAYS)
            with timed() as theirs, Pool() as pool:
                pool.map(load_in_sc2reader, FILES, 8)
            print(f"sc2reader on all cores: {theirs.wall:.1f} s. Ratio: {ours / theirs.wall:.2f}")
            return
        if kind == "real":
            run(folder / "workspace", "ingest", *FILES[: int(games)])
        else:
            in_child(simulate_into, folder / "workspace", int(games))
        every_command(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
