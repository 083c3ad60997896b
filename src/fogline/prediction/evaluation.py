"""Scoring predictors on games that they were not fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from fogline.networks.network import Floats
from fogline.prediction.history import History
from fogline.prediction.model import Evaluation
from fogline.prediction.outputs import FORECAST_SECONDS, OPENINGS, Chapter
from fogline.prediction.predictor import Predictor
from fogline.prediction.scores import (
    BASE_RATES,
    FOGLINE,
    MOMENTS,
    QUESTION_SECONDS,
    QUESTIONS,
    SCORED_AT,
    WITH_HISTORY,
    confusion_of,
    forecast_scores,
    hidden_scores,
    strategy_scores,
)
from fogline.prediction.training_set import SideGames
from fogline.prediction.truth import GRID

_KNOWN_FROM_GAMES, _OTHER_MATCHUP_GAMES = 3, 0.15


@dataclass
class Answers:
    """Some models' answers beside the truth, from which `summarise` works out the scores.

    The rows of strategies and forecasts have `model`, `game_id` and `observer`.
    """

    strategies: list[pl.DataFrame] = field(default_factory=list)
    forecasts: list[pl.DataFrame] = field(default_factory=list)
    hidden: list[pl.DataFrame] = field(default_factory=list)

    def extend(self, other: "Answers") -> None:
        self.strategies += other.strategies
        self.forecasts += other.forecasts
        self.hidden += other.hidden

    def only(self, observers: pl.DataFrame) -> "Answers":
        """The strategies and forecasts of these rows of `observers_of`."""
        keys = observers.select("game_id", observer="player")
        strategies, forecasts = (
            [pl.concat(frames).join(keys, on=keys.columns, how="semi")]
            for frames in (self.strategies, self.forecasts)
        )
        return Answers(strategies, forecasts)


def answers_of(predictor: Predictor, games: SideGames, name: str = FOGLINE) -> Answers:
    """Without history."""
    return _answers(predictor, games, name, None)


def all_answers(predictor: Predictor, games: SideGames, history: History) -> Answers:
    """With and without history, beside the base rates, and for the hidden state."""
    answers = _answers(predictor, games, FOGLINE, None, with_base_rates=True)
    answers.extend(_answers(predictor, games, WITH_HISTORY, history))
    answers.hidden += _hidden_errors(predictor, games)
    return answers


def known_enemies(games: SideGames, history: History) -> pl.DataFrame:
    """The `game_id` and `observer` of those whose enemy is known from three earlier games."""
    worth = np.where(history.is_same_matchup, 1, _OTHER_MATCHUP_GAMES) * (history.weights > 0)
    known = games.observers.filter(worth.sum(axis=1) >= _KNOWN_FROM_GAMES)
    return known.select("game_id", observer="player")


def summarise(by_held_out: dict[str, Answers], known: pl.DataFrame) -> Evaluation:
    """`by_held_out` has the answers on unseen `games`, and perhaps on unseen `players`."""

    def joined(part: str) -> pl.DataFrame:
        return pl.concat(
            frame.with_columns(held_out=pl.lit(held_out))
            for held_out, answers in by_held_out.items()
            for frame in getattr(answers, part)
        )

    strategies = joined("strategies")
    return Evaluation(
        scores=strategy_scores(strategies),
        hidden=hidden_scores(joined("hidden").filter(held_out="games")),
        confusion=confusion_of(strategies.filter(held_out="games", model=FOGLINE)),
        forecast=forecast_scores(joined("forecasts"), known),
    )


def strategy_rows(
    games: SideGames,
    model: str,
    method: str,
    chapter: Chapter,
    moments: Sequence[float],
    chances: Floats,
    is_sure: ArrayLike = False,
) -> pl.DataFrame:
    """A row for each moment and labelled enemy, even one whose game is over by then.

    `chances` has the shape (moment, observer, class). A strategy that the model does not know
    counts as a miss.
    """
    actual = pl.Series(games.keys(method, games.side), dtype=pl.String)
    seconds = np.array(moments, float)
    is_race_known = games.observers["race_known"].to_numpy() <= seconds[:, None]
    moment, row = np.nonzero(is_race_known & actual.is_not_null().to_numpy())
    scored = chances[moment, row].astype(float)
    return games.observers["game_id", "player"][row].select(
        "game_id",
        observer="player",
        model=pl.lit(model),
        era=pl.lit(games.era),
        side=pl.lit(games.side),
        method=pl.lit(method),
        seconds=seconds[moment],
        actual=actual.gather(row),
        predicted=pl.Series(chapter.keys).gather(scored.argmax(axis=1)),
        confidence=scored.max(axis=1),
        chance=(scored * chapter.one_hot(actual)[row]).sum(axis=1),
        sure=np.broadcast_to(is_sure, is_race_known.shape)[moment, row],
    )


def questions_of(games: SideGames) -> tuple[list[int], NDArray[np.bool_], NDArray[np.bool_]]:
    """The places of the scored pieces, which questions are asked, and their answers.

    The arrays have the shape (moment, observer, piece).
    """
    places = [games.pieces.index(piece) for piece in QUESTIONS[games.side[0]]]
    seconds = np.array(QUESTION_SECONDS, np.float32)[:, None]
    is_unseen = games.first_seen()[0][:, places] > seconds[..., None]
    is_asked = is_unseen & games.is_playing(seconds, FORECAST_SECONDS)[..., None]
    return places, is_asked, games.truth.firsts[:, places] <= seconds[..., None] + FORECAST_SECONDS


def forecast_rows(games: SideGames, model: str, chances: Floats) -> pl.DataFrame:
    """A row for each question that is asked. `chances` is shaped like `questions_of`."""
    _, is_asked, came = questions_of(games)
    asking = games.observers.select("game_id", observer="player")[np.nonzero(is_asked)[1]]
    probability = chances[is_asked].astype(float)
    return asking.with_columns(model=pl.lit(model), probability=probability, came=came[is_asked])


def _answers(
    predictor: Predictor,
    games: SideGames,
    name: str,
    history: History | None,
    *,
    with_base_rates: bool = False,
) -> Answers:
    """On the predictor's clock, so that all eras are scored at the same stage."""
    chapters, answers = predictor.outputs.chapters, Answers()
    moments = {*QUESTION_SECONDS, *(seconds for method in chapters for seconds in MOMENTS[method])}
    beliefs = {seconds: predictor.infer(games.known_at(seconds), history) for seconds in moments}
    for method, chapter in chapters.items():
        asked = MOMENTS[method]
        chances = np.stack([beliefs[seconds].chapters[method] for seconds in asked])
        is_sure = [predictor.calls(beliefs[seconds], method)[1] for seconds in asked]
        answers.strategies.append(
            strategy_rows(games, name, method, chapter, asked, chances, is_sure)
        )
        if with_base_rates:
            shares = np.broadcast_to(chapter.shares, chances.shape)
            answers.strategies.append(
                strategy_rows(games, BASE_RATES, method, chapter, asked, shares)
            )
    places = [predictor.outputs.forecast.index(piece) for piece in QUESTIONS[games.side[0]]]
    forecasts = np.stack([beliefs[seconds].forecast for seconds in QUESTION_SECONDS])
    answers.forecasts.append(forecast_rows(games, name, forecasts[..., places]))
    if with_base_rates:
        usual = np.stack([beliefs[seconds].usual for seconds in QUESTION_SECONDS])
        answers.forecasts.append(forecast_rows(games, BASE_RATES, usual[..., places]))
    return answers


