"""Wall time and peak memory of every command as a user runs it, and of the library's calls.

    python benchmarks/commands.py FOLDER --real 10 1500 --simulated 15000 150000
    python benchmarks/commands.py FOLDER --real 2000 --only analyze predict review

Each size is a column of the tables that it prints. The real games, and the new replays that every
size needs, come from the folders. It runs on Linux.
"""

import argparse
import compileall
import hashlib
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import fogline
from fogline.explain.book import shipped_atlas
from fogline.sources.simulation import simulate_batches
from harness import describe_machine, timed

_REPEATS = 5
"""Of the commands that take a new replay. Their median is shown."""
_HELD_BACK = 60
"""Files among which to find the new replays, of which each column needs two for each repeat."""
_REPEATED_UP_TO_SECONDS = 8
"""A longer command is not timed again as a call, since it differs only by Python's start."""
_LONG = ("study", "atlas")
_BUILD = "14 Pylon\n16 Gateway\n17 Gas\n20 Nexus\n20 Cybernetics Core\n26 Stargate\n36 Oracle"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    gigabytes: float = 0.0
    failure: str = ""


@dataclass(frozen=True)
class Work:
    """One row of the tables: a command's `words`, a library `call`, or both."""

    title: str
    words: Sequence[object] = ()
    call: Callable[[], object] | None = None
    prepare: Callable[[], object] = lambda: None
    repeats: int = 1


@dataclass
class Column:
    """A workspace of one size, with the folder that it is analysed from."""

    folder: Path
    new_replays: list[Path]
    facts: dict[str, str] = field(default_factory=dict)

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    @property
    def replays(self) -> Path:
        return self.folder / "replays"

    def save_a_replay(self) -> None:
        replay = self.new_replays.pop()
        shutil.copy(replay, self.replays / f"new-{len(self.new_replays)}.SC2Replay")

    def forget(self, result: str) -> None:
        """So that nothing is kept from an earlier run."""
        (self.workspace / "results" / f"{result}.zip").unlink(missing_ok=True)


def works_on(column: Column, replay: Path) -> Iterator[Work]:
    """In an order in which each finds the results that it needs. `replay` is never stored."""
    folder, facts = column.folder, column.facts

    def verb(name: str, *arguments: object, **options: object) -> Callable[[], object]:
        return partial(getattr(fogline, name), *arguments, workspace=column.workspace, **options)

    def afresh(title: str, result: str, **options: object) -> Work:
        words = title.split()
        return Work(title, words, verb(words[0], **options), partial(column.forget, result))

    def export(table: str, suffix: str) -> Work:
        file = folder / f"{table}.{suffix}"
        return Work(
            f"export {table}", ["export", table, "--to", file], verb("export", table, to=file)
        )

    yield afresh("discover", "openings")
    yield afresh("train", "predictor")
    yield afresh("discover --method timeseries", "timeseries", method="timeseries")
    yield afresh("report", "report-fragments")
    again = ["analyze", column.replays], verb("analyze", column.replays), column.save_a_replay
    yield Work("analyze again, after one new game", *again, repeats=_REPEATS)
    for name in ("predict", "review"):
        yield Work(f"{name}, one replay", [name, replay], verb(name, replay), repeats=_REPEATS)
    page = folder / "page.html"
    yield Work("review --to", ["review", replay, "--to", page], verb("review", replay, to=page))
    yield Work("scout", ["scout", facts["account"]], verb("scout", facts["account"]))
    yield Work("build, a replay", ["build", replay], verb("build", replay))
    (text := folder / "build.txt").write_text(_BUILD)
    yield Work("build, a text", ["build", text], verb("build", text))
    yield export("splits", "csv")
    yield export("assignments", "csv")
    yield export("pieces", "parquet")
    yield Work("serve, to its first page", ["serve", column.replays, "--no-browser", "--port", 0])
    yield Work("games", call=verb("games"))
    yield Work("metagame", call=verb("metagame"))
    yield Work("load_model", call=fogline.load_model)

    def stored_games() -> fogline.GameSet:
        return fogline.Workspace.open(column.workspace).games()

    yield Work("piece_counts", call=lambda: fogline.piece_counts(stored_games(), [120, 240]))
    yield Work("side_builds", call=lambda: fogline.side_builds(stored_games(), 330))
    yield Work("figures", call=verb("figures"))
    side, (one, other) = facts["side"], facts["strategies"].splitlines()
    rename = verb("rename", other, "My other build", side=side)
    yield Work("rename", ["rename", one, "My build", "--side", side], rename)
    yield Work("remove", ["remove", facts["first"]], verb("remove", facts["last"]))
    yield afresh("discover --method embedding", "embedding", method="embedding")
    for paper in ("thesis", "embedding"):
        yield Work(f"study {paper}", ["study", paper])
    tests = [f"--test={file}" for file in column.new_replays]
    yield Work("atlas", ["atlas", column.replays, *tests, "--to", folder / "atlas"])


