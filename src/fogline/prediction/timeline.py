"""What each player could have inferred over the course of stored games, as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.errors import NotEnoughDataError
from fogline.notebook import Shown
from fogline.prediction.alerts import alerts_of
from fogline.prediction.evidence import Evidence
from fogline.prediction.history import History
from fogline.prediction.outlook import outlook_of
from fogline.prediction.outputs import UNCLASSIFIED_KEY
from fogline.prediction.predictor import Beliefs, Predictor
from fogline.prediction.predictors import Predictors
from fogline.prediction.reasons import ablate
from fogline.prediction.stored import evidence_of, observers_of, race_known_seconds
from fogline.prediction.stored_history import Past
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import label_of
from fogline.rules.races import RACES
from fogline.rules.threats import ATTACK
from fogline.tables import GameSet

STEP_SECONDS, BEYOND_OPENING_SECONDS = 30, 90
"""The default moments are this far apart, and go this far past the end of the opening."""

_KEY = ("game_id", "observer", "seconds")
_OBSERVERS_AT_ONCE = 100
_TEXTS: Any = pl.List(pl.String)
_SPOTS: Any = pl.List(pl.Int8)
_REASONS = pl.Schema({"row": pl.Int64, "method": pl.String, "because_of": pl.String})
_WARNINGS = pl.Schema(
    {
        "row": pl.Int64,
        "threat": pl.String,
        "probability": pl.Float64,
        "usual": pl.Float64,
        "likely_seconds": pl.Float64,
        "advice": pl.String,
        "seen": _TEXTS,
        "not_found": _TEXTS,
        "look_next": pl.String,
        "look_spots": _SPOTS,
        "headline": pl.String,
        "text": pl.String,
    }
)


@dataclass(frozen=True, repr=False)
class Timelines(Shown):
    """Each frame starts with `game_id`, `observer` and `seconds`, and is about the enemy."""

    chances: pl.DataFrame
    """`method`, `key` (null for the unclassified), `strategy` and its `probability`."""
    calls: pl.DataFrame
    """For each `method`, the likeliest of `chances`, whether it is `too_early` to say so, and if
    not, the pieces that it is `because_of`."""
    forecast: pl.DataFrame
    """`piece`, the `probability` that the first has come within 90 s, the `usual` one, whether it
    `is_seen`, and for a threat, `likely_seconds`."""
    attack: pl.DataFrame
    """The `probability` of an attack within a minute, and the `usual` one."""
    warnings: pl.DataFrame
    """The fields of `alerts.Alert`, its `headline`, and all of it as `text`."""
    hidden: pl.DataFrame
    """`piece`, the number `seen` and `expected`, and for tech the `chance` that it is standing."""

    def __repr__(self) -> str:
        return f"Timelines({self.calls.n_unique(_KEY[:2])} observers)"


def timelines_of(
    games: GameSet, model: Predictors, seconds: Sequence[float] = (), past: Past | None = None
) -> Timelines:
    """For both players of `games`, which must have vision, at each of `seconds`.

    By default that is every 30 s, until 90 s after the opening or the end of the game. While a
    Random enemy is unseen, each race has a third of the chances, and `hidden` has no rows. Each
    enemy's earlier games in `past` are used from the start.
    """
    if not len(games):
        raise NotEnoughDataError("There is no game with vision to predict in.")
    parts = []
    for (side, era), own in observers_of(games).group_by("enemy_side", "era"):
        for observers in own.iter_slices(_OBSERVERS_AT_ONCE):
            predictor = model.predictor(str(side), str(era))
            moments = _moments(observers, predictor, seconds)
            known_from = pl.lit(race_known_seconds(observers, games)).gather("place")
            knows_race = pl.col("seconds").cast(pl.Float32) >= known_from
            if (informed := moments.filter(knows_race)).height:
                parts.append(_of_one_side(games, observers, predictor, informed, past))
            if (puzzled := moments.filter(~knows_race)).height:
                predictors = [model.predictor(f"{race}{side[1:]}", str(era)) for race in RACES]
                parts.append(
                    _mixed([_of_one_side(games, observers, p, puzzled, past) for p in predictors])
                )
    frames = (pl.concat(getattr(part, field.name) for part in parts) for field in fields(Timelines))
    return Timelines(*(frame.sort(_KEY, maintain_order=True) for frame in frames))


def _moments(
    observers: pl.DataFrame, predictor: Predictor, seconds: Sequence[float]
) -> pl.DataFrame:
    """A row for each observer and moment, with the observer's `place`."""
    last = predictor.encoding.game_seconds(predictor.encoding.time_scale_seconds)
    usual = np.arange(STEP_SECONDS, last + BEYOND_OPENING_SECONDS + 1, STEP_SECONDS)
    moments = pl.DataFrame({"seconds": np.array(seconds if len(seconds) else usual, float)})
    rows = observers.with_row_index("place").join(moments, how="cross", maintain_order="left_right")
    if not len(seconds):
        lasted = pl.col("end_loop") / LOOPS_PER_SECOND
        rows = rows.filter(pl.col("seconds") <= lasted.clip(STEP_SECONDS))
    return rows.select("place", "game_id", "seconds", observer="player")


