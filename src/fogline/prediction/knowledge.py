"""What follows from the evidence at one moment. Nothing later gets past `Knowledge`."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.networks.network import Floats
from fogline.prediction.evidence import (
    OPEN_MAP,
    SIGHTING_KINDS,
    ZONES,
    Evidence,
    Records,
    zone_outside,
)
from fogline.rules.spots import SPOTS

BEGUN_RANKS, FOUND_RANKS = 4, 8
"""For this many of each piece it is worked out when they were begun, and when found."""

CONTACT_SECONDS = 20
CONTACT_CELLS = np.array([30, 50, 75, 100], np.float32)
"""Contacts count for this long, in rings that end this far from the observer's start."""

_PROXY_WAY = 0.4
_USUAL_START_DISTANCE = 140
_CUT_SLACK_SECONDS = 1
_EVERY_ZONE = np.ones(len(ZONES), np.float32)  # A product is quicker than so short a sum.


class Knowledge:
    """What each observer knew at a moment of the predictor's clock, which may be their own.

    Arrays have the shape (observer, enemy piece) unless noted. The time of something that has not
    happened is infinite. What only some models use is worked out when it is asked for.
    """

    def __init__(self, evidence: Evidence, seconds: ArrayLike) -> None:
        self.encoding = encoding = evidence.encoding
        self.settings = evidence.settings
        self._observers, self._may_run_past = len(evidence), evidence.may_run_past
        self._now = _filled(self._observers, seconds)
        self.seconds: Floats = self._now[:, None]
        """Shape (observer, 1)."""

        finds = self._so_far(evidence.finds)
        # Copies, since each is read many times and a field of records is slow to read.
        row, piece = finds["row"].astype(np.intp), finds["piece"].astype(np.intp)
        self._at, progress = finds["at"].copy(), finds["progress"].copy()
        self._enemy = enemy = _Tally(self._observers, len(encoding.enemy), row, piece)
        self._knows_start = self._has_found_start(finds, row, piece)
        way, zone = self._places_as_known(finds, row)
        begun = np.maximum(self._at - progress * encoding.unfinished_seconds.take(piece), 0)

        self.seen_in = enemy.count(zone, len(ZONES))
        """Shape (observer, piece, zone): how many were first found there."""
        self.seen: Floats = self.seen_in @ _EVERY_ZONE
        self.is_found: NDArray[np.bool_] = self.seen > 0
        self.lost = enemy.total(finds["lost"] <= self._now_of(row))
        self.proven: NDArray[np.bool_] = self.seen @ encoding.proofs > 0
        """Whether it or something that needs it was seen, and can have been no hallucination."""
        self.newest_found = enemy.most(self._at)
        """When one that had not been seen before was last found, and 0 if never."""
        self.farthest = enemy.most(way)
        """The greatest `way` at which one was found."""

        self.begun_by = enemy.smallest(begun, BEGUN_RANKS)
        """Shape (observer, piece, rank): the latest that the first, second... can have begun."""
        self.caught_unfinished = enemy.least(np.where(progress < 1, begun, np.inf))
        """When the earliest that was seen unfinished was begun, which is then known exactly."""
        through_others = self.begun_by[:, :, :1] - encoding.head_starts
        self.implied_by: Floats = np.maximum(through_others.min(axis=1), 0)
        """The latest that the first can have begun, going by the tech tree."""
        self.proxy_by = enemy.least(np.where(way > _PROXY_WAY, begun, np.inf))
        """The latest that one seen away from the enemy's home can have begun."""
        zones = _Tally(self._observers, len(ZONES), row, zone)
        self.base_begun_by = zones.least(begun - encoding.base_head_starts.take(piece))
        """Shape (observer, zone): the latest that the first base there can have begun."""

        looks = self._so_far(evidence.looks)
        looked = self._last_moments(looks, SPOTS, looks["spot"])
        self.looked: Floats = looked * self._knows_start[:, None]
        """Shape (observer, spot): when each spot was last in sight, and 0 if never."""

        sightings = self._so_far(evidence.sightings)
        cells = sightings["kind"] * len(encoding.enemy) + sightings["piece"]
        sighted = self._last_moments(sightings, SIGHTING_KINDS * len(encoding.enemy), cells)
        by_kind = sighted.reshape(self._observers, SIGHTING_KINDS, len(encoding.enemy))
        self.last_sighted: Floats = by_kind * self.is_found[:, None]
        """Shape (observer, kind of sighting, piece): when the last one ended, and 0 if never."""

        contacts = self._so_far(evidence.contacts)
        ring = CONTACT_CELLS.searchsorted(contacts["from_home"])
        rings = _Tally(self._observers, len(CONTACT_CELLS) + 1, contacts["row"], ring)
        since = self._now_of(contacts["row"]) - CONTACT_SECONDS
        self.contacts = rings.total(contacts["at"] > since)
        """Shape (observer, ring): how many army units have just come into sight there."""

        gains = self._so_far(evidence.gains)
        own = _Tally(self._observers, len(encoding.own), gains["row"], gains["piece"])
        self.own = own.total(gains["change"])
        """Shape (observer, own piece): how many the observer has."""
        self.own_since = own.least(gains["at"])
        """Shape (observer, own piece): when the observer first had one."""

    @cached_property
    def found_at(self) -> Floats:
        """Shape (observer, piece, rank): when the first, second... was found."""
        return self._enemy.smallest(self._at, FOUND_RANKS)

    @cached_property
    def totals(self) -> Floats:
        """Shape (observer, total): `encoding.TOTALS` over what was seen or is proven."""
        totals: Floats = np.maximum(self.seen, self.proven) @ self.encoding.amounts
        return totals

    @property
    def start_distance(self) -> Floats:
        """For each observer: cells between the starts, or the usual until the enemy's is found."""
        return np.where(self._knows_start, self.settings["start_distance"], _USUAL_START_DISTANCE)

    @property
    def ended(self) -> Floats:
        """For each observer: when the game ended. A replay that is cut at this moment has not."""
        ended = self.settings["ended"]
        return np.where(ended + _CUT_SLACK_SECONDS < self._now, ended, np.inf)

    def _now_of(self, rows: NDArray[Any]) -> Any:
        return self._now[0] if self._observers == 1 else self._now.take(rows)

    def _so_far(self, records: Records) -> Records:
        if not self._may_run_past:
            return records
        is_later = records["at"] > self._now_of(records["row"])
        return records.compress(~is_later) if np.count_nonzero(is_later) else records

    def _last_moments(self, stretches: Records, columns: int, column: NDArray[Any]) -> Floats:
        ends = stretches["end"]
        if self._may_run_past:
            ends = np.minimum(ends, self._now_of(stretches["row"]))
        return _Tally(self._observers, columns, stretches["row"], column).most(ends)

    def _has_found_start(
        self, finds: Records, row: NDArray[np.intp], piece: NDArray[np.intp]
    ) -> NDArray[np.bool_]:
        """Whether each observer has seen a building at the enemy's bases.

        A replay does not say how many starts its map has, so every map is taken to have several.
        """
        if self.encoding.is_told_start:
            return np.ones(self._observers, bool)
        is_at_home = self.encoding.is_building.take(piece) & (finds["zone"] < OPEN_MAP)
        return np.bincount(row, is_at_home, self._observers) > 0

    def _places_as_known(
        self, finds: Records, row: NDArray[np.intp]
    ) -> tuple[Floats, NDArray[np.intp]]:
        """Each find's way and zone. Until the enemy's start is found, only one's own counts."""
        if np.count_nonzero(self._knows_start) == self._observers:
            return finds["way"], finds["zone"]
        is_known, from_home = self._knows_start.take(row), finds["from_home"]
        guessed_way = np.maximum(1 - from_home / _USUAL_START_DISTANCE, 0)
        return (
            np.where(is_known, finds["way"], guessed_way),
            np.where(is_known, finds["zone"], zone_outside(from_home)),
        )


class _Tally:
    """Reduces a value of each record into a table of shape (rows, columns)."""

    def __init__(self, rows: int, columns: int, row: NDArray[Any], column: NDArray[Any]) -> None:
        self._shape, self._size = (rows, columns), rows * columns
        self._cells = column.astype(np.int64, copy=False)
        if rows > 1:
            self._cells = self._cells + np.multiply(row, columns, dtype=np.int64)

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


def _filled(shape: int | tuple[int, int], value: ArrayLike) -> Floats:
    """`np.full` at a third of its cost, which counts in a bot's every step."""
    table = np.empty(shape, np.float32)
    table[...] = value
    return table
