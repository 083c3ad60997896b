"""The MPQ archive that wraps a replay's streams."""

import io
import struct
import zlib
from functools import cache

import indexed_bzip2
import numpy as np
from numpy.typing import NDArray

from fogline.errors import DamagedReplayError, UnusableReplayError
from fogline.kernels import short_kernel

MAX_MEMBER_BYTES = 64 * 2**20
"""The largest stream of a four-hour game unpacks to about 5 MB."""

_MAX_MEMBERS = 4096
_USER_DATA = struct.Struct("<4s4xII")
_ARCHIVE_HEADER = struct.Struct("<4s10xHIIII")
_COMPRESSED, _ENCRYPTED, _SINGLE_UNIT, _EXISTS = 0x200, 0x10000, 0x1000000, 0x80000000
_ZLIB, _BZIP2 = b"\x02", b"\x10"
_WORD = 0xFFFFFFFF
_NAME_A, _NAME_B, _KEY, _CIPHER = 1, 2, 3, 4


def _cipher_table() -> NDArray[np.int64]:
    halves, state = [], 0x00100001
    for _ in range(2 * 5 * 256):
        state = (state * 125 + 3) % 0x2AAAAB
        halves.append(state & 0xFFFF)
    high, low = np.array(halves, dtype=np.int64).reshape(256, 5, 2).T
    return np.ascontiguousarray(high << 16 | low)


_TABLE = _cipher_table()


@cache
def _hash(name: str, purpose: int) -> int:
    first, second = 0x7FED7FED, 0xEEEEEEEE
    for letter in name.upper().encode():
        first = (int(_TABLE[purpose, letter]) ^ (first + second)) & _WORD
        second = (letter + first + second * 33 + 3) & _WORD
    return first


@short_kernel
def _decrypt(words: NDArray[np.int64], key: int, cipher: NDArray[np.int64]) -> None:
    state = 0xEEEEEEEE
    for i in range(len(words)):
        state = (state + cipher[key & 0xFF]) & _WORD
        words[i] = (words[i] ^ (key + state)) & _WORD
        key = (((~key << 21) + 0x11111111) | (key >> 11)) & _WORD
        state = (words[i] + state * 33 + 3) & _WORD


class Archive:
    """A replay file's bytes, opened. `header` is the block that names the game's version."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"MPQ\x1b"):
            detail = "It does not start as StarCraft II replays do." if data else "It is empty."
            raise UnusableReplayError("not a replay", detail)
        try:
            _, start, header_size = _USER_DATA.unpack_from(data)
            magic, shift, hashes_at, blocks_at, hashes, blocks = _ARCHIVE_HEADER.unpack_from(
                data, start
            )
        except struct.error as error:
            raise DamagedReplayError("It ends inside its header.") from error
        if magic != b"MPQ\x1a" or shift > 22:
            raise DamagedReplayError("Its archive header is garbled.")
        self.header = data[_USER_DATA.size : _USER_DATA.size + header_size]
        self._body = memoryview(data)[start:]
        self._sector_size = 512 << shift
        names = self._index("(hash table)", hashes_at, hashes)
        entries = self._index("(block table)", blocks_at, blocks)
        self._members = {(a, b): entries[block] for a, b, _, block in names if block < blocks}

    def read(self, name: str) -> bytes:
        """A member's bytes, or those of its backup copy; empty if there is neither."""
        return self._read(name) or self._read(f"{name}.backup")

    def _index(self, name: str, offset: int, rows: int) -> list[list[int]]:
        if offset + 16 * rows > len(self._body):
            raise DamagedReplayError("It is cut short, as by a download that did not finish.")
        if rows > _MAX_MEMBERS:
            raise DamagedReplayError("Its archive lists far more parts than a replay has.")
        words = np.frombuffer(self._body[offset : offset + 16 * rows], "<u4").astype(np.int64)
        _decrypt(words, _hash(name, _KEY), _TABLE[_CIPHER])
        return words.reshape(rows, 4).tolist()

    def _read(self, name: str) -> bytes:
        entry = self._members.get((_hash(name, _NAME_A), _hash(name, _NAME_B)), (0, 0, 0, 0))
        offset, stored_size, size, flags = entry
        if not (flags & _EXISTS and size):
            return b""
        if size > MAX_MEMBER_BYTES:
            raise UnusableReplayError(
                "too large", f"{name} unpacks to more than {MAX_MEMBER_BYTES >> 20} MB."
            )
        stored = self._body[offset : offset + stored_size]
        try:
            if flags & _ENCRYPTED:
                raise ValueError("it is encrypted")
            if flags & _SINGLE_UNIT or not flags & _COMPRESSED:
                return _unpack(stored, size)
            starts = range(0, size, self._sector_size)
            bounds = struct.unpack_from(f"<{len(starts) + 1}I", stored)
            return b"".join(
                _unpack(stored[bounds[i] : bounds[i + 1]], min(self._sector_size, size - start))
                for i, start in enumerate(starts)
            )
        except (OSError, ValueError, struct.error, zlib.error) as error:
            raise DamagedReplayError(f"{name} cannot be unpacked: {error}.") from error


def _unpack(stored: memoryview, size: int) -> bytes:
    if len(stored) >= size:  # Data that compression would not shrink is stored raw.
        return stored[:size].tobytes()
    if stored[:1] not in (_BZIP2, _ZLIB):
        raise ValueError("unknown compression")
    # The checksum comes last, and it is the only real guard against a garbled stream. Asking for
    # a byte more than there should be makes the unpacker go on to it.
    unpack = _unpack_bzip2 if stored[:1] == _BZIP2 else _unpack_zlib
    data = unpack(stored[1:], size + 1)
    if len(data) != size:
        raise ValueError("it has the wrong length")
    return data


def _unpack_bzip2(packed: memoryview, most_bytes: int) -> bytes:
    """This library is about four times as fast as the standard `bz2`."""
    try:
        with indexed_bzip2.open(io.BytesIO(packed), parallelization=1) as stream:
            return stream.read(most_bytes)
    except (RuntimeError, ValueError) as error:  # Their messages are about its own workings.
        raise ValueError("it is garbled or breaks off") from error


def _unpack_zlib(packed: memoryview, most_bytes: int) -> bytes:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(packed, most_bytes)
    if not unpacker.eof:
        raise ValueError("it has the wrong length")
    return data
