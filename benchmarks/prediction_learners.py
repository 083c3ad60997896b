"""Fogline's trainer against scikit-learn's network and boosted trees, on the very same inputs.

All three learn each race's forecast from the workspace's games, and are scored on the test games.
Fogline's also has its imagined scouts and its other answers to learn from.

python benchmarks/prediction_learners.py WORKSPACE [RACE...]
"""

import sys
import warnings

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from fogline.explain.book import shipped_atlas
from fogline.prediction.evaluation import questions_of
from fogline.prediction.fitting import FROM_NOTHING, fit_race
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outputs import FORECAST_SECONDS
from fogline.prediction.scores import QUESTION_SECONDS
from fogline.prediction.stored import observers_of
from fogline.prediction.training_set import SideGames, names_in, sides_of
from fogline.rules.eras import MAIN_ERA
from fogline.rules.races import RACES
from fogline.tables import GameSet
from fogline.threads import limit_threads
from fogline.verbs.atlas import rules_of
from fogline.verbs.labelling import labels_of
from fogline.workspace.store import Workspace
from harness import describe_machine, split_off_test_games, timed


def rows_of(sides: list[SideGames], names: tuple[str, ...]) -> list[np.ndarray]:
    """For each observer and moment: the inputs, the questions asked, and which pieces came."""
    parts = []
    for side in sides:
        available = np.isin(names, input_names(side.evidence.encoding))
        inputs = Inputs(side.evidence.encoding, np.array(names)[available].tolist())
        for seconds, is_asked in zip(QUESTION_SECONDS, questions_of(side)[1], strict=True):
            values = np.zeros((len(side), len(names)), np.float32)
            values[:, available] = inputs.values(Knowledge(side.evidence, seconds))
            parts.append((values, is_asked, side.truth.firsts <= seconds + FORECAST_SECONDS))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def compare(fitted: GameSet, tested: GameSet, race: str) -> None:
    labels = labels_of(fitted, None)
    training, test = (
        list(sides_of(part, observers_of(part).filter(opponent_race=race), labels))
        for part in (fitted, tested)
    )
    places, results = questions_of(test[0])[0], {}
    with timed() as cost:
        model = fit_race(
            training, names_in(labels), rules_of(shipped_atlas().book), FROM_NOTHING, seed=0
        )
    beliefs = (
        model.predictor(side.side).believe(side.evidence, seconds)
        for side in test
        for seconds in QUESTION_SECONDS
    )
    results["Fogline"] = np.concatenate([own.forecast[:, places] for own in beliefs]), cost

    (network,) = model.networks.values()
    inputs, is_asked, came = rows_of(training, network.inputs)
    test_inputs, is_scored, test_came = rows_of(test, network.inputs)
    rows = is_asked.any(axis=1)
    with timed() as cost, warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        # Like Fogline's, it learns all pieces at once. These settings were the best of several.
        mlp = MLPClassifier((256,), alpha=0.3, max_iter=20, random_state=0)
        mlp.fit(inputs[rows], came[rows])
    results["scikit-learn's network"] = mlp.predict_proba(test_inputs)[:, places], cost

    boosting = HistGradientBoostingClassifier(
        learning_rate=0.1, max_iter=60, max_leaf_nodes=12, min_samples_leaf=60, max_bins=31,
        l2_regularization=10, max_features=0.3, early_stopping=False, random_state=0,
    )  # fmt: skip
    with timed() as cost:
        chances = [
            boosting.fit(inputs[asked], came[asked, place]).predict_proba(test_inputs)[:, 1]
            for asked, place in zip(is_asked.T, places, strict=True)
        ]
    results["Boosted trees, for each piece"] = np.column_stack(chances), cost

    print(f"\nAgainst {race}, {is_scored.sum():,} questions")
    for name, (chances, cost) in results.items():
        loss = log_loss(test_came[:, places][is_scored], chances[is_scored].clip(0.001, 0.999))
        print(f"{name}: log loss {loss:.4f}, {cost.cpu:.0f} CPU seconds")


def main(workspace: str, *races: str) -> None:
    games = Workspace.open(workspace).games().with_vision().where(pl.col("era") == MAIN_ERA)
    fitted, tested = split_off_test_games(games)
    print(describe_machine("numpy", "scikit-learn"))
    for race in races or RACES.values():
        compare(fitted, tested, race)


if __name__ == "__main__":
    with limit_threads(1):
        main(*sys.argv[1:])
