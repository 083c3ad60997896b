"""Workspaces of format 1 migrate whole, and damaged ones are mended."""

import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fogline
from fogline import bundle
from fogline.cli import main
from fogline.errors import WorkspaceError, WriteError
from fogline.tables import GAME_TABLES
from fogline.workspace.batch import STORED, list_batches, scan
from fogline.workspace.store import Workspace
from replay_writer import stargate_game
from sources.helpers import replay, zipped

NEW_TABLES = {"economy", "fights"}
NEW_COLUMNS = ["ordered_loop", "supply", "order_estimated", "confidence", "map_layout"]


def tables_of(workspace):
    games = Workspace.open(workspace).games()
    return {name: games.scan(name).collect() for name in GAME_TABLES}


def assert_same(tables, others):
    for name, rows in tables.items():
        assert_frame_equal(rows, others[name], check_row_order=False)


def rewrite_in_format_1(workspace):
    """As version 0.1.0 stored it. tests/release does the same with that version's own code."""
    for batch in list_batches(workspace / "batches"):
        tables = {name: scan([batch], name).collect() for name in STORED}
        shutil.rmtree(batch.folder)
        batch.folder.mkdir()
        for name, rows in tables.items():
            if name == "files":
                rows = rows.with_columns(reader=pl.lit(1, pl.Int16))
            if name not in NEW_TABLES:
                rows.drop(NEW_COLUMNS, strict=False).write_parquet(batch.file(name))
    (workspace / "workspace.json").write_text('{"fogline_workspace_format": 1}')


@pytest.fixture
def stored(folder, add, workspace):
    """The tables of a game with vision, one of a pack, one against the AI, and a table's."""
    add(stargate_game(seed=1).write(folder / "seen.SC2Replay"), vision=True)
    (folder / "pack.zip").write_bytes(zipped({"packed.SC2Replay": replay(2)}))
    stargate_game(seed=3, ai_player=2).write(folder / "ai.SC2Replay")
    (folder / "builds.csv").write_text("Farm,Mill\n20,90\n")
    add(folder, folder / "builds.csv", include_ai=True)
    return tables_of(workspace)


def test_games_are_read_again_with_their_own_options(stored, workspace, capsys):
    rewrite_in_format_1(workspace)
    assert main(["export", "games", "--to", f"{workspace}.csv", "-w", str(workspace)]) == 0
    assert "Reading stored games again" in capsys.readouterr().err
    assert_same(tables_of(workspace), stored)
    assert json.loads((workspace / "workspace.json").read_text()) == {"fogline_workspace_format": 2}
    on_disk = pl.read_parquet(workspace / "batches/*/pieces.parquet")
    assert on_disk.height == stored["pieces"].height


@pytest.mark.parametrize("fate", ["deleted", "overwritten", "corrupted"])
def test_a_game_without_its_replay_keeps_its_rows_and_gets_estimates(folder, add, workspace, fate):
    game = stargate_game()
    game.born(5000, 1, "Oracle")
    path = game.write(folder / "game.SC2Replay")
    add(path, vision=True)
    before = tables_of(workspace)
    rewrite_in_format_1(workspace)
    if fate == "deleted":
        path.unlink()
    else:
        path.write_bytes(replay(2) if fate == "overwritten" else bytes(path.stat().st_size))

    after = tables_of(workspace)
    for name in GAME_TABLES.keys() - NEW_TABLES:
        old_columns = pl.exclude(NEW_COLUMNS)
        assert_frame_equal(after[name].select(old_columns), before[name].select(old_columns))
    oracle = after["pieces"].filter(start_loop=5000).row(0, named=True)
    assert oracle["order_estimated"]
    assert oracle["ordered_loop"] == pytest.approx(5000 - 37 * 22.4, abs=22.4)


