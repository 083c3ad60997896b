"""Training and its scores. Simulated games test the machinery here, and stand for no accuracy."""

import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, log_loss

import fogline
from fogline import bundle
from fogline.errors import NotEnoughDataError, WorkspaceError
from fogline.prediction import evaluation, training
from fogline.prediction.learning import fit_side
from fogline.prediction.lessons import classes_of, lessons_of
from fogline.prediction.model import load_model
from fogline.sources.simulation import simulate
from fogline.tables import GAME_TABLES
from fogline.workspace.store import Workspace
from replay_writer import stargate_game


@pytest.fixture(scope="module")
def mirrors():
    return simulate(260, matchups=["PvP"], until_seconds=400)


@pytest.fixture(scope="module")
def trained(mirrors, tmp_path_factory):
    root = tmp_path_factory.mktemp("trained")
    tables = {name: mirrors.scan(name).collect() for name in GAME_TABLES}
    blind = pl.when(pl.int_range(pl.len()) < 20).then(pl.lit("unavailable")).otherwise("vision")
    Workspace.open(root, create=True).add(
        tables | {"games": tables["games"].with_columns(vision=blind, source=pl.lit("replay"))}
    )
    return root, fogline.train(workspace=root)


def test_scouting_beats_the_majority_class_and_no_fog_beats_scouting(trained):
    scores = trained[1].evaluation.scores.filter(side="all", seconds=270)
    loss = {
        (held_out, name): value
        for held_out, name, value in scores["held_out", "model", "log_loss"].rows()
    }
    assert (
        loss["games", "No fog"] < loss["games", "Fogline"] < loss["games", "Majority class"] - 0.3
    )
    assert loss["players", "Fogline"] < loss["players", "Majority class"]


def test_games_without_vision_stay_out_and_other_sides_keep_the_atlas(trained):
    model = trained[1]
    assert model.sides["PvP"].players == 2 * 240
    assert [side for side, found in model.book.sides.items() if not found.from_atlas] == ["PvP"]
    assert len(model.sides) == 9


@pytest.fixture(scope="module")
def protoss():
    return simulate(420, matchups=["PvP", "PvT", "PvZ"], until_seconds=300)


def watchers(*parts):
    return pl.concat(part.watchers for part in parts)


def test_no_game_or_held_out_player_is_in_both_parts(protoss, model, monkeypatch):
    splits = []
    monkeypatch.setattr(evaluation, "start_trial", lambda *split, **_: splits.append(split))
    monkeypatch.setattr(training, "fit_side", lambda *_, **__: None)
    training.train_sides(protoss, model.book)
    ours = [split for split in splits if split[1].side == "PvP"]
    assert sorted((held_out, len(kin)) for held_out, *_, kin in ours) == [
        ("games", 0),
        ("games", 2),
        ("players", 2),
    ]
    for held_out, train, test, kin in splits:
        trained = watchers(train, *kin)
        assert not set(trained["game_id"]) & set(test.watchers["game_id"])
        if held_out == "players":
            assert not set(test.watchers["enemy"]) & {*trained["enemy"], *trained["watcher"]}


def test_given_test_games_reach_no_predictor_through_its_kin(protoss, model, monkeypatch):
    fitted, test_ids = [], protoss.games["game_id"].to_list()[::10]
    monkeypatch.setattr(evaluation, "start_trial", lambda *_, **__: None)
    monkeypatch.setattr(
        training, "fit_side", lambda own, _, kin, **__: fitted.append(watchers(own, *kin))
    )
    training.train_sides(protoss, model.book, test_ids=test_ids)
    assert set(pl.concat(fitted)["game_id"]) == set(protoss.games["game_id"]) - set(test_ids)


def test_a_small_side_learns_from_its_kin(protoss, model):
    sides = {lessons.side: lessons for lessons in lessons_of(protoss, 270)}
    tree, own = model.book.sides["PvP"].tree, sides["PvP"]
    train, test = own.take(np.arange(30)), own.take(np.arange(30, own.evidence.observers))
    losses = []
    for kin in ([], [sides["PvT"], sides["PvZ"]]):
        fitted = fit_side(train, tree, kin, seed=0, members=1)
        chances = fitted.believe(test.evidence, 270).openings
        actual = classes_of(tree, test.builds)
        losses.append(log_loss(actual, chances, labels=range(chances.shape[1])))
        assert fitted.players == 30
    assert losses[1] < 0.95 * losses[0]


