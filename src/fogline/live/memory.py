"""What one player has seen so far, kept as the records that stored games give."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import (
    AT_WORK,
    CONTACT,
    FIND,
    GAIN,
    IN_SIGHT,
    INSPECTED,
    LOOK,
    SETTING,
    SIGHTING,
    SIGHTING_KINDS,
    Evidence,
    Records,
    cells_between,
    locate,
    records_of,
)
from fogline.prediction.knowledge import CONTACT_SECONDS
from fogline.rules.activity import SHOWS_WORK
from fogline.rules.pieces import PIECES
from fogline.rules.spots import SPOTS

Point = tuple[float, float]

_PIECE_AND_ACTIVITY = attrgetter("piece", "is_working")


class Seen(NamedTuple):
    """An enemy piece in sight. `piece` is spelled as in the `pieces` table."""

    tag: int
    piece: str
    x: float
    y: float
    progress: float = 1.0
    is_working: bool | None = None
    """Whether a finished building is researching or morphing, if that can be told."""


class Memory:
    """Times are on the predictor's clock."""

    def __init__(self, start: Point, enemy_start: Point, base_build: float, mmr: float) -> None:
        self.start, self.enemy_start = start, enemy_start
        distance = cells_between(start, enemy_start)
        self._settings = np.array([(base_build, distance, mmr, np.inf, False)], SETTING)
        self._finds, self._places = np.zeros(0, FIND), np.zeros((0, 2))
        self._rows: dict[tuple[int, str], int] = {}
        self._has_put_off = False
        self._in_sight: dict[int, Seen] = {}
        self._last_seen_as: dict[int, str] = {}
        self._contacts: Records = np.zeros(0, CONTACT)
        self._looks, self._spots = np.zeros(SPOTS, LOOK), set[int]()
        self._looks["spot"] = range(SPOTS)
        self._sightings, self._sighted = np.zeros(0, SIGHTING), set[int]()
        self._own: Mapping[str, int] = {}
        self._own_since: dict[str, float] = {}
        self._own_changes: set[str] = set()
        self._gains: Records = np.zeros(0, GAIN)
        self._gain_rows: dict[str, int] = {}

    def move_enemy_start(self, enemy_start: Point) -> None:
        """The looks so far were at the wrong place, and are forgotten."""
        self.enemy_start = enemy_start
        self._settings["start_distance"] = cells_between(self.start, enemy_start)
        locate(self._finds, self._places, enemy_start, self.start)
        self._looks["end"], self._spots = 0, set()

    def note_own(self, seconds: float, own: Mapping[str, int]) -> None:
        for name, count in own.items() ^ self._own.items():
            if count:
                self._own_since.setdefault(name, seconds)
                self._own_changes.add(name)
        self._own = dict(own)

    def note_spots(self, seconds: float, spots: set[int]) -> None:
        # A spot stays in sight until the first moment at which it is not.
        self._looks["end"][list(self._spots | spots)] = seconds
        self._spots = spots

    def note_enemies(
        self, seconds: float, enemies: dict[int, Seen], deaths: Iterable[int], encoding: Encoding
    ) -> None:
        """`enemies` are by tag."""
        before, self._in_sight = self._in_sight, enemies
        arrived = [
            seen
            for tag, seen in enemies.items()
            if tag not in before or before[tag].piece != seen.piece
        ]
        morphed = [(seen.tag, before[seen.tag].piece) for seen in arrived if seen.tag in before]
        self._last_seen_as.update((seen.tag, seen.piece) for seen in arrived)
        self._note_contacts(seconds, arrived)
        self._note_sightings(seconds, enemies.values(), encoding)
        new = [s for s in arrived if s[:2] not in self._rows and s.piece in encoding.places]
        if new:
            self._add_finds(seconds, new, encoding)
        for life in (*morphed, *((tag, self._last_seen_as.get(tag, "")) for tag in deaths)):
            if (row := self._rows.get(life)) is not None:
                self._finds["lost"][row] = min(self._finds["lost"][row], seconds)

    def forget(self, tags: Iterable[int]) -> None:
        """These were never real, so their finds are put off for ever."""
        for tag in tags:
            if (row := self._rows.get((tag, self._last_seen_as.get(tag, "")))) is not None:
                self._finds["at"][row], self._has_put_off = np.inf, True

    def evidence(self, encoding: Encoding) -> Evidence:
        if self._own_changes:
            self._update_gains(encoding)
        return Evidence(
            encoding,
            self._settings,
            self._finds,
            self._sightings,
            self._looks,
            self._gains,
            self._contacts,
            may_run_past=self._has_put_off,
        )

    def _update_gains(self, encoding: Encoding) -> None:
        """There is one record for each piece that the player has had, with the number now."""
        for name in self._own_changes & encoding.own_places.keys():
            gain = 0, encoding.own_places[name], self._own_since[name], self._own.get(name, 0)
            row = self._gain_rows.setdefault(name, len(self._gains))
            if row == len(self._gains):
                self._gains = _joined(self._gains, np.zeros(1, GAIN))
            self._gains[row] = gain
        self._own_changes.clear()

    def _note_contacts(self, seconds: float, arrived: list[Seen]) -> None:
        if army := [(seen.x, seen.y) for seen in arrived if PIECES[seen.piece].role == "army"]:
            recent = self._contacts["at"].searchsorted(seconds - CONTACT_SECONDS)
            new = np.zeros(len(army), CONTACT)
            new["at"], new["from_home"] = seconds, cells_between(np.array(army), self.start)
            self._contacts = _joined(self._contacts[recent:], new)

    def _note_sightings(self, seconds: float, enemies: Iterable[Seen], encoding: Encoding) -> None:
        """There is one record for each kind and piece, since only the last sighting counts."""
        places, pieces = encoding.places, len(encoding.enemy)
        if not len(self._sightings):
            kind, piece = np.divmod(np.arange(SIGHTING_KINDS * pieces), pieces)
            self._sightings = records_of(SIGHTING, row=0 * kind, kind=kind, piece=piece)
        sighted = {
            kind * pieces + places[piece]
            for piece, is_working in set(map(_PIECE_AND_ACTIVITY, enemies))
            if piece in places
            for kind in _kinds_of_sighting(piece, is_working)
        }
        self._sightings["end"][list(self._sighted | sighted)] = seconds
        self._sighted = sighted

    def _add_finds(self, seconds: float, new: list[Seen], encoding: Encoding) -> None:
        self._rows |= {seen[:2]: row for row, seen in enumerate(new, len(self._finds))}
        rows = [(0, encoding.places[s.piece], 0, seconds, s.progress, np.inf, 0, 0, 0) for s in new]
        finds, places = np.array(rows, FIND), np.array([(seen.x, seen.y) for seen in new])
        locate(finds, places, self.enemy_start, self.start)
        self._finds = _joined(self._finds, finds)
        self._places = np.concatenate([self._places, places])


def _kinds_of_sighting(piece: str, is_working: bool | None) -> tuple[int, ...]:
    if is_working is None or piece not in SHOWS_WORK:
        return (IN_SIGHT,)
    return (IN_SIGHT, INSPECTED, AT_WORK) if is_working else (IN_SIGHT, INSPECTED)


def _joined(records: Records, more: Records) -> Records:
    """As bytes, since concatenating records spends 20 µs on comparing their types."""
    return np.frombuffer(bytearray(records.tobytes() + more.tobytes()), records.dtype)
