"""Units go where they are told, at the game's speeds, and evidence corrects them."""

import pytest

from fogline.replay import commands, tracker
from vision.scenario import ATTACK, MOVE

PROBE_SPEED = 2.8125 / 16
SPELL = 300


def near(x, y, cells=1.5):
    return pytest.approx((x, y), abs=cells)


def test_a_unit_walks_at_its_speed_and_stops_at_its_goal(game):
    probe = game.born("Probe", 1, (60, 60))
    game.order([probe], 100, (120, 60))
    assert game.place(probe, 96) == near(60.5, 60.5, 0)
    assert game.place(probe, 300) == near(60.5 + 200 * PROBE_SPEED, 60.5)
    assert game.place(probe, 1000) == near(120, 60, 0.01)


def test_queued_orders_wait_their_turn_and_others_replace_them(game):
    probe = game.born("Probe", 1, (60, 60))
    game.order([probe], 8, (90, 60))
    game.order([probe], 16, (90, 120), queued=True)
    game.order([probe], 24, (20, 120), queued=True)
    game.order([probe], 400, ability=MOVE - 2, command=0)
    assert game.place(probe, 100)[1] == pytest.approx(60, abs=1)
    assert game.place(probe, 1500) == near(90, 30 + 392 * PROBE_SPEED, 3)


def test_a_repeated_order_takes_the_updated_target(game):
    probe = game.born("Probe", 1, (60, 60))
    game.order([probe], 8, (90, 60))
    game.command(1, commands.NEW_POINT, 20, x=60 * 4096, y=90 * 4096, z=40960)
    game.command(1, commands.REPEAT, 20, action=1)
    assert game.place(probe, 1000) == near(60, 90)


@pytest.mark.parametrize(
    ("mask", "listed", "moved"),
    [
        (commands.KEEP_ALL, [], [False, True, True]),
        (commands.REMOVE_LISTED, [1], [False, False, True]),
        (commands.REMOVE_BITS, [2], [False, True, False]),
        (commands.KEEP_LISTED, [0, 1], [False, True, False]),
    ],
)
def test_masks_count_places_in_tag_order_with_the_dead(game, mask, listed, moved):
    dead, *living = units = [game.born("Zealot", 1, (60, 60)) for _ in range(3)]
    game.hotkey(units[::-1], 8)
    game.dies(dead, 50, (60, 60))
    game.command(1, commands.SELECT, 100, listed, group=commands.SELECTION, mask=mask)
    game.command(1, commands.ORDER, 100, flags=0, x=100 * 4096, y=60 * 4096, z=40960)
    assert [False, *(game.place(unit, 1000)[0] > 90 for unit in living)] == moved


def test_a_recall_filters_the_selection_but_not_the_group(game):
    first, second = (game.born("Zealot", 1, (60, 60)) for _ in range(2))
    game.hotkey([first, second], 8)
    for loop, listed, y in ((20, [0], 100), (600, [], 20)):
        recall = {"group": 1, "action": commands.RECALL, "mask": commands.REMOVE_LISTED}
        game.command(1, commands.GROUP, loop, listed, **recall)
        game.command(1, commands.ORDER, loop, flags=0, x=60 * 4096, y=y * 4096, z=40960)
    assert [game.place(unit, 590)[1] > 90 for unit in (first, second)] == [False, True]
    assert [game.place(unit, 1900)[1] < 30 for unit in (first, second)] == [True, True]


def test_new_units_go_to_the_rally_of_their_building_or_their_egg(game):
    hatchery = game.born("Hatchery", 1, (60, 60))
    eggs = [game.born("Larva", 1, (60, 57), by=hatchery) for _ in range(2)]
    game.order([hatchery], 8, (80, 60))
    game.order([eggs[1]], 8, (60, 90))
    roaches = [game.born("Roach", 1, (60, 57), 100, by=egg) for egg in eggs]
    assert [game.place(roach, 1000) for roach in roaches] == [near(80, 60), near(60, 90)]


def test_upgrades_make_units_faster(game):
    zergling = game.born("Zergling", 1, (20, 100))
    game.event(tracker.UPGRADE, 8, name="zerglingmovementspeed", player=1, number=1)
    game.order([zergling], 100, (200, 100))
    assert game.place(zergling, 300) == near(20.5 + 200 * 4.7 / 16, 100, 3)


