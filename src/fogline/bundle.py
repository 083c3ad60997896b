"""Results and models as one file: a zip of JSON, Parquet and `.npy`, and never a pickle.

Any dataclass can be stored whose fields are frames, arrays, JSON scalars, other such dataclasses,
or lists, tuples and string-keyed dicts of these. Its type hints guide the reading.

Polars is imported only when a frame is read, so a bot can load a model with NumPy alone.
"""

import io
import json
import os
import secrets
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from fogline.errors import WorkspaceError, WriteError, writing_to

if TYPE_CHECKING:
    import polars as pl

FORMAT = 2
_INDEX = "index.json"
_HEAD_BYTES = 64
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error),
    *(AttributeError, EOFError, KeyError, TypeError, ValueError),
)
_PAUSE_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1, 2)  # Between tries to move a draft.
_T = TypeVar("_T")


@dataclass(frozen=True)
class Members:
    """The frames and arrays of an open bundle, by the names that its JSON value gives them."""

    archive: zipfile.ZipFile

    def array(self, name: str) -> NDArray[Any]:
        array: NDArray[Any] = np.load(io.BytesIO(self.archive.read(name)), allow_pickle=False)
        return array

    def frame(self, name: str) -> "pl.DataFrame":
        import polars as pl

        try:
            return pl.read_parquet(self.archive.read(name))
        except pl.exceptions.PolarsError as error:
            raise ValueError(error) from error


Migration = Callable[[Any, Members], Any]
"""Turns the JSON value of one format into that of the next.

In the value, a dataclass is a dict, and a frame or an array is the name of a member. Any part of
what is returned may also be a finished frame, array or dataclass.
"""


_Decoder = Callable[[Any, Members], Any]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `path` whole or not at all."""
    draft = path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    with writing_to(path.absolute().parent):
        try:
            yield draft
            flush(draft)
            try:
                move_into_place(draft, path)
            except PermissionError as error:
                raise WriteError(
                    f"Fogline cannot replace {path}. Close any program that has it open."
                ) from error
        finally:
            draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    """Rename a file or a folder to `path`. Raises PermissionError if refused for five seconds.

    Windows refuses while any of the files is open, and a virus scanner, a backup program or
    another command may have one open for a moment.
    """
    for seconds in _PAUSE_SECONDS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)


def flush(path: Path) -> None:
    """Put a file on the disk, so that a power cut cannot leave it empty after a rename."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def save(value: Any, path: Path, *, compress: bool = True) -> None:
    """Without `compress`, the file is larger, but much quicker to write and to read."""
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, data: bytes) -> str:
            is_packed = compress and not name.endswith("parquet")  # Parquet packs itself.
            packing = zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED
            # A bare ZipInfo has a fixed date, so equal values give equal files.
            archive.writestr(zipfile.ZipInfo(name), data, packing, compresslevel=3)
            return name

        def encode(part: Any) -> Any:
            if is_dataclass(part):
                return {field.name: getattr(part, field.name) for field in fields(part)}
            if isinstance(part, np.generic):
                return part.item()
            buffer = io.BytesIO()
            if _is_frame(part):
                part.write_parquet(buffer)
                return write(f"{len(archive.filelist)}.parquet", buffer.getvalue())
            np.save(buffer, part, allow_pickle=False)
            return write(f"{len(archive.filelist)}.npy", buffer.getvalue())

        index = {"format": FORMAT, "kind": type(value).__name__, "value": value}
        write(_INDEX, json.dumps(index, default=encode).encode())


def load(
    kind: type[_T],
    path: Path,
    *,
    migrations: Mapping[int, Migration] | None = None,
    part_of: str | None = None,
) -> _T:
    """Read a bundle of any format up to `FORMAT`. The file is not changed.

    `migrations[n]` turns a value of format `n` into one of format `n + 1`. A format without an
    entry did not change this kind. A damaged, newer or other kind of file is a WorkspaceError.
    With `part_of`, the file holds a subclass of that name, and only `kind`'s own fields are read.
    """
    with _opened(path) as archive:
        index, members = json.loads(archive.read(_INDEX)), Members(archive)
        if index["format"] > FORMAT:
            raise WorkspaceError(
                f"{path} has format {index['format']}, and this Fogline reads up to "
                f"{FORMAT}. Upgrade Fogline to open it."
            )
        if index["kind"] != (part_of or kind.__name__):
            raise WorkspaceError(f"{path} holds {index['kind']}, not {part_of or kind.__name__}.")
        value = index["value"]
        for older_format, migrate in sorted((migrations or {}).items()):
            if older_format >= index["format"]:
                value = migrate(value, members)
        if part_of and is_dataclass(kind):
            value = {field.name: value[field.name] for field in fields(kind) if field.name in value}
        decoded: _T = _decoder(cast(Any, kind))(value, members)
        return decoded


def format_of(path: Path) -> int:
    """The format that a bundle was saved in."""
    # Every format begins its index with this number, and parsing all of it takes far longer.
    with _opened(path) as archive, archive.open(_INDEX) as index:
        first_entry, _ = index.read(_HEAD_BYTES).split(b",", 1)
        return int(json.loads(first_entry + b"}")["format"])


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _DAMAGE as error:
        raise WorkspaceError(f"{path} is damaged or not a Fogline file ({error}).") from error


@cache
def _decoder(hint: Any) -> _Decoder:
    """Worked out once for each type, since a book of strategies holds many thousand objects.

    A decoder leaves alone what is not JSON of the expected kind: None, or a migration's work.
    """
    hint = getattr(hint, "__value__", hint) if get_origin(hint) is None else hint
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is UnionType or NoneType in arguments:
        return _decoder(arguments[0])
    type_name = getattr(origin, "__name__", "")
    if type_name == "DataFrame":
        return lambda value, members: members.frame(value) if type(value) is str else value
    if type_name in ("ndarray", "NDArray"):
        return lambda value, members: members.array(value) if type(value) is str else value
    if is_dataclass(origin):
        return partial(_decode_dataclass, hint)
    if origin in (list, tuple):
        item = _decoder(arguments[0])
        return lambda value, members: (
            None if value is None else origin([item(part, members) for part in value])
        )
    if origin is dict:
        item = _decoder(arguments[1])
        return lambda value, members: value and {key: item(value[key], members) for key in value}
    return _as_it_is


def _as_it_is(value: Any, members: Members) -> Any:
    return value


@cache
def _field_decoders(hint: Any) -> dict[str, _Decoder]:
    hints = get_type_hints(get_origin(hint) or hint)
    return {name: _decoder(each) for name, each in hints.items()}


def _decode_dataclass(hint: Any, value: Any, members: Members) -> Any:
    if value is None or (type(value) is not dict and is_dataclass(value)):
        return value
    decoders, arguments = _field_decoders(hint), {}
    for name, part in value.items():
        if name not in decoders:
            raise WorkspaceError(
                f"{members.archive.filename} is from another version: this one knows no "
                f"{name!r} in it. Upgrade Fogline to open it."
            )
        decode = decoders[name]
        arguments[name] = part if decode is _as_it_is else decode(part, members)
    return hint(**arguments)


def _is_frame(value: Any) -> bool:
    return hasattr(value, "write_parquet")
