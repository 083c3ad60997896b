"""Results and models as one file: a zip of JSON, Parquet and `.npy`, and never a pickle.

Any dataclass can be stored whose fields are frames, arrays, JSON scalars, other such dataclasses,
or lists, tuples and string-keyed dicts of these. Its type hints guide the reading.
"""

import io
import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl

from fogline.errors import WorkspaceError

FORMAT = 1
_INDEX = "index.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, pl.exceptions.PolarsError),
    *(AttributeError, EOFError, KeyError, TypeError, ValueError),
)
_T = TypeVar("_T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `path` whole or not at all."""
    draft = path.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Put a file on the disk, so that a power cut cannot leave it empty after a rename."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def save(value: Any, path: Path) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def write(name: str, data: bytes) -> str:
            # A bare ZipInfo has a fixed date, so equal values give equal files.
            packing = zipfile.ZIP_STORED if name.endswith("parquet") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, packing, compresslevel=3)
            return name

        def encode(part: Any) -> Any:
            if is_dataclass(part):
                return {field.name: getattr(part, field.name) for field in fields(part)}
            if isinstance(part, np.generic):
                return part.item()
            buffer = io.BytesIO()
            if isinstance(part, pl.DataFrame):
                part.write_parquet(buffer)
                return write(f"{len(archive.filelist)}.parquet", buffer.getvalue())
            np.save(buffer, part, allow_pickle=False)
            return write(f"{len(archive.filelist)}.npy", buffer.getvalue())

        index = {"format": FORMAT, "kind": type(value).__name__, "value": value}
        write(_INDEX, json.dumps(index, default=encode).encode())


def load(kind: type[_T], path: Path) -> _T:
    try:
        with zipfile.ZipFile(path) as archive:
            index = json.loads(archive.read(_INDEX))
            if index["format"] > FORMAT:
                raise WorkspaceError(
                    f"{path} has format {index['format']}, and this Fogline reads up to "
                    f"{FORMAT}. Upgrade Fogline to open it."
                )
            if index["kind"] != kind.__name__:
                raise WorkspaceError(f"{path} holds {index['kind']}, not {kind.__name__}.")
            return _decode(kind, index["value"], archive)
    except _DAMAGE as error:
        raise WorkspaceError(f"{path} is damaged or not a Fogline file ({error}).") from error


def _decode(hint: Any, value: Any, archive: zipfile.ZipFile) -> Any:
    hint = getattr(hint, "__value__", hint) if get_origin(hint) is None else hint
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if value is None:
        return None
    if origin is UnionType or NoneType in arguments:
        return _decode(arguments[0], value, archive)
    if origin is pl.DataFrame:
        return pl.read_parquet(archive.read(value))
    if origin is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
        return np.load(io.BytesIO(archive.read(value)), allow_pickle=False)
    if is_dataclass(origin):
        hints = get_type_hints(origin)
        if unknown := sorted(value.keys() - hints.keys()):
            raise WorkspaceError(
                f"{archive.filename} is from another version: this one knows no {unknown[0]!r} in "
                "it. Upgrade Fogline to open it."
            )
        return hint(**{name: _decode(hints[name], part, archive) for name, part in value.items()})
    if origin in (list, tuple):
        return origin(_decode(arguments[0], part, archive) for part in value)
    if origin is dict:
        return {key: _decode(arguments[1], part, archive) for key, part in value.items()}
    return value
