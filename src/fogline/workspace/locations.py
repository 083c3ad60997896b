"""Which stored paths still lead to a file, so that a moved or renamed replay is found."""

import os
from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from fogline.sources.urls import is_url

OUTER_FILE = pl.coalesce("pack", "path")
"""In `files`, what lies on the disk: the file itself, or the pack that holds it."""


def folders_of(paths: Iterable[str]) -> list[str]:
    local = (path for path in paths if not is_url(path))
    return sorted({os.path.dirname(path) for path in local})  # noqa: PTH120


def folder_stamps(folders: Iterable[str]) -> tuple[int | None, ...]:
    """Changes whenever a file enters or leaves one of the folders."""
    return tuple(map(_modified_ns, folders))


def existing(folders: Iterable[str]) -> pl.Series:
    """The paths of all that is in the folders. Listing them is much faster than asking for each."""
    paths: list[str] = []
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            paths += [os.fsencode(entry).decode(errors="backslashreplace") for entry in entries]
    return pl.Series(paths, dtype=pl.String)


def is_gone(present: pl.Series) -> pl.Expr:
    """For rows of `files`, given what `existing` found. A URL is taken to be there still."""
    return ~(OUTER_FILE.is_in(present.implode()) | OUTER_FILE.str.contains("://", literal=True))


def relocated(games: pl.DataFrame, spares: pl.DataFrame, present: pl.Series) -> pl.DataFrame:
    """`games`, in which a `path` that is gone gives way to another file of the same game.

    `spares` has the `game_id`, `path`, `pack` and `batch` of all files of the games that have a
    choice. If none of them is there, the path that was read last is the best guess.
    """
    is_own = pl.col("path") == pl.col("own_path")
    gone = is_gone(present)
    chosen = (
        spares.join(games.select("game_id", own_path="path"), on="game_id")
        .sort(gone, gone | ~is_own, -pl.col("batch"), "path")
        .unique("game_id", keep="first")
        .select("game_id", "path")
    )
    return games.update(chosen, on="game_id", maintain_order="left")


def _modified_ns(folder: str) -> int | None:
    try:
        return os.stat(folder).st_mtime_ns  # noqa: PTH116
    except OSError:
        return None
