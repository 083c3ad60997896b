"""Bringing batches up to date: those of workspace format 1, and those that were damaged.

Both take the same steps, each of which leaves a workspace that opens and that the next run
completes. What is whole is saved from a damaged batch, the games are read again into new batches,
and the old batch is then revised to hold only what could not be read again.
"""

import shutil
from typing import TYPE_CHECKING

import polars as pl

from fogline.errors import WorkspaceError, writing_to
from fogline.progress import Progress, tracked
from fogline.sources.found import UNSTAMPED
from fogline.sources.options import READER_VERSION
from fogline.tables import FILES, GAME_TABLES, TABLE, WITH_VISION, conform
from fogline.workspace.batch import STORED, Batch, revise_batch, scan, sweep
from fogline.workspace.batches import DAMAGED_READER, KIND
from fogline.workspace.copies import latest_of_each_file
from fogline.workspace.details import scan_in_format_2
from fogline.workspace.ingest import read_again

if TYPE_CHECKING:
    from fogline.workspace.store import Workspace

_ESSENTIAL = {"games", "players", "pieces"}
_OF_VISION = {"sightings", "camera_sightings", "base_visits"}
_SET_ASIDE = "damaged"


def repair(store: "Workspace", *, jobs: int | None, progress: Progress) -> list[str]:
    """Returns notes for the user. The caller holds the workspace's lock."""
    sweep(store.batch_folder)
    old = {batch.number for batch in store.batches().batches if batch.manifest is None}
    damaged = _find_damage(store)
    for batch, tables in damaged.items():
        _salvage(batch, tables, store)
    outdated = pl.col("reader") < (READER_VERSION if old else DAMAGED_READER + 1)
    readings = store.batches().readings.filter(outdated).drop_nulls("game_id")
    read_again(store, readings, jobs=jobs, progress=progress)
    _compact(store, old | {batch.number for batch in damaged}, progress)
    if not damaged:
        return []
    first, tables = next(iter(damaged.items()))
    count = sum(map(len, damaged.values()))
    return [f"Mended the workspace. Damaged files: {count:,}, such as {first.file(min(tables))}."]


def _find_damage(store: "Workspace") -> dict[Batch, set[str]]:
    """The damaged tables of each batch that has any."""
    try:
        store.games()
        is_readable = True
    except WorkspaceError:
        is_readable = False
    damaged = {}
    for batch in store.batches().batches:
        is_trusted = is_readable and batch.manifest is not None
        check = batch.looks_intact if is_trusted else batch.is_intact
        if tables := {table for table in STORED if batch.has(table) and not check(table)}:
            damaged[batch] = tables
        else:
            batch.mark_as_checked()
    return damaged


def _salvage(batch: Batch, damaged: set[str], store: "Workspace") -> None:
    """Revise the batch to what is whole, with its files marked to be read again.

    A game without its pieces would pass for one in which nothing was built, so it is left out.
    """
    lost = set(damaged)
    if damaged & _ESSENTIAL:
        lost |= set(GAME_TABLES)
        with writing_to(store.root.absolute()):  # Its replays may be gone, so nothing is deleted.
            aside = store.root / _SET_ASIDE / batch.folder.name
            shutil.copytree(batch.folder, aside, dirs_exist_ok=True)
    if damaged & _OF_VISION:
        lost |= _OF_VISION
    tables = {table: scan_in_format_2(batch, table).collect() for table in STORED.keys() - lost}
    if "games" in tables and damaged & _OF_VISION:
        vision = pl.col("vision").replace(dict.fromkeys(WITH_VISION, "unavailable"))
        tables["games"] = tables["games"].with_columns(vision)
    if "files" in damaged:
        games = scan([] if "games" in damaged else [batch], "games").collect()
        tables["files"] = _readings_of(games)
    marked = tables["files"].with_columns(reader=DAMAGED_READER)
    revise_batch(batch, tables | {"files": conform(marked, FILES)})


def _readings_of(games: pl.DataFrame) -> pl.DataFrame:
    """As much of `files` as the games tell."""
    return (
        games.drop_nulls("path")
        .unique("path")
        .select(
            "path",
            size=UNSTAMPED,
            modified_ns=0,
            vision=pl.col("vision") != "off",
            ignore_clicks=False,
            include_ai=True,
            kind=KIND,
            game_id=pl.when(pl.col("source") != TABLE).then("game_id"),
        )
    )


def _compact(store: "Workspace", numbers: set[int], progress: Progress) -> None:
    """Revise these batches to format 2, without the games that were read again."""
    if not numbers:
        return
    batches = store.batches()
    needed = latest_of_each_file(batches.standing, by="batch")
    chosen = [batch for batch in batches.batches if batch.number in numbers]
    for batch in tracked(chosen, "Updating the stored games", progress):
        game_ids = needed.filter(batch=batch.number)["game_id"]
        tables = {"files": scan([batch], "files").collect()}
        if not game_ids.is_empty():
            is_needed = pl.col("game_id").is_in(game_ids.implode())
            for table in GAME_TABLES:
                tables[table] = scan_in_format_2(batch, table).filter(is_needed).collect()
        revise_batch(batch, tables)