@pytest.mark.parametrize("researched", [True, False])
def test_an_ability_is_known_by_its_casters_whatever_its_id(game, researched):
    stalker, zealot = game.born("Stalker", 1, (60, 60)), game.born("Zealot", 1, (60, 60))
    if researched:
        game.event(tracker.UPGRADE, 8, name="BlinkTech", player=1, number=1)
    game.order([stalker, zealot], 100, (100, 60.5), ability=SPELL, command=0)
    assert game.place(stalker, 104) == near(60.5 + 8 * researched, 60.5, 0.1)
    assert game.place(zealot, 1000) == near(60.5, 60.5, 0.1)


def test_only_the_nearest_worker_goes_to_build(game):
    far, close = game.born("Probe", 1, (60, 60)), game.born("Probe", 1, (80, 60))
    game.order([far, close], 8, (100, 60), ability=SPELL, command=0)
    assert [game.place(far, 900), game.place(close, 900)] == [near(60, 60), near(99, 60)]


def test_cargo_rides_unseen_until_it_is_unloaded(game):
    prism, zealot = game.born("WarpPrism", 1, (60, 170)), game.born("Zealot", 1, (58, 170))
    game.order([zealot], 8, (60.5, 170.5), on=prism)
    game.order([prism], 100, (165, 170))
    game.order([prism], 1000, (164, 172), ability=SPELL, command=2)
    assert game.seen(prism)[0][0] < 700
    assert game.seen(zealot)[0][0] == pytest.approx(1020, abs=24)
    assert game.place(zealot, 1500) == near(164, 172)


def test_a_nydus_network_lets_units_out_at_another_end(game):
    network, worm = game.born("NydusNetwork", 1, (60, 60)), game.born("NydusCanal", 1, (150, 90))
    roach = game.born("Roach", 1, (55, 60))
    game.order([roach], 8, (60.5, 60.5), on=network)
    game.order([worm], 200, ability=SPELL, command=1)
    assert game.place(roach, 240) == near(150, 90)


@pytest.mark.parametrize(("lifetime", "end"), [(160, (90, 60)), (120, (60, 60))])
def test_an_adept_follows_its_shade_unless_it_is_cancelled(game, lifetime, end):
    adept = game.born("Adept", 1, (60, 60))
    game.dies(game.born("AdeptPhaseShift", 1, (60, 60), 100, by=adept), 100 + lifetime, (90, 60))
    assert [game.place(adept, 200), game.place(adept, 300)] == [near(60, 60), near(*end)]


@pytest.mark.parametrize(("enemy", "halts"), [("Immortal", True), ("Overlord", False)])
def test_an_attack_move_halts_at_an_enemy_that_it_can_hit(game, enemy, halts):
    target = game.born(enemy, 2, (100, 60))
    attacker, mover = (game.born("Roach", 1, (60, 60)) for _ in range(2))
    game.order([attacker], 8, (140, 60), ability=ATTACK, command=0)
    game.order([mover], 8, (140, 60))
    game.fights(target, 480, (100, 60))
    game.fights(attacker, 480, (95, 60) if halts else (124, 60))
    assert (game.place(attacker, 400)[0] < 100) == halts
    assert game.place(mover, 400)[0] > 110


def test_an_attack_move_passes_an_enemy_if_the_tracker_lists_no_fight(game):
    game.born("Immortal", 2, (100, 66))
    attacker = game.born("Roach", 1, (60, 60))
    game.order([attacker], 8, (140, 60), ability=ATTACK, command=0)
    assert game.place(attacker, 700) == near(140, 60)


def test_a_later_position_corrects_the_path_that_led_to_it(game):
    probe = game.born("Probe", 1, (20, 100))
    game.order([probe], 8, (200, 100))
    game.dies(probe, 408, (90, 112))
    assert 100.5 < game.place(probe, 200)[1] < game.place(probe, 380)[1] < 112.5
    assert game.place(probe, 380) == near(86, 111, 2.5)


