"""`ingest`: add games to a workspace."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from fogline import defaults
from fogline.errors import BAD_TABLE, UNREADABLE, FoglineError, UsageError
from fogline.notebook import Shown
from fogline.progress import Progress, silent
from fogline.sources.files import find_replays, path_list
from fogline.sources.found import CONTAINERS, Found
from fogline.sources.options import ReadOptions, TableOptions
from fogline.sources.urls import is_url
from fogline.workspace.batches import Batches
from fogline.workspace.ingest import read_into, settled_files, unread
from fogline.workspace.locations import OUTER_FILE
from fogline.workspace.repair import repair
from fogline.workspace.store import Location, Workspace
from fogline.workspace.workers import cluster_workers, local_workers

_MOST_CAUSES = 5


@dataclass(frozen=True, repr=False)
class Ingested(Shown):
    files: int
    """Found at the given paths. Each game of a pack or a database counts as one."""
    read: int
    """Of those, the new or changed ones."""
    games: int
    """In the workspace now."""
    skipped: pl.DataFrame
    """The `skipped` rows of the files that were found."""
    notes: list[str] = field(default_factory=list)


def ingest(
    paths: Location | Iterable[Location],
    *,
    workspace: Location = defaults.WORKSPACE,
    jobs: int | None = None,
    vision: bool = True,
    ignore_clicks: bool = False,
    include_ai: bool = False,
    tables: TableOptions | None = None,
    scheduler: str | None = None,
    restore: bool | None = None,
    progress: Progress = silent,
) -> Ingested:
    """Add the games at `paths` to the workspace. Only new files cost time.

    A path is a replay, a folder, a glob, a zip, a URL, an sc2reaper database or its export, or a
    table. A file that cannot be used becomes a row of `skipped`. If every path is a table or a
    source that could not be opened, and none gave games, that is an error. `jobs` defaults to all
    cores; with the address of a Dask `scheduler`, its workers do the reading instead.

    A game that `remove` took out comes back if its own file is among `paths`, as does a pack or a
    table that was removed whole. With `restore` true, every removed game that is found comes back,
    and with false none does. Damaged files of the workspace are mended first.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is {jobs}, but it must be 1 or more.")
    options = ReadOptions(
        vision=vision,
        ignore_clicks=ignore_clicks,
        include_ai=include_ai,
        tables=tables or TableOptions(),
    )
    options.tables.check()
    paths = path_list(paths)
    found = find_replays(paths)
    given = [source.path for source in found]
    with ExitStack() as stack:
        cluster = stack.enter_context(cluster_workers(scheduler)) if scheduler else None
        store = Workspace.open(workspace, create=True, jobs=jobs, progress=progress)
        stack.enter_context(store.writing(progress))
        store.end_demo()
        mended = repair(store, jobs=jobs, progress=progress)
        readings = store.files(given)
        if mended:  # The record of a pack's members may be among what was lost.
            readings = readings.remove(pl.col("kind").is_in(CONTAINERS))
        settled = settled_files(readings, options)
        new = unread(found, settled)
        workers = cluster or stack.enter_context(local_workers(jobs, new, vision=vision))
        read = read_into(store, new, options, settled=settled, workers=workers, progress=progress)
        if restore is not False:
            _restore(store, given if restore else _named(found, paths), even_in_part=bool(restore))
    batches = store.batches()
    readings = batches.files(given)
    _refuse_if_all_failed(readings.filter(pl.col("path").is_in(given)))
    files = readings.filter(~pl.col("kind").is_in(CONTAINERS) | pl.col("reason").is_not_null())
    notes = [*mended, *_replacements(batches, new), *store.cautions()]
    return Ingested(files.height, read, batches.count(), batches.skipped(given), notes)


def _named(found: Sequence[Found], paths: Sequence[Location]) -> list[str]:
    """The sources that were given themselves, and not found in a folder or by a glob."""
    texts = {os.fspath(path) for path in paths}
    texts |= {os.path.realpath(Path(text).expanduser()) for text in texts if not is_url(text)}
    return [source.path for source in found if source.location in texts]


def _restore(store: Workspace, paths: Sequence[str], *, even_in_part: bool) -> None:
    batches = store.batches()
    if not batches.removed:
        return
    is_removed = pl.col("game_id").is_in(list(batches.removed))
    games = batches.sources(paths).drop_nulls("game_id")
    wanted = games.filter(is_removed if even_in_part else is_removed.all().over(OUTER_FILE))
    if not wanted.is_empty():
        store.restore(wanted["game_id"])


def _replacements(batches: Batches, new: Sequence[Found]) -> list[str]:
    """A note for each earlier table whose games a new one corrects."""
    if not (tables := [file.path for file in new if file.kind == "table"]):
        return []
    counting = batches.games().games.filter(pl.col("path").is_in(tables))
    replaced = (
        batches.sources()
        .join(counting.select("game_id", later="path"), on="game_id")
        .filter(pl.col("path") != pl.col("later"))
        .group_by("later", "path")
        .len()
    )
    return [
        f"{later} replaces {count:,} of the games of {earlier}."
        for later, earlier, count in sorted(replaced.rows())
    ]


def _refuse_if_all_failed(readings: pl.DataFrame) -> None:
    whole_source = (pl.col("kind") != "replay") & pl.col("reason").is_in([BAD_TABLE, UNREADABLE])
    if readings.filter(whole_source).height == readings.height:
        causes = readings.head(_MOST_CAUSES).select(pl.format("{}: {}", "path", "detail"))
        raise FoglineError("\n".join(causes.to_series()))
