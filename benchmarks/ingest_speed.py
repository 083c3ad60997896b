"""`fogline ingest` against sc2reader, in CPU time for each replay, and its memory.

Fogline runs as the whole command, start-up and storage included. sc2reader only loads, is warm,
and takes every eighth file, scaled by the bytes of all.

python benchmarks/ingest_speed.py [FOLDER]
"""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import sc2reader

from fogline.replay.archive import Archive
from harness import REPLAYS, describe_machine, timed


def ingest(paths: list[Path], *options: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as workspace:
        command = [sys.executable, "-m", "fogline", "ingest", *paths, "-w", workspace, *options]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("fogline ingest failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def sc2reader_seconds(files: list[Path], level: int) -> float:
    sample = files[::8]
    sc2reader.load_replay(str(files[0]), load_level=level)
    with timed() as cost:
        for file in sample:
            with suppress(Exception):  # A file that it fails on only makes it look faster.
                sc2reader.load_replay(str(file), load_level=level)
    return cost.cpu * sum(f.stat().st_size for f in files) / sum(f.stat().st_size for f in sample)


def unpacking_seconds(files: list[Path], *members: str) -> float:
    with timed() as cost:
        for file in files:
            archive = Archive(file.read_bytes())
            for member in members:
                archive.read(f"replay.{member}.events")
    return cost.cpu


def main(folder: Path) -> None:
    files = sorted(folder.rglob("*.SC2Replay"))
    ingest(files[:2])  # Compiles the kernels.
    print(describe_machine("numba", "sc2reader"), f"- {len(files)} replays")
    print("| | Fogline, ms | sc2reader, ms | Ratio | bzip2 alone, ms | Peak MB: a third, all |")
    for title, options, level, members in (
        ("No vision, against level 3", ["--no-vision"], 3, ["tracker"]),
        ("Vision, against level 4", [], 4, ["tracker", "game"]),
    ):
        (ours, memory), theirs = ingest([folder], *options), sc2reader_seconds(files, level)
        costs = (ours, theirs, unpacking_seconds(files, *members))
        each = [f"{1000 * seconds / len(files):.1f}" for seconds in costs]
        third = ingest(files[::3], *options)[1]
        print(
            f"| {title} | {each[0]} | {each[1]} | 1/{theirs / ours:.1f} "
            f"| {each[2]} | {third:.0f}, {memory:.0f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else REPLAYS)
