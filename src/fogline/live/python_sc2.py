"""The adapter for python-sc2 (`burnysc2`): call `Scout.step(self)` in a bot's `on_step`."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fogline.live.memory import Seen
from fogline.live.predictor import LivePredictor, Prediction
from fogline.prediction.alerts import Alert
from fogline.prediction.evidence import EXPANSION_CELLS
from fogline.prediction.history import EarlierGame
from fogline.prediction.predictors import ModelPath, Predictors, load_part
from fogline.rules.activity import RESEARCH_BUILDINGS
from fogline.rules.forms import BASE_FORMS, BETWEEN_PIECES
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES, WORKERS
from fogline.rules.spots import watch_spots

if TYPE_CHECKING:
    from sc2.bot_ai import BotAI
    from sc2.position import Point2
    from sc2.unit import Unit

# The engine's type ids differ from a replay's, but its names are the replay's in upper case.
_UNITS = {form.upper(): piece for form, piece in BASE_FORMS.items()}
_UPGRADES = {name.upper(): name for name, piece in PIECES.items() if piece.kind == "upgrade"}
_BETWEEN = {name.upper() for name in BETWEEN_PIECES}
_VISIBLE = 2
_ON_THE_START_CELLS = 3


class Scout:
    """Make one for each game. `model` and `history` are as in `LivePredictor`."""

    def __init__(
        self, model: Predictors | ModelPath | None = None, history: Sequence[EarlierGame] = ()
    ) -> None:
        self._history = history
        self._model = model if isinstance(model, Predictors) else load_part(Predictors, model)
        self._predictor: LivePredictor | None = None
        self._pieces: dict[int, str] = {}
        self._fakes: set[int] = set()
        self._spots = np.zeros((0, 2), np.intp)
        self._found_home = False

    def step(self, bot: "BotAI") -> Prediction:
        predictor = self._predictor = self._predictor or self._start(bot)
        # A hallucination is marked only while it is detected.
        fakes = {unit.tag for unit in bot.all_enemy_units if unit.is_hallucination}
        self._fakes |= fakes
        enemies = [
            Seen(
                unit.tag, piece, *unit.position_tuple, _progress_of(unit), _is_working(unit, piece)
            )
            for unit in bot.all_enemy_units
            if _is_in_sight(unit)
            and unit.tag not in self._fakes
            and (piece := self._piece_of(unit))
        ]
        if len(bot.enemy_start_locations) > 1 and not self._found_home:
            self._find_enemy_start(bot, predictor, enemies)
        visibility = bot.state.visibility.data_numpy
        columns, rows = self._spots.clip(0, np.array(visibility.shape[::-1]) - 1).T
        return predictor.update(
            bot.time,
            own=self._own_counts(bot),
            enemies=enemies,
            deaths=bot.state.dead_units,
            spots=np.flatnonzero(visibility[rows, columns] == _VISIBLE).tolist(),
            hallucinations=fakes,
        )

    def reasons(self, most: int = 3) -> list[tuple[str, float]]:
        """As `LivePredictor.reasons`."""
        return self._predictor.reasons(most) if self._predictor else []

    def warnings(self) -> list[Alert]:
        """As `LivePredictor.warnings`."""
        return self._predictor.warnings() if self._predictor else []

    def record(self) -> EarlierGame | None:
        """As `LivePredictor.record`."""
        return self._predictor.record() if self._predictor else None

    def _start(self, bot: "BotAI") -> LivePredictor:
        enemy_race = bot.enemy_race.name if bot.enemy_race else None
        predictor = LivePredictor(
            bot.race.name,
            enemy_race if enemy_race in RACES.values() else None,
            start=(bot.start_location.x, bot.start_location.y),
            enemy_start=(0, 0),
            model=self._model,
            history=self._history,
            base_build=bot.base_build if bot.base_build > 0 else None,
        )
        self._watch(bot, predictor, bot.enemy_start_locations[0])
        return predictor

    def _watch(self, bot: "BotAI", predictor: LivePredictor, place: "Point2") -> None:
        if predictor.enemy_start != (place.x, place.y):
            predictor.enemy_start = (place.x, place.y)
            self._spots = watch_spots(place, bot.expansion_locations_list).astype(np.intp)

    def _find_enemy_start(
        self, bot: "BotAI", predictor: LivePredictor, enemies: list[Seen]
    ) -> None:
        """Of several, a building near one suggests it, and a town hall on it proves it."""
        for seen in enemies:
            place = min(bot.enemy_start_locations, key=partial(math.dist, (seen.x, seen.y)))
            piece, cells = PIECES[seen.piece], math.dist(place, (seen.x, seen.y))
            if piece.kind == "building" and cells < EXPANSION_CELLS and not self._found_home:
                self._watch(bot, predictor, place)
                self._found_home = piece.role == "base" and cells < _ON_THE_START_CELLS

    def _own_counts(self, bot: "BotAI") -> Counter[str]:
        counts: Counter[str] = Counter()
        for unit in bot.all_own_units:
            # While an Archon forms, it is still two templar.
            forming = unit.type_id.name == "ARCHON" and not unit.is_ready
            for each in () if unit.is_hallucination or forming else (unit, *unit.passengers):
                if piece := self._piece_of(each):
                    counts[piece] += 1
        # Workers inside gas buildings are missing from the list of units.
        counts[WORKERS[bot.race.name]] = int(bot.supply_workers)
        counts.update(_UPGRADES[done.name] for done in bot.state.upgrades if done.name in _UPGRADES)
        return counts

    def _piece_of(self, unit: "Unit") -> str | None:
        name = unit.type_id.name
        if name in _UNITS:
            self._pieces[unit.tag] = _UNITS[name]
        return self._pieces.get(unit.tag) if name in _UNITS or name in _BETWEEN else None


def _is_in_sight(unit: "Unit") -> bool:
    """A cloaked unit is listed, though not as visible, while its shimmer can be seen.

    A snapshot is the engine's memory of a building, under another tag than the real one.
    """
    return bool(unit.is_visible or (unit.is_cloaked and not unit.is_snapshot))


def _is_working(unit: "Unit", piece: str) -> bool | None:
    """The engine shows a town hall as active whether it morphs or only trains a unit."""
    if piece in RESEARCH_BUILDINGS and unit.is_visible and unit.is_ready:
        return bool(unit.is_active)
    return None


def _progress_of(unit: "Unit") -> float:
    """The engine tells nothing about an undetected unit but its type and place."""
    return float(unit.build_progress) if unit.is_visible else 1.0
