"""Who sees what, given where everything is."""

import numpy as np
import pytest

from fogline.replay import tracker
from fogline.rules.bodies import NOTHING, SCAN_LOOPS, form_of
from fogline.rules.pieces import PIECES
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import FRAME_LOOPS
from vision_scoring import score_clicks

SPELL = 300


def spans(*stretches):
    """To within a frame."""
    return [pytest.approx(stretch, abs=FRAME_LOOPS) for stretch in stretches]


def test_every_unit_and_building_has_a_body():
    on_map = [name for name, piece in PIECES.items() if piece.kind != "upgrade"]
    assert [name for name in on_map if form_of(name) == NOTHING] == []


def test_each_unit_sees_as_far_as_its_own_sight(game):
    stalker, probe = game.born("Stalker", 1, (100, 100)), game.born("Probe", 2, (110, 100))
    assert (game.seen(probe), game.seen(stalker)) == (spans((0, 2001)), [])
    assert game.table()["observer"].to_list() == [1]


@pytest.mark.parametrize(("x", "is_seen"), [(160, True), (159, False)])
def test_a_building_is_seen_by_its_nearest_cell(game, x, is_seen):
    game.born("Probe", 1, (x, 170))
    assert bool(game.seen(game.bases[2])) == is_seen


@pytest.mark.parametrize(("watcher", "sees_up"), [("Stalker", False), ("Phoenix", True)])
def test_high_ground_is_hidden_from_below(game, watcher, sees_up):
    below, above = game.born(watcher, 1, (100, 100)), game.born("Stalker", 2, (108, 100))
    game.order([below], 8, (100.5, 100.5), height=10)
    game.order([above], 8, (108.5, 100.5), height=12)
    assert game.seen(below)
    assert bool(game.seen(above)) == sees_up


def test_cloaked_units_need_a_finished_detector(game):
    game.born("Stalker", 1, (100, 100))
    templar = game.born("DarkTemplar", 2, (103, 100))
    game.event(tracker.DONE, 800, game.born("PhotonCannon", 1, (101, 101), 100, kind=tracker.INIT))
    assert game.seen(templar) == spans((800, 2001))


def test_burrowing_hides_a_unit_once_it_is_under_the_ground(game):
    game.born("Stalker", 1, (100, 100))
    roach = game.born("Roach", 2, (103, 100))
    game.event(tracker.TYPE_CHANGE, 400, roach, "RoachBurrowed")
    game.event(tracker.TYPE_CHANGE, 800, roach, "Roach")
    assert game.seen(roach) == spans((0, 416), (800, 2001))


def test_a_scan_reveals_and_detects_but_a_mule_does_not(game):
    orbital, minerals = (
        game.born("OrbitalCommand", 1, (60, 60)),
        game.born("MineralField", 0, (66, 60)),
    )
    observer = game.born("Observer", 2, (120, 100))
    game.order([orbital], 100, (66, 60.5), on=minerals, ability=SPELL, command=0)
    game.order([orbital], 200, (120, 110), ability=SPELL, command=0)
    game.order([orbital], 800, (120, 110), ability=SPELL + 1, command=0)
    assert game.seen(observer) == [pytest.approx((800, 800 + SCAN_LOOPS), abs=16)]


@pytest.mark.parametrize(("holder", "is_seen"), [("Zergling", True), ("Overlord", False)])
def test_a_watchtower_serves_a_ground_unit_beside_it(game, holder, is_seen):
    game.born("XelNagaTower", 0, (100, 100))
    game.born(holder, 1, (98, 100))
    assert bool(game.seen(game.born("Probe", 2, (120, 100)))) == is_seen


def test_only_a_death_in_sight_is_known(game):
    game.born("Stalker", 1, (100, 100))
    stays, leaves = (game.born("Probe", 2, (104, 100)) for _ in range(2))
    game.order([leaves], 8, (140, 100))
    game.dies(stays, 1003, (104, 100))
    game.dies(leaves, 1003, (140, 100))
    rows = game.table().filter(observer=1).sort("tag")
    assert rows["died"].to_list() == [1, 0]
    assert rows["end_loop"][0] == 1003


