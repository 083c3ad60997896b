"""Each real file that trips other tools, with its right value."""

import polars as pl
import pytest

import fogline
from fogline.workspace.store import Workspace

_SKIPPED = {
    "observers_as_players_gameheart": ("custom start", "observers as players"),
    "team_2v2": ("not a 1v1", "4 players"),
    "coop": ("co-op game", "co-op"),
    "arcade_map": ("co-op game", "not a melee game"),
    "resumed_original": ("duplicate", "resumed_continued"),
    "duplicate_filed_twice_copy": ("duplicate", "duplicate_filed_twice.SC2Replay"),
    "china_repaired_copy": ("duplicate", "china_version_0_0_0"),
    "no_tracker_pre_2_0_8": ("too old", "2.0.8"),
    "game_speed_normal": ("too old", "2.0.8"),
    "anonymised_backup_only": ("needs the game engine", "anonymised"),
    "instant_leave": ("too short", "0:02"),
    "no_winner": ("too short", "0:06"),
}
_GAMES = {
    "unknown_base_build_5_0_15": {"base_build": 96883, "protocol_build": 95299},
    "unknown_build_initdata_undecodable": {"seed": None, "version": "3.0.4.38996"},
    "eight_worker_start_5_0_16": {"era": "8-worker"},
    "six_worker_hots": {"era": "6-worker"},
    "no_backup_streams": {"era": "12-worker-3.x"},
    "vs_builtin_ai": {"matchup": "PvT", "vision": "unavailable"},
    "bot_api_vs_ai": {"map": "King's Cove LE"},
    "china_version_0_0_0": {"era": "12-worker", "version": "5.0.15.96828"},
    "map_name_russian": {"map": "Ever Dream LE"},
    "race_names_korean_observers": {"map": "Curious Minds LE"},
    "resumed_continued": {"end_loop": 17599},
    "duplicate_filed_twice": {"version": "4.10.2.76052"},
    "header_length_far_past_end": {"end_loop": 76395},
    "tracker_loop_overflow": {"end_loop": 3787},
    "fake_nexus_map_unit": {"unknown_names": "SpecialNexus"},
}


def named(name):
    return pl.col("path").str.ends_with(f"{name}.SC2Replay")