def test_a_killer_was_in_range_of_its_victim(game):
    stalker, victim = game.born("Stalker", 1, (60, 60)), game.born("Probe", 2, (100, 60))
    game.dies(victim, 800, (100, 60), killer=stalker)
    assert 92 < game.place(stalker, 800)[0] < 100


@pytest.mark.parametrize(("tap_loops", "x"), [(3, 66), (40, 60.5)])
def test_a_double_tap_centres_the_camera_on_the_group(game, tap_loops, x):
    probe = game.born("Probe", 1, (60, 60))
    game.hotkey([probe], 400)
    game.look(1, 400 + tap_loops, (66, 60.5 - 1.75))
    assert game.place(probe, 500) == near(x, 60.5, 0.1)


def test_a_unit_that_is_selected_by_hand_is_on_screen(game):
    probe = game.born("Probe", 1, (60, 60))
    game.look(1, 900, (90, 60))
    game.command(1, commands.SELECT, 1000, added=[probe], group=commands.SELECTION, mask=0)
    assert 77 <= game.place(probe, 1000)[0] <= 103


def test_a_bots_selections_say_nothing_of_where_its_units_are(game):
    probe = game.born("Probe", 1, (60, 60))
    game.order([probe], 8, (60.5, 60.5), flags=commands.FROM_API)
    game.look(1, 900, (90, 60))
    game.command(1, commands.SELECT, 1000, added=[probe], group=commands.SELECTION, mask=0)
    assert game.place(probe, 1000) == near(60.5, 60.5, 0.1)


def test_a_withheld_click_does_not_let_the_attacker_follow_its_target(game):
    zealot, probe = game.born("Zealot", 1, (60, 100)), game.born("Probe", 2, (100, 100))
    game.order([probe], 8, (100, 150))
    game.order([zealot], 16, (100.5, 101), on=probe)
    assert game.place(zealot, 1500)[1] > 140
    assert game.place(zealot, 1500, ignore_clicks=True) == near(100, 101, 3)


def test_a_shade_goes_where_it_is_aimed_in_the_loop_of_its_birth(game):
    adept = game.born("Adept", 1, (60, 60))
    game.order([adept], 100, (80, 60), ability=SPELL, command=0)
    shade = game.born("AdeptPhaseShift", 1, (60, 60), 100, by=adept)
    assert game.place(shade, 240) == near(80, 60)


def test_a_unit_that_turns_up_far_from_an_old_goal_does_not_walk_back(game):
    zealot = game.born("Zealot", 1, (60, 60))
    game.order([zealot], 8, (70, 60))
    game.fights(zealot, 960, (100, 60))
    assert game.place(zealot, 1900) == near(100, 60)


def survey_plateau(game):
    """High ground from x = 100 on, with one ramp, at y = 120. Clicks tell every height."""
    surveyor = game.born("Overlord", 2, (200, 200))
    for x in range(81, 122, 2):
        for y in range(41, 160, 2):
            rise = min(max((x - 95) / 4, 0), 2) if 117 <= y <= 123 else 2 * (x > 100)
            game.order([surveyor], 0, (x, y), height=10 + rise)


@pytest.mark.parametrize(("name", "takes_ramp"), [("Probe", True), ("Observer", False)])
def test_a_ground_unit_goes_round_by_the_ramp(game, name, takes_ramp):
    survey_plateau(game)
    scout = game.born(name, 1, (88, 110))
    game.order([scout], 8, (112, 110), height=12)
    furthest = max(game.place(scout, loop)[1] for loop in range(40, 160, 24))
    assert (furthest > 114) == takes_ramp
    assert game.place(scout, 600) == near(112, 110)


def test_a_wall_at_a_ramp_holds_a_unit_up_unless_it_is_lowered(game):
    survey_plateau(game)
    depots = [game.born("SupplyDepot", 2, (104, y)) for y in (118, 120, 122)]
    scout = game.born("Probe", 1, (96, 120))
    game.order([scout], 8, (120, 120), height=12)
    held = game.place(scout, 96)[0]
    for depot in depots:
        game.event(tracker.TYPE_CHANGE, 1, depot, "SupplyDepotLowered")
    assert held < game.place(scout, 96)[0] - 0.5