def test_a_morph_in_sight_ends_one_stretch_and_begins_another(game):
    game.born("Overlord", 1, (100, 100))
    game.event(tracker.TYPE_CHANGE, 800, game.born("Hatchery", 2, (108, 100)), "Lair")
    rows = game.table().filter(observer=1).select("piece", "died", "x", "y").rows()
    assert rows == [("Hatchery", 1, 108, 100), ("Lair", 0, 108, 100)]


def test_progress_does_not_depend_on_when_the_building_is_finished(game):
    gateway = game.born("Gateway", 2, (108, 100), 100, kind=tracker.INIT)
    game.event(tracker.DONE, 1900, gateway)
    game.born("Probe", 1, (100, 100), 100 + round(23 * 22.4))
    assert game.table().filter(tag=gateway)["progress"].to_list() == [pytest.approx(0.5, abs=0.01)]


def test_a_hallucination_sees_and_passes_for_real(game):
    game.names.append("HallucinationPhoenix")
    game.born("Phoenix", 1, (165, 165), 100, ability=len(game.names) - 1)
    assert game.recording().lives["hallucinated"].sum() == 1
    assert sorted(game.table().select("observer", "piece").rows()) == [(1, "Nexus"), (2, "Phoenix")]


def test_the_camera_view_needs_the_screen_and_keeps_pictures_of_buildings(game):
    scout, probe = game.born("Probe", 1, (164, 170)), game.born("Probe", 2, (166, 170))
    game.order([scout], 400, (100, 170))
    for loop, place in ((200, (170, 170)), (304, (30, 30)), (1200, (170, 170))):
        game.look(1, loop, place)
    assert game.seen(probe, "camera_sightings") == spans((200, 304))
    assert game.seen(game.bases[2], "camera_sightings") == spans((200, 304), (1200, 2001))
    game.dies(game.bases[2], 1500, (170, 170))
    assert game.table("camera_sightings")["died"].sum() == 0


def test_base_visits_find_expansions_by_their_resources(game):
    for x, y in [(-7, 0), (-7, 2), (-7, -2), (-6, 4), (-6, -4), (0, 7), (0, -7)]:
        game.born("MineralField", 0, (130 + x, 170 + y))
    game.order([game.born("Observer", 1, (100, 170))], 8, (150, 170))
    visits = game.table("base_visits").filter(observer=1)
    assert visits["spot"].to_list() == [9, 5]
    np.testing.assert_allclose(reconstruct(game.recording()).bases.sites, [(130, 170)], atol=1.5)


def test_a_click_is_evidence_unless_it_is_withheld(game):
    zealot, probe = game.born("Zealot", 1, (60, 60)), game.born("Probe", 2, (150, 100))
    game.order([zealot], 1990, (120, 100), on=probe)
    assert [start <= 1990 < end for start, end in game.seen(probe)] == [True]
    assert game.place(probe, 1990) == pytest.approx((120, 100))
    assert game.seen(probe, ignore_clicks=True) == []
    assert game.place(probe, 1990, ignore_clicks=True) == (150.5, 100.5)


def test_scoring_counts_a_target_once_in_five_seconds(game):
    scout, probe = game.born("Observer", 1, (100, 100)), game.born("Probe", 2, (104, 100))
    for loop in (100, 150, 300):
        game.order([scout], loop, (104.5, 103.5), on=probe)
    game.order([scout], 400, (170.5, 170.5), on=game.bases[2], live=False)
    game.order([scout], 1900, (170.5, 170.5), on=game.bases[2], live=False)
    scores = score_clicks(reconstruct(game.recording(), ignore_clicks=True))
    assert scores.select("label", "in_sight", "error").rows() == [
        *[("unit", True, 3)] * 2,
        ("fogged building", False, 0),
        ("fogged building", True, 0),
    ]


