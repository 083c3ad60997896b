"""One batch on disk: a folder of Parquet files that appears by one rename and never changes.

To correct a batch, a new revision is written beside it. That one counts from its rename on.
"""

import io
import json
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from fogline import bundle
from fogline.errors import WorkspaceError, writing_to
from fogline.tables import FILES, GAME_TABLES

STORED = {**GAME_TABLES, "files": FILES}
UNREADABLE_PARQUET = (pl.exceptions.PolarsError, pl.exceptions.PanicException, FileNotFoundError)

_NAME = re.compile(r"(?P<stem>(?P<number>\d+)-\w+)(?:-r(?P<revision>\d+))?")
_IDLE = "unusable"
"""Stands in the name of a batch that changes no game, in place of eight random digits."""
_MANIFEST = "manifest.json"
_TABLES_OF_FORMAT_1 = (
    *("files", "games", "players", "pieces"),
    *("sightings", "camera_sightings", "base_visits"),
)
_COMPRESSION_LEVEL, _ROWS_PER_GROUP = 7, 2**18
_OFFSETS = {"done_loop": "done_offset", "end_loop": "end_offset", "ordered_loop": "ordered_offset"}
"""A piece's times are stored as offsets from its `start_loop`, which compress far better."""


@dataclass(frozen=True)
class Batch:
    number: int
    """Orders the batches in time."""
    revision: int
    stem: str
    place: str
    """The folder, as text, since hundreds of batches are listed for each page of the app."""

    @property
    def folder(self) -> Path:
        return Path(self.place)

    @property
    def is_idle(self) -> bool:
        return self.stem.endswith(_IDLE)

    def file(self, table: str) -> str:
        return f"{self.place}{os.sep}{table}.parquet"

    @cached_property
    def manifest(self) -> dict[str, tuple[int, int]] | None:
        """The size and checksum of each table that has rows. Format 1 has no manifest."""
        try:
            listed = json.loads((self.folder / _MANIFEST).read_bytes())
            return {table: (size, checksum) for table, (size, checksum) in listed.items()}
        except (FileNotFoundError, AttributeError, TypeError, ValueError):
            return None

    def has(self, table: str) -> bool:
        if self.manifest is None:
            return table in _TABLES_OF_FORMAT_1 or Path(self.file(table)).exists()
        return table in self.manifest

    def looks_intact(self, table: str) -> bool:
        """A quick check: a file is read only if it was touched after the batch was written."""
        size, modified = stamp(self.file(table))
        if self.manifest is None:
            return size > 0 and _is_parquet(self.file(table))
        if size != self.manifest[table][0]:
            return False
        if modified <= stamp(f"{self.place}{os.sep}{_MANIFEST}")[1]:
            return True
        return _checksum(self.file(table), modified) == self.manifest[table][1]

    def mark_as_checked(self) -> None:
        """Spare later commands the checksums, as after a copy that gave every file a new time."""
        manifest = f"{self.place}{os.sep}{_MANIFEST}"
        times = (stamp(self.file(table))[1] for table in self.manifest or ())
        if max(times, default=-1) > stamp(manifest)[1]:
            with suppress(OSError):
                os.utime(manifest)

    def is_intact(self, table: str) -> bool:
        """A thorough check, which reads the whole file."""
        try:
            if self.manifest is None:
                pl.read_parquet(self.file(table), glob=False)
                return True
            return zlib.crc32(Path(self.file(table)).read_bytes()) == self.manifest[table][1]
        except UNREADABLE_PARQUET:
            return False


def stamp(path: str) -> tuple[int, int]:
    """A file's size and time of writing, or -1 for both if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return -1, -1
    return status.st_size, status.st_mtime_ns


def list_batches(folder: Path) -> list[Batch]:
    """The latest revision of each batch, oldest batch first."""
    return list({batch.number: batch for batch in _all_revisions(folder)}.values())


def scan(batches: Sequence[Batch], table: str, *, path_column: str | None = None) -> pl.LazyFrame:
    """Their rows in order. A column that is newer than a batch is null in it.

    Raises WorkspaceError if one of the files is damaged.
    """
    having = [batch for batch in batches if batch.has(table)]
    for batch in having:
        if not batch.looks_intact(table):
            raise damage_error(batch.file(table))
    if not having:
        paths = {path_column: pl.String} if path_column else {}
        return pl.LazyFrame(schema={**STORED[table], **paths})
    offsets = _OFFSETS if table == "pieces" else {}
    rows = pl.scan_parquet(
        [batch.file(table) for batch in having],
        glob=False,
        hive_partitioning=False,
        schema={**STORED[table], **dict.fromkeys(offsets.values(), pl.Int32)},
        missing_columns="insert",
        include_file_paths=path_column,
    )
    return rows.with_columns(
        pl.coalesce(time, pl.col("start_loop") + pl.col(offset)) for time, offset in offsets.items()
    ).drop(offsets.values())


def read_numbered(batches: Sequence[Batch], table: str) -> pl.DataFrame:
    """Their rows, with the number of each row's `batch`."""
    try:
        rows = scan(batches, table, path_column="batch").collect()
    except UNREADABLE_PARQUET as error:
        raise damage_error(f"A file in {batches[0].folder.parent}") from error
    numbers = {
        path: int(Path(path).parent.name.partition("-")[0]) for path in rows["batch"].unique()
    }
    return rows.with_columns(pl.col("batch").replace_strict(numbers).cast(pl.Int32)).rechunk()


