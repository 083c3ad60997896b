"""A removed game stays out until it is named again."""

import shutil

import pytest

import fogline
from fogline.cli import main
from fogline.errors import UsageError
from fogline.workspace.store import Workspace
from replay_writer import Game
from sources.helpers import reasons, replay, zipped


@pytest.fixture
def paths(folder, add):
    paths = [Game(seed=seed).write(folder / f"{seed}.SC2Replay") for seed in range(3)]
    add(folder)
    return paths


@pytest.fixture
def remove(workspace):
    return lambda *games: fogline.remove(games, workspace=workspace)


def test_a_removed_game_stays_out_until_its_file_is_named(
    paths, folder, add, remove, table, workspace
):
    state, data = Workspace.open(workspace).state(), paths[0].read_bytes()
    result = remove(paths[0])
    assert (result.removed["path"].to_list(), result.games) == ([str(paths[0])], 2)
    assert table("pieces")["game_id"].n_unique() == 2
    assert Workspace.open(workspace).state() != state
    assert paths[0].read_bytes() == data

    shutil.copy(paths[0], folder / "copy.SC2Replay")
    Game(seed=0, version=(5, 0, 17, 97563)).write(folder / "repaired.SC2Replay")
    assert list(reasons(add(folder)).values()) == ["removed"] * 3
    assert add(folder / "*.SC2Replay").games == 2
    assert add(paths[0], restore=False).games == 2
    assert add(paths[0]).games == 3


def test_games_are_named_by_id_folder_glob_or_an_unseen_copy(
    paths, folder, add, remove, table, tmp_path
):
    assert remove(table("games")["game_id"][0]).games == 2
    assert add(folder, restore=True).games == 3
    assert remove(shutil.copy(paths[0], tmp_path / "elsewhere.SC2Replay")).games == 2
    assert remove(folder / "[01].*").games == 1
    shutil.rmtree(folder)
    assert remove(folder).games == 0


def test_a_name_that_matches_nothing_removes_nothing(paths, folder, remove, table):
    for wrong in (str(folder)[:-1], "abcdefghijkl", ""):
        with pytest.raises(UsageError, match="none was removed"):
            remove(paths[0], wrong)
    assert table("games").height == 3


def test_a_pack_or_a_table_comes_back_only_if_it_was_removed_whole(tmp_path, add, remove):
    pack, builds = tmp_path / "pack.zip", tmp_path / "builds.csv"
    pack.write_bytes(zipped({f"{seed}.SC2Replay": replay(seed) for seed in range(2)}))
    builds.write_text("Farm,Mill\n20,90\n25,80\n")
    assert add(pack, builds).games == 4
    assert remove(pack / "0.SC2Replay", builds).games == 1
    assert add(pack, builds).games == 3
    assert remove(pack).games == 2
    assert add(pack).games == 4


def test_the_command_says_what_it_removed(paths, workspace, capsys):
    assert main(["remove", str(paths[1]), "-w", str(workspace)]) == 0
    assert "Games removed: 1. Games in the workspace: 2." in capsys.readouterr().out
