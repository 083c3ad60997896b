"""`fogline build`, as users call it."""

import json
import re
import zipfile

import pytest

import fogline
from fogline.cli import main
from fogline.errors import FoglineError, UsageError
from fogline.explain.book import shipped_atlas
from replay_writer import stargate_game

PLAYED = ["Pylon", "Gateway", "Cybernetics Core", "Stargate", "Oracle"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    for seed in (1, 2):
        stargate_game(seed=seed).write(folder / f"{seed}.SC2Replay")
    stargate_game(loops=100).write(folder / "short.SC2Replay")
    fogline.ingest(folder, workspace=folder / "workspace", jobs=1, vision=False)
    return folder


def test_a_replay_needs_no_workspace(folder):
    alice, bob = fogline.build(folder / "1.SC2Replay", workspace=folder / "none").builds
    assert (alice.title, alice.order["step"].to_list()) == ("Alice, PvZ on Test Flats", PLAYED)
    assert bob.order["time", "step"].rows() == [("1:11", "Spawning Pool")]
    assert not (folder / "none").exists()


def test_a_stored_game_is_found_by_its_id_and_is_not_its_own_neighbour(folder):
    workspace = folder / "workspace"
    first, second = fogline.export("games", workspace=workspace).collect()["game_id"]
    (alice,) = fogline.build(first, player="ALICE", until="1:00", workspace=workspace).builds
    assert alice.order["step"].to_list() == PLAYED[:2]
    assert alice.nearest_games["game_id", "match"].rows() == [(second, 1)]


@pytest.mark.parametrize("format", ["text", "salt"])
def test_what_is_printed_for_pasting_is_read_back(folder, tmp_path, capsys, format):
    workspace = ["-w", str(folder / "workspace")]
    replay = str(folder / "1.SC2Replay")
    assert main(["build", replay, "--side", "pvz", "--format", format, *workspace]) == 0
    (tmp_path / "build.txt").write_text(capsys.readouterr().out)
    assert main(["build", str(tmp_path / "build.txt"), "--json", *workspace]) == 0
    (found,) = json.loads(capsys.readouterr().out)["builds"]
    assert [line["step"] for line in found["order"]] == PLAYED
    assert [game["name"] for game in found["nearest_games"]] == ["Alice", "Alice"]


def test_a_strategys_typical_build_is_read_back_as_that_strategy(tmp_path):
    book = shipped_atlas().book
    openings = book.descriptions.facts.join(book.table().filter(method="openings"), on="key")
    name = openings.filter(side="TvZ").sort("players")["name"][-1]
    (typical,) = fogline.build(opening=name.upper(), side="tvz", workspace=tmp_path).builds
    (pasted,) = fogline.build(text=typical.text(), side="TvZ", workspace=tmp_path).builds
    assert typical.order["step"][0] == "Supply Depot"
    assert pasted.nearest_strategies["strategy"][0] == name
    assert pasted.strategies.filter(method="openings")["strategy"].item() == name


def test_a_game_is_shown_against_its_typical_build(folder, capsys):
    replay = str(folder / "1.SC2Replay")
    assert main(["build", replay, "--player", "1", "-w", str(folder / "none")]) == 0
    shown = capsys.readouterr().out
    assert re.search(r"Gateway +0:\d\d +0:39", shown.partition("Against the typical build")[2])
    assert re.search(r"Assimilator +0:\d\d +left out", shown)


def test_an_unread_line_is_printed(folder, tmp_path, capsys):
    (tmp_path / "build.txt").write_text("14 Pylon\n16 Gatewya\n")
    assert main(["build", str(tmp_path / "build.txt"), "-w", str(folder / "none")]) == 0
    assert "line 2, 'Gatewya'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("1.SC2Replay", {"player": "Eve"}, r"1 \(Alice, PvZ\) and 2 \(Bob, ZvP\)"),
        ("1.SC2Replay", {"text": "14 Pylon"}, "Give one of these"),
        ("*.SC2Replay", {}, "There are 3 replays"),
        ("short.SC2Replay", {}, "too short"),
        ("gone.txt", {}, "There is no file"),
    ],
)
def test_wrong_arguments_name_their_cause(folder, name, options, cause):
    with pytest.raises(FoglineError, match=cause):
        fogline.build(folder / name, workspace=folder / "workspace", **options)


def test_a_side_must_be_of_the_builds_race(tmp_path):
    with pytest.raises(UsageError, match="PvP or PvT or PvZ"):
        fogline.build(text="14 Pylon", side="ZvP", workspace=tmp_path)


def test_a_game_inside_a_zip_need_not_be_stored(folder, tmp_path):
    pack = tmp_path / "pack.zip"
    with zipfile.ZipFile(pack, "w") as opened:
        for name in ("1.SC2Replay", "2.SC2Replay", "short.SC2Replay"):
            opened.write(folder / name, f"final/{name}")
    alice, _ = fogline.build(pack / "final/1.SC2Replay", workspace=tmp_path).builds
    assert alice.order["step"].to_list() == PLAYED
    for name, cause in (("short.SC2Replay", "too short"), ("gone.SC2Replay", "There is no file")):
        with pytest.raises(FoglineError, match=cause):
            fogline.build(pack / "final" / name, workspace=tmp_path)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A workspace with a game of each of two eras, and a table."""
    folder = tmp_path_factory.mktemp("mixed")
    stargate_game(seed=1).write(folder / "twelve.SC2Replay")
    stargate_game(seed=2, workers=8, names=("Cleo", "Dan")).write(folder / "eight.SC2Replay")
    rows = [f"{n},Ann,Brit,{60 + n % 5},0\n{n},Bo,Brit,0,{200 + n}" for n in range(30)]
    (folder / "league.csv").write_text("\n".join(["game,player,race,Barracks,Castle", *rows]))
    fogline.ingest([*folder.iterdir()], workspace=folder / "workspace", jobs=1, vision=False)
    fogline.discover(workspace=folder / "workspace")
    return folder / "workspace"


@pytest.mark.parametrize(
    ("text", "era", "neighbour"),
    [
        ("14 0:18 Pylon\n16 0:39 Gateway", None, "Alice"),
        ("14 Pylon\n16 Gateway", None, "Alice"),
        ("11 0:30 Pylon\n13 0:53 Gateway", None, "Cleo"),
        ("14 0:18 Pylon\n16 0:39 Gateway", "8-worker", "Cleo"),
    ],
)
def test_a_written_build_is_compared_with_its_own_era(mixed, text, era, neighbour):
    (pasted,) = fogline.build(text=text, era=era, workspace=mixed).builds
    assert pasted.nearest_games["name"].to_list() == [neighbour]


def test_a_tables_strategies_and_sides_are_found_beside_replays(mixed):
    openings = fogline.export("openings", workspace=mixed).collect().filter(era="table")
    name, side = openings["name", "side"].row(0)
    for given in (None, side.upper()):
        (typical,) = fogline.build(opening=name, side=given, workspace=mixed).builds
        assert typical.title == f"{name}, {side}"
