"""What a player has to go on, and what follows from it at any moment.

Stored games and live bots both come through here, so it needs NumPy alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.rules.pieces import HALLUCINATED, PIECES
from fogline.rules.spots import SPOTS

Floats = NDArray[np.float32]

SIGHT = np.dtype(
    [
        ("row", "i4"),
        ("piece", "i4"),
        ("at", "f4"),
        ("progress", "f4"),
        ("lost", "f4"),
        ("way", "f4"),
        ("zone", "i4"),
    ]
)
"""The first sight of one enemy piece, by observer `row`, with times in seconds.

`piece` is a place in `Cast.enemy`. `lost` is when it was seen to die or morph, and infinite if
it was not. `way` is where it stood, from 0 at the enemy's start to 1 at the observer's, and
`zone` is a place in `ZONES`.
"""
LOOK = np.dtype([("row", "i4"), ("spot", "i4"), ("start", "f4"), ("end", "f4")])
"""A stretch in which one of `rules.spots.watch_spots` was in sight."""

GAIN = np.dtype([("row", "i4"), ("piece", "i4"), ("at", "f4"), ("change", "f4")])
"""A change in how many the observer has of one of their own pieces."""

RANKS = 4
"""Starts are worked out for this many of each piece."""

ZONES = ("enemy main", "enemy expansions", "open map", "own bases")
_MAIN_CELLS, _EXPANSION_CELLS, _OWN_CELLS = 19, 40, 45
_AWAY = 0.4
_MOST_FOUND = 8


@dataclass(frozen=True)
class Cast:
    """The pieces that the numbers in records stand for. A model keeps the cast that it learned."""

    own: tuple[str, ...]
    enemy: tuple[str, ...]

    @classmethod
    def of(cls, race: str, enemy_race: str) -> Self:
        return cls(
            tuple(p.name for p in PIECES.values() if p.race == race),
            tuple(p.name for p in PIECES.values() if p.race == enemy_race and p.kind != "upgrade"),
        )


@dataclass(frozen=True)
class Evidence:
    """Of some observers on one side. It may run past the moment that is asked about."""

    observers: int
    cast: Cast
    sights: NDArray[np.void]
    looks: NDArray[np.void]
    gains: NDArray[np.void]

    def take(self, rows: NDArray[np.intp]) -> "Evidence":
        """These observers, in this order. One may be taken many times."""
        tables = []
        for table in (self.sights, self.looks, self.gains):
            order = table["row"].argsort(kind="stable")
            first, last = (table["row"][order].searchsorted(rows + step) for step in (0, 1))
            sizes = last - first
            taken = table[order[np.arange(sizes.sum()) + np.repeat(last - sizes.cumsum(), sizes)]]
            taken["row"] = np.arange(len(rows)).repeat(sizes)
            tables.append(taken)
        return Evidence(len(rows), self.cast, *tables)

    def joined(self, others: Sequence["Evidence"]) -> "Evidence":
        """With more observers of the same enemy race. Their own pieces are left out."""
        count, sights, looks = self.observers, [self.sights], [self.looks]
        for other in others:
            for tables, table in ((sights, other.sights), (looks, other.looks)):
                tables.append(table.copy())
                tables[-1]["row"] += count
            count += other.observers
        return Evidence(count, self.cast, np.concatenate(sights), np.concatenate(looks), self.gains)


@dataclass(frozen=True)
class Knowledge:
    """What each observer knew at one moment. Arrays are (observer, enemy piece) unless noted.

    The time of something that has not happened is infinite.
    """

    cast: Cast
    seconds: Floats
    """Shape (observer, 1)."""
    seen: Floats
    seen_in: Floats
    """Shape (observer, piece, zone): how many were first found there."""
    lost: Floats
    found_at: Floats
    """Shape (observer, piece, rank): when the first, second... was found."""
    newest_seen: Floats
    """When one that had not been seen before was last found, and 0 if never."""
    farthest: Floats
    """The greatest `way` at which one was found."""
    begun_by: Floats
    """Shape (observer, piece, rank): the latest that the first, second... can have begun."""
    caught_building: Floats
    """When the earliest that was seen unfinished was begun, which is then known exactly."""
    implied_by: Floats
    """The latest that the first can have begun, going by the tech tree."""
    proven: NDArray[np.bool_]
    """Whether something that needs it was seen, and can have been no hallucination."""
    proxy_by: Floats
    """The latest that one seen away from the enemy's home can have begun."""
    looked: Floats
    """Shape (observer, spot): when each spot was last in sight, and 0 if never."""
    own: Floats
    """Shape (observer, own piece): how many the observer has."""
    own_since: Floats


def locate(sights: NDArray[np.void], places: ArrayLike, enemy: ArrayLike, own: ArrayLike) -> None:
    """Set `way` and `zone` from where each stood and the two starts. The last axis is (x, y)."""
    gone, left = (np.linalg.norm(np.floor(places) - np.floor(end), axis=-1) for end in (enemy, own))
    sights["way"] = np.nan_to_num(gone / np.maximum(gone + left, 1))
    sights["zone"] = (gone >= _MAIN_CELLS) * (
        1 + (gone >= _EXPANSION_CELLS) * (1 + (left <= _OWN_CELLS))
    )


