"""What the predictor is compared with: forests, and the thesis's two classifiers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from fogline.features.counts import piece_counts
from fogline.features.view import seen_counts
from fogline.prediction.classifiers import thesis_forest, thesis_network
from fogline.prediction.evaluation import Answers, forecast_rows, questions_of, strategy_rows
from fogline.prediction.input_groups import CURRENT_GROUPS
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outputs import OPENINGS, UNLABELLED, Chapter
from fogline.prediction.scores import (
    FOREST,
    FOREST_ON_INPUTS,
    QUESTION_SECONDS,
    SCORED_AT,
    THESIS_FOREST,
    THESIS_NETWORK,
)
from fogline.prediction.training_set import SideGames
from fogline.tables import GameSet

_THESIS_STEP_SECONDS = 30


def baseline_answers(
    training: SideGames,
    training_games: GameSet,
    test: SideGames,
    test_games: GameSet,
    openings: Chapter | None,
    seed: int,
) -> Answers:
    """Of models that are fitted on one side's `training` games. Each part has its tables."""
    answers = Answers(
        forecasts=[forecast_rows(test, FOREST, _forest_forecast(training, test, seed))]
    )
    if openings is None:
        return answers
    parts = training, test
    views = [_thesis_view(training_games, training), _thesis_view(test_games, test)]
    classes = training.classes(OPENINGS, training.side, openings)
    is_labelled = classes != UNLABELLED
    for name, classifier, (fitted, tested) in (
        (THESIS_FOREST, thesis_forest(seed), views),
        (THESIS_NETWORK, thesis_network(seed), views),
        (FOREST_ON_INPUTS, thesis_forest(seed), [_own_view(part) for part in parts]),
    ):
        varies = np.ptp(fitted, axis=0) > 0
        classifier.fit(fitted[is_labelled][:, varies], classes[is_labelled])
        chances = np.zeros((len(test), len(openings.keys)), np.float32)
        chances[:, classifier.classes_] = classifier.predict_proba(tested[:, varies])
        rows = strategy_rows(test, name, OPENINGS, openings, [SCORED_AT[OPENINGS]], chances[None])
        answers.strategies.append(rows)
    return answers


def _forest_forecast(training: SideGames, test: SideGames, seed: int) -> NDArray[Any]:
    """One forest for all moments and pieces, on the time and the counts of what was seen."""

    def counts(games: SideGames) -> NDArray[Any]:
        known = (Knowledge(games.evidence, seconds) for seconds in QUESTION_SECONDS)
        return np.stack([np.hstack([now.seen, now.seconds]) for now in known])

    _, is_asked, came = questions_of(training)
    rows, tested = is_asked.any(axis=2), counts(test)
    forest = RandomForestRegressor(60, min_samples_leaf=3, max_features="sqrt", random_state=seed)
    forest.fit(counts(training)[rows], came[rows].astype(float))
    chances: NDArray[Any] = forest.predict(tested.reshape(-1, tested.shape[2]))
    return chances.reshape(*tested.shape[:2], -1)


def _thesis_view(games: GameSet, side: SideGames) -> NDArray[np.int16]:
    """The observers' own counts beside their strong vision, every 30 s of the opening."""
    games, encoding = games.only(side.observers["game_id"]), side.evidence.encoding
    places = games.players.select("game_id", "player").with_row_index()
    rows = side.observers.join(places, on=["game_id", "player"], maintain_order="left")["index"]
    moments = np.arange(0, SCORED_AT[OPENINGS] + 1, _THESIS_STEP_SECONDS)
    seconds = encoding.game_seconds(moments).tolist()
    own = piece_counts(games, seconds, encoding.own).values[rows]
    seen = seen_counts(games, seconds, strong=True, pieces=encoding.enemy).values[rows]
    return np.concatenate([own, seen], axis=2).reshape(len(rows), -1)


def _own_view(side: SideGames) -> NDArray[np.float32]:
    encoding = side.evidence.encoding
    inputs = Inputs(encoding, input_names(encoding, CURRENT_GROUPS))
    return inputs.values(Knowledge(side.evidence, SCORED_AT[OPENINGS]))
