"""Reading the files that a workspace does not have yet, on all cores."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import polars as pl
from joblib import Parallel, delayed, effective_n_jobs

from fogline.errors import AI_GAME, UNREADABLE
from fogline.progress import Progress
from fogline.sources.files import Found, read_files
from fogline.sources.options import READER_VERSION, ReadOptions
from fogline.tables import GAME_TABLES, GameSet
from fogline.workspace.copies import Tables, one_per_game, skipped_files
from fogline.workspace.store import Workspace

_FILES_PER_TASK = 64
_FILES_PER_BATCH = 512
_TASK = "Reading replays"
_T = TypeVar("_T")


def unread(store: Workspace, found: Sequence[Found], options: ReadOptions) -> list[Found]:
    """The files that are new, have changed, or would give more with these options."""
    used = pl.col("game_id").is_not_null()
    other_vision = ~pl.col("vision") | (pl.col("ignore_clicks") != options.ignore_clicks)
    again = (
        (pl.col("reader") < READER_VERSION)
        | pl.col("reason").eq_missing(UNREADABLE)
        | (pl.col("reason").eq_missing(AI_GAME) & options.include_ai)
        | (used & other_vision & options.vision)
    )
    known = store.files().filter(pl.col("path").is_in([file.path for file in found]), ~again)
    settled = set(known.select(Found._fields).iter_rows())
    return [file for file in found if file not in settled]


def read_into(
    store: Workspace,
    files: Sequence[Found],
    options: ReadOptions,
    *,
    jobs: int | None,
    progress: Progress,
) -> None:
    """Each batch is stored before the next is read, so memory is flat and a stop loses little."""
    for parts in _read_batches(files, options, jobs, progress):
        store.add(*parts)


def read_unstored(
    files: Sequence[Found], options: ReadOptions, progress: Progress
) -> tuple[GameSet, pl.DataFrame]:
    """The games in memory, each once, and the `skipped` rows."""
    batches = _read_batches(files, options, None, progress)
    parts = one_per_game([part for batch in batches for part in batch])
    games = GameSet.of({name: pl.concat(part[name] for part in parts) for name in GAME_TABLES})
    readings = pl.concat(part["files"] for part in parts if "files" in part)
    return games, skipped_files(readings, games.games)


def _read_batches(
    files: Sequence[Found], options: ReadOptions, jobs: int | None, progress: Progress
) -> Iterator[list[Tables]]:
    workers = effective_n_jobs(jobs or -1)
    done = 0
    progress(_TASK, done, len(files))
    # Threads do: unpacking and the kernels release the GIL, and nothing is started or copied.
    with Parallel(workers, prefer="threads", return_as="generator") as parallel:
        for batch in _chunks(files, _FILES_PER_BATCH):
            tasks = _chunks(batch, min(_FILES_PER_TASK, -(-len(batch) // workers)))
            parts = []
            for tables in parallel(delayed(read_files)(task, options) for task in tasks):
                parts += tables
                done += tables[0]["files"].height
                progress(_TASK, done, len(files))
            yield parts


def _chunks(items: Sequence[_T], size: int) -> list[Sequence[_T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