def run(words: Sequence[object], workspace: Path) -> Cost:
    command = [sys.executable, "-m", "fogline", *map(str, words), "-w", str(workspace)]
    is_server = words[0] == "serve"
    with tempfile.TemporaryFile("w+") as errors:
        start, output = time.perf_counter(), subprocess.PIPE if is_server else subprocess.DEVNULL
        child = subprocess.Popen(command, stdout=output, stderr=errors, text=True)
        if child.stdout:
            said = (word for line in child.stdout for word in line.split())
            address = next(word for word in said if word.startswith("http://"))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{address.rstrip('/.')}/games").read()
            answered = time.perf_counter()
            child.send_signal(signal.SIGINT)
        _, status, usage = os.wait4(child.pid, 0)
        wall = (answered if is_server else time.perf_counter()) - start
        errors.seek(0)
        failure = errors.read().rpartition("Error: ")[2] if status and not is_server else ""
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, failure)


def call(function: Callable[[], object]) -> Cost:
    failure = ""
    with timed() as cost:
        try:
            function()
        except fogline.FoglineError as error:
            failure = str(error)
    return Cost(cost.wall, cost.cpu, failure=failure)


def measured(work: Work, once: Callable[[], Cost]) -> Cost:
    """The run of the median time. Only quick work is repeated."""
    costs: list[Cost] = []
    while len(costs) < work.repeats and all(c.wall < _REPEATED_UP_TO_SECONDS for c in costs[-1:]):
        work.prepare()
        costs.append(once())
    median = statistics.median_low(cost.wall for cost in costs)
    cost = next(cost for cost in costs if cost.wall == median)
    reason = textwrap.shorten(cost.failure, 80)
    figures = f"{cost.wall:6.2f} s, {cost.cpu:6.2f} CPU s, {cost.gigabytes:4.1f} GB"
    print(f"  {work.title:36} {figures} {reason}", flush=True)
    return cost


def in_child(function: Callable[..., Any], *arguments: object) -> Any:
    """A command's peak memory starts from this process's, so large work is done elsewhere."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def usable_replays(files: list[Path], workspace: Path) -> list[Path]:
    """Those with vision. Analysing them also compiles what has not been compiled."""
    fogline.ingest(files, workspace=workspace)
    games = fogline.Workspace.open(workspace).games().with_vision().games
    fogline.demo(workspace=workspace.with_name("compiling"))
    return [Path(path) for path in games["path"]]


def simulate_into(workspace: Path, games: int) -> None:
    store = fogline.Workspace.open(workspace, create=True)
    for tables in simulate_batches(games):
        store.add(tables)


def facts_of(workspace: Path) -> dict[str, str]:
    """What the commands need as arguments: the busiest player, two strategies and games."""
    games = fogline.Workspace.open(workspace).games()
    players, ids = games.sides(), games.games["game_id"]
    side = players["side"].mode().sort()[0]
    return {
        "games": f"{len(games):,}",
        "account": players["account"].drop_nulls().mode().sort()[0],
        "side": side,
        "strategies": "\n".join(shipped_atlas().book.vocabulary(side).names[:2]),
        "first": ids[0],
        "last": ids[-1],
    }


def library_calls(column: Column, replay: Path, titles: list[str]) -> dict[str, Cost]:
    """In a running program, which has imported what the calls need."""
    for name in ("analyze", "review", "study"):
        getattr(fogline, name)
    fogline.review(replay, workspace=column.workspace)
    works = (work for work in works_on(column, replay) if work.title in titles)
    return {work.title: measured(work, partial(call, work.call)) for work in works}


def time_column(
    column: Column, first_works: list[Work], replay: Path, only: Sequence[str]
) -> tuple[dict[str, Cost], dict[str, Cost]]:
    """The commands' costs and the calls', by title."""
    commands = {}
    for work in first_works:
        commands[work.title] = measured(work, partial(run, work.words, column.workspace))
    column.facts = in_child(facts_of, column.workspace)
    works = [
        work
        for work in works_on(column, replay)
        if (work.title.split()[0].strip(",") in only if only else not work.title.startswith(_LONG))
    ]
    for work in (work for work in works if work.words):
        commands[work.title] = measured(work, partial(run, work.words, column.workspace))
    with suppress(FileNotFoundError):
        print(f"  report.html: {(column.workspace / 'report.html').stat().st_size / 1e6:.1f} MB")
    slow = {title for title, cost in commands.items() if cost.wall > _REPEATED_UP_TO_SECONDS}
    if "report" in slow:
        slow.add("figures")
    column.facts = in_child(facts_of, column.workspace)  # The commands have changed the games.
    print(f"Calls, on {column.facts['games']} games", flush=True)
    titles = [work.title for work in works if work.call and work.title not in slow]
    return commands, in_child(library_calls, column, replay, titles)


def from_replays(column: Column, files: Sequence[Path]) -> list[Work]:
    """The works that fill the column's workspace with real games."""
    for number, file in enumerate(files):
        shutil.copy(file, column.replays / f"{number}.SC2Replay")
    empty = partial(shutil.rmtree, column.workspace, ignore_errors=True)
    return [Work(name, [name, column.replays], prepare=empty) for name in ("ingest", "analyze")]