def _hidden_errors(predictor: Predictor, games: SideGames) -> Iterator[pl.DataFrame]:
    """At the end of the opening. Tech is scored only where none has been seen."""
    seconds = SCORED_AT[OPENINGS]
    beliefs, tech = predictor.infer(games.known_at(seconds)), predictor.encoding.tech
    counts, usual = (
        games.truth.counts[:, GRID.searchsorted(seconds)],
        predictor.usual_counts(seconds),
    )
    is_playing = games.is_playing(seconds)[:, None]
    seen = beliefs.known.seen - beliefs.known.lost
    is_unseen = beliefs.known.seen[:, tech] == 0
    targets: dict[str, tuple[NDArray[np.generic], NDArray[np.bool_], Sequence[Floats]]] = {
        "tech": (
            counts[:, tech] > 0,
            is_unseen,
            (beliefs.tech, 0 * usual[tech], beliefs.usual_tech),
        ),
        "counts": (counts, usual > 0, (beliefs.counts, seen, usual)),
    }
    for target, (actual, is_scored, guesses) in targets.items():
        for name, guess in zip((FOGLINE, "What was seen", BASE_RATES), guesses, strict=True):
            errors = np.subtract(guess, actual, dtype=float)[is_scored & is_playing]
            yield pl.DataFrame({"error": errors}).with_columns(
                target=pl.lit(target), guess=pl.lit(name)
            )
