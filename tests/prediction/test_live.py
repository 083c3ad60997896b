"""The stream: the same numbers as the batch path, and sense in what it says."""

import subprocess
import sys

import polars as pl
import pytest

from fogline.errors import UsageError
from fogline.live import LivePredictor, Seen
from fogline.prediction.stored import evidence_of, observers_of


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
    starts = {
        "start": (side["start_x"], side["start_y"]),
        "enemy_start": (side["opponent_x"], side["opponent_y"]),
    }
    predictor = LivePredictor(
        side["race"], side["opponent_race"], **starts, model=model, base_build=side["base_build"]
    )
    changes = {
        stretch[end] for stretch in own + sightings + visits for end in ("start_loop", "end_loop")
    }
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
                enemies=[Seen(*(seen[field] for field in Seen._fields)) for seen in sees],
                deaths=[
                    seen["tag"] for seen in sightings if seen["died"] and seen["end_loop"] == loop
                ],
                spots=[look["spot"] for look in looks],
            ),
        )


def check_against_batch(games, model):
    observers = observers_of(games).with_row_index("row").unique("enemy_side", keep="first")
    for observer in observers.iter_slices(1):
        predictor = model.predictor(observer["enemy_side"].item())
        evidence = evidence_of(games, observer.drop("row"), predictor.encoding)
        names = predictor.outputs.chapters["openings"].names
        for loop, live in list(stream(games, observer["row"].item(), model, 8000))[::7]:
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


def test_it_loads_no_training_or_plotting_library():
    script = (
        "import sys; from fogline.live import LivePredictor\n"
        "LivePredictor('Zerg', 'Zerg', start=(0, 0), enemy_start=(9, 9)).update(1, own={})\n"
        "print({'sklearn', 'scipy', 'numba', 'plotly', 'joblib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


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


@pytest.mark.parametrize("race", ["Protoss", "Terran", "Zerg"])
@pytest.mark.parametrize("enemy_race", ["Protoss", "Terran", "Zerg"])
def test_a_common_opening_is_not_called_before_anything_is_seen(model, race, enemy_race):
    base, worker = {
        "Protoss": ("Nexus", "Probe"),
        "Terran": ("CommandCenter", "SCV"),
        "Zerg": ("Hatchery", "Drone"),
    }[race]
    live = LivePredictor(race, enemy_race, start=(30, 30), enemy_start=(130, 130), model=model)
    live.update(0, own={base: 1, worker: 12})
    assert live.update(30, own={base: 1, worker: 14}).opening is None


@pytest.mark.parametrize("progress", [-1, 50, 1e39, float("nan")])
def test_a_progress_that_is_no_share_is_refused(model, progress):
    live = LivePredictor("Zerg", "Protoss", start=(30, 30), enemy_start=(130, 130), model=model)
    with pytest.raises(UsageError, match="from 0 to 1"):
        live.update(215, own={}, enemies=[Seen(7, "DarkShrine", 125, 135, progress)])
