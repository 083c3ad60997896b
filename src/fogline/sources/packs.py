"""The games in a zip and in the zips inside it. No member's name is ever used as a file's."""

import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from fogline.errors import UnusableReplayError, writing_to
from fogline.sources.found import Content, Found, kind_of
from fogline.sources.limits import MAX_NESTING, check_size, unpacking_allowance
from fogline.sources.sniffing import refuse_other_archive

Choose = Callable[[list[Found]], list[Found]]
"""Picks, from a container's members, those that are to be read."""

_KINDS = ("replay", "sc2egset", "pack")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHUNK, _SMALL_CHUNK = 2**20, 256


def members(pack: Found, file: IO[bytes], choose: Choose) -> Iterator[Content]:
    """The chosen games, each with its bytes or with what is wrong with it."""
    yield from _Unpacking(pack.path, choose, unpacking_allowance(file.seek(0, 2))).of(pack, file, 1)


def holds_games(location: str) -> bool:
    """Whether the file is a zip that lists games or further packs. Nothing is unpacked."""
    if not Path(location).is_file():
        return False
    try:
        with _unzipping(), zipfile.ZipFile(location) as archive:
            return any(kind_of(name) in _KINDS for name in archive.namelist())
    except UnusableReplayError:
        return False


@dataclass
class _Unpacking:
    outermost: str
    choose: Choose
    allowance: int

    def of(self, pack: Found, file: IO[bytes], depth: int) -> Iterator[Content]:
        if depth > MAX_NESTING:
            raise UnusableReplayError("too deep", f"It is a zip inside {MAX_NESTING} others.")
        with _unzipping():
            archive = zipfile.ZipFile(file)
        with archive:
            entries = self._list(pack, archive)
            for member in self.choose(list(entries)):
                if member.kind == "table":
                    yield member, UnusableReplayError("table in a zip", "Unpack it to read it.")
                    continue
                try:
                    check_size(member.size, member.kind)
                    yield from self._member(member, _chunks(archive, entries[member]), depth)
                except UnusableReplayError as error:
                    yield member, error

    def _list(self, pack: Found, archive: zipfile.ZipFile) -> dict[Found, zipfile.ZipInfo]:
        entries = {}
        for entry in sorted(archive.infolist(), key=_name):
            if kind := kind_of(entry.filename):
                path = f"{pack.path}/{_name(entry)}"
                entries[Found(path, entry.file_size, entry.CRC, kind, self.outermost)] = entry
        if not (readable := [member for member in entries if member.kind in _KINDS]):
            raise UnusableReplayError(
                "no games in it",
                "It holds no replays and no SC2EGSet JSON. Tables must be unpacked.",
            )
        unpacked = sum(member.size for member in readable)
        if unpacked > self.allowance:
            raise UnusableReplayError(
                "too large",
                f"It would unpack to {unpacked >> 20:,} MB, far more than games of its size do.",
            )
        self.allowance -= unpacked
        return entries

    def _member(self, member: Found, chunks: Iterator[bytes], depth: int) -> Iterator[Content]:
        if member.kind != "pack":
            yield member, b"".join(chunks)
            return
        refuse_other_archive(member.path)
        # Copied out, because each seek in a packed member would unpack it from its start.
        with tempfile.TemporaryFile() as copy:
            with writing_to(tempfile.gettempdir()):
                copy.writelines(chunks)
                copy.flush()
            yield from self.of(member, copy, depth + 1)
        yield member, b""


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without saying so, which the standard reads as DOS's script."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    return entry.filename.encode("cp437", "backslashreplace").decode(errors="backslashreplace")


def _chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise UnusableReplayError("needs a password", "Unpack the zip with its password first.")
    with _unzipping(), archive.open(entry) as member:
        step = _CHUNK
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile does not bound these methods' output, and 4 kB of bzip2 can hold gigabytes.
            step = member.MIN_READ_SIZE = _SMALL_CHUNK  # type: ignore[attr-defined]
        yield from iter(lambda: member.read(step), b"")


@contextmanager
def _unzipping() -> Iterator[None]:
    broken = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
    try:
        yield
    except (*broken, NotImplementedError, OverflowError) as error:
        raise UnusableReplayError("damaged zip", f"It cannot be unpacked: {error}.") from error
