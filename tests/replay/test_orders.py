"""Order times and supply: on scripted games, and against the game's own statistics."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fogline.replay.melee import MIN_GAME_LOOPS
from fogline.replay.reader import open_replay
from fogline.rules.patches import catalogue_in
from fogline.sources.estimates import estimate_orders
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from replay_writer import Game

VERSION_5_0_4 = (5, 0, 4, 82457)
PROBE, STALKER, BLINK, STIM, ONE_BOOST = 272, 672, 2720, 2240, 224  # Loops, in that version.
NEXUS_ABILITY, TWILIGHT_ABILITY, CHRONO_ABILITY = 175, 237, 706


def read(game, *, vision=False):
    return to_tables([read_game(game.data(), "game", ReadOptions(vision=vision))])


def ordered(game, piece, *, vision=False):
    pieces = read(game, vision=vision)["pieces"].filter(pl.col("ordered_loop") > 0, piece=piece)
    return pieces["ordered_loop"].to_list()


def gather_gas(game, payments):
    """Player 1 gathers 40 gas between samples, and pays these amounts at these loops."""
    for loop in range(160, game.loops + 1, 160):
        bank = loop // 4 - sum(gas for when, gas in payments.items() if when < loop)
        game.stats(loop, 1, VespeneCurrent=bank, VespeneCollectionRate=336)


def with_twilight_council():
    game = Game(version=VERSION_5_0_4)
    game.use(10, 1, NEXUS_ABILITY)
    return game, game.begin(2000, 1, "TwilightCouncil", done=2800)


def test_supply_is_that_of_everything_ordered_before():
    game = Game(version=VERSION_5_0_4)
    for born in (20 + PROBE, 20 + 2 * PROBE - 1):
        game.born(born, 1, "Probe", maker=game.hall_tags[1])
    game.begin(400, 1, "Pylon", done=800)
    game.die(500, game.worker_tags[1][0], killer=2)
    game.begin(850, 1, "Gateway")
    steps = read(game)["pieces"].filter(pl.col("ordered_loop") > 0).sort("ordered_loop")
    assert steps["supply", "ordered_loop", "piece", "order_estimated"].rows() == [
        (12, 20, "Probe", False),
        (13, 292, "Probe", False),
        (14, 400, "Pylon", False),
        (13, 850, "Gateway", False),
    ]


def test_an_egg_and_a_cocoon_date_their_unit_whatever_the_patch():
    game = Game()
    larva = game.born(100, 2, "Larva")
    game.change(1000, larva, "Egg")
    roach = game.born(1111, 2, "Roach", maker=larva)
    game.change(2000, roach, "RavagerCocoon")
    game.begin(2010, 2, "NydusCanal")
    game.change(2100, roach, "Ravager")
    game.begin(2200, 2, "NydusCanal")
    assert (ordered(game, "Roach"), ordered(game, "Ravager")) == ([1000], [2000])
    assert read(game)["pieces"].filter(piece="NydusCanal")["supply"].to_list() == [15, 15]


@pytest.mark.parametrize(("version", "seconds"), [(VERSION_5_0_4, 30), ((5, 0, 14, 93333), 27)])
def test_a_stalker_takes_the_time_of_its_version(version, seconds):
    game = Game(version=version)
    game.born(4000, 1, "Stalker")
    assert round((4000 - ordered(game, "Stalker")[0]) / 22.4) == seconds


def test_the_figures_of_the_newest_versions():
    assert [catalogue_in(build)["Spire"].seconds for build in (93333, 95122)] == [71, 66]
    assert [catalogue_in(build)["Observer"].seconds for build in (82457, 93333)] == [21, 18]


@pytest.mark.parametrize("start", [4000 - STALKER, 4000 - STALKER + ONE_BOOST])
def test_the_resources_in_progress_show_whether_a_unit_was_boosted(start):
    game = Game(version=VERSION_5_0_4)
    game.born(4000, 1, "Stalker")
    for loop in range(160, 8001, 160):
        busy = start < loop <= 4000
        game.stats(
            loop, 1, MineralsUsedInProgressArmy=125 * busy, VespeneUsedInProgressArmy=50 * busy
        )
    assert ordered(game, "Stalker") == [start]


def test_a_reactor_trains_two_at_once():
    game = Game(races=("Terran", "Zerg"))
    barracks = game.begin(900, 1, "Barracks", done=1940)
    for born in (3400, 3450, 3799, 3849):
        game.born(born, 1, "Marine", maker=barracks)
    assert ordered(game, "Marine") == [3000, 3050, 3400, 3450]


@pytest.mark.parametrize("boosts", range(4))
def test_the_gas_that_was_paid_tells_how_often_research_was_boosted(boosts):
    game, _ = with_twilight_council()
    gather_gas(game, {3300: 150})
    game.upgrade(3300 + BLINK - boosts * ONE_BOOST, 1, "BlinkTech")
    assert ordered(game, "BlinkTech") == [3300]


def test_a_recorded_boost_that_outlasts_the_research_counts_in_part():
    game, council = with_twilight_council()
    gather_gas(game, {3205: 150})
    # In its last 200 loops the research does the work of 300.
    game.use(3205 + BLINK - 300, 1, CHRONO_ABILITY, on=council)
    game.upgrade(3205 + BLINK - 100, 1, "BlinkTech")
    assert ordered(game, "BlinkTech", vision=True) == [3205]


def test_research_that_an_unknown_patch_has_shortened_is_dated_by_its_payment():
    game = Game(races=("Terran", "Zerg"))
    gather_gas(game, {3300: 100})
    game.upgrade(3300 + STIM - 600, 1, "Stimpack")
    assert ordered(game, "Stimpack") == [pytest.approx(3300, abs=80)]


def test_queued_research_begins_when_the_one_before_it_ends():
    game, _ = with_twilight_council()
    gather_gas(game, {2900: 150, 4500: 100})
    game.upgrade(2900 + BLINK, 1, "BlinkTech")
    game.upgrade(2900 + BLINK + 2240 - 1, 1, "Charge")
    assert ordered(game, "Charge") == [2900 + BLINK]


def test_unfinished_research_has_an_order_and_is_never_controlled():
    game, _ = with_twilight_council()
    gather_gas(game, {3000: 100, 3500: -100, 7000: 150})
    for loop, command in ((3000, 0), (4000, 2), (7000, 1)):  # The game refuses the second.
        game.use(loop, 1, TWILIGHT_ABILITY, command)
    research = read(game, vision=True)["pieces"].filter(kind="upgrade")
    assert research[
        "piece", "ordered_loop", "start_loop", "done_loop", "end_loop", "fate"
    ].rows() == [
        ("Charge", 3000, None, None, 3520, "cancelled"),
        ("BlinkTech", 7000, None, None, None, None),
    ]


def test_an_estimate_is_marked_and_leaves_what_was_seen_to_begin():
    game = Game(races=("Terran", "Zerg"), version=VERSION_5_0_4)
    game.begin(400, 1, "SupplyDepot", done=880)
    hellion = game.born(3000, 1, "Hellion")
    game.change(4000, hellion, "HellionTank")
    game.upgrade(7000, 1, "Stimpack")
    tables = read(game)
    released = tables["pieces"].drop("ordered_loop", "supply", "order_estimated")
    estimated = estimate_orders(released, tables["games"]).filter(pl.col("start_loop") > 0)
    assert estimated["piece", "ordered_loop", "supply", "order_estimated"].rows() == [
        ("SupplyDepot", 400, 12, False),
        ("Hellion", 2520, 12, True),
        ("HellionTank", 4000, 14, False),
        ("Stimpack", 7000 - STIM, 14, True),
    ]
    as_table = estimate_orders(released, tables["games"].with_columns(source=pl.lit("table")))
    assert as_table["ordered_loop"].equals(as_table["start_loop"])
    assert as_table["supply"].is_null().all()


@pytest.mark.parametrize("matchup", ["PvP", "TvT", "ZvZ"])
def test_supply_matches_the_games_own_figure(shared, matchup):
    agreements = []
    for path in sorted(Path(shared, "replays/1v1", matchup).glob("[0-3]*"))[:25]:
        if open_replay(path.read_bytes()).header.loops < MIN_GAME_LOOPS:
            continue
        tables = to_tables([read_game(path.read_bytes(), "", ReadOptions(vision=False))])
        facts = catalogue_in(tables["games"]["base_build"].item())
        for (player,), samples in (
            tables["economy"].filter(pl.col("loop") <= 6720).group_by("player")
        ):
            loops, supply = samples["loop"].to_numpy(), np.zeros(samples.height)
            own = tables["pieces"].filter(pl.col("ordered_loop") < 6720, player=player)
            for name, order, start, end in own[
                "piece", "ordered_loop", "start_loop", "end_loop"
            ].rows():
                taken = np.where(start < loops, facts[name].supply, facts[name].added_supply)
                supply += taken * (order < loops) * (loops <= (end or 10**9))
            agreements += (supply == samples["supply_used"].to_numpy()).tolist()
    assert len(agreements) > 1000
    assert np.mean(agreements) >= 0.97