def damage_error(what: str) -> WorkspaceError:
    return WorkspaceError(
        f"{what} is damaged. Run `fogline ingest` on your games again, which mends the workspace."
    )


def append_batch(folder: Path, tables: Mapping[str, pl.DataFrame], *, is_idle: bool) -> None:
    """The caller holds the workspace's lock."""
    number = max((batch.number for batch in list_batches(folder)), default=-1) + 1
    _write(folder / f"{number:08d}-{_IDLE if is_idle else secrets.token_hex(4)}", tables)


def revise_batch(batch: Batch, tables: Mapping[str, pl.DataFrame]) -> None:
    """Put `tables` in the place of the batch, whole or not at all. The caller holds the lock."""
    _write(batch.folder.with_name(f"{batch.stem}-r{batch.revision + 1}"), tables)
    shutil.rmtree(batch.folder, ignore_errors=True)


def sweep(folder: Path) -> None:
    """Delete the drafts and old revisions that a killed run left. The caller holds the lock."""
    replaced = set(_all_revisions(folder)) - set(list_batches(folder))
    for leftover in [*folder.glob(".draft-*"), *(batch.folder for batch in replaced)]:
        shutil.rmtree(leftover, ignore_errors=True)


def _all_revisions(folder: Path) -> list[Batch]:
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return []
    batches = [
        Batch(
            int(name["number"]),
            int(name["revision"] or 0),
            name["stem"],
            f"{folder}{os.sep}{name[0]}",
        )
        for name in map(_NAME.fullmatch, names)
        if name
    ]
    return sorted(batches, key=lambda batch: (batch.number, batch.revision))


def _write(folder: Path, tables: Mapping[str, pl.DataFrame]) -> None:
    draft = folder.with_name(f".draft-{secrets.token_hex(6)}")
    manifest = {}
    try:
        with writing_to(folder.absolute().parent):
            draft.mkdir(parents=True)
            for table, rows in tables.items():
                if rows.is_empty():
                    continue
                data = _parquet(_with_offsets(rows) if table == "pieces" else rows)
                _write_file(draft / f"{table}.parquet", data)
                manifest[table] = (len(data), zlib.crc32(data))
            _write_file(draft / _MANIFEST, json.dumps(manifest).encode())
            bundle.move_into_place(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _with_offsets(pieces: pl.DataFrame) -> pl.DataFrame:
    """A time stays in its own column only where there is no `start_loop` to count from."""
    start = pl.col("start_loop")
    return pieces.with_columns(
        **{offset: pl.col(time) - start for time, offset in _OFFSETS.items()},
        **{time: pl.when(start.is_null()).then(time) for time in _OFFSETS},
    )


def _parquet(rows: pl.DataFrame) -> memoryview:
    """Packed in memory, so that a full disk is a plain OSError."""
    packed = io.BytesIO()
    rows.rechunk().write_parquet(
        packed, compression_level=_COMPRESSION_LEVEL, row_group_size=_ROWS_PER_GROUP
    )
    return packed.getbuffer()


def _write_file(file: Path, data: bytes | memoryview) -> None:
    file.write_bytes(data)
    bundle.flush(file)


def _is_parquet(file: str) -> bool:
    try:
        pl.scan_parquet(file, glob=False).collect_schema()
    except UNREADABLE_PARQUET:
        return False
    return True


@lru_cache(maxsize=2**14)
def _checksum(file: str, modified_ns: int) -> int:
    """Remembered for each time of writing, since copying a workspace may touch every file."""
    return zlib.crc32(Path(file).read_bytes())
