import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import fogline
from fogline.cli import main
from fogline.errors import UsageError
from fogline.explain.builds.execution import Execution
from fogline.explain.review.clues import Clue
from fogline.explain.review.execution import execution_findings
from fogline.explain.review.missed import scouting_findings
from fogline.explain.review.places import Geography
from fogline.explain.review.turning import turning_findings
from fogline.explain.review.words import number_of
from fogline.rules.clock import to_loop, to_seconds
from replay_writer import Game


def said(review, topic):
    return " ".join(finding.text for finding in review.findings if finding.topic == topic)


def test_a_miss_says_where_it_stood_when_they_last_looked_and_when_to_look(replay):
    review = fogline.review(replay)
    missed = said(review, "Missed")
    assert missed.startswith(
        "Bob never saw the Dark Shrine that Alice began at 3:40, in the south-west of their main."
    )
    last_look = missed.split("last looked there at ")[1][:4]
    assert 150 <= to_seconds(last_look) <= 156
    assert "between 3:45 and 4:40" in said(review, "Next time")
    assert "get detection" in said(review, "Next time")


def test_a_building_that_was_found_in_time_is_no_miss(replay, dark_templar_game):
    dark_templar_game(scouted=True).write(replay)
    review = fogline.review(replay)
    assert said(review, "Missed") == ""
    assert "the Dark Shrine that Alice began at 3:40" in said(review, "Scouted")


def test_cannons_that_were_seen_at_once_are_no_miss(replay):
    game = Game()
    cannon = game.begin(to_loop(80), 1, "PhotonCannon", (128, 124), done=to_loop(109))
    for number, drone in enumerate(game.worker_tags[2][:3]):
        game.die(to_loop(95) + number, drone, (128, 124), killer=1, by=cannon)
    game.write(replay)
    review = fogline.review(replay)
    assert said(review, "Missed") == ""
    assert said(review, "Scouted").startswith("At 1:20 Bob found the proxy Photon Cannon")


def test_a_fight_is_named_with_its_losses(replay, dark_templar_game):
    dark_templar_game(mmr=(None, None)).write(replay)
    review = fogline.review(replay)
    (fight,) = review.fights.to_dicts()
    assert (fight["defender_losses"], fight["defender_lost"]) == ("10 Drones", 500)
    assert fight["chance_after"] > fight["chance_before"]
    assert "Alice's harassment in the north of Bob's main, from 5:30 to 5:46" in said(
        review, "Turned"
    )


def test_a_raid_gets_no_credit_for_a_battle_that_overlaps_it(replay, dark_templar_game):
    game = dark_templar_game()
    for number in range(12):
        roach = game.born(to_loop("5:00"), 2, "Roach")
        game.die(to_loop("5:44") + 10 * number, roach, (90, 90), killer=1)
    game.write(replay)
    raid, battle = fogline.review(replay).fights.to_dicts()
    assert (raid["kind"], raid["defender_losses"]) == ("harassment", "8 Drones")
    assert battle["defender_losses"] == "12 Roaches and 2 Drones"


def test_a_player_who_loses_while_ahead_is_not_said_to_have_been_beaten(replay, dark_templar_game):
    dark_templar_game(winner=2).write(replay)
    assert said(fogline.review(replay), "Turned").startswith("Alice was ahead when the game ended")


def test_a_hallucination_is_called_one(replay):
    assert "The Colossus that Bob saw at 6:10 was a" in said(fogline.review(replay), "Fooled")


def test_a_game_is_found_by_id_or_inside_a_zip_and_outlives_its_replay(replay, tmp_path):
    with zipfile.ZipFile("pack.zip", "w") as pack:
        pack.write(replay, "final/game.SC2Replay")
    loose, packed = fogline.review(replay), fogline.review("pack.zip/final/game.SC2Replay")
    assert not (tmp_path / "fogline-workspace").exists()
    fogline.ingest("pack.zip")
    stored = fogline.review(loose.game_id)
    assert loose.findings == packed.findings == stored.findings
    assert packed.scene is not None
    assert stored.scene is not None

    (tmp_path / "pack.zip").unlink()
    gone = fogline.review(loose.game_id, to="gone.html")
    assert said(gone, "Missed").startswith("Bob never saw the Dark Shrine")
    html = (tmp_path / "gone.html").read_text("utf-8")
    assert "is no longer there" in html
    assert "<canvas" not in html
    assert 'class="timeline"' in html


def test_a_game_against_the_ai_claims_nothing_about_vision(replay, dark_templar_game):
    dark_templar_game(ai_player=1).write(replay)
    review = fogline.review(replay, to="ai.html")
    assert [finding.topic for finding in review.findings] == ["Played", "Turned"]
    assert "orders are missing" in review.notes[0]


def test_wrong_arguments_are_refused_and_no_replay_is_overwritten(replay, dark_templar_game):
    before = replay.read_bytes()
    with pytest.raises(UsageError, match=r"must end in \.html"):
        fogline.review(replay, to=replay)
    with pytest.raises(UsageError, match="no stored game has that id"):
        fogline.review("abcdefghijkl")
    with pytest.raises(UsageError, match="empty text"):
        fogline.review("")
    dark_templar_game(seed=2).write(replay.with_name("other.SC2Replay"))
    with pytest.raises(UsageError, match="2 replays"):
        fogline.review(replay.parent)
    assert replay.read_bytes() == before


def test_the_command_prints_sentences_or_json(replay, capsys):
    assert main(["review", str(replay)]) == 0
    assert "Missed     Bob never saw the Dark Shrine" in capsys.readouterr().out
    assert main(["review", str(replay), "--json"]) == 0
    review = json.loads(capsys.readouterr().out)
    (shrine,) = (row for row in review["buildings"] if row["piece"] == "DarkShrine")
    assert (shrine["begun_seconds"], shrine["found_seconds"]) == (220, None)


