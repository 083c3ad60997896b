"""Training and its scores. Simulated games test the machinery here, and stand for no accuracy."""

import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, log_loss

import fogline
from fogline.errors import NotEnoughDataError
from fogline.explain.book import shipped_atlas
from fogline.prediction import adjusting, atlas_model, fitting
from fogline.prediction.descent import Hyperparameters
from fogline.prediction.evaluation import answers_of
from fogline.prediction.game_filter import GameFilter
from fogline.prediction.imagining import with_another_scout
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.model import load_model
from fogline.prediction.scores import (
    BASE_RATES,
    FOGLINE,
    FOREST,
    UNADJUSTED,
    forecast_scores,
    strategy_scores,
)
from fogline.prediction.stored import observers_of
from fogline.prediction.training_set import sides_of
from fogline.progress import silent
from fogline.tables import GAME_TABLES
from fogline.verbs.atlas import rules_of
from fogline.verbs.labelling import labels_of
from fogline.verbs.train import refresh_model
from fogline.workspace.store import Workspace
from replay_writer import stargate_game
from simulated import simulate

QUICK = Hyperparameters(epochs=2, learning_rate=0.004, l2=0.001, hidden_units=16)


@pytest.fixture(scope="module")
def played():
    games = simulate(260, matchups=["PvP", "PvP", "ZvZ"], until_seconds=430)
    return replace(games, games=games.games.with_columns(source=pl.lit("replay")))


@pytest.fixture(scope="module")
def labels(played):
    return labels_of(played, None)


def store_of(games, root):
    store = Workspace.open(root, create=True)
    store.add({name: games.scan(name).collect() for name in GAME_TABLES})
    return store


@pytest.fixture(scope="module")
def trained(played, tmp_path_factory):
    blind = pl.when(pl.int_range(pl.len()) < 20).then(pl.lit("unavailable")).otherwise("vision")
    games = replace(played, games=played.games.with_columns(vision=blind))
    store = store_of(games, tmp_path_factory.mktemp("trained"))
    return store, fogline.train(workspace=store.root)


def adjust(atlas, games, labels, previous=None):
    options = {"compare": False, "seed": 0, "progress": silent}
    return adjusting.adjusted_model(atlas, previous, games, labels, **options)


def weights_of(model, side):
    return model.networks[model.weights_for(side).network].network.parameters


def test_games_unlike_the_atlass_improve_it_and_other_sides_keep_it(trained, model):
    adjusted = trained[1]
    forecast = adjusted.evaluation.forecast.filter(held_out="games", enemies="all")
    loss = dict(forecast["model", "log_loss"].rows())
    assert loss[FOGLINE] < min(loss[UNADJUSTED], loss[BASE_RATES])
    assert [own.side for own in adjusted.sides if own.is_adjusted] == ["PvP", "ZvZ"]
    np.testing.assert_array_equal(weights_of(adjusted, "PvT"), weights_of(model, "PvT"))
    assert adjusted.notes[0].startswith("20 of 260 games have no vision")


def test_an_adjustment_that_does_worse_on_held_out_games_is_dropped(
    played, labels, model, monkeypatch
):
    def ruin(start, *_):
        first_layer = start.network.layers[0][0]
        noise = np.random.default_rng(0).normal(size=first_layer.shape)
        ruined = start.with_only(start.inputs, start.outputs)
        ruined.network.layers[0][0][:] += noise
        return ruined

    monkeypatch.setattr(fitting, "train_further", ruin)
    kept = adjust(model, played, labels.filter(side="ZvZ"))
    np.testing.assert_array_equal(weights_of(kept, "ZvZ"), weights_of(model, "ZvZ"))
    assert "the shipped predictor stays" in kept.notes[0]


def test_a_narrower_run_leaves_the_other_sides_alone(played, labels, trained, model):
    before = trained[1]
    after = adjust(model, played, labels.filter(side="ZvZ"), previous=before)
    np.testing.assert_array_equal(weights_of(after, "PvP"), weights_of(before, "PvP"))
    assert after.weights_for("PvP").is_adjusted
    old, new = (own.evaluation.confusion.filter(side="PvP") for own in (before, after))
    assert new.equals(old)
    assert new.height


