"""The game's statistics, supply blocks and fights."""

import polars as pl
import pytest
import sc2reader

from fogline.features.economy import supply_blocks
from fogline.features.fights import first_attacks
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import FIGHT_KINDS, GameSet
from replay_writer import STARTS, Game
from simulated import simulate

FOOD = 4096
MIDDLE = tuple((first + second) // 2 for first, second in zip(*STARTS[:2], strict=True))


def read(data):
    return GameSet.of(to_tables([read_game(data, "game", ReadOptions(vision=False))]))


def fights(game, *columns):
    return read(game.data()).scan("fights").collect()[columns].rows()


def test_the_economy_is_what_sc2reader_reads(shared):
    path = min((shared / "replays/1v1/TvZ").iterdir())
    theirs = {
        (event.pid, event.frame): (
            *(event.food_used, min(event.food_made, 200), event.workers_active_count),
            *(event.minerals_current, event.vespene_current),
            *(event.minerals_collection_rate, event.vespene_collection_rate),
            event.minerals_used_active_forces + event.vespene_used_active_forces,
            event.minerals_lost_army + event.vespene_lost_army,
            event.minerals_lost_economy + event.vespene_lost_economy,
            event.minerals_lost_technology + event.vespene_lost_technology,
        )
        for event in reversed(sc2reader.load_replay(str(path), load_level=3).tracker_events)
        if event.name == "PlayerStatsEvent"
    }
    ours = read(path.read_bytes()).scan("economy").drop("game_id").collect().rows()
    assert {row[:2]: row[2:] for row in ours} == theirs


def test_a_supply_block_needs_a_full_cap_that_holds_and_minerals_to_spend():
    game = Game(loops=1920)
    samples = [
        *[(15, 15, 50), (15, 15, 50), (16, 23, 50)],  # The last worker is still in training.
        *[(23, 23, 60), (23, 23, 200), (23, 23, 300)],  # A block.
        *[(31, 31, 90), (39, 39, 70)],  # Each new cap is filled at once.
        *[(47, 47, 10), (47, 47, 20)],  # There is nothing to spend.
        *[(200, 200, 900), (200, 208, 900)],
    ]
    for number, (used, cap, minerals) in enumerate(samples, 1):
        game.stats(
            160 * number, 1, FoodUsed=used * FOOD, FoodMade=cap * FOOD, MineralsCurrent=minerals
        )
    assert supply_blocks(read(game.data())).drop("game_id").rows() == [(1, 560, 1040, 23)]


def test_an_oracle_among_the_workers_is_harassment_and_an_army_there_is_a_push():
    game = Game()
    oracle = game.born(4000, 1, "Oracle")
    for number, drone in enumerate(game.worker_tags[2][:3]):
        game.die(4500 + 30 * number, drone, STARTS[1], killer=1, by=oracle)
    stalkers = [game.born(6000, 1, "Stalker") for _ in range(6)]
    for number, stalker in enumerate(stalkers):
        game.die(7000 + number, game.born(6000, 2, "Roach"), STARTS[1], killer=1, by=stalker)
    game.die(7100, stalkers[0], STARTS[1], killer=2)
    losses = ("attacker_army_lost", "defender_army_lost", "defender_workers_lost")
    assert fights(game, "start_loop", "end_loop", "kind", "attacker", *losses) == [
        (4500, 4560, "harassment", 1, 0, 0, 3),
        (7000, 7100, "push", 1, 175, 600, 0),
    ]
    assert first_attacks(read(game.data())).drop("game_id").rows() == [
        (1, "harassment", 4500),
        (1, "push", 7000),
    ]


@pytest.mark.parametrize(
    ("killer", "roaches", "kind"),
    [("Stalker", 2, "harassment"), ("Stalker", 10, "push"), ("Oracle", 20, "battle")],
)
def test_an_attack_that_destroys_an_army_is_no_harassment(killer, roaches, kind):
    game = Game()
    unit = game.born(6000, 1, killer)
    victims = [*game.worker_tags[2][:3], *(game.born(6000, 2, "Roach") for _ in range(roaches))]
    for number, victim in enumerate(victims):
        game.die(7000 + number, victim, STARTS[1], killer=1, by=unit)
    assert fights(game, "kind") == [(kind,)]


def test_fights_in_two_places_at_once_are_two_and_each_has_its_attacker():
    game = Game()
    for number in range(2):
        game.die(5000 + number, game.worker_tags[1][number], STARTS[0], killer=2)
    for number in range(6):
        game.die(5000 + number, game.born(4000, 1, "Stalker"), (MIDDLE[0] + 5, MIDDLE[1]), killer=2)
    assert sorted(fights(game, "kind", "attacker")) == [("battle", 1), ("harassment", 2)]


def test_a_cannon_rush_is_a_push_although_its_builder_has_buildings_there():
    game = Game()
    game.begin(1000, 1, "Gateway", STARTS[1], done=2040)
    cannon = game.begin(2000, 1, "PhotonCannon", STARTS[1], done=2640)
    game.die(3500, game.hall_tags[2], STARTS[1], killer=1, by=cannon)
    assert fights(game, "kind", "attacker", "defender_buildings_lost") == [("push", 1, 1)]


def test_what_dies_without_the_enemy_is_no_fight():
    game = Game()
    game.die(595, game.begin(575, 2, "Extractor"), killer=2)
    game.die(3000, game.begin(1000, 1, "Pylon", done=1400), killer=1)
    assert fights(game, "kind") == []


def test_a_simulated_games_economy_and_fights_agree_with_its_pieces():
    games = simulate(12)
    pieces, economy, fought = (
        games.scan(name).collect() for name in ("pieces", "economy", "fights")
    )
    workers = pieces.filter(pl.col("piece").is_in(["Probe", "SCV", "Drone"]))
    at_two_minutes = economy.filter(loop=2720)["workers"].sum()
    assert at_two_minutes == workers.filter(pl.col("done_loop") <= 2720).height
    lost = fought["attacker_workers_lost"].sum() + fought["defender_workers_lost"].sum()
    assert lost == workers["end_loop"].count()
    assert set(fought["kind"]) == set(FIGHT_KINDS)
    assert (economy["supply_used"] <= economy["supply_cap"]).all()
