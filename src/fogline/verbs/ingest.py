"""`ingest`: add games to a workspace."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.progress import Progress, silent
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions
from fogline.workspace.ingest import read_into, unread
from fogline.workspace.store import Location, Workspace


@dataclass(frozen=True)
class Ingested:
    files: int
    """Found at the given paths."""
    read: int
    """Of those, the new or changed ones."""
    games: int
    """In the workspace now."""
    skipped: pl.DataFrame
    """The `skipped` rows of the files that were found."""


def ingest(
    paths: Location | Iterable[Location],
    *,
    workspace: Location = defaults.WORKSPACE,
    jobs: int | None = None,
    vision: bool = True,
    ignore_clicks: bool = False,
    include_ai: bool = False,
    progress: Progress = silent,
) -> Ingested:
    """Add the replays at `paths`, files or folders, to the workspace. Only new files cost time.

    A file that cannot be used becomes a row of `skipped`. `jobs` defaults to all cores.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is {jobs}, but it must be 1 or more.")
    found = find_replays(paths)
    store = Workspace.open(workspace, create=True)
    store.end_demo()
    options = ReadOptions(vision=vision, ignore_clicks=ignore_clicks, include_ai=include_ai)
    files = unread(store, found, options)
    read_into(store, files, options, jobs=jobs, progress=progress)
    games = store.games()
    skipped = store.skipped(games).filter(pl.col("path").is_in([file.path for file in found]))
    return Ingested(len(found), len(files), len(games), skipped)
