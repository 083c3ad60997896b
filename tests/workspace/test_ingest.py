"""Reading folders into a workspace, on replays that the tests write."""

import os
from datetime import UTC, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fogline
from fogline.errors import UsageError
from fogline.workspace.store import Workspace
from replay_writer import Game, stargate_game


@pytest.fixture
def ingest(folder, tmp_path):
    return lambda **options: fogline.ingest(folder, workspace=tmp_path / "workspace", **options)


def test_a_game_fills_the_tables(folder, ingest, table):
    path = stargate_game(races=("Protoss", "Zerg")).write(folder / "deep" / "Game.sc2replay")
    assert ingest().games == 1
    game = table("games").row(0, named=True)
    assert (game["path"], game["matchup"], game["era"]) == (str(path), "PvZ", "12-worker")
    assert (game["end_loop"], game["map"], game["vision"]) == (8000, "Test Flats", "estimated")
    assert game["played_at"] == datetime.fromtimestamp(13_238_000_000 - 11_644_473_600, UTC)
    assert table("players")["player", "account", "name", "race", "result", "mmr"].rows() == [
        (1, "2-S2-1-101", "Alice", "Protoss", "win", 4200),
        (2, "2-S2-1-102", "Bob", "Zerg", "loss", None),
    ]
    stargate = table("pieces").filter(piece="Stargate")
    assert stargate["player", "kind", "start_loop", "done_loop", "x", "y"].row(0) == (
        1,
        "building",
        3024,
        3919,
        34,
        35,
    )
    assert stargate["tag"].item() in table("sightings").filter(observer=2)["tag"]


@pytest.mark.parametrize(
    ("options", "era"),
    [
        ({"workers": 6, "version": (2, 1, 4, 32283)}, "6-worker"),
        ({"version": (3, 19, 1, 58400)}, "12-worker-3.x"),
        ({"workers": 8}, "8-worker"),
    ],
)
def test_the_era_follows_the_workers_and_the_version(folder, ingest, table, options, era):
    Game(**options).write(folder / "game.SC2Replay")
    ingest()
    assert table("games")["era"].item() == era


def test_bad_files_get_reasons_and_the_batch_goes_on(folder, ingest):
    good = Game().write(folder / "good.SC2Replay").read_bytes()
    (folder / "cut.SC2Replay").write_bytes(good[:-40])
    (folder / "empty.SC2Replay").touch()
    (folder / "text.SC2Replay").write_text("Not found")
    Game(seed=2, loops=500).write(folder / "short.SC2Replay")
    Game(seed=3, races=("Zerg",) * 4).write(folder / "team.SC2Replay")
    Game(seed=4, ai_player=2).write(folder / "ai.SC2Replay")
    Game(seed=5, workers=0).write(folder / "arcade.SC2Replay")
    result = ingest()
    assert result.games == 1
    assert dict(
        result.skipped.select(pl.col("path").str.extract(r"(\w+)\.SC2"), "reason").rows()
    ) == {
        "ai": "game against the AI",
        "arcade": "not a melee game",
        "cut": "damaged file",
        "empty": "not a replay",
        "short": "too short",
        "team": "not a 1v1",
        "text": "not a replay",
    }


def test_a_second_run_reads_only_what_is_new_or_would_give_more(folder, ingest, table):
    for seed in range(3):
        Game(seed=seed).write(folder / f"{seed}.SC2Replay")
    Game(seed=9, ai_player=2).write(folder / "ai.SC2Replay")
    assert [ingest(vision=False).read, ingest(vision=False).read] == [4, 0]
    Game(seed=3).write(folder / "3.SC2Replay")
    assert [ingest(vision=False).read, ingest().read, ingest(vision=False).read] == [1, 4, 0]
    assert (ingest(include_ai=True).read, ingest().read) == (1, 0)
    assert table("games")["vision"].sort().to_list() == ["estimated"] * 4 + ["unavailable"]
    assert table("pieces").height == 5 * 26


def test_a_file_that_is_overwritten_keeps_its_earlier_game(folder, ingest):
    for seed in (1, 2):
        os.utime(Game(seed=seed).write(folder / "LastReplay.SC2Replay"), (seed, seed))
        assert ingest().games == seed


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), None])
def test_the_continuation_of_a_resumed_game_is_the_one_that_counts(folder, ingest, table, order):
    copies = [
        (Game(loops=9000, winner=2), "a original"),
        (Game(loops=6000, winner=1, saved_minutes_later=9), "b continued"),
        (Game(loops=9500, winner=None, saved_minutes_later=20), "c observer left"),
    ]
    for place in order or range(3):
        game, name = copies[place]
        game.write(folder / f"{name}.SC2Replay")
        if order:
            ingest()
    assert ingest().skipped["reason"].to_list() == ["duplicate"] * 2
    assert table("games")["end_loop"].to_list() == [6000]
    assert table("players")["result"].to_list() == ["win", "loss"]
    assert table("pieces").height == 26


def test_the_number_of_cores_changes_nothing(folder, tmp_path):
    for seed in range(12):
        stargate_game(seed=seed % 9).write(folder / f"{seed}.SC2Replay")
    for jobs in (1, 3):
        fogline.ingest(folder, workspace=tmp_path / str(jobs), jobs=jobs)
    one, three = (Workspace.open(tmp_path / name).games() for name in "13")
    for name in ("games", "players", "pieces", "sightings"):
        assert_frame_equal(one.scan(name), three.scan(name), check_row_order=False)


def test_a_wrong_path_makes_no_workspace(folder, ingest, tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        ingest()
    assert not (tmp_path / "workspace").exists()


@pytest.mark.parametrize(("name", "read"), [("t.csv", pl.read_csv), ("t.PARQUET", pl.read_parquet)])
def test_export_writes_by_extension(folder, ingest, tmp_path, name, read):
    stargate_game().write(folder / "game.SC2Replay")
    ingest()
    rows = fogline.export("pieces", to=tmp_path / name, workspace=tmp_path / "workspace").collect()
    assert read(tmp_path / name).rows() == rows.rows()