def test_each_era_is_adjusted_apart_and_a_new_strategy_is_learned(played, labels, model):
    games = replace(played, games=played.games.with_columns(era=pl.lit("8-worker")))
    stargates = games.scan("pieces").filter(piece="Stargate").collect()
    has_stargate = pl.struct("game_id", "player").is_in(
        stargates.select("game_id", "player").to_struct().implode()
    )
    own = pl.when(has_stargate).then(pl.lit("Air")).otherwise(pl.lit("Ground"))
    theirs = labels.filter(side="PvP", method="openings").with_columns(key=own, strategy=own)
    adjusted = adjust(model, games, theirs)
    assert not adjusted.weights_for("PvP").is_adjusted
    chapter = adjusted.weights_for("PvP", "8-worker").outputs.chapters["openings"]
    assert chapter.names == ("Air", "Ground", "Unclassified")
    scores = adjusted.evaluation.scores.filter(
        held_out="games", side="all", method="openings", seconds=330
    )
    loss = dict(scores["model", "log_loss"].rows())
    assert loss[FOGLINE] < 0.8 * loss[BASE_RATES]


def test_games_that_the_atlas_learned_from_are_not_scored_on(played, labels, model):
    atlas = replace(model, atlas_games=GameFilter.of(played.games))
    assert adjust(atlas, played, labels).evaluation is None
    assert not GameFilter.of(played.games[:100]).holds(played.games[100:]).any()


def test_analyze_trains_again_only_when_the_games_have_grown(trained, monkeypatch):
    store, first = trained
    monkeypatch.setattr("fogline.verbs.train.train", lambda **_: "trained again")
    assert refresh_model(store, 0, silent).networks.keys() == first.networks.keys()
    store.save("predictor", replace(first, games=200))
    assert refresh_model(store, 0, silent) == "trained again"
    store.save("predictor", first)


def test_a_model_is_a_small_file_without_a_pickle(trained):
    store, model = trained
    with zipfile.ZipFile(store.result_path("predictor")) as archive:
        suffixes = {name.rpartition(".")[2] for name in archive.namelist()}
    assert suffixes == {"json", "npy", "parquet"}
    loaded = load_model(store.result_path("predictor"))
    np.testing.assert_array_equal(weights_of(loaded, "PvP"), weights_of(model, "PvP"))
    assert repr(loaded) == "Model(9 sides, 2 from your games)"


def test_a_new_name_reaches_the_predictor(trained, tmp_path):
    store, model = trained
    name = model.weights_for("PvP").outputs.chapters["openings"].names[0]
    fogline.rename(name, "Ours", side="PvP", workspace=store.root)
    replay = stargate_game(races=("Protoss", "Protoss")).write(tmp_path / "game.SC2Replay")
    result = fogline.predict(replay, workspace=store.root)
    assert "Ours" in result.probabilities["strategy"]
    assert result.notes == []


def test_the_atlass_scores_come_from_fits_without_the_scored_games_and_players(
    played, labels, monkeypatch
):
    fitted, scored = {}, []
    fit_race, all_answers = atlas_model.fit_race, atlas_model.all_answers

    def spy_fit(games, names, rules, _, seed):
        predictors = fit_race(games, names, rules, QUICK, seed)
        fitted[predictors.sides[0].network] = games[0].observers
        return predictors

    def spy_scoring(predictor, games, history):
        scored.append((fitted[predictor.weights.network], games.observers))
        return all_answers(predictor, games, history)

    monkeypatch.setattr(atlas_model, "fit_race", spy_fit)
    monkeypatch.setattr(atlas_model, "all_answers", spy_scoring)
    games = played.where(pl.col("matchup") == "ZvZ")
    test_ids = games.games["game_id"].to_list()[::4]
    rules = rules_of(shipped_atlas().book)
    model = atlas_model.train_atlas_model(games, labels, rules, test_ids=test_ids, compare=True)

    (shipped, test_games), (without_players, test_players) = scored
    assert set(shipped["game_id"]) == set(games.games["game_id"]) - set(test_ids)
    assert set(test_games["game_id"]) == set(test_ids)
    met = {*without_players["account"], *without_players["opponent_account"]}
    assert not met & set(test_players["opponent_account"])
    assert not set(without_players["game_id"]) & set(test_players["game_id"])
    assert set(model.evaluation.forecast.filter(model=FOREST)["gain"].drop_nans()) == {1}
    recognised = model.evaluation.confusion.filter(method="openings", seconds=330)
    assert recognised["players"].sum() == 2 * len(games)


