"""Finding replay files, and reading a batch of them without stopping at a bad one."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import polars as pl

from fogline.errors import UNREADABLE, UnusableReplayError, UsageError
from fogline.sources.options import READER_VERSION, ReadOptions
from fogline.tables import FILES

MAX_FILE_BYTES = 64 * 2**20
"""The replay of a four-hour game is under 2 MB."""


class Found(NamedTuple):
    path: str
    size: int
    modified_ns: int


def find_replays(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Found]:
    """The files among `paths`, and the replays anywhere below its folders, sorted."""
    found: set[str] = set()
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    for given in paths:
        named = Path(given).expanduser()
        matches = [named] if named.exists() else [*map(Path, glob.glob(str(named), recursive=True))]  # noqa: PTH207
        if not matches:
            raise UsageError(f"There is no file or folder at {given}.")
        for path in map(Path.resolve, matches):
            found.update(_walk(path) if path.is_dir() else [str(path)])
    if not found:
        raise UsageError(f"There are no .SC2Replay files in {', '.join(map(str, paths))}.")
    return [Found(path, *_stamp(path)) for path in sorted(found)]


def _walk(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.lower().endswith(".sc2replay") and not name.startswith("._"):
                yield f"{parent}{os.sep}{name}"


def _stamp(path: str) -> tuple[int, int]:
    try:
        status = Path(path).stat()
    except OSError:
        return 0, 0  # Reading it fails too, and that gives the reason.
    return status.st_size, status.st_mtime_ns


def read_files(files: Sequence[Found], options: ReadOptions) -> list[dict[str, pl.DataFrame]]:
    """Sets of game tables, none with a game twice. The first has `files`, a row for each file."""
    # Imported here, so that a run with nothing new to read does not load Numba.
    from fogline.sources.replay_file import read_game, to_tables

    games, outcomes = [], []
    settings = {"reader": READER_VERSION, **asdict(options)}
    for file in files:
        outcome = {**file._asdict(), **settings}
        try:
            games.append(read_game(_read_bytes(file), file.path, options))
            outcome["game_id"] = games[-1].game["game_id"]
        except UnusableReplayError as error:
            outcome.update(reason=error.reason, detail=error.detail)
        outcomes.append(outcome)
    firsts = {rows.game["game_id"]: rows for rows in reversed(games)}
    further = [rows for rows in games if rows is not firsts[rows.game["game_id"]]]
    return [
        {**to_tables(list(firsts.values())), "files": pl.DataFrame(outcomes, FILES)},
        *(to_tables([rows]) for rows in further),
    ]


def _read_bytes(file: Found) -> bytes:
    if file.size > MAX_FILE_BYTES:
        raise UnusableReplayError("too large", f"It is over {MAX_FILE_BYTES >> 20} MB.")
    try:
        return Path(file.path).read_bytes()
    except OSError as error:
        raise UnusableReplayError(UNREADABLE, f"{error.strerror}.") from error
