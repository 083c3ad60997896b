"""The stream: the same numbers as the batch path, and sense in what it says."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fogline
from fogline.errors import UsageError
from fogline.live import EarlierGame, LivePredictor, Seen
from fogline.prediction.activity import work_of
from fogline.prediction.stored import evidence_of, observers_of
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES, TOWN_HALLS, WORKERS
from fogline.tables import GAME_TABLES, GameSet


def stream(games, row, model, last_loop):
    """Feed one player's stored game to a predictor, at every loop at which something changes."""
    side = games.sides().row(row, named=True)
    own, sightings, visits = (
        games.scan(table)
        .filter(**{"game_id": side["game_id"], who: side["player"]})
        .collect()
        .fill_null(10**6)
        .rows(named=True)
        for table, who in (
            ("pieces", "player"),
            ("sightings", "observer"),
            ("base_visits", "observer"),
        )
    )
    theirs = games.scan("pieces").filter(game_id=side["game_id"], player=side["opponent"])
    work = work_of(theirs).collect().with_columns(pl.col("end_loop").fill_null(10**6))
    work = work.drop_nulls("start_loop").rows(named=True)
    for seen in sightings:
        to_finish = (1 - min(seen["progress"], 1)) * PIECES[seen["piece"]].seconds
        seen["done_loop"] = seen["start_loop"] + 22.4 * to_finish

    def as_seen(seen, loop):
        is_working = any(
            job["start_loop"] <= loop < job["end_loop"]
            for job in work
            if job["piece"] == seen["piece"] and job["tag"] in (None, seen["tag"])
        )
        fields = (seen[field] for field in ("tag", "piece", "x", "y", "progress"))
        return Seen(*fields, is_working if loop >= seen["done_loop"] else None)

    starts = {
        "start": (side["start_x"], side["start_y"]),
        "enemy_start": (side["opponent_x"], side["opponent_y"]),
    }
    predictor = LivePredictor(
        side["race"],
        side["opponent_race"],
        **starts,
        model=model,
        base_build=side["base_build"],
        mmr=side["mmr"],
    )
    changes = {
        stretch[end]
        for stretch in own + sightings + visits + work
        for end in ("start_loop", "end_loop")
    } | {seen["done_loop"] for seen in sightings}
    for loop in sorted(change for change in changes if change <= last_loop):
        has, sees, looks = (
            [s for s in table if s["start_loop"] <= loop < s["end_loop"]]
            for table in (own, sightings, visits)
        )
        yield (
            loop,
            predictor.update(
                loop / 22.4,
                own=dict(pl.Series([piece["piece"] for piece in has]).value_counts().rows()),
                enemies=[as_seen(seen, loop) for seen in sees],
                deaths=[
                    seen["tag"] for seen in sightings if seen["died"] and seen["end_loop"] == loop
                ],
                spots=[look["spot"] for look in looks],
            ),
        )


def check_against_batch(games, model):
    sure = games.scan("sightings").with_columns(confidence=pl.lit(1.0))  # As a bot's are.
    games = GameSet.of(
        {name: games.scan(name).collect() for name in GAME_TABLES} | {"sightings": sure.collect()}
    )
    observers = observers_of(games).with_row_index("row").unique("enemy_side", keep="first")
    for observer in observers.iter_slices(1):
        predictor = model.predictor(observer["enemy_side"].item())
        evidence = evidence_of(games, observer.drop("row"), predictor.encoding)
        names = predictor.outputs.chapters["openings"].names
        last_loop = min(8000, observer["end_loop"].item())
        for loop, live in list(stream(games, observer["row"].item(), model, last_loop))[::7]:
            batch = predictor.believe(evidence, loop / 22.4)
            openings = [live.openings[name] for name in names]
            assert openings == pytest.approx(batch.chapters["openings"][0], abs=1e-4)
            assert list(live.expected_counts.values()) == pytest.approx(batch.counts[0], abs=1e-3)
            assert list(live.forecast.values()) == pytest.approx(batch.forecast[0], abs=1e-4)


