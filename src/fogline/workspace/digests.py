"""Digests of what a result is made from, by which work is skipped while they stay the same."""

import hashlib
import importlib.metadata
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from fogline import bundle
from fogline.tables import GameSet
from fogline.workspace.details import StoredDetails


def digest(*inputs: object) -> str:
    """It changes with any input, and with any change of Fogline's own files.

    Inputs are scalars, arrays, frames, stored games, partial functions, and dataclasses and
    collections of these. Any other raises TypeError.
    """
    hasher = hashlib.sha256(_installation())
    for part in _parts(inputs):
        hasher.update(len(part).to_bytes(8) + part)
    return hasher.hexdigest()


def _parts(value: object) -> Iterator[bytes]:
    yield type(value).__name__.encode()
    match value:
        case None | str() | int() | float() | np.generic():
            yield repr(value).encode()
        case bytes():
            yield value
        case np.ndarray():
            yield f"{value.dtype} {value.shape}".encode()
            yield value.tobytes()
        case pl.DataFrame():
            yield str(value.schema).encode()
            yield value.hash_rows().to_numpy().tobytes()
        case GameSet(games, players, StoredDetails() as details):
            # A batch changes only by a revision, so it stands for its rows of the other tables.
            revisions = [
                (batch.number, batch.revision) for batch in details.batches if batch.revision
            ]
            homes = games.select("game_id").join(details.homes, "game_id", maintain_order="left")
            yield from _parts((games, players, homes, revisions))
        case partial():
            function = f"{value.func.__module__}.{value.func.__qualname__}"
            yield from _parts((function, value.args, value.keywords))
        case Mapping():
            yield from _parts(list(value.items()))
        case list() | tuple():
            yield str(len(value)).encode()
            for item in value:
                yield from _parts(item)
        case _ if is_dataclass(value):
            yield from _parts([getattr(value, each.name) for each in fields(value)])
        case _:
            raise TypeError(f"A {type(value).__name__} has no digest.")


@cache
def _installation() -> bytes:
    """Changes with the code, the templates, the atlas and Plotly."""
    package = Path(bundle.__file__).parent
    files = (file for file in package.rglob("*.*") if "__pycache__" not in file.parts)
    stamps = sorted((file.name, file.stat().st_mtime_ns) for file in files)
    return hashlib.sha256(f"{stamps} {importlib.metadata.version('plotly')}".encode()).digest()