@pytest.fixture(scope="module")
def store(shared, tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    fogline.ingest(shared / "replays/odd", workspace=root, include_ai=True)
    return Workspace.open(root)


@pytest.fixture(scope="module")
def table(store):
    games = store.games()

    def rows(name, table="pieces", **equal):
        game = games.where(named(name))
        assert len(game) == 1
        return game.scan(table).filter(True, **equal).collect()

    return rows


def test_every_file_is_a_game_or_has_its_reason(store, shared):
    skipped = store.skipped().remove(pl.col("path").str.ends_with("cases.tsv"))
    assert skipped.height == len(_SKIPPED)
    for name, (reason, detail) in _SKIPPED.items():
        row = skipped.row(by_predicate=named(name), named=True)
        assert row["reason"] == reason
        assert detail in row["detail"]
    assert len(store.games()) + skipped.height == len(
        [*(shared / "replays/odd").glob("*.SC2Replay")]
    )


@pytest.mark.parametrize("name", _GAMES)
def test_game_facts(table, name):
    assert table(name, "games").select(*_GAMES[name]).row(0, named=True) == _GAMES[name]


@pytest.mark.parametrize("name", ["vs_builtin_ai", "bot_api_vs_ai", "unknown_base_build_5_0_15"])
def test_games_against_the_ai_need_the_option(shared, tmp_path, name):
    skipped = fogline.ingest(shared / f"replays/odd/{name}.SC2Replay", workspace=tmp_path).skipped
    assert skipped["reason", "detail"].row(0) == (
        "game against the AI",
        "Add --include-ai to read such games.",
    )


@pytest.mark.parametrize(
    "name",
    ["race_names_russian", "race_names_korean_observers", "race_names_portuguese", "observers_14"],
)
def test_two_players_have_the_races_of_their_workers(table, name):
    races = {"Probe": "Protoss", "SCV": "Terran", "Drone": "Zerg"}
    workers = table(name, start_loop=0).filter(pl.col("piece").is_in(list(races)))
    expected = {(player, races[piece]) for player, piece in workers["player", "piece"].rows()}
    assert table(name, "players")["player", "race"].rows() == sorted(expected)
    assert len(expected) == 2


def test_players(table):
    assert table("random_race", "players")["race", "picked_random"].rows() == [
        ("Zerg", True),
        ("Zerg", False),
    ]
    assert table("ladder_mmr_3_12", "players")["mmr"].to_list() == [3403, 3384]
    assert table("resumed_continued", "players")["result"].to_list() == ["win", "loss"]
    assert table("bot_api_no_result", "players")["result"].to_list() == [None, None]


def test_nothing_lies_past_the_end(store):
    games = store.games()
    pieces = games.scan("pieces").collect().join(games.games, on="game_id", suffix="_of_game")
    last = pl.max_horizontal("start_loop", "done_loop", "end_loop")
    assert pieces.select((last <= pl.col("end_loop_of_game")).all()).item()


def test_hallucinations(table):
    assert table("hallucination_phoenix_no_stargate", piece="Phoenix").is_empty()
    assert table("hallucination_untagged_old", piece="Phoenix").is_empty()
    tagged = table("hallucination_tagged").filter(
        pl.col("piece").is_in(["Phoenix", "Stalker", "Archon"])
    )
    assert tagged.filter(pl.col("end_loop") - pl.col("start_loop") == 960).is_empty()
    assert "Phoenix" not in tagged["piece"]


def test_archons(table):
    archons = table("archon_merge", piece="Archon")
    templar = table("archon_merge", fate="morphed").filter(pl.col("piece").str.ends_with("Templar"))
    assert archons["start_loop"].to_list() == archons["done_loop"].to_list()
    # The fourth is still forming when the game ends.
    assert (archons.height, templar.height) == (3, 6)
    assert (
        abs(templar["end_loop"].sort().gather_every(2) - archons["start_loop"].sort()) <= 1
    ).all()


def test_morphs_and_forms(table):
    assert table("baneling_typechange_new", piece="Baneling").height == 30
    assert table("burrow_forms", piece="Infestor").height == 5
    drones = table("burrow_forms", piece="Drone").filter(pl.col("start_loop") > 0)
    assert drones["tag"].n_unique() == 29


def test_the_extractor_trick(table):
    first, second, *_ = table("extractor_trick", piece="Extractor")[
        "start_loop", "done_loop", "fate"
    ].rows()
    assert (first, second[:2]) == ((575, None, "cancelled"), (1243, 1723))
    drones = table("extractor_trick", piece="Drone").fill_null(10**9)
    alive = [
        ((drones["start_loop"] <= loop) & (loop < drones["end_loop"])).sum()
        for loop in (574, 580, 596)
    ]
    assert alive == [alive[0], alive[0] - 1, alive[0]]


def test_neural_parasite_moves_no_piece(table):
    protoss = table("neural_parasite", "players", race="Protoss")["player"].item()
    taken = table("neural_parasite").filter(pl.col("piece").is_in(["Disruptor", "Colossus"]))
    assert taken["player"].unique().to_list() == [protoss]


def test_temporary_and_map_units_are_no_pieces(table):
    pieces = table("temporary_units")["piece"]
    assert not pieces.str.contains("Larva|Dummy|Interceptor|Broodling|PhaseShift|Changeling").any()
    assert table("temporary_units", "games")["unknown_names"].item() is None
    halls = table("fake_nexus_map_unit", start_loop=0, kind="building")
    assert halls["player"].to_list() == [1, 2]
