"""Reading the files that a workspace does not have yet, in parallel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from fogline.errors import AI_GAME, PASSING_REASONS
from fogline.progress import Progress
from fogline.sources.contents import contents
from fogline.sources.files import find_replays
from fogline.sources.found import CONTAINERS, UNSTAMPED, Content, Found
from fogline.sources.options import READER_VERSION, ReadOptions
from fogline.sources.packs import Choose
from fogline.sources.reading import Part, read_files
from fogline.tables import GAME_TABLES, GameSet, conform
from fogline.workspace.copies import one_per_game, skipped_files
from fogline.workspace.locations import OUTER_FILE
from fogline.workspace.maps import one_name_per_map
from fogline.workspace.workers import Workers, local_workers

if TYPE_CHECKING:
    from fogline.workspace.store import Workspace

_FILES_PER_TASK, _BYTES_PER_TASK = 64, 16 * 2**20
_FILES_PER_BATCH = 512

Settled = set[tuple[str, int, int]]
"""The path, size and stamp of each file that need not be read again."""


def settled_files(readings: pl.DataFrame, options: ReadOptions) -> Settled:
    """Of these rows of `files`, those that would give nothing more with these options."""
    used = pl.col("game_id").is_not_null()
    other_vision = ~pl.col("vision") | (pl.col("ignore_clicks") != options.ignore_clicks)
    again = pl.any_horizontal(
        pl.col("reader") < READER_VERSION,
        pl.col("size") == UNSTAMPED,
        pl.col("reason").is_in(PASSING_REASONS),
        (pl.col("reason") == AI_GAME) & options.include_ai,
        used & other_vision & options.vision,
        pl.col("table_options") != repr(options.tables),
    ).fill_null(False)
    # A container stays closed only if all is well with everything inside the outermost one.
    is_container = pl.col("kind").is_in(CONTAINERS)
    again = pl.when(is_container).then(again.any().over(OUTER_FILE)).otherwise(again)
    return set(readings.filter(~again).select("path", "size", "modified_ns").iter_rows())


def unread(files: Sequence[Found], settled: Settled) -> list[Found]:
    return [file for file in files if (file.path, file.size, file.stamp) not in settled]


def read_into(
    store: "Workspace",
    files: Sequence[Found],
    options: ReadOptions,
    *,
    settled: Settled,
    workers: Workers,
    progress: Progress,
) -> int:
    """Store batch after batch, so memory is flat and a stop loses little. Counts what was read."""
    reading = _Reading(options, partial(unread, settled=settled), workers, progress)
    for parts in reading.batches(sorted(files, key=_order_of_reading)):
        store.add(*parts)
    return reading.done


def read_again(
    store: "Workspace", readings: pl.DataFrame, *, jobs: int | None, progress: Progress
) -> None:
    """Read these rows of `files` with their own options, where the file is still on the disk.

    Nothing is downloaded. A failure is not stored, because it would take back the stored game.
    """
    for (vision, ignore_clicks, include_ai), rows in readings.group_by(
        "vision", "ignore_clicks", "include_ai", maintain_order=True
    ):
        outer_files = rows.select(OUTER_FILE.unique()).to_series()
        if not (paths := [path for path in outer_files if _is_on_disk(path)]):
            continue
        options = ReadOptions(vision=vision, ignore_clicks=ignore_clicks, include_ai=include_ai)
        choose = partial(_unchanged, sizes=dict(rows.select("path", "size").iter_rows()))
        files = choose(find_replays(paths))
        with local_workers(jobs, files, vision=vision) as workers:
            reading = _Reading(options, choose, workers, progress, "Reading stored games again")
            for parts in reading.batches(files):
                store.add(*map(_without_failures, parts))


def read_unstored(
    files: Sequence[Found], options: ReadOptions, progress: Progress
) -> tuple[GameSet, pl.DataFrame]:
    """The games in memory, each once, and the `skipped` rows."""
    with local_workers(None, files, vision=options.vision) as workers:
        batches = _Reading(options, list, workers, progress).batches(files)
        parts = one_per_game([part for batch in batches for part in batch])
    games = GameSet.of(
        {
            name: pl.concat(conform(part.get(name, pl.DataFrame()), schema) for part in parts)
            for name, schema in GAME_TABLES.items()
        }
    )
    games = replace(games, games=one_name_per_map(games.games))
    readings = pl.concat(part["files"] for part in parts if "files" in part)
    return games, skipped_files(readings, games.games)


def _order_of_reading(file: Found) -> tuple[bool, int, int]:
    """Tables come last, from old to new, since a later edition of one replaces the earlier."""
    return (True, file.stamp, len(file.path)) if file.kind == "table" else (False, 0, 0)


def _is_on_disk(path: str) -> bool:
    try:
        return Path(path).is_file()
    except OSError:
        return False


def _unchanged(files: list[Found], sizes: dict[str, int]) -> list[Found]:
    """By size alone, since a copy or a restored backup may have a new time of writing."""
    return [
        file
        for file in files
        if file.kind in CONTAINERS or sizes.get(file.path) in (file.size, UNSTAMPED)
    ]


def _without_failures(part: Part) -> Part:
    return {"files": part["files"].drop_nulls("game_id")} if "files" in part else part


@dataclass
class _Reading:
    options: ReadOptions
    choose: Choose
    workers: Workers
    progress: Progress
    task: str = "Reading games"
    done: int = 0
    total: int = 0
    """Grows as packs are opened."""

    def batches(self, files: Sequence[Found]) -> Iterator[list[Part]]:
        batch: list[Part] = []
        stored = 0
        for parts in self.workers.run(self._tasks(self._choose(files))):
            batch += parts
            readings = parts[-1]["files"]
            self.done += sum(kind not in CONTAINERS for kind in readings["kind"])
            self.total = max(self.total, self.done)
            self.progress(self.task, self.done, self.total)
            # Two tables never share a batch, so that either can be replaced on its own.
            has_table = readings.filter(pl.col("reason").is_null(), kind="table").height > 0
            if self.done - stored >= _FILES_PER_BATCH or has_table:
                yield batch
                batch, stored = [], self.done
        if batch:
            yield batch

    def _choose(self, files: Sequence[Found]) -> list[Found]:
        chosen = self.choose(list(files))
        self.total += sum(file.kind not in CONTAINERS for file in chosen)
        self.progress(self.task, self.done, self.total)
        return chosen

    def _tasks(self, files: Sequence[Found]) -> Iterator[Callable[[], list[Part]]]:
        task: list[Content] = []
        for number, (file, data) in enumerate(contents(files, self._choose)):
            task.append((file, data))
            # Tasks shrink toward the end, so that the workers finish together.
            share = (self.total - number) // (2 * self.workers.count)
            size = sum(len(data) for _, data in task if isinstance(data, bytes))
            is_full = len(task) >= min(share, _FILES_PER_TASK) or size >= _BYTES_PER_TASK
            if is_full or (file.kind == "table" and isinstance(data, bytes)):
                yield partial(read_files, task, self.options)
                task = []
        if task:
            yield partial(read_files, task, self.options)