def test_an_atlas_of_too_few_games_is_refused_with_the_reason(played, labels):
    games = played.where(pl.col("matchup") == "ZvZ")
    test_ids = games.games["game_id"].to_list()[5:]
    with pytest.raises(NotEnoughDataError, match="ZvZ has 10"):
        atlas_model.train_atlas_model(games, labels, {}, test_ids=test_ids)


def test_an_imagined_scout_finds_more_but_only_what_is_there(played, labels):
    side = next(sides_of(played, observers_of(played), labels))
    seconds = np.full(len(side), 300, np.float32)
    scouted = with_another_scout(side.evidence, side.truth, seconds, np.random.default_rng(0))
    real, imagined = (Knowledge(evidence, 300) for evidence in (side.evidence, scouted))
    made = np.zeros_like(real.seen)
    lives = side.truth.lives[side.truth.lives["at"] <= 300]
    np.add.at(made, (lives["row"], lives["piece"]), 1)
    assert (real.seen <= imagined.seen).all()
    assert (imagined.seen <= made).all()
    tech = side.evidence.encoding.tech
    assert imagined.seen[:, tech].sum() > real.seen[:, tech].sum()


def test_a_strategy_is_as_likely_as_the_answers_that_its_rule_needs(played, labels, monkeypatch):
    side = next(sides_of(played, observers_of(played), labels))
    keys = pl.Series(["air", "ground", "both"]).gather(np.arange(len(side)) % 3)
    side = replace(
        side, observers=side.observers.drop("^.*/.*$").with_columns(**{"openings/PvP": keys})
    )
    rules = {
        "air": {"Stargate": True, "Robo": False},
        "both": {"Stargate": True, "Robo": True},
        "ground": {"Stargate": False},
    }
    fitted = fitting.fit_race([side], {key: key for key in rules}, rules, QUICK, seed=0)
    (network,) = fitted.networks.values()
    weights, biases = network.network.layers[-1]
    weights[:] = 0
    for question, chance in (("Stargate", 0.8), ("Robo", 0.25)):
        usual = fitted.sides[0].offsets[
            0, fitted.sides[0].outputs.names.index(f"question/{question}")
        ]
        biases[network.outputs.index(f"question/{question}")] = (
            np.log(chance / (1 - chance)) - usual
        )
    monkeypatch.setattr("fogline.prediction.predictor._TRUST_IN_RULES", 1.0)
    chances = fitted.predictor("PvP").believe(side.evidence, 300).chapters["openings"][0, :3]
    assert chances / chances.sum() == pytest.approx([0.8 * 0.75, 0.8 * 0.25, 0.2], abs=1e-4)


def test_the_scores_are_scikit_learns(played, labels, model):
    side = next(sides_of(played, observers_of(played), labels))
    predictor, held_out = model.predictor(side.side), pl.lit("games").alias("held_out")
    answers = answers_of(predictor, side)
    scores = strategy_scores(pl.concat(answers.strategies).with_columns(held_out))
    row = scores.filter(side="all", method="openings", seconds=330).row(0, named=True)
    chances = predictor.believe(side.evidence, 330).chapters["openings"]
    actual = side.classes("openings", side.side, predictor.outputs.chapters["openings"])
    assert row["accuracy"] == pytest.approx(accuracy_score(actual, chances.argmax(axis=1)))

    questions = answers.forecasts[0].with_columns(held_out)
    row = forecast_scores(questions, questions.clear()).row(0, named=True)
    floored = questions["probability"].clip(0.001, 0.999)
    assert row["log_loss"] == pytest.approx(log_loss(questions["came"], floored), abs=0.002)
    bins = questions.group_by((pl.col("probability") * 10).floor().alias("bin")).agg(
        gap=(pl.mean("came") - pl.mean("probability")).abs() * pl.len()
    )
    assert row["calibration_error"] == pytest.approx(bins["gap"].sum() / questions.height)
