"""`predict`, its files, and the opponent's history."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import fogline
from fogline.errors import NotEnoughDataError, UsageError
from fogline.prediction.history import EarlierGame, History
from fogline.prediction.stored import evidence_of, observers_of
from fogline.prediction.stored_history import Past
from fogline.prediction.timeline import timelines_of
from fogline.verbs.labelling import labels_of
from replay_writer import stargate_game
from simulated import simulate


def test_predict_works_with_no_workspace(tmp_path):
    replay = stargate_game().write(tmp_path / "game.SC2Replay")
    files = {"to": tmp_path / "p.csv", "forecast_to": tmp_path / "f.parquet"}
    result = fogline.predict(replay, at=["0:30", 270], **files, workspace=tmp_path / "none")
    rows = pl.read_csv(files["to"])
    assert rows.columns == ["path", "observer", "seconds", "strategy", "probability", "actual"]
    totals = rows.group_by("observer", "seconds").agg(pl.col("probability", "actual").sum())
    assert totals["probability"].to_list() == pytest.approx([1] * 4, abs=1e-5)
    assert totals["actual"].to_list() == [1] * 4
    assert result.moments.filter(observer=2)["too_early"][0]

    forecast = pl.read_parquet(files["forecast_to"])
    assert forecast.columns[:5] == ["path", "observer", "seconds", "piece", "probability"]
    early, late = forecast.filter(observer=2, piece="Stargate")["probability"]
    assert early < 0.1 < late == 1
    assert {"Charge", "Oracle"} <= set(forecast.filter(observer=2)["piece"])
    assert set(result.chapters["method"]) == {"starts", "openings", "armies"}
    assert not (tmp_path / "none").exists()
    with pytest.raises(UsageError, match="both"):
        fogline.predict(replay, to=files["to"], forecast_to=files["to"])


def test_predict_does_not_take_missing_orders_for_having_seen_nothing(tmp_path):
    replay = stargate_game(with_orders=False).write(tmp_path / "game.SC2Replay")
    with pytest.raises(NotEnoughDataError, match="no vision"):
        fogline.predict(replay, workspace=tmp_path / "none")


@pytest.fixture(scope="module")
def series():
    """One Protoss plays a game a day, in the order of the games' ids."""
    games = simulate(8, matchups=["PvZ"], seed=1, until_seconds=420)
    days = [datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=day) for day in range(len(games))]
    account = pl.when(race="Protoss").then(pl.lit("one")).otherwise("game_id")
    return replace(
        games,
        games=games.games.with_columns(played_at=pl.Series(days)),
        players=games.players.with_columns(account=account),
    )


def forecast_in(game, series, model, stored):
    asked = series.only(series.games["game_id"][game : game + 1])
    known = series.only(series.games["game_id"].gather(stored))
    past = Past(known, labels_of(known, None)) if stored else None
    found = timelines_of(asked, model, [0, 200], past)
    return np.concatenate([found.forecast["probability"], found.chances["probability"]])


def test_only_games_played_before_this_one_are_history(series, model):
    alone = forecast_in(4, series, model, [])
    np.testing.assert_allclose(forecast_in(4, series, model, [4, 5, 6, 7]), alone, atol=1e-6)
    earlier = forecast_in(4, series, model, [0, 1, 2, 3])
    np.testing.assert_array_equal(forecast_in(4, series, model, list(range(8))), earlier)
    assert abs(earlier - alone).max() > 0.1


def test_stored_history_is_what_a_bot_would_pass_for_the_same_games(series, model):
    labels, predictor = labels_of(series, None), model.predictor("PvZ")
    observers = observers_of(series).filter(enemy_side="PvZ")
    records = []
    for game, player, end_loop in observers["game_id", "opponent", "end_loop"].rows()[:-1]:
        pieces = series.scan("pieces").filter(game_id=game, player=player)
        firsts = pieces.group_by("piece").agg(pl.min("start_loop") / 22.4).drop_nulls().collect()
        keys = labels.filter(game_id=game, player=player)["method", "key"].fill_null("")
        record = EarlierGame(
            "Protoss", "Zerg", end_loop / 22.4, dict(firsts.rows()), dict(keys.rows())
        )
        records.append(record)
    stored = Past(series, labels).history_of(observers.tail(1), predictor.outputs)
    passed = replace(History.of(records, predictor.outputs), weights=stored.weights)
    evidence = evidence_of(series, observers.tail(1), predictor.encoding)
    first, second = (predictor.believe(evidence, 200, own) for own in (stored, passed))
    np.testing.assert_allclose(first.arrivals, second.arrivals, atol=1e-5)
    np.testing.assert_allclose(first.chapters["openings"], second.chapters["openings"], atol=1e-5)


def test_history_comes_from_the_workspace_unless_it_is_turned_off(tmp_path):
    old = stargate_game(seed=1).write(tmp_path / "old.SC2Replay")
    new = stargate_game(seed=2, saved_minutes_later=60).write(tmp_path / "new.SC2Replay")
    fogline.ingest(old, workspace=tmp_path / "w", jobs=1)

    def oracle(**options):
        found = fogline.predict(new, at=150, **{"workspace": tmp_path / "w", **options})
        return found.forecast.filter(observer=2, piece="Oracle")["probability"].item()

    assert oracle() > oracle(history=False) == oracle(workspace=tmp_path / "none")
