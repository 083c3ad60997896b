"""The peak memory of ingesting tables that are as large as the limits allow, in each direction.

python benchmarks/table_limits.py [SHAPE...]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl

from fogline.sources.limits import MAX_TABLE, MAX_TABLE_TEXT_BYTES

ROW = pl.int_range(pl.len())


def first_builds(players: int, pieces: int) -> pl.DataFrame:
    """Every cell is filled, and the pieces' names are as long as the limit on text allows."""
    letters = MAX_TABLE_TEXT_BYTES // (players * pieces)
    times = {f"{n:x>{letters}}": (ROW * (n + 7)) % 3000 + 10 for n in range(pieces)}
    return pl.DataFrame(height=players).with_columns(**times)


def events(rows: int, games: int) -> pl.DataFrame:
    """Every piece has a name of its own, as long as the limit on text allows."""
    letters = MAX_TABLE_TEXT_BYTES // rows - 14
    return pl.DataFrame(height=rows).with_columns(
        game=ROW % games,
        player=ROW // games % 2 + 1,
        piece=ROW.cast(pl.String).str.pad_start(letters, "x"),
        time=ROW % 3000,
    )


def shapes() -> dict[str, Callable[[], pl.DataFrame]]:
    columns, cells, games = MAX_TABLE["columns"], MAX_TABLE["cells"], MAX_TABLE["games"]
    rows = cells // 4
    return {
        "tall.parquet": lambda: first_builds(games, cells // games),
        "tall.csv": lambda: first_builds(games, cells // games),
        "wide.parquet": lambda: first_builds(cells // columns, columns),
        "many-games.parquet": lambda: events(rows, games),
        "one-game.parquet": lambda: events(rows, 1),
    }


def measure(file: Path) -> str:
    command = [
        sys.executable,
        "-m",
        "fogline",
        "ingest",
        file,
        "-w",
        f"{file}.workspace",
        "--jobs=1",
    ]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    cost = f"{usage.ru_maxrss / 2**20:.1f} GB, {usage.ru_utime + usage.ru_stime:.0f} CPU s"
    return f"{file.name}: {'failed' if status else 'read'}, {cost}"


if __name__ == "__main__":
    for name in sys.argv[1:] or shapes():
        with tempfile.TemporaryDirectory() as folder:
            file, table = Path(folder, name), shapes()[name]()
            (table.write_csv if file.suffix == ".csv" else table.write_parquet)(file)
            del table
            print(measure(file), flush=True)
