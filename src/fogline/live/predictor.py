"""Says at any moment what the enemy is doing and what comes next."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from fogline.errors import UsageError
from fogline.live.memory import Memory, Point, Seen
from fogline.live.record import recollect
from fogline.prediction.alerts import Alert, alerts_of
from fogline.prediction.encoding import LAST_SECONDS, delay_of, undelayed
from fogline.prediction.history import EarlierGame, History
from fogline.prediction.outlook import outlook_of
from fogline.prediction.outputs import ARMIES, OPENINGS, STARTS
from fogline.prediction.predictor import Beliefs, Predictor
from fogline.prediction.predictors import ModelPath, Predictors, load_part
from fogline.prediction.reasons import Ablation, ablate
from fogline.rules.eras import MAIN_ERA
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES, WORKERS
from fogline.rules.spots import SPOTS

_ALL_SPOTS = set(range(SPOTS))
_ERAS = {6: "6-worker", 8: "8-worker", 12: MAIN_ERA}
_FIRST_WORKER_SECONDS = 12
"""Until then a player has only the starting workers."""


@dataclass(frozen=True, repr=False)
class Prediction:
    """Empty while the enemy's race is unknown."""

    openings: dict[str, float] = field(default_factory=dict)
    """The probability of each opening, the likeliest first."""
    unseen_tech: dict[str, float] = field(default_factory=dict)
    """For each tech building that has not been seen, the chance that it exists."""
    expected_counts: dict[str, float] = field(default_factory=dict)
    opening: str | None = None
    """The likeliest, or None if it is too early to tell."""
    starts: dict[str, float] = field(default_factory=dict)
    start: str | None = None
    armies: dict[str, float] = field(default_factory=dict)
    army: str | None = None
    forecast: dict[str, float] = field(default_factory=dict)
    """For each unit, building and upgrade, the chance that the first has come within 90 s."""
    likely_seconds: dict[str, float] = field(default_factory=dict)
    """For each dangerous piece, when it is likely to come if it does so in the next 3 minutes."""
    attack: float | None = None
    """The chance of an attack within a minute."""
    threats: tuple[str, ...] = ()
    """The pieces, or `attack`, that are worth a warning. `LivePredictor.warnings` says why."""

    def __repr__(self) -> str:
        called = f"start={self.start!r}, opening={self.opening!r}, army={self.army!r}"
        return f"Prediction({called}, threats={self.threats})"