def test_a_cut_recording_uses_no_later_event(game):
    scout = game.born("Probe", 1, (100, 100))
    game.born("Pylon", 2, (130, 112))
    game.order([scout], 8, (200, 100))
    before = game.table(end=200)
    game.dies(scout, 201, (132, 110))
    assert game.table(end=200).equals(before)
    assert before.is_empty()
    assert game.table(end=400)["start_loop"].min() < 200


@pytest.mark.parametrize(
    ("killer", "is_seen"), [("Zealot", True), ("DarkTemplar", False), ("WidowMineBurrowed", True)]
)
def test_a_kill_shows_the_killer_unless_it_stays_cloaked(game, killer, is_seen):
    attacker, victim = game.born(killer, 2, (101, 100)), game.born("Probe", 1, (100, 100))
    game.dies(victim, 800, (100, 100), killer=attacker)
    assert any(start <= 800 < end for start, end in game.seen(attacker)) == is_seen


@pytest.mark.parametrize(("killer", "is_seen"), [("Marine", True), ("SiegeTankSieged", False)])
def test_splash_kills_a_cloaked_unit_without_showing_it(game, killer, is_seen):
    templar = game.born("DarkTemplar", 2, (104, 100))
    game.dies(templar, 800, (104, 100), killer=game.born(killer, 1, (100, 100)))
    assert bool(game.seen(templar)) == is_seen


@pytest.mark.parametrize(("base_build", "is_seen"), [(80949, False), (93333, True)])
def test_sight_is_that_of_the_games_version(game, base_build, is_seen):
    game.base_build = base_build
    game.born("Pylon", 1, (100, 100))
    assert bool(game.seen(game.born("Gateway", 2, (111, 103)))) == is_seen


def test_revelation_shows_a_cloaked_unit_for_its_time_wherever_it_goes(game):
    game.base_build = 93333
    oracle, templar = game.born("Oracle", 1, (90, 100)), game.born("DarkTemplar", 2, (100, 100))
    game.order([oracle], 400, (100, 100), ability=SPELL, command=0)
    game.order([templar], 420, (200, 100))
    assert game.seen(templar) == [pytest.approx((400, 400 + 20 * 22.4), abs=24)]


def test_confidence_falls_towards_the_edge_of_sight_and_only_proof_is_certain(game):
    stalker = game.born("Stalker", 1, (100, 100))
    clicked, close, far = (
        game.born("Gateway", 2, at) for at in ((100, 94), (104, 100), (100, 111))
    )
    game.order([stalker], 400, (100.5, 94.5), on=clicked)
    confidence = dict(game.table().filter(observer=1).select("tag", "confidence").rows())
    assert confidence[clicked] == 1 > confidence[close] > 0.9 > confidence[far] >= 0.5


def test_a_unit_that_walked_far_unconfirmed_is_a_poorer_witness(game):
    fresh, stale = game.born("Probe", 1, (100, 60)), game.born("Probe", 1, (10, 120))
    game.order([stale], 8, (100.5, 120.5))
    game.dies(fresh, 8, (100, 60))
    pylons = [game.born("Pylon", 2, (107, y)) for y in (60, 120)]
    first, second = (game.table().filter(tag=tag)["confidence"].max() for tag in pylons)
    assert first > second


def test_a_clicked_snapshot_shows_that_the_scout_had_not_arrived(game):
    scout, nexus = game.born("Probe", 1, (100, 170)), game.bases[2]
    game.order([scout], 8, (165, 170.5))
    click = game.seen(nexus)[0][0] + 8
    game.order([scout], click, (170.5, 170.5), on=nexus, live=False)
    assert game.seen(nexus, ignore_clicks=True)[0][0] < click < game.seen(nexus)[0][0]


@pytest.mark.parametrize(("killer", "shown_until"), [("VikingFighter", 848), ("Thor", 816)])
def test_a_flyer_that_kills_from_the_fog_stays_shown_for_a_while(game, killer, shown_until):
    attacker, victim = game.born(killer, 2, (108, 100)), game.born("Phoenix", 1, (100, 100))
    game.dies(victim, 800, (100, 100), killer=attacker)
    assert game.seen(attacker)[-1][1] == pytest.approx(shown_until, abs=FRAME_LOOPS)
