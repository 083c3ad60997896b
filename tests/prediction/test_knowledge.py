"""What follows from a few sightings, worked out by hand."""

import numpy as np
import polars as pl
import pytest

from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import (
    AT_WORK,
    CONTACT,
    FIND,
    GAIN,
    INSPECTED,
    LOOK,
    SETTING,
    SIGHTING,
    ZONES,
    Evidence,
    locate,
)
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.stored import evidence_of, observers_of
from fogline.tables import GameSet

ENCODING = Encoding.of("Zerg", "Protoss")
START, ENEMY_START = (140, 20), (20, 20)
ZEALOT = ENCODING.places["Zealot"]


def scouted(*found, enemy_start=ENEMY_START, looks=(), ended=np.inf):
    """One observer, who found each (piece, second, x)."""
    rows = [(0, ENCODING.places[piece], 0, at, 1, np.inf, 0, 0, 0) for piece, at, _ in found]
    finds = np.array(rows, FIND)
    locate(finds, [(x, 20) for *_, x in found], enemy_start, START)
    distance = np.hypot(*np.subtract(START, enemy_start))
    settings = np.array([(90000, distance, np.inf, ended, False)], SETTING)
    others = np.array(list(looks), LOOK), np.zeros(0, GAIN), np.zeros(0, CONTACT)
    return Evidence(ENCODING, settings, finds, np.zeros(0, SIGHTING), *others)


def inputs_at(evidence, seconds):
    names = input_names(ENCODING)
    values = Inputs(ENCODING, names).values(Knowledge(evidence, seconds))[0]
    return dict(zip(names, values.tolist(), strict=True))


@pytest.mark.parametrize(
    ("x", "zone"),
    [(30, "enemy main"), (50, "enemy expansions"), (80, "open map"), (120, "own bases")],
)
def test_a_sighting_has_a_zone_and_a_share_of_the_way(x, zone):
    sight = scouted(("Zealot", 100, x)).finds[0]
    assert ZONES[sight["zone"]] == zone
    assert sight["way"] == pytest.approx((x - 20) / 120)


def test_findings_are_counted_by_zone_and_ranked_by_time():
    zealots = [("Zealot", at, x) for at, x in ((150, 120), (100, 30), (120, 130), (201, 80))]
    known = Knowledge(scouted(("Nexus", 90, 20), *zealots), 200)
    assert known.seen_in[0, ZEALOT].tolist() == [1, 0, 0, 2]
    assert known.found_at[0, ZEALOT, :4].tolist() == [100, 120, 150, np.inf]


def test_every_input_has_a_name_that_says_what_it_is():
    inputs = inputs_at(scouted(("Nexus", 90, 20), ("DarkTemplar", 290, 130)), 300)
    assert len(inputs) == len(input_names(ENCODING))
    assert inputs["seen_in_zone/DarkTemplar/own bases"] == pytest.approx(np.log(2))
    assert inputs["is_begun/DarkShrine/implied"] == 1
    assert inputs["is_begun/DarkShrine/1st"] == inputs["is_found/Stargate"] == 0
    assert (inputs["clock/270"], inputs["clock/360"]) == (1, 0)


def test_the_enemys_start_is_not_used_before_one_of_their_bases_is_found():
    found = ("Zealot", 100, 30), ("Pylon", 110, 100), ("Nexus", 150, 20)
    here = scouted(*found, looks=[(0, 9, 60, 70)])
    elsewhere = scouted(*found, enemy_start=(140, 140))
    assert inputs_at(here, 140) == inputs_at(elsewhere, 140)
    assert Knowledge(here, 160).looked[0, 9] == 70


def test_gas_that_was_mined_and_not_seen_is_counted():
    geysers = ("Assimilator", 71, 25), ("Assimilator", 96, 15)  # Begun by 0:50 and 1:15.
    hidden = inputs_at(scouted(*geysers), 150)
    shown = inputs_at(scouted(*geysers, ("Stargate", 150, 30)), 150)
    assert hidden["unseen_gas_over/now/150"] == pytest.approx((2.6 * (75 + 50) - 150) / 200)
    assert shown["unseen_gas_over/now/150"] == pytest.approx((2.6 * (75 + 50) - 300) / 200)


def test_the_end_of_a_game_is_known_only_afterwards():
    found = ("Nexus", 90, 20)
    assert inputs_at(scouted(found, ended=200), 200) == inputs_at(scouted(found), 200)
    assert inputs_at(scouted(found, ended=200), 330)["ended_before/285"] == 1


def test_a_building_is_known_to_work_only_while_it_is_in_sight(games):
    observer = observers_of(games).filter(enemy_side="PvZ").head(1)
    game = {"game_id": pl.lit(observer["game_id"][0])}
    sightings = pl.DataFrame({"start_loop": [4480, 6720], "end_loop": [4704, 6944]}).with_columns(
        **game, observer=observer["player"][0], tag=1, piece=pl.lit("TwilightCouncil"), progress=1.0
    )

    def last_sighted(ordered_seconds, done_seconds):
        blink = pl.select(
            **game,
            player=observer["opponent"][0],
            piece=pl.lit("BlinkTech"),
            ordered_loop=round(22.4 * ordered_seconds),
            start_loop=round(22.4 * done_seconds),
        )
        tables = {"games": games.games, "players": games.players, "sightings": sightings}
        evidence = evidence_of(GameSet.of(tables | {"pieces": blink}), observer, ENCODING)
        known = Knowledge(evidence, 400).last_sighted[0, :, ENCODING.places["TwilightCouncil"]]
        return known[INSPECTED], known[AT_WORK]

    assert last_sighted(215, 295) == (310, 0)
    assert last_sighted(205, 295) == (310, 210)
    assert last_sighted(215, 305) == (310, 305)


def test_a_doubtful_glimpse_counts_once_another_bears_it_out(games):
    observer = observers_of(games).filter(enemy_side="PvZ").head(1)
    glimpses = pl.DataFrame(
        {"tag": [1, 1, 2], "start_loop": [2240, 4480, 2240], "confidence": [0.55, 0.55, 0.6]}
    ).with_columns(
        game_id=pl.lit(observer["game_id"][0]),
        observer=observer["player"][0],
        piece=pl.lit("Stargate"),
        end_loop=pl.col("start_loop") + 20,
    )
    tables = {"games": games.games, "players": games.players, "sightings": glimpses}
    assert evidence_of(GameSet.of(tables), observer, ENCODING).finds["at"].tolist() == [200]
