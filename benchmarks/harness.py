"""What the benchmarks share: the real games, the test split and the clocks."""

import os
import platform
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import polars as pl

from fogline.tables import GameSet

SHARED = Path(__file__).resolve().parents[2] / "shared"
REPLAYS = SHARED / "replays" / "1v1"


def held_out_files() -> list[Path]:
    """The test games, which no setting was tuned on."""
    return sorted(REPLAYS.glob("*/[0-3]*.SC2Replay"))


def split_off_test_games(games: GameSet) -> tuple[GameSet, GameSet]:
    """The games to fit on and the test games, matched by seed since other copies of them exist."""
    from fogline.replay.reader import open_replay

    lobbies = (open_replay(path.read_bytes()).lobby for path in held_out_files())
    held_out = pl.col("seed").is_in([lobby.seed for lobby in lobbies if lobby]).fill_null(False)
    return games.where(~held_out), games.where(held_out)


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0


@contextmanager
def timed() -> Iterator[Cost]:
    """Seconds spent in the block. CPU time includes all threads and finished child processes."""
    cost, wall, cpu = Cost(), time.perf_counter(), sum(os.times()[:4])
    yield cost
    cost.wall, cost.cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def peak_gigabytes() -> float:
    """This process's largest resident size so far, on Linux."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def describe_machine(*packages: str) -> str:
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    return f"{os.cpu_count()} cores, Python {platform.python_version()}, {versions}"