def test_an_army_goes_round_by_the_ramp_but_a_reaper_jumps_the_cliff(game):
    survey_plateau(game)
    reaper, *marines = (game.born(name, 1, (88, 110)) for name in ["Reaper", *["Marine"] * 5])
    game.order([reaper, *marines], 8, (112, 110), height=12)
    assert game.place(reaper, 80)[1] < 112 < game.place(marines[0], 80)[1]


def select_by_hand(game, unit, loop):
    game.command(1, commands.SELECT, loop, added=[unit], group=commands.SELECTION, mask=0)


def test_stealing_for_a_control_group_says_nothing_of_where_units_are(game):
    probe = game.born("Probe", 1, (60, 60))
    game.look(1, 900, (90, 60))
    game.command(1, commands.GROUP, 1000, group=2, action=commands.STEAL_SET, mask=0)
    game.command(1, commands.GROUP, 1000, group=3, action=commands.RECALL, mask=0)
    select_by_hand(game, probe, 1000)
    assert game.place(probe, 1000) == near(60.5, 60.5, 0.1)


def test_a_unit_that_is_selected_anew_as_it_morphs_need_not_be_on_screen(game):
    viking = game.born("VikingFighter", 1, (60, 60))
    game.look(1, 900, (90, 60))
    game.event(tracker.TYPE_CHANGE, 996, viking, "VikingAssault")
    select_by_hand(game, viking, 1000)
    assert game.place(viking, 1000) == near(60.5, 60.5, 0.1)


def test_a_selection_in_the_loop_of_a_camera_jump_may_be_of_the_earlier_screen(game):
    probe = game.born("Probe", 1, (60, 60))
    game.look(1, 900, (60, 60))
    game.look(1, 1000, (90, 60))
    select_by_hand(game, probe, 1000)
    assert game.place(probe, 1000) == near(60.5, 60.5, 0.1)


def test_an_overseer_that_is_selected_with_the_whole_army_need_not_be_on_screen(game):
    overseer = game.born("Overlord", 1, (60, 60))
    game.event(tracker.TYPE_CHANGE, 100, overseer, "Overseer")
    game.look(1, 900, (80, 60))
    select_by_hand(game, overseer, 1000)
    assert game.place(overseer, 1000) == near(60.5, 60.5, 0.1)


def test_a_tank_that_sieges_on_its_way_does_not_go_on_afterwards(game):
    tank = game.born("SiegeTank", 1, (60, 60))
    game.order([tank], 8, (160, 60))
    game.event(tracker.TYPE_CHANGE, 100, tank, "SiegeTankSieged")
    game.event(tracker.TYPE_CHANGE, 150, tank, "SiegeTank")
    assert game.place(tank, 1000) == near(60.5 + 92 * 2.25 / 16, 60)


def test_a_queen_stays_at_her_hatchery_whatever_its_rally(game):
    hatchery = game.born("Hatchery", 1, (60, 60))
    game.order([hatchery], 8, (80, 60))
    assert game.place(game.born("Queen", 1, (60, 57), 100, by=hatchery), 1000) == near(60, 57)


@pytest.mark.parametrize(("name", "gap"), [("Stalker", 9.25), ("Phoenix", 3.25)])
def test_a_unit_sent_at_a_building_halts_in_range_if_it_can_hit_it(game, name, gap):
    unit = game.born(name, 1, (130, 170))
    game.order([unit], 8, (170.5, 170.5), on=game.bases[2])
    assert game.place(unit, 1000) == near(170.5 - gap, 170.5, 0.5)


def test_a_ranged_unit_sent_to_a_watchtower_walks_up_to_it(game):
    tower, marine = game.born("XelNagaTower", 0, (100, 100)), game.born("Marine", 1, (80, 100))
    game.order([marine], 8, (100, 100), on=tower)
    assert game.place(marine, 1000) == near(100, 100)


def test_a_unit_that_takes_an_order_is_not_aboard(game):
    bunker, scv = game.born("Bunker", 1, (60, 60)), game.born("SCV", 1, (57, 60))
    game.order([scv], 8, (60.5, 60.5), on=bunker)
    game.order([scv], 200, (90, 60))
    assert game.place(scv, 1000) == near(90, 60)