def knowledge_at(evidence: Evidence, seconds: ArrayLike) -> Knowledge:
    """At one moment for all observers, or one for each. Nothing later gets past this function."""
    now = np.full(evidence.observers, seconds, np.float32)
    sights, looks, gains = (
        table.compress(table[time] <= now[table["row"]])
        for table, time in (
            (evidence.sights, "at"),
            (evidence.looks, "start"),
            (evidence.gains, "at"),
        )
    )
    unfinished, head_starts = _tech_tree(evidence.cast.enemy)
    enemy = _Tally(evidence.observers, len(unfinished), sights["row"], sights["piece"])
    own = _Tally(evidence.observers, len(evidence.cast.own), gains["row"], gains["piece"])
    spots = _Tally(evidence.observers, SPOTS, looks["row"], looks["spot"])

    begun = np.maximum(sights["at"] - sights["progress"] * unfinished[sights["piece"]], 0)
    begun_by = enemy.smallest(begun, RANKS)
    seen_in = enemy.count(sights["zone"], len(ZONES))
    return Knowledge(
        cast=evidence.cast,
        seconds=now[:, None],
        seen=seen_in.sum(axis=2),
        seen_in=seen_in,
        lost=enemy.total(sights["lost"] <= now[sights["row"]]),
        found_at=enemy.smallest(sights["at"], _MOST_FOUND),
        newest_seen=enemy.most(sights["at"]),
        farthest=enemy.most(sights["way"]),
        begun_by=begun_by,
        caught_building=enemy.least(np.where(sights["progress"] < 1, begun, np.inf)),
        implied_by=np.maximum((begun_by[:, :, :1] - head_starts).min(axis=1), 0),
        proven=np.isfinite(begun_by[:, :, 0]) @ _proofs(evidence.cast.enemy),
        proxy_by=enemy.least(np.where(sights["way"] > _AWAY, begun, np.inf)),
        looked=spots.most(np.minimum(looks["end"], now[looks["row"]])),
        own=own.total(gains["change"]),
        own_since=own.least(gains["at"]),
    )


class _Tally:
    """Reduces a value of each record into a table of shape (rows, columns)."""

    def __init__(self, rows: int, columns: int, row: NDArray[Any], column: NDArray[Any]) -> None:
        self._shape, self._size, self._cells = (
            (rows, columns),
            rows * columns,
            row * columns + column,
        )

    def total(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self._cells, values, self._size).astype("f4").reshape(self._shape)

    def count(self, kinds: NDArray[Any], most: int) -> Floats:
        counts = np.bincount(self._cells * most + kinds, minlength=self._size * most)
        return counts.astype("f4").reshape(*self._shape, most)

    def least(self, values: Floats) -> Floats:
        return self._reduce(np.minimum, values, np.inf)

    def most(self, values: Floats) -> Floats:
        return self._reduce(np.maximum, values, 0)

    def smallest(self, values: Floats, count: int) -> Floats:
        """The values are not negative, so their bits sort as they do, in one key with the cell."""
        keys = np.sort(self._cells.astype(np.int64) << 32 | values.view(np.uint32))
        cells = keys >> 32
        ranks = np.minimum(np.arange(len(cells)) - cells.searchsorted(cells), count)
        table = np.full((self._size, count + 1), np.inf, np.float32)
        table[cells, ranks] = keys.astype(np.uint32).view(np.float32)
        return table[:, :count].reshape(*self._shape, count)

    def _reduce(self, operation: np.ufunc, values: Floats, start: float) -> Floats:
        table = np.full(self._size, start, np.float32)
        operation.at(table, self._cells, values.astype(np.float32))
        return table.reshape(self._shape)


@cache
def _proofs(names: tuple[str, ...]) -> NDArray[np.bool_]:
    """Shape (piece, need). A need that may have morphed since, such as a Lair, is left out."""
    morphing = {PIECES[name].needs[0] for name in names if PIECES[name].morphed}
    real = np.array([[name not in HALLUCINATED] for name in names])
    return np.isfinite(_tech_tree(names)[1]) & real & [name not in morphing for name in names]


@cache
def _tech_tree(names: tuple[str, ...]) -> tuple[Floats, Floats]:
    """How long each piece stands unfinished, and (piece, need): how much earlier a need began."""
    pieces = [PIECES[name] for name in names]
    places = {piece.name: place for place, piece in enumerate(pieces)}
    # A trained unit or a morphed building appears only when it is finished.
    unfinished = [
        piece.seconds * (piece.kind == "building" and not piece.morphed) for piece in pieces
    ]
    head_starts = np.where(np.eye(len(pieces)), 0, -np.inf)
    for place, piece in enumerate(pieces):
        for need in (places[name] for name in piece.needs if name in places):
            head_starts[place, need] = unfinished[need] + (piece.seconds - unfinished[place]) / 2
    for middle in range(len(pieces)):
        head_starts = np.maximum(head_starts, head_starts[:, middle, None] + head_starts[middle])
    return np.array(unfinished, np.float32), head_starts.astype(np.float32)
