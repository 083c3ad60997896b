"""Fetching the bytes of each game. Workers get only these, so they need no access to the files."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import IO

from fogline.errors import PASSED_OVER, UNREADABLE, UnusableReplayError
from fogline.sources import packs, sc2reaper, urls
from fogline.sources.found import Content, Found
from fogline.sources.limits import check_size
from fogline.sources.sniffing import HEAD_BYTES, kind_of_content, refuse_other_archive


def contents(sources: Iterable[Found], choose: packs.Choose) -> Iterator[Content]:
    """One at a time, in a fixed order. A source that fails does not stop the others."""
    for source in sources:
        public = replace(source, location="")
        try:
            yield from _fetch(public, source, choose)
        except UnusableReplayError as error:
            yield public, error


def _fetch(public: Found, source: Found, choose: packs.Choose) -> Iterator[Content]:
    if source.kind in ("export", "database"):
        yield from sc2reaper.games(source, choose)
        yield public, b""
        return
    if source.passed_over:
        raise UnusableReplayError(
            PASSED_OVER, "It may be an export of the games beside it. To read it, give its path."
        )
    refuse_other_archive(source.path)
    with _open(source) as file:
        if source.kind == "pack":  # So is any link that has no extension to go by.
            public = replace(public, kind=kind_of_content(source, _read(file, HEAD_BYTES)))
        if public.kind == "pack":
            yield from packs.members(public, file, choose)
            yield public, b""
        else:
            check_size(file.seek(0, io.SEEK_END), public.kind)
            yield public, _read(file, -1)


def _open(source: Found) -> AbstractContextManager[IO[bytes]]:
    if urls.is_url(source.location):
        return urls.download(source)
    path = Path(source.location)
    try:
        if path.is_fifo() or path.is_char_device():  # Reading one may never end.
            raise UnusableReplayError("not a replay", "It is a pipe or a device.")
        return path.open("rb")
    except OSError as error:
        raise UnusableReplayError(UNREADABLE, f"{error.strerror}.") from error


def _read(file: IO[bytes], size: int) -> bytes:
    try:
        file.seek(0)
        return file.read(size)
    except OSError as error:
        raise UnusableReplayError(UNREADABLE, f"{error.strerror}.") from error
