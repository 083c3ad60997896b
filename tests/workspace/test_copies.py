"""One game counts once, under a path that exists."""

import os
import shutil

import fsspec
import pytest

from fogline.errors import MissingReplayError
from fogline.workspace.replays import replay_bytes
from fogline.workspace.store import Workspace
from replay_writer import Game, stargate_game
from sources.helpers import reasons, replay, zipped
from sources.test_sc2reaper import END, collections, export

LEAGUE = """game,player,result,Farm,Mill
1,Ann,{0},20,90
1,Bo,{1},25,80
2,Cy,win,30,{2}
2,Di,loss,35,60
"""
BUILDS = "Farm,Mill\n20,90\n25,80\n30,70\n"


def stored_replay(workspace):
    games = Workspace.open(workspace).games()
    return replay_bytes(games, games.games["game_id"].item())


@pytest.mark.parametrize("new_name", ["a moved", "z moved"])
@pytest.mark.parametrize("name", ["game.SC2Replay", "pack.zip"])
def test_the_copy_that_exists_counts_after_a_move(folder, add, table, workspace, name, new_name):
    nested = zipped({"in.zip": zipped({"day 1/game.SC2Replay": replay(1)})})
    folder.mkdir()
    (folder / name).write_bytes(nested if name == "pack.zip" else replay(1))
    add(folder)
    moved = folder.rename(folder.with_name(new_name))
    with pytest.raises(MissingReplayError, match="no longer there"):
        stored_replay(workspace)

    assert add(moved).skipped.is_empty()
    assert table("games")["path"].item().startswith(str(moved / name))
    assert table("skipped").is_empty()
    assert stored_replay(workspace) == replay(1)


def test_a_spare_copy_takes_over_without_another_ingest(folder, add, table):
    first, second = (Game().write(folder / f"{name}.SC2Replay") for name in "ab")
    os.utime(folder, (1, 1))
    assert reasons(add(folder)) == {"b.SC2Replay": "duplicate"}
    first.unlink()
    assert table("games")["path"].item() == str(second)
    assert table("skipped").is_empty()


def test_a_renamed_replay_keeps_the_vision_of_its_first_reading(folder, add, table):
    path = stargate_game().write(folder / "old.SC2Replay")
    add(folder, vision=True)
    renamed = path.rename(folder / "renamed.SC2Replay")
    add(folder)
    assert table("games")["path", "vision"].row(0) == (str(renamed), "estimated")


def test_a_replay_that_was_renamed_inside_its_zip_is_found(tmp_path, add, workspace):
    for name in ("a.SC2Replay", "longer.SC2Replay"):
        (tmp_path / "pack.zip").write_bytes(zipped({name: replay(1)}))
        add(tmp_path / "pack.zip")
    assert stored_replay(workspace) == replay(1)


def test_an_overwritten_replay_is_not_given_for_the_old_game(folder, add, workspace):
    add(Game(seed=1).write(folder / "Last.SC2Replay"))
    Game(seed=2).write(folder / "Last.SC2Replay")
    with pytest.raises(MissingReplayError, match="another game"):
        stored_replay(workspace)


@pytest.mark.parametrize("builds", [(98310, 97563), (97563, 98310)])
def test_a_copy_with_an_edited_build_number_leaves_the_first_id(folder, add, table, builds):
    first, second = (Game(version=(5, 0, 17, n)).write(folder / f"{n}.SC2Replay") for n in builds)
    add(first)
    before = table("games")["game_id"].to_list()
    assert reasons(add(second)) == {second.name: "duplicate"}
    assert table("games")["game_id"].to_list() == before


def test_other_players_with_the_same_seed_on_another_build_are_another_game(folder, add):
    Game().write(folder / "a.SC2Replay")
    Game(version=(5, 0, 17, 97563), accounts=(7, 8)).write(folder / "b.SC2Replay")
    assert add(folder).games == 2


def test_the_real_repaired_copy_counts_once(shared, add):
    result = add(shared / "replays/odd/china_*")
    assert (result.games, result.skipped["reason"].to_list()) == (1, ["duplicate"])


@pytest.mark.parametrize(("gateway", "games"), [((35, 36), 1), ((50, 36), 2)])
@pytest.mark.parametrize("name", ["game", "renamed"])
def test_sc2reaper_and_a_replay_are_one_game_if_the_buildings_agree(
    folder, add, table, tmp_path, name, gateway, games
):
    game = Game(version=(4, 7, 1, 70326), loops=END)
    game.begin(1000, 1, "Gateway", gateway, done=2030)
    add(export(tmp_path / "dump", collections()))
    assert add(game.write(folder / f"{name}.SC2Replay")).games == games
    assert "replay" in table("games")["source"]
    assert table("pieces")["game_id"].n_unique() == games


@pytest.mark.parametrize("name", ["builds (1).csv", "builds - Kopie.csv"])
def test_a_copied_table_adds_nothing_and_stands_in_when_needed(tmp_path, add, table, name):
    original = tmp_path / "builds.csv"
    original.write_text(BUILDS)
    add(original)
    before = table("games")
    assert reasons(add(shutil.copy(original, tmp_path / name))) == {name: "duplicate"}
    assert table("games").equals(before)
    original.unlink()
    assert table("games")["path"].unique().item() == str(tmp_path / name)
    assert table("games")["game_id"].equals(before["game_id"])


@pytest.mark.parametrize("fixed_name", ["a_fixed.csv", "league_fixed.csv"])
def test_a_corrected_table_replaces_the_earlier_one(tmp_path, add, table, fixed_name):
    (tmp_path / "league.csv").write_text(LEAGUE.format("win", "loss", 70))
    (tmp_path / fixed_name).write_text(LEAGUE.format("loss", "win", 75))
    add(tmp_path / "league.csv")
    assert "replaces 2 of the games" in add(tmp_path / fixed_name).notes[0]
    result = add(tmp_path / "league.csv")
    assert (result.games, reasons(result)) == (2, {"league.csv": "duplicate"})
    assert table("players").filter(name="Ann")["result"].item() == "loss"
    assert table("pieces")["start_loop"].sort().to_list()[-3:] == [1680, 1792, 2016]


def test_a_table_fetched_with_another_query_counts_once(add, table, monkeypatch):
    memory = fsspec.filesystem("memory")
    monkeypatch.setattr(type(memory), "store", {})
    for token, seconds in enumerate([70, 70, 75, 70]):
        memory.pipe(f"/league.csv?token={token}", LEAGUE.format("win", "loss", seconds).encode())
        assert add(f"memory://league.csv?token={token}").games == 2
    assert table("pieces").height == 8


def test_tables_that_only_share_their_keys_both_count(tmp_path, add):
    (tmp_path / "a.csv").write_text(BUILDS)
    (tmp_path / "b.csv").write_text("Farm,Mill\n20,90\n26,81\n31,71\n")
    assert add(tmp_path / "a.csv", tmp_path / "b.csv").games == 6