def test_the_scores_are_scikit_learns(mirrors):
    lessons = next(lessons_of(mirrors, 270))
    trial = evaluation.start_trial(
        "games",
        lessons.take(np.arange(400)),
        lessons.take(np.arange(400, 520)),
        horizon_seconds=270,
        seed=0,
    )
    row = evaluation.summarise([evaluation.examine(trial)]).scores.row(
        by_predicate=pl.all_horizontal(
            pl.col("model") == "Fogline", pl.col("side") == "all", pl.col("seconds") == 120
        ),
        named=True,
    )
    chances, actual = (
        trial.model.believe(trial.test.evidence, 120).openings,
        classes_of(trial.tree, trial.test.builds),
    )
    assert row["accuracy"] == pytest.approx(accuracy_score(actual, chances.argmax(axis=1)))
    assert row["log_loss"] == pytest.approx(
        log_loss(actual, chances, labels=range(chances.shape[1])), abs=0.01
    )


def test_a_model_is_a_file_without_a_pickle_and_another_format_is_refused(trained, tmp_path):
    root, model = trained
    with zipfile.ZipFile(root / "results/predictor.zip") as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {
            "json",
            "npy",
            "parquet",
        }
    loaded = load_model(root / "results/predictor.zip")
    np.testing.assert_array_equal(
        loaded.sides["PvP"].network.inner, model.sides["PvP"].network.inner
    )
    assert loaded.book.sides["PvP"].openings == model.book.sides["PvP"].openings
    bundle.save(replace(model, format=99), tmp_path / "newer.zip")
    with pytest.raises(WorkspaceError, match="Upgrade Fogline"):
        load_model(tmp_path / "newer.zip")
    bundle.save(replace(model, format=1), tmp_path / "older.zip")
    with pytest.raises(WorkspaceError, match="fogline train"):
        load_model(tmp_path / "older.zip")


def test_predict_works_with_no_workspace(tmp_path):
    replay = stargate_game().write(tmp_path / "game.SC2Replay")
    result = fogline.predict(
        replay, at=["0:30", 270], to=tmp_path / "p.csv", workspace=tmp_path / "none"
    )
    rows = pl.read_csv(tmp_path / "p.csv")
    assert rows.columns == ["path", "observer", "seconds", "strategy", "probability", "actual"]
    totals = rows.group_by("observer", "seconds").agg(pl.col("probability", "actual").sum())
    assert totals["probability"].to_list() == pytest.approx([1] * 4)
    assert totals["actual"].to_list() == [1] * 4
    zerg = result.moments.filter(observer=2)
    assert zerg["too_early"][0]
    assert "Stargate" in zerg["strategy"][1]
    assert not (tmp_path / "none").exists()


def test_predict_does_not_take_missing_orders_for_having_seen_nothing(tmp_path):
    replay = stargate_game(with_orders=False).write(tmp_path / "game.SC2Replay")
    with pytest.raises(NotEnoughDataError, match="no vision"):
        fogline.predict(replay, workspace=tmp_path / "none")


def test_a_new_name_reaches_the_predictor(trained, tmp_path):
    root, model = trained
    fogline.rename(model.book.sides["PvP"].names[0], "Ours", workspace=root)
    replay = stargate_game(races=("Protoss", "Protoss")).write(tmp_path / "game.SC2Replay")
    result = fogline.predict(replay, workspace=root)
    assert "Ours" in result.probabilities["strategy"]
    assert result.notes == []


def test_predict_says_when_its_openings_are_not_the_workspaces(mirrors, tmp_path):
    Workspace.open(tmp_path / "w", create=True).add(
        {name: mirrors.scan(name).collect() for name in GAME_TABLES}
    )
    fogline.discover(workspace=tmp_path / "w")
    replay = stargate_game(races=("Protoss", "Protoss")).write(tmp_path / "game.SC2Replay")
    assert (
        "are the atlas's, not the workspace's"
        in fogline.predict(replay, workspace=tmp_path / "w").notes[0]
    )


def test_a_model_names_no_file(trained):
    assert "path" not in trained[1].evaluation.examples.columns


def test_the_thesiss_classifiers_are_scored_on_the_same_players(mirrors, model, monkeypatch):
    monkeypatch.setattr(evaluation.Trial, "moments", [120.0, 270.0])
    scores = training.train_sides(mirrors, model.book, compare=True)[1].scores
    rows = scores.filter(held_out="games", side="all", seconds=270)
    accuracy = dict(rows["model", "accuracy"].rows())
    assert rows["players"].n_unique() == 1
    assert accuracy["Thesis forest"] > accuracy["Majority class"]
    assert "Thesis network" in accuracy


def test_one_person_with_two_accounts_is_the_same_in_every_match_up(protoss):
    """Only the PvP games show that the two accounts belong together."""
    sides = protoss.sides()
    in_mirror = pl.lit(sides["side"] == "PvP")
    account = pl.when(in_mirror, pl.col("player") == 1).then(pl.lit("a")).otherwise(pl.lit("b"))
    players = protoss.players.with_columns(name=pl.lit("Ace"), account=account)
    assert set(watchers(*lessons_of(replace(protoss, players=players), 270))["enemy"]) == {"a"}
