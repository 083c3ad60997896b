"""Every method on a table with planted labels."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesClassifier

import fogline
from fogline.cli import main
from fogline.errors import NotEnoughDataError, UsageError
from fogline.labels import training as label_training
from fogline.labels.training import examples_of, fit_forest
from fogline.prediction.model import load_model
from fogline.workspace.store import Workspace
from sources.helpers import planted_builds


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A group named like a StarCraft II side, which must not borrow the atlas."""
    folder = tmp_path_factory.mktemp("labels")
    planted_builds(160).write_csv(folder / "PvT.csv")
    fogline.ingest(folder / "PvT.csv", workspace=folder / "workspace")
    run = fogline.discover(workspace=folder / "workspace")
    model = fogline.train(workspace=folder / "workspace", label_moments=["0:50", "3:20"])
    return folder / "workspace", run, model


def examples_in(frame, tmp_path):
    frame.write_csv(tmp_path / "t.csv")
    fogline.ingest(tmp_path / "t.csv", workspace=tmp_path / "workspace")
    return next(examples_of(Workspace.open(tmp_path / "workspace").games(), seed=0))[1]


def test_discovery_agrees_with_planted_labels(trained):
    _, run, _ = trained
    assert not any(each.from_atlas for each in run.book.by_key.values())
    assert run.assignments.height == run.agreement["labelled"].item() == 160
    assert run.agreement["purity"].item() > 0.95 > 0.6 > run.agreement["commonest"].item()


def test_the_order_of_two_pieces_is_learned_and_nothing_leaks_from_later(trained):
    early, late = trained[2].labels.scores["accuracy"]
    assert early < 0.62
    assert late > 0.98


def test_the_stored_model_predicts_a_new_table(trained, tmp_path):
    workspace, _, model = trained
    assert load_model(workspace / "results/predictor.zip").labels.scores.equals(model.labels.scores)
    planted_builds(40, seed=1).select(pl.all().name.to_uppercase()).write_csv(tmp_path / "new.csv")
    found = fogline.predict(tmp_path / "new.csv", at=[10, "3:25"], workspace=workspace)
    truth = found.probabilities.filter("actual")
    assert truth.filter(seconds=205)["probability"].min() > 0.5
    assert truth.filter(seconds=10)["probability"].to_numpy() == pytest.approx(0.5, abs=0.1)
    assert found.notes == []
    with pytest.raises(NotEnoughDataError, match="fogline train"):
        fogline.predict(tmp_path / "new.csv", workspace=tmp_path / "none")


def test_the_report_shows_the_labels(trained):
    page = fogline.report(workspace=trained[0]).read_text("utf-8")
    assert "Agreement of openings" in page
    assert any(
        name.startswith("Map of builds / PvT") for name in fogline.figures(workspace=trained[0])
    )
    assert "Telling the label" in page
    assert "How early you can tell" not in page


def test_what_a_table_cannot_do_is_said(trained):
    with pytest.raises(NotEnoughDataError, match="only one player"):
        fogline.discover(workspace=trained[0], method="timeseries")
    with pytest.raises(UsageError, match="There are: PvT"):
        fogline.discover(workspace=trained[0], matchup="orcs")


@pytest.mark.parametrize("method", ["openings", "timeseries", "embedding"])
def test_each_method_analyzes_an_event_table_of_whole_games(tmp_path, method):
    row = pl.int_range(pl.len())
    players = planted_builds(400).with_columns(game=row // 2, player=pl.format("P{}", row % 10))
    events = players.unpivot(
        index=["game", "player", "strategy"], variable_name="piece", value_name="time"
    )
    events.filter(pl.col("time") > 0).write_parquet(tmp_path / "t.parquet")
    analysis = fogline.analyze([tmp_path / "t.parquet"], workspace=tmp_path / "w", method=method)
    assert analysis.discovery.agreement["information"].item() > 0.2
    assert f"Agreement of {method}" in analysis.report.read_text("utf-8")


def test_scout_works_without_opponents_races_or_results(tmp_path):
    builds = planted_builds(160).with_columns(player=pl.format("Fan of {}", "strategy"))
    builds.write_csv(tmp_path / "t.csv")
    fogline.ingest(tmp_path / "t.csv", workspace=tmp_path / "w")
    assert fogline.scout("fan of air", workspace=tmp_path / "w").openings["share"].max() > 0.9
    assert main(["scout", "Fan of air", "-w", str(tmp_path / "w")]) == 0
    assert fogline.export("win_rates", workspace=tmp_path / "w").collect().is_empty()


def test_labels_are_learned_even_where_openings_cannot_be(tmp_path):
    examples_in(planted_builds(30), tmp_path)
    model = fogline.train(workspace=tmp_path / "workspace", label_moments=[240])
    assert model.labels.scores["players"].item() == 30
    assert "too few for openings" in model.notes[0]


def test_a_game_that_is_listed_twice_is_in_one_fold(tmp_path):
    examples = examples_in(pl.concat([planted_builds(40)] * 2), tmp_path)
    builds = pl.DataFrame(examples.times)
    assert builds.with_columns(fold=examples.folds).n_unique() == builds.n_unique() == 40


def test_the_stored_forest_answers_as_scikit_learns(tmp_path, monkeypatch):
    fitted = []

    class Watched(ExtraTreesClassifier):
        def fit(self, X, y):
            fitted.append(super().fit(X, y))
            return self

    monkeypatch.setattr(label_training, "ExtraTreesClassifier", Watched)
    examples = examples_in(planted_builds(80), tmp_path)
    forest = fit_forest(examples, np.arange(50), 120, seed=0)
    expected = fitted[0].predict_proba(forest.inputs.of(examples.times))
    assert forest.probabilities(examples.times) == pytest.approx(expected, abs=1e-6)