def _of_one_side(
    games: GameSet,
    observers: pl.DataFrame,
    predictor: Predictor,
    moments: pl.DataFrame,
    past: Past | None,
) -> Timelines:
    evidence = evidence_of(games, observers, predictor.encoding)
    places, seconds = moments["place"].to_numpy().astype(np.intp), moments["seconds"].to_numpy()
    history = past.history_of(observers, predictor.outputs) if past else None
    beliefs = predictor.believe(evidence.take(places), seconds, history and history.take(places))
    keys = moments.select(_KEY)
    calls = pl.concat(_calls(predictor, beliefs))
    reasons, warnings = _explanations(predictor, evidence, history, moments, beliefs, calls)
    calls = calls.join(reasons, on=["row", "method"], how="left", maintain_order="left")
    frames = (
        pl.concat(_chances(predictor, beliefs)),
        calls.with_columns(pl.col("because_of").fill_null("")),
        _forecast(predictor, beliefs),
        _grid({}, probability=beliefs.attack, usual=beliefs.usual_attack),
        warnings,
        _hidden(predictor, beliefs),
    )
    return Timelines(*(keys[frame["row"]].hstack(frame.drop("row")) for frame in frames))


def _mixed(races: list[Timelines]) -> Timelines:
    """The timelines against each race that an unseen Random enemy may have, as one."""
    chances, calls, forecast, attack = (
        pl.concat(getattr(race, name) for race in races).with_columns(
            pl.col("^probability|usual$") / len(races)
        )
        for name in ("chances", "calls", "forecast", "attack")
    )
    by_method = (*_KEY, "method")
    return replace(
        races[0],
        chances=chances.group_by(*by_method, "key", "strategy", maintain_order=True).sum(),
        calls=calls.sort("probability", descending=True)
        .unique(by_method, keep="first", maintain_order=True)
        .with_columns(too_early=True),
        forecast=forecast,
        attack=attack.group_by(_KEY, maintain_order=True).sum(),
        warnings=races[0].warnings.clear(),
        hidden=races[0].hidden.clear(),
    )


def _grid(labels: dict[str, Sequence[str]], **tables: NDArray[Any]) -> pl.DataFrame:
    """A row for each cell of some (row, column) tables, with the `labels` of its column."""
    rows, columns = next(iter(tables.values())).shape
    row, column = np.divmod(np.arange(rows * columns), max(columns, 1))
    named = {name: pl.Series(own, dtype=pl.String).gather(column) for name, own in labels.items()}
    cells = {name: table.ravel() for name, table in tables.items()}
    frame = pl.DataFrame({"row": row, **named, **cells}, nan_to_null=True)
    return frame.cast({pl.Float32: pl.Float64})


def _chances(predictor: Predictor, beliefs: Beliefs) -> Iterator[pl.DataFrame]:
    for method, chapter in predictor.outputs.chapters.items():
        methods = [method] * len(chapter.keys)
        labels = {"method": methods, "key": chapter.keys, "strategy": chapter.names}
        rows = _grid(labels, probability=beliefs.chapters[method])
        yield rows.with_columns(pl.col("key").replace(UNCLASSIFIED_KEY, None))


def _calls(predictor: Predictor, beliefs: Beliefs) -> Iterator[pl.DataFrame]:
    for (method, chapter), rows in zip(
        predictor.outputs.chapters.items(), _chances(predictor, beliefs), strict=True
    ):
        likeliest, is_sure = predictor.calls(beliefs, method)
        cells = np.arange(len(likeliest)) * len(chapter.keys) + likeliest
        yield rows[cells].with_columns(too_early=~is_sure)


def _forecast(predictor: Predictor, beliefs: Beliefs) -> pl.DataFrame:
    pieces = predictor.outputs.forecast
    outlook, likely = outlook_of(beliefs, pieces), np.full(beliefs.forecast.shape, np.nan)
    for place, threat in enumerate(outlook.threats):
        if threat != ATTACK:
            seconds = predictor.encoding.game_seconds(outlook.likely_seconds[:, place])
            likely[:, pieces.index(threat)] = seconds.round()
    return _grid(
        {"piece": pieces},
        probability=beliefs.forecast,
        usual=beliefs.usual,
        is_seen=beliefs.is_seen,
        likely_seconds=np.where(beliefs.is_seen, np.nan, likely),
    )


def _hidden(predictor: Predictor, beliefs: Beliefs) -> pl.DataFrame:
    chances = np.full(beliefs.counts.shape, np.nan)
    chances[:, [predictor.encoding.places[name] for name in predictor.outputs.tech]] = beliefs.tech
    seen, pieces = beliefs.known.seen.astype(np.int32), predictor.outputs.counted
    return _grid({"piece": pieces}, seen=seen, expected=beliefs.counts, chance=chances)


def _explanations(
    predictor: Predictor,
    evidence: Evidence,
    history: History | None,
    moments: pl.DataFrame,
    beliefs: Beliefs,
    calls: pl.DataFrame,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The reasons for each call, and the warnings. Only moments that have either are worked on."""
    made = set(calls.filter(~pl.col("too_early")).select("row", "method").iter_rows())
    is_warned = outlook_of(beliefs, predictor.outputs.forecast).is_warned.any(axis=1)
    rows = sorted({row for row, _ in made} | set(np.flatnonzero(is_warned).tolist()))
    reasons, warnings = [], []
    for (place,), own in moments.with_row_index("row")[rows].group_by("place"):
        observer = np.array([place])
        seen, earlier = evidence.take(observer), history and history.take(observer)
        for row, seconds in own.select("row", "seconds").iter_rows():
            ablation = ablate(predictor, seen, seconds, earlier)
            for method in (name for name in beliefs.chapters if (row, name) in made):
                pieces = (label_of(piece) for piece, _ in ablation.for_likeliest(method))
                reasons.append((row, method, ", ".join(pieces)))
            warnings += [
                {"row": row, **asdict(alert), "headline": alert.headline, "text": str(alert)}
                for alert in alerts_of(predictor, ablation)
            ]
    return pl.DataFrame(reasons, _REASONS, orient="row"), pl.DataFrame(warnings, _WARNINGS)