def test_the_stream_equals_the_batch_on_simulated_games(games, model):
    check_against_batch(games, model)


def test_the_stream_equals_the_batch_on_real_games(real_games, model):
    lasting = real_games.with_vision().games.filter(pl.col("end_loop") > 9000)
    check_against_batch(real_games.only(lasting.unique("matchup", keep="first")["game_id"]), model)


def test_a_sighting_settles_the_race_the_opening_and_the_tech(model):
    predictor = LivePredictor("Zerg", start=(30, 30), enemy_start=(130, 130), model=model)
    own = {"Hatchery": 1, "Drone": 13, "Overlord": 2}
    assert predictor.update(20, own=own).openings == {}
    early = predictor.update(30, own=own, enemies=[Seen(1, "Probe", 60, 60)])
    assert (predictor.enemy_race, early.opening) == ("Protoss", None)
    assert sum(early.openings.values()) == pytest.approx(1)
    late = predictor.update(
        215, own=own, enemies=[Seen(2, "DarkShrine", 125, 135, 0.2)], spots=range(9)
    )
    assert late.threats == ("DarkTemplar",)
    assert predictor.reasons()[0][0] == "DarkShrine"
    assert "DarkShrine" not in late.unseen_tech
    assert late.unseen_tech["TwilightCouncil"] > 0.7 > late.unseen_tech["Stargate"]
    with pytest.raises(UsageError, match="new predictor"):
        predictor.update(0, own=own)


def test_it_runs_where_numpy_is_all_there_is(tmp_path):
    """As on a bot ladder: the package's folder is copied in, and nothing else is installed."""
    shipped = tmp_path / "fogline"
    shutil.copytree(Path(fogline.__file__).parent, shipped, ignore=shutil.ignore_patterns("__pyc*"))
    assert sum(file.stat().st_size for file in shipped.rglob("*")) < 10 * 2**20
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        shutil.copytree(folder, tmp_path / folder.name, copy_function=link_or_copy)
    script = (
        f"import sys; sys.path.append({str(tmp_path)!r})\n"
        "import fogline.live.python_sc2; from fogline.live import LivePredictor, Seen\n"
        "live = LivePredictor('Zerg', 'Protoss', start=(30, 30), enemy_start=(130, 130))\n"
        "live.update(230, own={}, enemies=[Seen(1, 'DarkShrine', 125, 135, 0.6)])\n"
        "print(live.warnings()[0].threat, live.record().race)"
    )
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True)
    assert printed.split() == ["DarkTemplar", "Protoss"]


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def test_repeats_late_deaths_and_bad_input(model):
    predictor = LivePredictor(
        "Zerg", "Protoss", start=(30, 30), enemy_start=(130, 130), model=model
    )
    shrine = Seen(1, "DarkShrine", 125, 135)
    assert predictor.update(200, own={}, enemies=[shrine] * 3).expected_counts["DarkShrine"] < 1.5
    for wrong in ({"spots": [-1]}, {"enemies": [shrine._replace(tag=2, x=float("nan"))]}):
        with pytest.raises(UsageError):
            predictor.update(300, own={}, **wrong)
    predictor.update(201, own={})
    assert predictor.update(202, own={}, deaths=[1]).expected_counts["DarkShrine"] < 1


