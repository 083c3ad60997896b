"""What follows from the evidence at one moment. Nothing later gets past `knowledge_at`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import ZONES, Evidence, Records, zone_outside
from fogline.rules.spots import SPOTS

BEGUN_RANKS, FOUND_RANKS = 4, 8
"""For this many of each piece it is worked out when they were begun, and when found."""

CONTACT_SECONDS = 20
CONTACT_CELLS = np.array([30, 50, 75, 100], np.float32)
"""Contacts count for this long, in rings that end this far from the observer's start."""

_PROXY_WAY = 0.4
_USUAL_START_DISTANCE = 140
_EVERY_ZONE = np.ones(len(ZONES), np.float32)  # A product is quicker than so short a sum.
_OPEN_MAP = ZONES.index("open map")


@dataclass(frozen=True, repr=False)
class Knowledge:
    """What each observer knew at one moment. Arrays are (observer, enemy piece) unless noted.

    The time of something that has not happened is infinite.
    """

    encoding: Encoding
    seconds: Floats
    """Shape (observer, 1)."""
    base_build: Floats
    """Shape (observer, 1)."""
    start_distance: Floats
    """Shape (observer, 1): cells between the starts, or the usual until the enemy's is found."""
    seen: Floats
    seen_in: Floats
    """Shape (observer, piece, zone): how many were first found there."""
    lost: Floats
    found_at: Floats
    """Shape (observer, piece, rank): when the first, second... was found."""
    newest_found: Floats
    """When one that had not been seen before was last found, and 0 if never."""
    farthest: Floats
    """The greatest `way` at which one was found."""
    begun_by: Floats
    """Shape (observer, piece, rank): the latest that the first, second... can have begun."""
    caught_unfinished: Floats
    """When the earliest that was seen unfinished was begun, which is then known exactly."""
    implied_by: Floats
    """The latest that the first can have begun, going by the tech tree."""
    proven: NDArray[np.bool_]
    """Whether it or something that needs it was seen, and can have been no hallucination."""
    proxy_by: Floats
    """The latest that one seen away from the enemy's home can have begun."""
    looked: Floats
    """Shape (observer, spot): when each spot was last in sight, and 0 if never."""
    contacts: Floats
    """Shape (observer, ring): how many army units have just come into sight there."""
    own: Floats
    """Shape (observer, own piece): how many the observer has."""
    own_since: Floats
    """Shape (observer, own piece): when the observer first had one."""


def knowledge_at(evidence: Evidence, seconds: ArrayLike) -> Knowledge:
    """At one moment of the predictor's clock for all observers, or at one for each."""
    encoding, observers = evidence.encoding, len(evidence)
    now = np.full(observers, seconds, np.float32)
    sights, looks = _until(evidence.sights, now), _until(evidence.looks, now)
    gains, contacts = _until(evidence.gains, now), _until(evidence.contacts, now)
    # Copies, since each is read many times and a field of records is slow to read.
    row, piece = sights["row"].astype(np.intp), sights["piece"].astype(np.intp)
    at, progress = sights["at"].copy(), sights["progress"].copy()
    enemy = _Tally(observers, len(encoding.enemy), row, piece)
    own = _Tally(observers, len(encoding.own), gains["row"], gains["piece"])
    spots = _Tally(observers, SPOTS, looks["row"], looks["spot"])
    ring = CONTACT_CELLS.searchsorted(contacts["from_home"])
    rings = _Tally(observers, len(CONTACT_CELLS) + 1, contacts["row"], ring)

    knows_start = _knows_start(encoding, observers, sights)
    way, zone = _places_as_known(sights, knows_start)
    begun = np.maximum(at - progress * encoding.unfinished_seconds.take(piece), 0)
    begun_by = enemy.smallest(begun, BEGUN_RANKS)
    seen_in = enemy.count(zone, len(ZONES))
    seen = seen_in @ _EVERY_ZONE
    distance = np.where(knows_start, evidence.settings["start_distance"], _USUAL_START_DISTANCE)
    return Knowledge(
        encoding=encoding,
        seconds=now[:, None],
        base_build=evidence.settings["base_build"][:, None],
        start_distance=distance[:, None],
        seen=seen,
        seen_in=seen_in,
        lost=enemy.total(sights["lost"] <= now.take(row)),
        found_at=enemy.smallest(at, FOUND_RANKS),
        newest_found=enemy.most(at),
        farthest=enemy.most(way),
        begun_by=begun_by,
        caught_unfinished=enemy.least(np.where(progress < 1, begun, np.inf)),
        implied_by=np.maximum((begun_by[:, :, :1] - encoding.head_starts).min(axis=1), 0),
        proven=seen @ encoding.proofs > 0,
        proxy_by=enemy.least(np.where(way > _PROXY_WAY, begun, np.inf)),
        looked=spots.most(np.minimum(looks["end"], now.take(looks["row"]))) * knows_start[:, None],
        contacts=rings.total(contacts["at"] > now.take(contacts["row"]) - CONTACT_SECONDS),
        own=own.total(gains["change"]),
        own_since=own.least(gains["at"]),
    )


def _until(records: Records, now: Floats) -> Records:
    is_later = records["at"] > now.take(records["row"])
    return records.compress(~is_later) if np.count_nonzero(is_later) else records


def _knows_start(encoding: Encoding, observers: int, sights: Records) -> NDArray[np.bool_]:
    """Whether each observer has seen a building at the enemy's bases.

    A replay does not say how many starts its map has, so every map is taken to have several.
    """
    if encoding.is_told_start:
        return np.ones(observers, bool)
    is_at_home = encoding.is_building.take(sights["piece"]) & (sights["zone"] < _OPEN_MAP)
    return np.bincount(sights["row"], is_at_home, observers) > 0


def _places_as_known(
    sights: Records, knows_start: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.intp]]:
    """Each sight's way and zone. Until the enemy's start is found, only one's own counts."""
    if np.count_nonzero(knows_start) == len(knows_start):
        return sights["way"], sights["zone"]
    is_known, from_home = knows_start.take(sights["row"]), sights["from_home"]
    guessed_way = np.maximum(1 - from_home / _USUAL_START_DISTANCE, 0)
    return (
        np.where(is_known, sights["way"], guessed_way),
        np.where(is_known, sights["zone"], zone_outside(from_home)),
    )


class _Tally:
    """Reduces a value of each record into a table of shape (rows, columns)."""

    def __init__(self, rows: int, columns: int, row: NDArray[Any], column: NDArray[Any]) -> None:
        self._shape, self._size = (rows, columns), rows * columns
        self._cells = np.multiply(row, columns, dtype=np.int64) + column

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
        keys = self._cells << 32 | values.view(np.uint32)
        keys.sort()
        cells = keys >> 32
        ranks = np.minimum(np.arange(len(cells)) - cells.searchsorted(cells), count)
        table = _filled((self._size, count + 1), np.inf)
        table[cells, ranks] = keys.astype(np.uint32).view(np.float32)
        return table[:, :count].reshape(*self._shape, count)

    def _reduce(self, operation: np.ufunc, values: Floats, start: float) -> Floats:
        table = _filled(self._size, start)
        operation.at(table, self._cells, np.ascontiguousarray(values))
        return table.reshape(self._shape)


def _filled(shape: int | tuple[int, int], value: float) -> Floats:
    """`np.full` at a third of its cost, which counts in a bot's every step."""
    table = np.empty(shape, np.float32)
    table.fill(value)
    return table
