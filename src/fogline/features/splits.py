"""Dividing games into train, validation and test parts."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from fogline.defaults import SPLIT_SHARES, SplitBy
from fogline.errors import UsageError
from fogline.tables import GameSet

PARTS = ("train", "validation", "test")

_NAME = pl.col("name")
TELLING_NAME = pl.when(_NAME.str.contains(r"[^Il1|]")).then(_NAME.str.to_lowercase())
"""Null for a barcode such as `IlIlIl`, which hides who has it."""


def split_games(
    games: GameSet,
    *,
    by: SplitBy = "game",
    shares: Sequence[float] = SPLIT_SHARES,
    seed: int = 0,
) -> pl.DataFrame:
    """`game_id` and `part`.

    By `game`, a game's part depends on its id alone, so it stays put when games are added. By
    `player`, nobody is in two parts, and games between two parts are left out. By `date`, the
    latest games are the test part, and undated ones are left out.
    """
    if len(shares) != len(PARTS) or min(shares) < 0 or not np.isclose(sum(shares), 1):
        raise UsageError(f"The shares {tuple(shares)} must be three numbers that add up to 1.")
    frame, sizes = games.games, np.array(shares)
    if by == "game":
        levels = lottery(frame["game_id"], seed)
    elif by == "date":
        frame = frame.drop_nulls("played_at")
        levels = (frame["played_at"].rank("min").to_numpy() - 1) / max(frame.height, 1)
    elif by == "player":
        # A game stays only if both of its players drew the same part.
        sizes = np.sqrt(sizes) / np.sqrt(sizes).sum()
        levels = lottery(identities(games), seed)
    else:
        raise UsageError(f"Games cannot be split by {by!r}. Choose game, player or date.")
    parts = sizes.cumsum()[:-1].searchsorted(levels, "right")
    if by == "player":
        agreed = parts[::2] == parts[1::2]
        frame, parts = frame.filter(agreed), parts[::2][agreed]
    return frame.select("game_id", part=pl.Series(PARTS).gather(parts))


def identities(games: GameSet) -> pl.Series:
    """Who each player is. Professionals have many accounts, so those that share a name are one."""
    who = pl.coalesce("account", TELLING_NAME, pl.format("{}/{}", "game_id", "player"))
    people = games.players.select(who=who, account=who, name=pl.coalesce(TELLING_NAME, who))
    while True:
        joined = people.with_columns(pl.min("who").over("name")).with_columns(
            pl.min("who").over("account")
        )
        if joined.equals(people):
            return people["who"]
        people = joined


def lottery(keys: pl.Series, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each key, the same on every machine and in every version."""
    digests = (hashlib.blake2b(f"{seed}/{key}".encode(), digest_size=4).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<u4") / 2**32
