"""What the app pays on each page, in a large workspace that also has many one-game batches.

The games are 64 real ones, repeated under new ids, without vision. Times are medians of CPU time.
Usage: python benchmarks/workspace_speed.py [FOLDER_TO_KEEP_THE_WORKSPACE_IN]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

import fogline
from fogline.sources.found import short_id
from fogline.workspace import batches
from fogline.workspace.store import Workspace
from harness import REPLAYS, describe_machine

_REAL_GAMES, _COPIES_PER_BATCH, _LARGE_BATCHES, _ONE_GAME_BATCHES = 64, 8, 201, 300
_REPEATS = 7


def renamed(tables: dict[str, pl.DataFrame], copy: int) -> dict[str, pl.DataFrame]:
    ids = {old: short_id(f"{old} {copy}".encode()) for old in tables["games"]["game_id"]}
    changes = {
        "game_id": pl.col("game_id").replace(ids),
        "path": pl.col("path") + f".{copy}",
        "seed": pl.col("seed") + copy,
    }
    return {
        name: rows.with_columns(change for column, change in changes.items() if column in rows)
        for name, rows in tables.items()
    }


def fill(store: Workspace, real: Workspace) -> None:
    tables = {name: real.games().scan(name).collect() for name in ("games", "players", "pieces")}
    tables["files"] = real.files()
    copies = iter(range(1, sys.maxsize))
    for _ in range(_LARGE_BATCHES):
        store.add(*(renamed(tables, next(copies)) for _ in range(_COPIES_PER_BATCH)))
    first = tables["games"]["game_id"][0]
    one_game = {name: rows.filter(game_id=first) for name, rows in tables.items()}
    for _ in range(_ONE_GAME_BATCHES):
        store.add(renamed(one_game, next(copies)))


def show(what: str, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(_REPEATS):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    print(f"{what}: {1000 * statistics.median(seconds):.1f} ms")


def measure(folder: Path) -> None:
    files, root = sorted(REPLAYS.glob("*/*.SC2Replay")), folder / "large"
    if not root.exists():
        fogline.ingest(files[:_REAL_GAMES], workspace=folder / "real", vision=False)
        fill(Workspace.open(root, create=True), Workspace.open(folder / "real"))
    store = Workspace.open(root)
    games, stored = store.games(), set(store.files()["path"])
    game_id = games.games["game_id"][0]
    unread = (file for file in files if str(file) not in stored)

    def first_games() -> None:
        batches._last_opened.clear()
        store.games()

    print(f"{len(games):,} games in {len(store.batches().folders)} batches")
    show("games(), the first time", first_games)
    show("Opening and games(), again", lambda: Workspace.open(root).games())
    show("state()", store.state)
    show("One game's pieces", lambda: games.only([game_id]).scan("pieces").collect())
    show(
        "One game's pieces, by filtering all",
        lambda: games.details["pieces"].filter(game_id=game_id).collect(),
    )
    show("Ingesting one replay", lambda: fogline.ingest(next(unread), workspace=root, vision=False))


if __name__ == "__main__":
    print(describe_machine("polars"))
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(sys.argv[1] if sys.argv[1:] else temporary))