def print_table(heading: str, columns: dict[str, dict[str, Cost]]) -> None:
    """With the peak memory of the last column, if it was measured."""
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for size, costs in columns.items():
        for title, cost in costs.items():
            seconds = f"{cost.wall:.2f}" if cost.wall < 2 else f"{cost.wall:.1f}"
            rows[title][size] = "refused" if cost.failure else seconds
            if cost.gigabytes and size == list(columns)[-1]:
                rows[title]["Its peak GB"] = f"{cost.gigabytes:.1f}"
    names = list(dict.fromkeys([*columns, *(name for row in rows.values() for name in row)]))
    print(f"\n| {heading} | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for title, row in rows.items():
        print(f"| {title} | {' | '.join(row.get(name, '') for name in names)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--real", type=int, nargs="*", default=[], help="numbers of files")
    parser.add_argument("--simulated", type=int, nargs="*", default=[], help="numbers of games")
    parser.add_argument("--only", nargs="*", default=[], help=f"commands; {_LONG} run only so")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the simulated games")
    given = parser.parse_args()
    found = (file for folder in given.folders for file in folder.rglob("*.SC2Replay"))
    files = sorted(found, key=lambda file: hashlib.sha256(os.fsencode(file.name)).digest())
    held_back, files = files[:_HELD_BACK], files[_HELD_BACK:]
    print(describe_machine("polars", "numba", "numpy"), f"- {len(files):,} files")
    compileall.compile_dir(Path(fogline.__file__).parent, quiet=1)  # As installing does.

    commands, calls = {}, {}
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        replay, *new_replays = in_child(usable_replays, held_back, root / "held-back")
        if not given.only or "demo" in given.only:
            measured(Work("demo"), partial(run, ["demo"], root / "demo"))
        sizes = [(n, "real") for n in given.real] + [(n, "simulated") for n in given.simulated]
        for count, kind in sizes:
            size = f"{min(count, len(files)) if kind == 'real' else count:,} {kind}"
            print(f"Commands, on {size}", flush=True)
            column, first_works = Column(root / f"{kind}-{count}", list(new_replays)), []
            column.replays.mkdir(parents=True)
            if kind == "real":
                first_works = from_replays(column, files[:count])
            else:
                simulated = (given.keep or root) / f"games-{count}"
                if not simulated.exists():
                    in_child(simulate_into, simulated, count)
                shutil.copytree(simulated, column.workspace)
            commands[size], calls[size] = time_column(column, first_works, replay, given.only)
            if kind == "real":
                ratio = commands[size]["analyze"].cpu / commands[size]["ingest"].cpu
                print(f"analyze takes {ratio:.2f} times the CPU of ingest")
            shutil.rmtree(column.folder)
    print_table("Command", commands)
    print_table("Call", calls)


if __name__ == "__main__":
    main()
