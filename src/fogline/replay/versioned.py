"""The self-describing encoding of the header, the details and the tracker stream.

A value is a tree. It is read as a list of leaves, each with its path of field numbers and array
places packed into one integer.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.errors import DamagedReplayError
from fogline.kernels import inlined, int64, short_kernel, unsigned

_ARRAY, _BITS, _BLOB, _CHOICE, _OPTIONAL, _STRUCT, _BYTE, _FOUR_BYTES, _EIGHT_BYTES, _INT = range(
    10
)
_MAX_NESTING = 5
_MAX_LEAVES = 4096

STEP_BITS = 12
PATH, VALUE, SIZE = range(3)
"""A leaf's columns. For bytes, VALUE is their offset; for a number, SIZE is -1."""

BROKEN = -1


def path_of(*steps: int) -> int:
    path = 1
    for step in steps:
        path = path << STEP_BITS | step
    return path


def read_document(data: bytes, name: str) -> tuple[dict[int, int], dict[int, bytes]]:
    """The numbers and the byte strings of one value, by `path_of`."""
    leaves, stack = new_scratch()
    position, count = _read_first_value(np.frombuffer(data, np.uint8), leaves, stack)
    if position == BROKEN:
        raise DamagedReplayError(f"Its {name} cannot be read.")
    rows = leaves[:count].tolist()
    return (
        {path: value for path, value, size in rows if size < 0},
        {path: data[start : start + size] for path, start, size in rows if size >= 0},
    )


def new_scratch() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The `leaves` and the `stack` that `read_value` needs."""
    return np.empty((_MAX_LEAVES, 3), np.int64), np.empty((_MAX_NESTING, 3), np.int64)


@short_kernel
def _read_first_value(
    data: NDArray[np.uint8], leaves: NDArray[np.int64], stack: NDArray[np.int64]
) -> tuple[int, int]:
    return read_value(data, int64(0), leaves, stack)


@inlined
def _byte_at(data: NDArray[np.uint8], position: int) -> int:
    return int64(data[unsigned(position)])


@inlined
def _read_int(data: NDArray[np.uint8], position: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first, with the sign in the very first bit."""
    if position >= len(data):
        return 0, len(data) + 1
    byte = _byte_at(data, position)
    negative, value, shift = byte & 1, byte >> 1 & 0x3F, 6
    while byte & 0x80:
        position += 1
        if position >= len(data) or shift > 62:
            return 0, len(data) + 1
        byte = _byte_at(data, position)
        value |= (byte & 0x7F) << shift
        shift += 7
    return -value if negative else value, position + 1


@inlined
def read_value(
    data: NDArray[np.uint8], position: int, leaves: NDArray[np.int64], stack: NDArray[np.int64]
) -> tuple[int, int]:
    """Read one value into `leaves`. Returns the next position, or BROKEN, and their number."""
    path, count, depth = 1, 0, 0
    # The innermost struct or array is kept here, and only those around it on the stack.
    container, length, place = _INT, 0, 0
    while True:
        if position + 1 >= len(data) or count == len(leaves):
            return BROKEN, 0
        kind = _byte_at(data, position)
        value, size, is_leaf = 0, -1, True
        if kind == _INT:
            value, position = _read_int(data, position + 1)
        elif kind in (_OPTIONAL, _BYTE):
            value = _byte_at(data, position + 1)
            position += 2
            if kind == _OPTIONAL and value:
                continue
            is_leaf = kind == _BYTE
        elif kind in (_FOUR_BYTES, _EIGHT_BYTES):
            value, size = position + 1, 4 if kind == _FOUR_BYTES else 8
            position = value + size
        else:
            value, position = _read_int(data, position + 1)
            if kind > _INT or not 0 <= value <= 8 * len(data):
                return BROKEN, 0
            if kind == _CHOICE:
                continue
            if kind in (_BLOB, _BITS):
                value, size = position, value if kind == _BLOB else (value + 7) // 8
                position += size
            elif depth == _MAX_NESTING:
                return BROKEN, 0
            else:
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = container, length, place
                container, length, place = kind, value, 0
                depth += 1
                path <<= STEP_BITS
                is_leaf = False
        if position > len(data):
            return BROKEN, 0
        if is_leaf:
            leaf = unsigned(count)
            leaves[leaf, PATH], leaves[leaf, VALUE], leaves[leaf, SIZE] = path, value, size
            count += 1

        while depth and place == length:
            depth -= 1
            container, length, place = stack[depth, 0], stack[depth, 1], stack[depth, 2]
            path >>= STEP_BITS
        if depth == 0:
            return position, count
        step = place
        place += 1
        if container == _STRUCT:
            step, position = _read_int(data, position)
        if step >> STEP_BITS:
            return BROKEN, 0
        path = path >> STEP_BITS << STEP_BITS | step