class LivePredictor:
    """One player's view of one game. Call `update` as often as you like, in the order of time.

    Against Random, leave `enemy_race` out, and the first piece seen settles it. `enemy_start` may
    be set again later, on a map with several. `model` defaults to the atlas. `era` is read from
    the starting workers, if the first call comes before another is made. `base_build` is the
    game's patch, by default the newest. `mmr` is the player's rating on Blizzard's ladder, if they
    have one. `history` has this opponent's earlier games, the latest last, as `record` gives them.
    """

    def __init__(
        self,
        race: str,
        enemy_race: str | None = None,
        *,
        start: Point,
        enemy_start: Point,
        model: Predictors | ModelPath | None = None,
        era: str | None = None,
        base_build: int | None = None,
        mmr: int | None = None,
        history: Sequence[EarlierGame] = (),
    ) -> None:
        for given in {race, enemy_race or race} - {*RACES.values()}:
            raise UsageError(f"{given!r} is not a race. Choose from {', '.join(RACES.values())}.")
        if mmr is not None and not mmr > 0:
            raise UsageError(f"The mmr is {mmr}, but a rating is above 0. Leave it out if unknown.")
        self.race, self.enemy_race, self.era = race, enemy_race, era
        self._model = model if isinstance(model, Predictors) else load_part(Predictors, model)
        self._memory = Memory(
            _checked(start), _checked(enemy_start), base_build or math.inf, mmr or math.inf
        )
        self._seconds = 0.0
        self._earlier_games = [_checked_game(game) for game in history]
        self._history: History | None = None

    @property
    def start(self) -> Point:
        return self._memory.start

    @property
    def enemy_start(self) -> Point:
        """Setting another place forgets the looks at the old one."""
        return self._memory.enemy_start

    @enemy_start.setter
    def enemy_start(self, place: Point) -> None:
        if _checked(place) != self._memory.enemy_start:
            self._memory.move_enemy_start(_checked(place))

    def update(
        self,
        seconds: float,
        *,
        own: Mapping[str, int],
        enemies: Iterable[Seen] = (),
        deaths: Iterable[int] = (),
        spots: Iterable[int] = (),
        hallucinations: Iterable[int] = (),
    ) -> Prediction:
        """Take in one moment, and predict.

        `own` counts the player's pieces and upgrades. `enemies` are all that are in sight now,
        `deaths` the tags seen to die since the last call, and `spots` the rows of
        `fogline.rules.spots.watch_spots` that are in sight. `hallucinations` are tags that have
        just been found to be fake, which are then forgotten. Unknown piece names are ignored.
        """
        visible = {seen.tag: seen for seen in enemies if seen.piece in PIECES}
        in_sight = set(spots)
        self._check(seconds, visible.values(), in_sight)
        self._seconds = seconds
        if self.era is None:
            workers = own.get(WORKERS[self.race], 0) if seconds < _FIRST_WORKER_SECONDS else 0
            self.era = _ERAS.get(workers, MAIN_ERA)
        if self.enemy_race is None and visible:
            self.enemy_race = PIECES[next(iter(visible.values())).piece].race

        predictor = self._predictor()
        if predictor:
            now = float(predictor.encoding.model_seconds(seconds))
        else:
            now = float(undelayed(seconds, delay_of(self.era)))
        if now <= LAST_SECONDS:
            self._memory.note_own(now, own)
            self._memory.note_spots(now, in_sight)
            if predictor:
                self._memory.note_enemies(now, visible, deaths, predictor.encoding)
                self._memory.forget(hallucinations)
        if predictor is None:
            return Prediction()
        if self._earlier_games and self._history is None:
            self._history = History.of(self._earlier_games, predictor.outputs)
        evidence = self._memory.evidence(predictor.encoding)
        return _prediction(predictor, predictor.believe(evidence, seconds, self._history))

    def reasons(self, most: int = 3) -> list[tuple[str, float]]:
        """The enemy pieces that do most for the likeliest opening, and how much each adds."""
        predictor = self._predictor()
        return self._ablation(predictor).for_likeliest(OPENINGS, most) if predictor else []

    def warnings(self) -> list[Alert]:
        """The present `threats`, each with its evidence and where to look next."""
        predictor = self._predictor()
        return alerts_of(predictor, self._ablation(predictor)) if predictor else []

    def record(self) -> EarlierGame | None:
        """This game so far, to pass as `history` next time, or None if nothing was seen."""
        predictor = self._predictor()
        if predictor is None or self.enemy_race is None:
            return None
        evidence = self._memory.evidence(predictor.encoding)
        if not len(evidence.finds):
            return None
        first_seconds, strategies = recollect(predictor, evidence, self._seconds)
        era = self.era or MAIN_ERA
        return EarlierGame(
            self.enemy_race, self.race, self._seconds, first_seconds, strategies, era
        )

    def _predictor(self) -> Predictor | None:
        if self.enemy_race is None:
            return None
        return self._model.predictor(f"{self.enemy_race[0]}v{self.race[0]}", self.era or MAIN_ERA)

    def _ablation(self, predictor: Predictor) -> Ablation:
        evidence = self._memory.evidence(predictor.encoding)
        return ablate(predictor, evidence, self._seconds, self._history)

    def _check(self, seconds: float, visible: Iterable[Seen], spots: set[int]) -> None:
        if not seconds >= self._seconds:
            raise UsageError(
                f"Time went from {self._seconds} s to {seconds} s. Each game needs a new predictor."
            )
        if not spots <= _ALL_SPOTS:
            raise UsageError(
                f"The spots are {sorted(spots)}, but each must be from 0 to {SPOTS - 1}."
            )
        for seen in visible:
            if not math.isfinite(seen.x + seen.y):
                raise UsageError(f"{seen} has a place that is not a number.")
            if not 0 <= seen.progress <= 1:
                raise UsageError(f"{seen} needs a progress from 0 to 1.")


def _checked(place: Point) -> Point:
    x, y = place
    if not math.isfinite(x + y):
        raise UsageError(f"The start {place} is not a place on a map.")
    return float(x), float(y)


def _checked_game(game: EarlierGame) -> EarlierGame:
    times = (game.seconds, *game.first_seconds.values())
    if not {game.race, game.against} <= {*RACES.values()} or not all(time >= 0 for time in times):
        raise UsageError(f"{game} needs two races, and times in seconds from 0 up.")
    return game


def _prediction(predictor: Predictor, beliefs: Beliefs) -> Prediction:
    outputs, encoding = predictor.outputs, predictor.encoding
    chances: dict[str, dict[str, float]] = {}
    called: dict[str, str | None] = {}
    has_evidence = bool(beliefs.has_evidence[0])
    for method, chapter in outputs.chapters.items():
        own = beliefs.chapters[method][0].tolist()
        chances[method] = dict(
            sorted(zip(chapter.names, own, strict=True), key=itemgetter(1), reverse=True)
        )
        likeliest = own.index(max(own))
        is_sure = has_evidence and own[likeliest] >= chapter.sure_from[likeliest]
        called[method] = chapter.names[likeliest] if is_sure else None
    seen = beliefs.known.seen[0].tolist()
    tech = zip(outputs.tech, beliefs.tech[0].tolist(), strict=True)
    outlook = outlook_of(beliefs, outputs.forecast)
    likely = encoding.game_seconds(outlook.likely_seconds[0]).tolist()
    warned = zip(outlook.threats, outlook.is_warned[0].tolist(), strict=True)
    return Prediction(
        openings=chances[OPENINGS],
        unseen_tech={name: chance for name, chance in tech if not seen[encoding.places[name]]},
        expected_counts=dict(zip(outputs.counted, beliefs.counts[0].tolist(), strict=True)),
        opening=called[OPENINGS],
        starts=chances.get(STARTS, {}),
        start=called.get(STARTS),
        armies=chances.get(ARMIES, {}),
        army=called.get(ARMIES),
        forecast=dict(zip(outputs.forecast, beliefs.forecast[0].tolist(), strict=True)),
        likely_seconds=dict(zip(outlook.threats[:-1], likely, strict=False)),
        attack=float(beliefs.attack[0, 0]) if outputs.forecast else None,
        threats=tuple(threat for threat, is_warned in warned if is_warned),
    )
