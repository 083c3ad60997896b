"""What a player has to go on, as records. Stored games and live bots both produce these.

Times are seconds on the predictor's clock (see `Encoding.model_seconds`), and `row` is the
observer.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.prediction.encoding import Encoding

Records = NDArray[np.void]

FIND = np.dtype(
    [
        ("row", "i4"),
        ("piece", "i4"),
        ("tag", "u4"),
        ("at", "f4"),
        ("progress", "f4"),
        ("lost", "f4"),
        ("way", "f4"),
        ("zone", "i4"),
        ("from_home", "f4"),
    ]
)
"""The first sight of one enemy piece, which is a place in `Encoding.enemy`.

`tag` tells it from the others, in stored games only. `lost` is when it was seen to die or morph,
and infinite if it was not. `way` is where it stood, from 0 at the enemy's start to 1 at the
observer's. `zone` is a place in `ZONES`, and `from_home` is in cells from the observer's start.
"""
SIGHTING = np.dtype([("row", "i4"), ("piece", "i4"), ("kind", "i4"), ("at", "f4"), ("end", "f4")])
"""A stretch in which an enemy piece was in sight, could be told to work or not, or was at work."""

IN_SIGHT, INSPECTED, AT_WORK = range(SIGHTING_KINDS := 3)

LOOK = np.dtype([("row", "i4"), ("spot", "i4"), ("at", "f4"), ("end", "f4")])
"""A stretch in which one of `rules.spots.watch_spots` was in sight."""

GAIN = np.dtype([("row", "i4"), ("piece", "i4"), ("at", "f4"), ("change", "f4")])
"""A change in how many the observer has of one of their own pieces."""

CONTACT = np.dtype([("row", "i4"), ("at", "f4"), ("from_home", "f4")])
"""A unit of the enemy's army coming into sight, for the first time or again."""

SETTING = np.dtype(
    [
        ("base_build", "f4"),
        ("start_distance", "f4"),
        ("mmr", "f4"),
        ("ended", "f4"),
        ("is_imagined", "?"),
    ]
)
"""The game's patch, the cells between the two starts, the observer's rating, and the game's end.

Each but the second is infinite if it is not known. `is_imagined` marks added scouting, in training.
"""

ZONES = ("enemy main", "enemy expansions", "open map", "own bases")
ENEMY_MAIN, ENEMY_EXPANSIONS, OPEN_MAP, OWN_BASES = range(len(ZONES))
MAIN_CELLS, EXPANSION_CELLS, HOME_CELLS = 19, 40, 45
"""How far the enemy's main, their expansions and the observer's bases reach from the starts."""


@dataclass(frozen=True, repr=False)
class Evidence:
    """Of some observers who face one side."""

    encoding: Encoding
    settings: Records
    """One for each observer."""
    finds: Records
    sightings: Records
    looks: Records
    gains: Records
    contacts: Records
    may_run_past: bool = True
    """Whether a record may begin or end after the moment that is asked about."""

    def __len__(self) -> int:
        return len(self.settings)

    def __repr__(self) -> str:
        return f"Evidence({len(self)} observers, {len(self.finds)} finds)"

    def take(self, rows: NDArray[np.intp]) -> Self:
        """These observers, in this order. One may be taken many times."""
        return replace(
            self,
            settings=self.settings[rows],
            finds=of_rows(self.finds, rows),
            sightings=of_rows(self.sightings, rows),
            looks=of_rows(self.looks, rows),
            gains=of_rows(self.gains, rows),
            contacts=of_rows(self.contacts, rows),
        )

    def copies(self, count: int) -> Self:
        """The first observer, `count` times, to be asked about any moments."""
        return replace(self.take(np.zeros(count, np.intp)), may_run_past=True)


def records_of(dtype: np.dtype[np.void], **fields: ArrayLike) -> Records:
    """As many as there are of `row`. The fields that are left out are 0."""
    records = np.zeros(np.size(fields["row"]), dtype)
    for name, values in fields.items():
        records[name] = values
    return records


def locate(finds: Records, places: ArrayLike, enemy_start: ArrayLike, start: ArrayLike) -> None:
    """Set `way`, `zone` and `from_home` from where each stood. The last axis is (x, y)."""
    from_enemy, from_home = cells_between(places, enemy_start), cells_between(places, start)
    finds["way"] = from_enemy / np.maximum(from_enemy + from_home, 1)
    finds["zone"] = np.where(
        from_enemy < EXPANSION_CELLS, from_enemy >= MAIN_CELLS, zone_outside(from_home)
    )
    finds["from_home"] = from_home


def zone_outside(from_home: NDArray[np.floating]) -> NDArray[np.intp]:
    """The zone of a place that is not at the enemy's bases."""
    return np.where(from_home <= HOME_CELLS, OWN_BASES, OPEN_MAP)


def cells_between(places: ArrayLike, others: ArrayLike) -> NDArray[np.float64]:
    """Stored games hold whole cells, so a bot's exact places are rounded down to match."""
    offsets = np.floor(places) - np.floor(others)
    distances: NDArray[np.float64] = np.hypot(offsets[..., 0], offsets[..., 1])
    return distances


def of_rows(records: Records, rows: NDArray[np.intp]) -> Records:
    """The records of these observers, who are numbered anew."""
    order = records["row"].argsort(kind="stable")
    owners = records["row"][order]
    first, last = owners.searchsorted(rows), owners.searchsorted(rows + 1)
    sizes = last - first
    taken = records.take(order[np.arange(sizes.sum()) + np.repeat(last - sizes.cumsum(), sizes)])
    taken["row"] = np.arange(len(rows)).repeat(sizes)
    return taken
