"""Remembers what one player has seen, and says at any moment what the enemy is doing."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fogline.errors import UsageError
from fogline.prediction.evidence import GAIN, LOOK, SIGHT, Evidence, locate
from fogline.prediction.model import LAST_SECONDS, Model, load_model, tech_pieces
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES
from fogline.rules.spots import SPOTS

Point = tuple[float, float]

_ALL_SPOTS = set(range(SPOTS))


class Seen(NamedTuple):
    """An enemy piece in sight. `piece` is spelled as in the `pieces` table."""

    tag: int
    piece: str
    x: float
    y: float
    progress: float = 1.0


@dataclass(frozen=True)
class Prediction:
    """Empty while the enemy's race is unknown."""

    openings: dict[str, float] = field(default_factory=dict)
    """The probability of each opening, the likeliest first."""
    unseen_tech: dict[str, float] = field(default_factory=dict)
    """For each tech building that has not been seen, the chance that it exists."""
    expected_counts: dict[str, float] = field(default_factory=dict)
    opening: str | None = None
    """The likeliest, or None if it is too early to tell."""


class LivePredictor:
    """One player's view of one game. Call `update` as often as you like, in the order of time.

    Against Random, leave `enemy_race` out, and the first piece seen settles it. `enemy_start` may
    be set again later, on a map with several. `model` defaults to the atlas.
    """

    def __init__(
        self,
        race: str,
        enemy_race: str | None = None,
        *,
        start: Point,
        enemy_start: Point,
        model: Model | str | os.PathLike[str] | None = None,
    ) -> None:
        for given in {race, enemy_race or race} - {*RACES.values()}:
            raise UsageError(f"{given!r} is not a race. Choose from {', '.join(RACES.values())}.")
        self.race, self.enemy_race = race, enemy_race
        self.start, self.enemy_start = start, enemy_start
        self._model = model if isinstance(model, Model) else load_model(model)
        self._seconds = 0.0
        self._sights, self._places = np.zeros(0, SIGHT), np.zeros((0, 2))
        self._rows: dict[tuple[int, str], int] = {}
        self._in_sight: dict[int, str] = {}
        self._last_seen_as: dict[int, str] = {}
        self._looks, self._spots = np.zeros(SPOTS, LOOK), set[int]()
        self._looks["spot"] = range(SPOTS)
        self._own: Mapping[str, int] = {}
        self._own_since: dict[str, float] = {}

    def update(
        self,
        seconds: float,
        *,
        own: Mapping[str, int],
        enemies: Iterable[Seen] = (),
        deaths: Iterable[int] = (),
        spots: Iterable[int] = (),
    ) -> Prediction:
        """Take in one moment, and predict.

        `own` counts the player's pieces and upgrades. `enemies` are all that are in sight now,
        `deaths` the tags seen to die since the last call, and `spots` the rows of
        `fogline.rules.spots.watch_spots` that are in sight. Unknown piece names are ignored.
        """
        if not seconds >= self._seconds:
            raise UsageError(
                f"Time went from {self._seconds} s to {seconds} s. Each game needs a new predictor."
            )
        visible, spots = {seen.tag: seen for seen in enemies if seen.piece in PIECES}, set(spots)
        if not spots <= _ALL_SPOTS:
            raise UsageError(
                f"The spots are {sorted(spots)}, but each must be from 0 to {SPOTS - 1}."
            )
        for seen in visible.values():
            if not math.isfinite(seen.x + seen.y):
                raise UsageError(f"{seen} has a place that is not a number.")
            if not 0 <= seen.progress <= 1:
                raise UsageError(f"{seen} needs a progress from 0 to 1.")
        self._seconds = seconds
        if seconds <= LAST_SECONDS:
            self._own = dict(own)
            self._own_since = {name: seconds for name in own if own[name]} | self._own_since
            self._note_enemies(list(visible.values()), deaths)
            # A spot stays in sight until the first moment at which it is not.
            self._looks["end"][list(self._spots | spots)] = seconds
            self._spots = spots
        return self._predict()

    def reasons(self, most: int = 3) -> list[tuple[str, float]]:
        """The enemy pieces that do most for the likeliest opening, and how much each adds."""
        if self.enemy_race is None:
            return []
        return self._model.sides[self._side].reasons(self._evidence(), self._seconds, most)

    @property
    def _side(self) -> str:
        return f"{self.enemy_race or ''}"[:1] + f"v{self.race[0]}"

    def _note_enemies(self, enemies: list[Seen], deaths: Iterable[int]) -> None:
        if not enemies and self.enemy_race is None:
            return
        self.enemy_race = self.enemy_race or PIECES[enemies[0].piece].race
        cast = self._model.sides[self._side].cast.enemy
        before, self._in_sight = self._in_sight, {seen.tag: seen.piece for seen in enemies}
        self._last_seen_as |= self._in_sight
        new = [seen for seen in enemies if seen[:2] not in self._rows and seen.piece in cast]
        if new:
            self._rows |= {seen[:2]: row for row, seen in enumerate(new, len(self._sights))}
            rows = [(0, cast.index(s.piece), self._seconds, s.progress, np.inf, 0, 0) for s in new]
            self._sights = np.concatenate([self._sights, np.array(rows, SIGHT)])
            self._places = np.vstack([self._places, [(seen.x, seen.y) for seen in new]])
        morphed = [(tag, was) for tag, was in before.items() if self._in_sight.get(tag, was) != was]
        for life in (*morphed, *((tag, self._last_seen_as.get(tag, "")) for tag in deaths)):
            if (row := self._rows.get(life)) is not None:
                self._sights["lost"][row] = min(self._sights["lost"][row], self._seconds)

    def _evidence(self) -> Evidence:
        cast = self._model.sides[self._side].cast
        locate(self._sights, self._places, self.enemy_start, self.start)
        gains = [
            (0, place, self._own_since[name], self._own.get(name, 0))
            for place, name in enumerate(cast.own)
            if name in self._own_since
        ]
        return Evidence(1, cast, self._sights, self._looks, np.array(gains, GAIN))

    def _predict(self) -> Prediction:
        if self.enemy_race is None:
            return Prediction()
        model = self._model.sides[self._side]
        beliefs, pieces = model.believe(self._evidence(), self._seconds), model.cast.enemy
        names, chances = self._model.class_names(self._side), beliefs.openings[0]
        openings, best = zip(names, chances.tolist(), strict=True), chances.argmax()
        tech = zip(tech_pieces(pieces).tolist(), beliefs.tech[0].tolist(), strict=True)
        return Prediction(
            dict(sorted(openings, key=lambda opening: -opening[1])),
            {pieces[place]: chance for place, chance in tech if not beliefs.known.seen[0, place]},
            dict(zip(pieces, beliefs.counts[0].tolist(), strict=True)),
            names[best] if chances[best] >= model.sure_from[best] else None,
        )