@pytest.mark.parametrize("race", RACES.values())
@pytest.mark.parametrize("enemy_race", RACES.values())
def test_with_no_evidence_nothing_is_called(model, race, enemy_race):
    live = LivePredictor(race, enemy_race, start=(30, 30), enemy_start=(130, 130), model=model)
    usual = model.predictor(f"{enemy_race[0]}v{race[0]}").outputs.chapters["openings"].shares.max()
    for seconds in range(0, 601, 60):
        own = {TOWN_HALLS[race]: 1 + seconds // 150, WORKERS[race]: 12 + seconds // 10}
        prediction = live.update(seconds, own=own)
        assert (prediction.start, prediction.opening, prediction.army) == (None, None, None)
        assert prediction.threats == ()
        assert max(prediction.openings.values()) < usual + 0.25
    assert live.record() is None


def test_the_era_is_read_from_the_starting_workers_and_shifts_the_clock(model):
    def scouted(workers, delay):
        live = LivePredictor("Zerg", "Protoss", start=(30, 30), enemy_start=(130, 130), model=model)
        live.update(0, own={"Drone": workers})
        shrine = Seen(1, "DarkShrine", 125, 135, 0.2)
        return live.era, live.update(215 + delay, own={"Drone": 30}, enemies=[shrine])

    (era, early), (later_era, late) = scouted(12, 0), scouted(8, 30)
    assert (era, later_era) == ("12-worker", "8-worker")
    assert late.forecast == pytest.approx(early.forecast)
    assert late.likely_seconds["DarkTemplar"] == pytest.approx(
        early.likely_seconds["DarkTemplar"] + 30
    )


def test_a_warning_says_what_was_seen_what_was_missing_and_where_to_look(model, monkeypatch):
    monkeypatch.setattr("fogline.prediction.outlook.WARN_FROM", 0.05)
    monkeypatch.setattr("fogline.prediction.outlook.WARN_FROM_ODDS", 1)
    live = LivePredictor("Zerg", "Protoss", start=(30, 30), enemy_start=(130, 130), model=model)
    base = [Seen(1, "Nexus", 130, 130), Seen(2, "TwilightCouncil", 127, 133)]
    live.update(200, own={"Drone": 30}, enemies=base, spots=[0, 1, 3, 4, 5, 6, 7, 8, 9])
    live.update(201, own={"Drone": 30})
    live.update(230, own={"Drone": 33})
    warning = next(alert for alert in live.warnings() if alert.threat == "DarkTemplar")
    assert warning.probability > warning.usual
    assert warning.seen[0] == "TwilightCouncil"
    assert warning.not_found[0] == "no second base at 3:21"
    assert "Stargate" in warning.not_found[1]
    assert warning.look_next == "in the north-east of their main, for the Dark Shrine"
    assert warning.look_spots == (2,)


def test_a_bots_own_record_of_an_opponent_counts_from_the_start(model):
    def new_game(history):
        places = {"start": (30, 30), "enemy_start": (130, 130)}
        return LivePredictor("Zerg", "Protoss", **places, model=model, history=history)

    first = new_game([])
    first.update(215, own={}, enemies=[Seen(1, "DarkShrine", 125, 135, 0.2)])
    first.update(330, own={}, enemies=[Seen(2, "DarkTemplar", 35, 35)])
    first.update(500, own={})
    saved = json.dumps(asdict(first.record()))
    record = EarlierGame(**json.loads(saved))
    assert record.first_seconds["DarkShrine"] == pytest.approx(215 - 0.2 * 71, abs=12)
    assert "WarpGateResearch" in record.first_seconds

    stranger, known = (new_game(games).update(250, own={}) for games in ([], [record] * 5))
    assert known.forecast["DarkTemplar"] > 2 * stranger.forecast["DarkTemplar"]
    as_terran = replace(record, race="Terran")
    assert new_game([as_terran]).update(250, own={}).forecast == pytest.approx(stranger.forecast)
    with pytest.raises(UsageError, match="two races"):
        new_game([replace(record, seconds=float("nan"))])


@pytest.mark.parametrize("mmr", [-36400, float("nan")])
def test_a_rating_that_is_none_is_refused(model, mmr):
    with pytest.raises(UsageError, match="above 0"):
        LivePredictor("Zerg", start=(30, 30), enemy_start=(130, 130), model=model, mmr=mmr)


@pytest.mark.parametrize("progress", [-1, 50, 1e39, float("nan")])
def test_a_progress_that_is_no_share_is_refused(model, progress):
    live = LivePredictor("Zerg", "Protoss", start=(30, 30), enemy_start=(130, 130), model=model)
    with pytest.raises(UsageError, match="from 0 to 1"):
        live.update(215, own={}, enemies=[Seen(7, "DarkShrine", 125, 135, progress)])
