"""The questions that a predictor answers, each with a name such as `within/90/Banshee`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.rules.threats import ATTACK

STARTS, OPENINGS, ARMIES = CHAPTERS = ("starts", "openings", "armies")
QUESTION, EXISTS, COUNT, WITHIN = "question", "exists", "count", "within"

UNCLASSIFIED_KEY, UNCLASSIFIED_NAME = "", "Unclassified"

UNLABELLED = -1
"""The class of a player whose strategy is not known."""

FORECAST_SECONDS, ATTACK_SECONDS = 90, 60
HORIZONS = (0, 45, FORECAST_SECONDS, 180)
"""Each piece is forecast this many seconds ahead. Together they give its likely time."""
FORECAST_ROW = HORIZONS.index(FORECAST_SECONDS)

_LEAST_SURE = 0.4
_DOUBT_DISPELLED = 0.25


@dataclass(frozen=True, repr=False)
class Chapter:
    """The strategies of one side in one chapter. The last class is for the unclassified."""

    keys: tuple[str, ...]
    names: tuple[str, ...]
    shares: Floats
    rules: dict[str, dict[str, bool]] = field(default_factory=dict)
    """For the keys whose rule is known, each of its questions with the answer that it needs."""

    def __repr__(self) -> str:
        return f"Chapter({len(self.keys) - 1} strategies)"

    def places_of(self, keys: Iterable[str | None]) -> NDArray[np.intp]:
        """Each key's class, or `UNLABELLED` for None and for a key that it lacks."""
        places: dict[str | None, int] = {key: place for place, key in enumerate(self.keys)}
        return np.array([places.get(key, UNLABELLED) for key in keys], np.intp)

    def one_hot(self, keys: Iterable[str | None]) -> Floats:
        """Shape (key, class). The row of a key that it lacks is all 0."""
        return np.asarray(self.places_of(keys)[:, None] == np.arange(len(self.keys)), np.float32)

    def answers(self, questions: Sequence[str]) -> Floats:
        """Shape (class, question): 1 where its rule needs a yes, -1 where a no, and else 0."""
        signs = {True: 1, False: -1, None: 0}
        rules = (self.rules.get(key, {}) for key in self.keys)
        rows = [[signs[rule.get(question)] for question in questions] for rule in rules]
        return np.array(rows, np.float32)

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

    def one_hot(self, keys: Mapping[str, Iterable[str | None]], players: int) -> Floats:
        """Shape (player, class of any chapter), from the players' `keys` in each chapter."""
        parts = [chapter.one_hot(keys[method]) for method, chapter in self.chapters.items()]
        return np.hstack([np.zeros((players, 0), np.float32), *parts])

    @cached_property
    def questions(self) -> list[str]:
        """Those of the strategies' rules, such as `Stargate by 5:30`."""
        rules = (rule for chapter in self.chapters.values() for rule in chapter.rules.values())
        return sorted({question for rule in rules for question in rule})

    @cached_property
    def answers(self) -> Floats:
        """`Chapter.answers` to `questions`, for the classes of all chapters."""
        parts = [chapter.answers(self.questions) for chapter in self.chapters.values()]
        return np.vstack([np.zeros((0, len(self.questions)), np.float32), *parts])

    @cached_property
    def same_chapter(self) -> Floats:
        """Shape (class, class): 1 where two of the classes of all chapters are of the same one."""
        methods = np.array([m for m, chapter in self.chapters.items() for _ in chapter.keys])
        return (methods[:, None] == methods).astype(np.float32)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The outputs' names by group, in their order. The chapters come first."""
        groups = {
            method: [f"{method}/{self.side}/{key}" for key in chapter.keys]
            for method, chapter in self.chapters.items()
        }
        ahead = product(HORIZONS, self.forecast)
        return groups | {
            QUESTION: [f"{QUESTION}/{question}" for question in self.questions],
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
