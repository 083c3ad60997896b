"""Training and scoring the model that Fogline ships."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from fogline.errors import NotEnoughDataError
from fogline.features.splits import identities, lottery
from fogline.prediction.baselines import baseline_answers
from fogline.prediction.evaluation import Answers, all_answers, answers_of, known_enemies, summarise
from fogline.prediction.fitting import FROM_NOTHING, StrategyRules, fit_race
from fogline.prediction.game_filter import GameFilter
from fogline.prediction.lead_times import lead_time_scores, peak_chances
from fogline.prediction.model import Model
from fogline.prediction.outputs import OPENINGS
from fogline.prediction.parallel import in_parallel
from fogline.prediction.predictors import Predictors
from fogline.prediction.scores import confusion_of
from fogline.prediction.stored import observers_of
from fogline.prediction.stored_history import Past
from fogline.prediction.training_set import SideGames, names_in, sides_of
from fogline.progress import Progress, silent
from fogline.tables import GameSet

_HELD_OUT_PLAYERS = 0.15
_FOLDS = 3
_FEWEST_BUILDS = 30
"""Of each side. With fewer, one of the smaller fits may be left with none."""
_FOR_A_FOLD = replace(FROM_NOTHING, hidden_units=96, epochs=4)


@dataclass
class _RaceResults:
    predictors: Predictors
    answers: dict[str, Answers] = field(default_factory=dict)
    known: list[pl.DataFrame] = field(default_factory=list)
    peaks: list[pl.DataFrame] = field(default_factory=list)
    recognised: list[pl.DataFrame] = field(default_factory=list)


def train_atlas_model(
    games: GameSet,
    labels: pl.DataFrame,
    rules: StrategyRules,
    *,
    test_ids: Sequence[str],
    compare: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Fit on all `games` with vision but the test games. Too few is a NotEnoughDataError.

    `labels` may also place each player by the strategies of their race's other sides. The model is
    scored on the test games. Scores for unseen players come from a second fit without 15% of the
    players, and those for each strategy from three smaller fits that each leave out a third of the
    games. `compare` adds the forests and the thesis's classifiers.
    """
    is_held_out = pl.lit(lottery(identities(games), seed) < _HELD_OUT_PLAYERS)
    observers = observers_of(games).with_columns(
        is_test=pl.col("game_id").is_in(pl.Series(test_ids, dtype=pl.String).implode()),
        enemy_is_held_out=is_held_out.gather(pl.int_range(pl.len()) ^ 1),
        fold=pl.lit(lottery(games.players["game_id"], seed) * _FOLDS).cast(pl.Int8),
    )
    observers = observers.with_columns(
        has_held_out=pl.col("enemy_is_held_out").any().over("game_id")
    ).join(games.with_vision().games, on="game_id", how="semi", maintain_order="left")
    _check_sizes(observers)
    own_labels = labels.join(games.sides(), on=["game_id", "player", "side"], how="semi")
    past = Past(games, own_labels)

    def train(race: pl.DataFrame) -> _RaceResults:
        sides = list(sides_of(games, race, labels))
        return _train_race(sides, names_in(labels), rules, past, compare, seed)

    by_race = observers.sort("opponent_race", maintain_order=True).partition_by("opponent_race")
    races = in_parallel(train, by_race, "Training the predictor", progress)
    return _assemble(races, GameFilter.of(observers.filter(~pl.col("is_test"))))


def _check_sizes(observers: pl.DataFrame) -> None:
    if not observers["is_test"].any():
        raise NotEnoughDataError("None of the test games is among the games that have vision.")
    builds = observers.group_by("enemy_side").agg(builds=(~pl.col("is_test")).sum())
    side, fewest = builds.sort("builds", "enemy_side").row(0)
    if fewest < _FEWEST_BUILDS:
        raise NotEnoughDataError(
            f"The predictor needs {_FEWEST_BUILDS} builds with vision of each side besides the "
            f"test games, and {side} has {fewest}."
        )


def _train_race(
    sides: list[SideGames],
    names: dict[str, str],
    rules: StrategyRules,
    past: Past,
    compare: bool,
    seed: int,
) -> _RaceResults:
    is_test = pl.col("is_test")
    fitted = [side.where(~is_test) for side in sides]
    results = _RaceResults(fit_race(fitted, names, rules, FROM_NOTHING, seed))
    strangers = [side.where(~pl.col("has_held_out")) for side in fitted]
    without_players = fit_race(strangers, names, rules, FROM_NOTHING, seed)
    for held_out, model, trained, is_scored in (
        ("games", results.predictors, fitted, is_test),
        ("players", without_players, strangers, pl.col("enemy_is_held_out")),
    ):
        answers = results.answers[held_out] = Answers()
        for side, training in zip(sides, trained, strict=True):
            if not len(test := side.where(is_scored)):
                continue
            predictor = model.predictor(side.side, side.era)
            history = past.history_of(test.observers, predictor.outputs)
            answers.extend(all_answers(predictor, test, history))
            results.known.append(known_enemies(test, history))
            peaks = peak_chances(predictor, test)
            results.peaks.append(peaks.with_columns(held_out=pl.lit(held_out)))
            if compare:
                openings = predictor.outputs.chapters.get(OPENINGS)
                answers.extend(
                    baseline_answers(training, past.games, test, past.games, openings, seed)
                )

    for fold in range(_FOLDS):
        is_left_out = pl.col("fold") == fold
        model = fit_race(
            [side.where(~is_left_out) for side in fitted], names, rules, _FOR_A_FOLD, seed
        )
        for side in sides:
            if len(left_out := side.where(is_left_out)):
                predictor = model.predictor(side.side, side.era)
                results.recognised += answers_of(predictor, left_out).strategies
    return results


def _assemble(races: list[_RaceResults], fitted_games: GameFilter) -> Model:
    answers = {"games": Answers(), "players": Answers()}
    for race in races:
        for held_out, own in race.answers.items():
            answers[held_out].extend(own)
    evaluation = replace(
        summarise(answers, pl.concat(frame for race in races for frame in race.known)),
        confusion=confusion_of(pl.concat(frame for race in races for frame in race.recognised)),
        warnings=lead_time_scores(pl.concat(frame for race in races for frame in race.peaks)),
    )
    return Model(
        networks={name: own for race in races for name, own in race.predictors.networks.items()},
        sides=[side for race in races for side in race.predictors.sides],
        evaluation=evaluation,
        atlas_games=fitted_games,
    )
