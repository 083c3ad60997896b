"""A worker's task: from the bytes of some files to tables, without stopping at a bad one."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from fogline.errors import READER_FAILED, UnusableReplayError
from fogline.sources.found import CONTAINERS, Content, Found
from fogline.sources.options import READER_VERSION, ReadOptions
from fogline.tables import FILES

if TYPE_CHECKING:
    from fogline.sources.replay_file import GameRows

Part = dict[str, pl.DataFrame]


def read_files(files: Sequence[Content], options: ReadOptions) -> list[Part]:
    """Sets of game tables in the order of `files`, none with a game twice, and then `files`."""
    parts: list[Part] = []
    # Making frames of replays is only worth it for many at once.
    waiting: dict[str, GameRows] = {}

    def end_part() -> None:
        if waiting:
            from fogline.sources.replay_file import to_tables

            parts.append(to_tables(list(waiting.values())))
            waiting.clear()

    outcomes = [_reading_of(file, options) for file, _ in files]
    for (file, data), outcome in zip(files, outcomes, strict=True):
        read = _attempt(file, data, options)
        if isinstance(read, UnusableReplayError):
            outcome.update(reason=read.reason, detail=read.detail)
        elif isinstance(read, dict):
            end_part()
            parts.append(read)
            outcome["game_id"] = None if file.kind == "table" else read["games"]["game_id"].item()
        elif read is not None:
            game_id = outcome["game_id"] = read.game["game_id"]
            if game_id in waiting:
                end_part()
            waiting[game_id] = read
    end_part()
    return [*parts, {"files": pl.DataFrame(outcomes, FILES)}]


def _reading_of(file: Found, options: ReadOptions) -> dict[str, Any]:
    return {
        **vars(file),
        **vars(options),
        "modified_ns": file.stamp,
        "reader": READER_VERSION,
        "table_options": repr(options.tables) if file.kind == "table" else None,
    }


def _attempt(
    file: Found, data: bytes | UnusableReplayError, options: ReadOptions
) -> "Part | GameRows | UnusableReplayError | None":
    if isinstance(data, UnusableReplayError):
        return data
    try:
        return None if file.kind in CONTAINERS else _read(file, data, options)
    except UnusableReplayError as error:
        return error
    except Exception as error:  # One file must not cost the thousands after it.
        if os.environ.get("FOGLINE_DEBUG"):
            raise
        detail = f"{type(error).__name__}: {error}. FOGLINE_DEBUG=1 shows where."
        return UnusableReplayError(READER_FAILED, detail)


def _read(file: Found, data: bytes, options: ReadOptions) -> "Part | GameRows":
    # Imported here, so that Numba loads only if there is a replay to read.
    if file.kind == "table":
        from fogline.sources.other_games import read_table

        return read_table(data, file.path, options.tables)
    if file.kind == "observed":
        from fogline.sources.observations import read_observed

        return read_observed(data, file.path, vision=options.vision)
    if file.kind == "sc2egset":
        from fogline.sources.compiling import compile_kernels
        from fogline.sources.sc2egset import read_sc2egset

        compile_kernels(vision=options.vision)
        return read_sc2egset(data, file.path, options)
    from fogline.sources.replay_file import read_game

    return read_game(data, file.path, options)
