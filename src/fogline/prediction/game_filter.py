"""Telling whether a game may be one of the atlas's, without listing those."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

_BITS, _HASHES = 2**17, 4


@dataclass(frozen=True, repr=False)
class GameFilter:
    """A Bloom filter. Holding 5,000 games, it mistakes 1 in 2,500 others for one of them."""

    bits: NDArray[np.uint8]

    @classmethod
    def of(cls, games: pl.DataFrame) -> Self:
        """From rows that have a `seed` and a `game_id`."""
        bits = np.zeros(_BITS, bool)
        bits[_places(games)] = True
        return cls(np.packbits(bits))

    def holds(self, games: pl.DataFrame) -> NDArray[np.bool_]:
        return np.asarray(np.unpackbits(self.bits)[_places(games)].all(axis=1))


def _places(games: pl.DataFrame) -> NDArray[np.uint32]:
    """Shape (game, hash). All copies of a game share its seed, whatever was done to the names."""
    keys = games.select(pl.coalesce(pl.col("seed").cast(pl.String), "game_id")).to_series()
    digests = (hashlib.blake2b(key.encode(), digest_size=4 * _HASHES).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<u4").reshape(-1, _HASHES) % _BITS
