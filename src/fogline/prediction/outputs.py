"""The questions that a predictor answers, each with a name such as `within/90/Banshee`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.rules.threats import ATTACK

STARTS, OPENINGS, ARMIES = CHAPTERS = ("starts", "openings", "armies")
EXISTS, COUNT, WITHIN = "exists", "count", "within"

UNCLASSIFIED_KEY, UNCLASSIFIED_NAME = "", "Unclassified"

UNLABELLED = -1
"""The class of a player whose strategy is not known."""

FORECAST_SECONDS, ATTACK_SECONDS = 90, 60
HORIZONS = (0, 45, FORECAST_SECONDS, 180)
"""Each piece is forecast this many seconds ahead. Together they give its likely time."""

_LEAST_SURE = 0.4
_DOUBT_DISPELLED = 0.25


@dataclass(frozen=True, repr=False)
class Chapter:
    """The strategies of one side in one chapter. The last class is for the unclassified."""

    keys: tuple[str, ...]
    names: tuple[str, ...]
    shares: Floats

    def __repr__(self) -> str:
        return f"Chapter({len(self.keys) - 1} strategies)"

    def places_of(self, keys: Iterable[str | None]) -> NDArray[np.intp]:
        """Each key's class, or `UNLABELLED` for None and for a key that it lacks."""
        places: dict[str | None, int] = {key: place for place, key in enumerate(self.keys)}
        return np.array([places.get(key, UNLABELLED) for key in keys], np.intp)

    def one_hot(self, keys: Iterable[str | None]) -> Floats:
        """Shape (key, class). The row of a key that it lacks is all 0."""
        return np.asarray(self.places_of(keys)[:, None] == np.arange(len(self.keys)), np.float32)

    @cached_property
    def sure_from(self) -> Floats:
        """For each class, the probability under which it is too early to tell.

        A strategy that most players use has to rise above its share, or it would be called unseen.
        """
        risen = self.shares + _DOUBT_DISPELLED * (1 - self.shares)
        return np.maximum(risen, _LEAST_SURE).astype(np.float32)


@dataclass(frozen=True, repr=False)
class Outputs:
    side: str
    chapters: dict[str, Chapter]
    tech: tuple[str, ...]
    """The buildings for which it tells whether one is standing."""
    counted: tuple[str, ...]
    """The pieces of which it tells the number."""
    forecast: tuple[str, ...] = ()
    """The pieces for which it tells whether the first will have come by each of `HORIZONS`:
    those of `counted`, and then the upgrades."""

    def __repr__(self) -> str:
        return f"Outputs({self.side}, {len(self.names)} in all)"

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The outputs' names by group, in their order. The chapters come first."""
        groups = {
            method: [f"{method}/{self.side}/{key}" for key in chapter.keys]
            for method, chapter in self.chapters.items()
        }
        ahead = product(HORIZONS, self.forecast)
        return groups | {
            EXISTS: [f"{EXISTS}/{piece}" for piece in self.tech],
            WITHIN: [f"{WITHIN}/{seconds}/{piece}" for seconds, piece in ahead],
            ATTACK: [ATTACK] if self.forecast else [],
            COUNT: [f"{COUNT}/{piece}" for piece in self.counted],
        }

    @cached_property
    def names(self) -> list[str]:
        return [name for names in self.groups.values() for name in names]

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each group is among `names`."""
        columns, start = {}, 0
        for group, names in self.groups.items():
            columns[group] = slice(start, start + len(names))
            start += len(names)
        return columns
