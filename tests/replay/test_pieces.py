"""From events to pieces: on scripted games, and against the game's own statistics."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from fogline.replay.lives import trace_lives
from fogline.replay.reader import open_replay
from fogline.replay.tracker import STATS
from fogline.rules.races import WORKERS
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from replay_writer import Game


def lives(game, piece):
    """(start, done, end, fate) of each."""
    pieces = to_tables([read_game(game.data(), "game", ReadOptions(vision=False))])["pieces"]
    return pieces.filter(piece=piece)["start_loop", "done_loop", "end_loop", "fate"].rows()


def count_at(game, piece, loop):
    return sum(start <= loop < (end or 10**9) for start, _, end, _ in lives(game, piece))


def test_forms_are_one_piece():
    game = Game(races=("Terran", "Zerg"))
    tank = game.born(2000, 1, "SiegeTank")
    for loop, form in ((2100, "SiegeTankSieged"), (2200, "SiegeTank"), (2300, "SiegeTankSieged")):
        game.change(loop, tank, form)
    game.die(2400, tank, killer=2)
    assert lives(game, "SiegeTank") == [(2000, 2000, 2400, "destroyed")]


def test_a_morph_ends_one_piece_and_starts_another_unless_cancelled():
    game = Game()
    finished, cancelled = (game.born(2000, 2, "Roach") for _ in range(2))
    for tag, outcome in ((finished, "Ravager"), (cancelled, "Roach")):
        game.change(2100, tag, "RavagerCocoon")
        game.change(2300, tag, outcome)
    assert lives(game, "Roach") == [(2000, 2000, 2300, "morphed"), (2000, 2000, None, None)]
    assert lives(game, "Ravager") == [(2300, 2300, None, None)]


def test_an_add_on_changes_only_when_another_building_takes_it():
    game = Game(races=("Terran", "Zerg"))
    reactor = game.begin(2000, 1, "BarracksReactor", done=2800)
    for loop, name in enumerate(("Reactor", "BarracksReactor", "Reactor", "FactoryReactor"), 3000):
        game.change(loop, reactor, name)
    assert lives(game, "BarracksReactor") == [(2000, 2800, 3003, "morphed")]
    assert lives(game, "FactoryReactor") == [(3003, 3003, None, None)]


def test_an_archon_counts_once_formed_and_its_templar_are_no_losses():
    game = Game()
    templar = [game.begin(3000, 1, "HighTemplar", done=3080) for _ in range(2)]
    game.begin(4000, 1, "Archon", done=4192)
    game.begin(7900, 1, "Archon")
    for tag in templar:
        game.die(4192, tag)
    assert lives(game, "Archon") == [(4192, 4192, None, None)]
    assert lives(game, "HighTemplar") == [(3000, 3080, 4192, "morphed")] * 2


def test_a_drone_ends_when_its_building_begins():
    game = Game()
    game.begin(1000, 2, "SpawningPool", (120, 118), done=2040)
    game.die(2041, game.worker_tags[2][3], (121, 118))
    assert lives(game, "Drone")[3] == (0, 0, 1000, "morphed")
    assert [count_at(game, "Drone", loop) for loop in (999, 1000, 3000)] == [12, 11, 11]


def test_a_cancel_gives_the_drone_back_and_an_unfinished_building_keeps_it():
    game = Game()
    game.die(595, game.begin(575, 2, "Extractor"), killer=2)
    game.begin(7900, 2, "Hatchery", (100, 110))
    assert lives(game, "Extractor") == [(575, None, 595, "cancelled")]
    assert [count_at(game, "Drone", loop) for loop in (574, 575, 595, 7950)] == [12, 11, 12, 11]


def test_hallucinations_are_no_pieces():
    game = Game()
    game.born(3000, 1, "Phoenix", ability="HallucinationPhoenix")
    game.born(3100, 1, "Phoenix", ability="StargateTrain")
    assert lives(game, "Phoenix") == [(3100, 3100, None, None)]


def test_old_builds_tell_a_hallucination_by_its_distance_from_a_producer():
    game = Game(version=(3, 8, 0, 49716))
    game.begin(2000, 1, "Stargate", (40, 40), done=2900)
    game.begin(2500, 1, "Sentry", (60, 60), done=2580)
    game.born(3500, 1, "Phoenix", (41, 40))
    game.born(3600, 1, "Phoenix", (61, 60))
    assert lives(game, "Phoenix") == [(3500, 3500, None, None)]


def test_a_parasited_unit_stays_its_owners():
    game = Game()
    game.take_over(3100, game.born(3000, 1, "Colossus"), controller=2, owner=1)
    pieces = to_tables([read_game(game.data(), "game", ReadOptions(vision=False))])["pieces"]
    assert pieces.filter(piece="Colossus")["player", "end_loop"].rows() == [(1, None)]


def test_only_real_upgrades_and_pieces_count_and_unknown_names_are_reported():
    game = Game()
    for name in ("SprayProtoss", "RewardDanceOracle", "BlinkTech", "BlinkTech", "NewResearch"):
        game.upgrade(3000, 1, name)
    for name in ("Larva", "Broodling", "AdeptPhaseShift", "CreepTumorBurrowed", "SpecialNexus"):
        game.born(3000, 2, name)
    tables = to_tables([read_game(game.data(), "game", ReadOptions(vision=False))])
    late = tables["pieces"].filter(pl.col("start_loop") > 0)
    assert late["piece", "kind", "tag", "x"].rows() == [("BlinkTech", "upgrade", None, None)]
    assert tables["games"]["unknown_names"].item() == "NewResearch, SpecialNexus"


@pytest.mark.parametrize("race", WORKERS)
def test_worker_counts_match_the_games_own_statistics(real_games, race):
    workers = real_games.scan("pieces").filter(piece=WORKERS[race]).collect()
    workers = workers.with_columns(pl.col("end_loop").fill_null(10**9)).partition_by(
        "game_id", "player", as_dict=True
    )
    sides = real_games.sides().filter(
        pl.col("path").str.contains(r"[/\\][0-3]\w+\.SC2Replay"), race=race
    )
    agreements = []
    for game_id, player, path, end in sides["game_id", "player", "path", "end_loop"].rows():
        events = open_replay(Path(path).read_bytes()).tracker.events
        samples = events[
            (events["kind"] == STATS) & (events["player"] == player) & (events["loop"] <= end)
        ]
        # The game takes its statistics before the events of that loop.
        loops, own = samples["loop"][:, None] - 1, workers[game_id, player]
        counts = (
            (own["start_loop"].to_numpy() <= loops) & (loops < own["end_loop"].to_numpy())
        ).sum(axis=1)
        agreements.append(counts == samples["number"])
    agreed = np.concatenate(agreements)
    print(f"{race}: {agreed.mean():.3%} of {len(agreed)} samples")
    assert len(agreed) > 10_000
    assert agreed.mean() >= 0.998


def test_the_rule_for_old_builds_finds_the_hallucinations_that_new_builds_name(shared):
    named, inferred = [], []
    for path in sorted((shared / "replays/1v1/PvP").glob("[0-3]*")):
        replay = open_replay(path.read_bytes())
        for marks, build in ((named, replay.header.base_build), (inferred, 1)):
            marks += trace_lives(replay.tracker, base_build=build, end_loop=10**9)[
                "hallucinated"
            ].tolist()
    named, inferred = np.array(named, bool), np.array(inferred, bool)
    assert named.sum() > 200
    assert inferred[named].mean() > 0.97
    assert (inferred & ~named).sum() <= 2