def test_a_migration_survives_a_kill_at_every_step(
    stored, folder, workspace, tmp_path, monkeypatch
):
    """The folder is copied at each write and deletion, which is what a kill there would leave."""
    rewrite_in_format_1(workspace)
    (folder / "ai.SC2Replay").unlink()
    remains, rmtree = [], shutil.rmtree

    def keep_a_copy():
        remains.append(shutil.copytree(workspace, tmp_path / str(len(remains))))
        return remains[-1]

    def kill_in_writing(file):
        if file.suffix == ".json" or file.stem == "pieces":
            os.truncate(keep_a_copy() / file.relative_to(workspace), file.stat().st_size // 2)

    def kill_in_deleting(old, **options):
        if old.exists():
            (keep_a_copy() / old.relative_to(workspace) / "games.parquet").unlink()
        rmtree(old, **options)

    with monkeypatch.context() as patch:
        patch.setattr(bundle, "flush", kill_in_writing)
        patch.setattr(shutil, "rmtree", kill_in_deleting)
        migrated = tables_of(workspace)
    assert migrated["games"].height == 4
    assert len(remains) > 10
    for left in remains:
        assert_same(tables_of(left), migrated)
        assert len(list(left.glob("batches/*"))) == len(Workspace.open(left).batches().folders)


def test_commands_at_once_migrate_once(stored, workspace):
    rewrite_in_format_1(workspace)
    with ThreadPoolExecutor(3) as threads:
        for tables in threads.map(tables_of, [workspace] * 3):
            assert_same(tables, stored)
    assert Workspace.open(workspace).batches().standing.height == 4


def failing(code):
    def fail(file):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_read_only_workspace_of_format_1_is_read_as_it_is(stored, folder, workspace, monkeypatch):
    rewrite_in_format_1(workspace)
    before = sorted(workspace.rglob("*"))
    monkeypatch.setattr(bundle, "flush", failing(errno.EROFS))
    tables = tables_of(workspace)
    assert tables["pieces"]["ordered_loop"].count() == stored["pieces"].height
    assert tables["economy"].is_empty()
    with pytest.raises(WriteError, match="cannot write to"):
        fogline.ingest(folder, workspace=workspace)
    assert sorted(workspace.rglob("*")) == before


def test_a_full_disk_names_the_folder(folder, add, workspace, monkeypatch):
    Workspace.open(workspace, create=True)
    monkeypatch.setattr(bundle, "flush", failing(errno.ENOSPC))
    with pytest.raises(WriteError, match="No space left") as raised:
        add(stargate_game().write(folder / "game.SC2Replay"))
    assert str(workspace) in str(raised.value)


def overwrite_the_middle(file):
    data = bytearray(file.read_bytes())
    data[20:60] = b"\xff" * 40
    file.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("pieces", lambda file: file.write_bytes(b"")),
        ("pieces", overwrite_the_middle),
        ("games", lambda file: file.unlink()),
        ("files", lambda file: file.write_bytes(b"PAR1")),
        ("sightings", lambda file: file.write_bytes(b"")),
    ],
)
def test_ingesting_again_mends_a_damaged_file(stored, folder, add, workspace, name, damage):
    for file in workspace.glob(f"batches/*/{name}.parquet"):
        damage(file)
    with pytest.raises(WorkspaceError, match=rf"{name}\.parquet is damaged.*fogline ingest"):
        tables_of(workspace)
    (note,) = add(folder, folder / "builds.csv").notes
    assert note.startswith("Mended")
    assert_same(tables_of(workspace), stored)


def test_damage_to_sightings_costs_a_game_without_a_replay_only_its_vision(
    stored, folder, add, workspace
):
    next(workspace.glob("batches/*/sightings.parquet")).write_bytes(b"")
    (folder / "seen.SC2Replay").unlink()
    add(folder)
    tables = tables_of(workspace)
    assert tables["games"].filter(seed=1)["vision"].item() == "unavailable"
    assert_frame_equal(tables["pieces"], stored["pieces"], check_row_order=False)


def test_a_game_that_cannot_be_mended_is_named_and_set_aside(stored, folder, add, workspace):
    min(workspace.glob("batches/*/pieces.parquet")).write_bytes(b"")
    (folder / "seen.SC2Replay").unlink()
    result = add(folder)
    assert result.games == 3
    assert "1 of the files was damaged" in result.notes[1]
    assert "lost" in Workspace.open(workspace).skipped()["reason"]
    assert len(list(workspace.glob("damaged/*/sightings.parquet"))) == 1


def test_a_damaged_workspace_of_format_1_is_mended_as_it_migrates(stored, workspace):
    rewrite_in_format_1(workspace)
    min(workspace.glob("batches/*/pieces.parquet")).write_bytes(b"")
    assert_same(tables_of(workspace), stored)


def test_a_copied_workspace_is_not_taken_for_damaged(stored, folder, add, workspace):
    for manifest in workspace.glob("batches/*/manifest.json"):
        os.utime(manifest, (1, 1))
    assert_same(tables_of(workspace), stored)
    assert add(folder).notes == []


def test_times_come_back_as_they_were_stored(workspace):
    times = {"start_loop": [500, None], "done_loop": [900, None], "ordered_loop": [100, 700]}
    store, game = Workspace.open(workspace, create=True), pl.DataFrame({"game_id": ["a"]})
    pieces = pl.DataFrame(times).with_columns(game_id=pl.lit("a"))
    store.add(
        {
            "games": game.with_columns(source=pl.lit("replay")),
            "players": game.with_columns(result=None),
            "pieces": pieces,
        }
    )
    assert tables_of(workspace)["pieces"].select(list(times)).to_dict(as_series=False) == times


def test_one_game_is_read_from_its_own_batch_alone(stored, workspace):
    max(workspace.glob("batches/*/pieces.parquet")).write_bytes(b"")
    game = Workspace.open(workspace).games().where(pl.col("seed") == 1)
    assert "Stargate" in game.scan("pieces").collect()["piece"]
