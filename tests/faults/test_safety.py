"""Users' files stay as they are, results do not go stale unnoticed, and names stay text."""

import csv
import json
import shutil
import zipfile

import polars as pl
import pytest

import fogline
from fogline.cli import main
from fogline.errors import UsageError, WorkspaceError
from fogline.prediction.model import load_model
from fogline.sources import reading, replay_facts
from fogline.workspace import batches, ingest
from fogline.workspace.store import Workspace
from replay_writer import stargate_game
from sources.helpers import planted_builds, replay, table, zipped

NAMES = ("=cmd|<img src=x onerror=alert(1)>", "[bold]\x1b[2JMallory")
MAP = "@</script><script>alert(2)</script>"


def snapshot(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def test_users_files_are_never_changed(replays, tmp_path):
    own = shutil.copytree(replays, tmp_path / "own")
    (own / "pack.zip").write_bytes(zipped({"in.zip": zipped({"a.SC2Replay": replay(50)})}))
    (own / "builds.csv").write_text("Farm,Mill\n1,2\n")
    before, workspace = snapshot(own), tmp_path / "workspace"
    fogline.ingest([own, own / "builds.csv"], workspace=workspace, vision=False)
    for used in (own / "builds.csv", next(workspace.glob("batches/*/pieces.parquet"))):
        with pytest.raises(UsageError, match="Choose another file"):
            fogline.export("games", to=used, workspace=workspace)
    assert snapshot(own) == before


@pytest.mark.parametrize("name", ["report.html", "workspace.json"])
def test_a_folder_that_is_not_a_workspace_is_left_alone(replays, tmp_path, name):
    (tmp_path / name).write_text('{"mine": true}')
    before = snapshot(tmp_path)
    for folder in (tmp_path, tmp_path / name):
        with pytest.raises(WorkspaceError, match="Fogline workspace"):
            fogline.ingest(replays, workspace=folder)
        with pytest.raises(WorkspaceError, match="Fogline workspace"):
            fogline.demo(workspace=folder)
    assert snapshot(tmp_path) == before


@pytest.fixture
def trained(undisturbed, tmp_path):
    workspace = shutil.copytree(undisturbed, tmp_path / "workspace")
    fogline.train(workspace=workspace)
    return workspace


def test_new_games_refresh_or_flag_old_results(trained, tmp_path):
    junk, new = tmp_path / "junk.SC2Replay", stargate_game(seed=77).write(tmp_path / "n.SC2Replay")
    junk.touch()
    fogline.ingest(junk, workspace=trained)
    assert fogline.predict(new, at=60, workspace=trained).notes == []
    fogline.ingest(new, workspace=trained, vision=False)
    assert "fogline train" in fogline.predict(new, at=60, workspace=trained).notes[0]
    assert "Run it again" in fogline.report(workspace=trained).read_text("utf-8")
    assert table("assignments", trained).filter(method="openings").height == 2 * 12


def test_a_newer_decoder_is_noticed_and_its_word_replaces_the_old(trained, replays, monkeypatch):
    before = Workspace.open(trained).state()
    for module in (reading, batches, ingest):
        monkeypatch.setattr(module, "READER_VERSION", module.READER_VERSION + 1)
    assert Workspace.open(trained).state() != before
    for result in (fogline.discover(workspace=trained), fogline.train(workspace=trained)):
        assert result.notes[0].startswith("An older version of Fogline read 12 of the files")

    monkeypatch.setattr(replay_facts, "_identify", lambda game, *_: f"new-{game.lobby.seed}")
    result = fogline.ingest(replays, workspace=trained, vision=False)
    assert (result.read, result.games, result.notes) == (13, 11, [])
    assert table("pieces", trained)["game_id"].str.starts_with("new").all()


def test_newer_formats_and_damage_are_refused_clearly(trained):
    model = trained / "results/predictor.zip"
    with zipfile.ZipFile(model) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["index.json"])
    newer_inside = index | {"value": index["value"] | {"format": 99, "novelty": 1}}
    for newer in (index | {"format": 99}, newer_inside):
        model.write_bytes(zipped(members | {"index.json": json.dumps(newer)}, zipfile.ZIP_STORED))
        with pytest.raises(WorkspaceError, match="Upgrade Fogline"):
            load_model(model)
    next(trained.glob("batches/*/games.parquet")).write_bytes(b"PAR1" * 9)
    with pytest.raises(WorkspaceError, match="damaged"):
        table("games", trained)
    (trained / "workspace.json").write_text('{"fogline_workspace_format": 99}')
    with pytest.raises(WorkspaceError, match="Upgrade Fogline"):
        Workspace.open(trained)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    for seed, name in enumerate(["Mallory", "Mallory 2", "Mallory 3", "Mallory 4", "Mallory copy"]):
        game = stargate_game(seed=seed % 4, names=NAMES, map=MAP)
        game.write(folder / "Mallory" / f"{name} &lt;.SC2Replay")
    fogline.ingest(folder / "Mallory", workspace=folder / "workspace")
    fogline.train(workspace=folder / "workspace")
    return folder / "workspace"


def test_names_stay_text_in_the_terminal_and_in_csv(named, tmp_path, capsys):
    assert main(["scout", NAMES[1], "-w", str(named)]) == 0
    shown = capsys.readouterr().out
    assert "[bold]" in shown
    assert "\x1b" not in shown
    for name, column, text in (("players", "name", NAMES[0]), ("games", "map", MAP)):
        fogline.export(name, to=tmp_path / "t.csv", workspace=named)
        with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
            assert next(csv.DictReader(file))[column] == f"'{text}"


def test_names_stay_text_in_the_report(named):
    page = fogline.report(workspace=named).read_text("utf-8")
    assert "Mallory" in page
    assert "<img src=x" not in page
    assert "<script>alert(2)" not in page


def test_a_tables_words_stay_text_in_the_report(tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    builds = planted_builds(100).rename({"Gryphon": markup})
    builds = builds.with_columns(pl.col("strategy") + markup, group=pl.lit(markup))
    builds.write_csv(tmp_path / "t.csv")
    analysis = fogline.analyze([tmp_path / "t.csv"], workspace=tmp_path / "workspace")
    page = analysis.report.read_text("utf-8")
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page


def test_pseudonyms_hide_every_name_and_still_join(named, tmp_path):
    shared = {
        name: fogline.export(name, workspace=named, pseudonyms=True).collect()
        for name in ("games", "players", "skipped", "splits", "assignments")
    }
    texts = [rows.write_csv() for rows in shared.values()]
    texts.append(fogline.report(workspace=named, pseudonyms=True).read_text("utf-8"))
    for secret in ("Mallory", "onerror=alert", "2-S2-1-101"):
        assert [place for place, text in enumerate(texts) if secret in text] == []
    assert shared["players"].select(pl.col("name", "account").n_unique()).row(0) == (2, 2)
    assert set(shared["splits"]["path"]) == set(shared["games"]["path"])
    other = shutil.copytree(named, tmp_path / "other", ignore=shutil.ignore_patterns("results"))
    elsewhere = fogline.export("players", workspace=other, pseudonyms=True).collect()
    assert not set(elsewhere["name"]) & set(shared["players"]["name"])
