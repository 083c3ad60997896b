"""How much a source may hold. The limits lie far above real use: see `docs/sources.md`."""

from fogline.errors import UnusableReplayError

_MB, _GB = 2**20, 2**30

MAX_BYTES = {
    "replay": 64 * _MB,  # That of a four-hour game is under 2 MB.
    "sc2egset": 512 * _MB,  # A 20-minute game takes 15 MB.
    "table": 128 * _MB,
    "export": 512 * _MB,  # As one JSON array. With a document on each line, it may be any size.
    "pack": 64 * _GB,
}
"""By kind of file. A pack is bound by it only where it has to be downloaded or unpacked."""

MAX_TABLE = {"columns": 2_000, "cells": 10_000_000, "games": 1_000_000}
MAX_TABLE_TEXT_BYTES = MAX_BYTES["table"]
"""Any table within these is read in 4 GB of memory, as `benchmarks/table_limits.py` measures."""

MAX_NESTING = 4
"""Zips in zips, the outermost included. SC2EGSet needs 2."""

_MAX_GROWTH, _ALWAYS_ALLOWED = 200, _GB  # SC2EGSet's JSON unpacks to 17 times its size.


def unpacking_allowance(pack_bytes: int) -> int:
    """How many bytes a pack may unpack to, at all its levels together."""
    return max(_MAX_GROWTH * pack_bytes, _ALWAYS_ALLOWED)


def check_size(size: int, kind: str) -> None:
    if size > MAX_BYTES[kind]:
        raise UnusableReplayError(
            "too large", f"It is over {MAX_BYTES[kind] // _MB:,} MB, the limit for its kind."
        )