def test_a_review_loads_no_library_for_fitting_or_plotting():
    code = "import sys, fogline.verbs.review, fogline.reporting.review; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"plotly", "sklearn"}.isdisjoint(loaded)


def test_the_natural_is_the_base_that_was_taken_though_a_third_is_nearer():
    players = pl.DataFrame(
        {"player": [1, 2], "name": ["A", "B"], "start_x": [30, 130], "start_y": [30, 130]}
    )
    halls = pl.DataFrame({"player": 1, "x": [40, 60, 30], "y": [36, 30, 57], "loop": [1, 2, 900]})
    geography = Geography.of(players, halls, [(30, 30), (60, 30), (30, 57), (130, 130)])
    assert geography.words((62, 33), 0) == "at A's natural"
    assert geography.words((30, 60), 1000, subject=1) == "at their third base"
    assert geography.words((30, 70), 100) == "in the west of the map, on A's side"


def turn_of(review, chances, *fights):
    """`chances` are Alice's by second, and each fight is given by when it starts and ends."""

    def chance_at(seconds):
        return np.interp(seconds, list(chances), list(chances.values()))

    (fight,) = review.fights.to_dicts()
    rows = [
        fight
        | {"start_seconds": float(start), "chance_before": chance_at(start)}
        | {"end_seconds": float(end), "chance_after": chance_at(end)}
        for start, end in fights
    ]
    own = chance_at(range(0, 425, 5))
    both = review.win_chances.with_columns(probability=np.r_[own, 1 - own])
    (turn,) = turning_findings(replace(review, win_chances=both, fights=pl.DataFrame(rows)))
    return turn


def test_a_game_turns_on_the_fight_whose_gain_was_kept(replay):
    # Alice's first win is larger, but she gives all of it back.
    chances = {100: 0.4, 110: 0.9, 200: 0.9, 210: 0.3, 300: 0.3, 310: 0.7}
    turn = turn_of(fogline.review(replay), chances, (100, 110), (200, 210), (300, 310))
    assert turn.seconds == 300
    assert "their chance of winning rose from 30% to 70%" in turn.text


def test_a_fight_that_left_the_game_open_is_followed_by_how_it_was_won(replay):
    chances = {100: 0.3, 110: 0.45, 200: 0.6, 260: 0.9}
    text = turn_of(fogline.review(replay), chances, (100, 110), (300, 310)).text
    assert text.startswith("The comeback began with")
    assert "Alice was ahead from 3:40 on" in text
    assert "The largest fight after 1:50 was Alice's harassment" in text


def test_the_favourites_fight_is_no_turn_and_its_swings_are_no_lead(replay):
    text = turn_of(fogline.review(replay), {100: 0.65, 120: 0.1, 140: 0.95}, (100, 140)).text
    assert text.startswith("It was decided by")
    assert "had stood at" not in text


def test_the_look_that_found_a_building_is_not_said_to_have_passed_it_by(replay):
    review = fogline.review(replay)
    looks = {"observer": 2, "start_seconds": 270.0, "end_seconds": 285.0, "share": 0.5}
    review = replace(review, looks=pl.DataFrame([looks]))
    shrine = review.buildings.row(by_predicate=pl.col("piece") == "DarkShrine", named=True)
    clue = Clue(shrine, 2, 1, "DarkTemplar", 300, 320, True, None, 3)
    for found_seconds, is_passed_by in ((None, True), (284, False)):
        clues = [replace(clue, found_seconds=found_seconds)]
        missed, _ = scouting_findings(review, clues, review.warnings)
        assert ("did not reach it" in missed.text) == is_passed_by


@pytest.mark.parametrize(
    ("proxy", "match", "is_slip"), [(False, 0.9, True), (True, 0.9, False), (False, 0.3, False)]
)
def test_a_late_step_after_a_proxy_or_in_another_variant_is_no_slip(replay, proxy, match, is_slip):
    review = fogline.review(replay)
    review = replace(review, buildings=review.buildings.with_columns(proxy=proxy))
    step = {"step": "Gateway", "typical": 40, "actual": 90, "behind": 50, "verdict": "late"}
    blocks = pl.DataFrame(schema={"seconds": pl.Float64, "start_seconds": pl.Float64})
    late = Execution(pl.DataFrame([step]), match, "Gateway", pl.DataFrame(), blocks)
    assert bool(execution_findings(review, {2: late})) == is_slip


def test_a_missed_nydus_gets_its_advice(replay):
    game = Game(loops=to_loop("7:00"), races=("Zerg", "Zerg"))
    game.begin(to_loop("4:00"), 1, "NydusNetwork", (21, 21), done=to_loop("4:36"))
    game.begin(to_loop("5:00"), 1, "NydusCanal", (126, 126), done=to_loop("5:14"))
    game.write(replay)
    assert "get vision of your whole main" in said(fogline.review(replay), "Next time")


def test_pieces_are_counted_as_players_say_them():
    counts = {"Colossus": 2, "VoidRay": 2, "Sentry": 3, "DarkTemplar": 4, "SCV": 1, "Roach": 2}
    assert [number_of(count, piece) for piece, count in counts.items()] == [
        *("2 Colossi", "2 Void Rays", "3 Sentries", "4 Dark Templar", "an SCV", "2 Roaches")
    ]


def test_the_fusion_core_of_a_real_game(shared, tmp_path):
    review = fogline.review(shared / "replays/1v1/TvZ/dc8f9fbd1911.SC2Replay", workspace=tmp_path)
    assert "never saw the Fusion Core" in said(review, "Missed")
    assert "began at 3:40, in the south of their main" in said(review, "Missed")
