"""The engine's observations, on documents written to sc2reaper's schema."""

import json
import os
import socket
import uuid

import polars as pl
import pytest
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId

import fogline
from fogline.errors import FoglineError, UnusableReplayError
from fogline.replay.reader import open_replay
from fogline.rules.engine_ids import LATEST_UPGRADE_NAMES, UNIT_NAMES, UPGRADE_NAMES, upgrade_name
from fogline.rules.pieces import PIECES
from fogline.workspace.store import Workspace
from replay_format import archive
from replay_writer import Game
from sources.helpers import assert_same_tables, reasons, table

STEP, END, MARK = 220, 4500, 1 << 32


def unit(name, tag, x, y, progress=1.0, on_screen=False):
    return {
        "tag": MARK + tag,
        "unit_type": UnitTypeId[name.upper()].value,
        "location": {"x": x + 0.5, "y": y + 0.5, "z": 12.0},
        "build_progress": progress,
        "is_on_screen": on_screen,
    }


def protoss(loop):
    units = [unit("Nexus", 1, 30, 30), *(unit("Probe", 10 + n, 32, 30) for n in range(11))]
    units += [unit("Probe", 21, 32, 30)] * (loop != 440)  # In a geyser for a moment.
    if loop >= 1000:
        progress = min((loop - 1000) / (46 * 22.4), 1)
        units.append(unit("WarpGate" if loop >= 3960 else "Gateway", 2, 35, 36, progress))
    return units, [], [UpgradeId.WARPGATERESEARCH.value] * (loop >= 3700)


def zerg(loop):
    units = [unit("Hatchery", 101, 130, 120), unit("Larva", 102, 130, 118)]
    units += [unit("Drone", 110 + n, 128, 120) for n in range(12)]
    if loop < 2640:
        is_there = loop in (1540, 1760)
        units.append(unit("Overlord", 103, *((33, 33) if is_there else (90, 90)), 1, is_there))
    seen = [own for own in protoss(loop)[0] if own["tag"] == MARK + 2] * (loop in (1540, 1760))
    seen += [unit("Gateway", MARK + 777, 35, 36)] * (loop == 3080)  # A snapshot.
    return units, seen, []


def by_type(units):
    return {
        str(own["unit_type"]): [u for u in units if u["unit_type"] == own["unit_type"]]
        for own in units
    }


def collections(names=("/a/game.SC2Replay",)):
    found = {"replays": [], "players": [], "states": []}
    for number, name in enumerate(names):
        key = {"replay_name": name, "replay_id": "game.SC2Replay"}
        facts = {"game_duration_loops": END + number, "game_version": "4.7.1.70326"}
        found["replays"].append(key | facts | {"match_up": "PvZ", "map": {"name": "Automaton LE"}})
        for player, (race, state) in enumerate({"P": protoss, "Z": zerg}.items(), 1):
            who = key | {"player_id": player}
            mmr = {"player_mmr": 4000 if player == 1 else -36400}
            found["players"].append(who | mmr | {"race": race, "result": 3 - 2 * player})
            for loop in range(0, END, STEP):
                own, seen, upgrades = state(loop)
                lists = {"units": by_type(own), "visible_enemy_units": by_type(seen)}
                found["states"].append(who | lists | {"frame_id": loop, "upgrades": upgrades})
    found["states"].sort(key=lambda state: state["frame_id"])  # As by several processes at once.
    return found


def export(folder, documents):
    folder.mkdir(exist_ok=True)
    for name, rows in documents.items():
        (folder / f"{name}.json").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder


def test_observations_fill_the_tables(ingest, workspace, tmp_path):
    ingest(export(tmp_path / "dump", collections()))
    game = table("games", workspace)["matchup", "era", "end_loop", "vision", "unknown_names"]
    assert game.rows() == [("PvZ", "12-worker", END, "observed", None)]
    assert table("players", workspace)["race", "result", "mmr", "start_x"].rows() == [
        ("Protoss", "win", 4000, 30),
        ("Zerg", "loss", None, 130),
    ]
    pieces = table("pieces", workspace)
    lives = pieces.filter(~pl.col("piece").is_in(["Probe", "Drone", "Nexus", "Hatchery"]))
    assert lives["piece", "tag", "start_loop", "done_loop", "end_loop"].rows() == [
        ("Gateway", 2, 1000, 2200, 3960),
        ("WarpGate", 2, 3960, 3960, None),
        ("Overlord", 103, 0, 0, 2640),
        ("WarpGateResearch", None, 3740, 3740, None),
    ]
    assert pieces.filter(piece="Probe")["end_loop"].to_list() == [None] * 12
    # The snapshot is the building that was seen before, and not a second one.
    assert table("camera_sightings", workspace)[
        "observer", "tag", "start_loop", "end_loop"
    ].rows() == [
        (2, 2, 1540, 1980),
        (2, 2, 3080, 3300),
    ]
    visits = table("base_visits", workspace).filter(spot=0)
    assert visits["observer", "start_loop", "end_loop"].rows() == [(2, 1540, 1980)]


def test_extended_json_and_repeated_documents_change_nothing(ingest, workspace, tmp_path):
    documents = collections()
    ingest(export(tmp_path / "dump", documents))
    documents["states"] = [
        s | {"frame_id": {"$numberInt": str(s["frame_id"])}} for s in documents["states"]
    ] * 2
    export(tmp_path / "dump", documents | {"players": documents["players"] * 2})
    fogline.ingest(tmp_path / "dump/replays.json", workspace=tmp_path / "other")
    assert_same_tables(workspace, tmp_path / "other")


def test_arrays_give_what_lines_give(ingest, workspace, tmp_path):
    ingest(export(tmp_path / "dump", collections()))
    for name, rows in collections().items():
        (tmp_path / f"dump/{name}.json").write_text(json.dumps(rows, indent=1))
    fogline.ingest(tmp_path / "dump", workspace=tmp_path / "other")
    assert_same_tables(workspace, tmp_path / "other")


def test_observed_games_go_from_analysis_to_prediction(tmp_path):
    folder = export(tmp_path / "dump", collections())
    analysis = fogline.analyze([folder], workspace=tmp_path / "workspace")
    assert "Who saw what" in analysis.report.read_text("utf-8")
    found = fogline.predict(folder, at="3:00", workspace=tmp_path / "workspace")
    assert found.hidden.filter(observer=2, piece="Gateway")["seen"].item() == 1


def test_a_game_with_one_side_missing_waits_for_it(ingest, tmp_path):
    documents = collections()
    half = [state for state in documents["states"] if state["player_id"] == 1]
    result = ingest(export(tmp_path / "dump", documents | {"states": half}))
    assert reasons(result) == {"game.SC2Replay": "incomplete game"}
    assert ingest(export(tmp_path / "dump", documents)).games == 1


def test_an_export_in_another_form_is_explained(ingest, tmp_path):
    folder = export(tmp_path / "dump", collections())
    (folder / "players.json").write_text(json.dumps(collections()["players"][0], indent=1))
    assert "without --pretty" in ingest(folder).skipped["detail"].item()
    (folder / "players.json").unlink()
    with pytest.raises(FoglineError, match=r"players\.json: No such file"):
        ingest(folder)


def test_the_ids_are_the_engines_and_cover_every_piece():
    upgrades = UPGRADE_NAMES | LATEST_UPGRADE_NAMES
    for names, ids in ((UNIT_NAMES, UnitTypeId), (upgrades, UpgradeId)):
        assert [name for number, name in names.items() if ids(number).name != name.upper()] == []
    assert PIECES.keys() <= {*UNIT_NAMES.values(), *upgrades.values()}


def test_the_newest_research_is_named_by_version_and_race():
    assert upgrade_name(296, "Terran", 76052) == "EnhancedShockwaves"
    assert upgrade_name(296, "Protoss", 81433) == "TempestGroundAttackUpgrade"
    assert upgrade_name(296, "Terran", 93333) == "HurricaneThrusters"
    assert upgrade_name(296, "Protoss", 93333) is None
    assert upgrade_name(87, "Protoss", 60321) == "BlinkTech"


def test_an_anonymised_replay_points_to_sc2reaper():
    members = Game().members() | {"replay.tracker.events": b""}
    with pytest.raises(UnusableReplayError, match=r"sc2reaper.*mongodb://"):
        open_replay(archive(Game().header(), members))


@pytest.fixture
def database():
    if not (server := os.environ.get("FOGLINE_TEST_MONGO")):
        pytest.skip("needs a MongoDB server's URL in FOGLINE_TEST_MONGO")
    from pymongo import MongoClient

    with MongoClient(server) as client:
        database = client[f"fogline_test_{uuid.uuid4().hex}"]
        database.command("createUser", "ann", pwd="hunter2", roles=["read"])
        yield database, f"{server.replace('//', '//ann:hunter2@').rstrip('/')}/{database.name}"
        database.command("dropUser", "ann")
        client.drop_database(database)


def test_a_database_gives_what_its_export_gives(database, ingest, workspace, tmp_path):
    (database, url), names = database, ["/a/game.SC2Replay", "/b/game.SC2Replay"]
    for name, rows in collections(names).items():
        database[name].insert_many(rows)
    assert [ingest(url).read, ingest(url).read] == [2, 0]
    fogline.ingest(export(tmp_path / "dump", collections(names)), workspace=tmp_path / "other")
    for name in ("players", "pieces", "sightings", "base_visits"):
        assert table(name, workspace).equals(table(name, tmp_path / "other"))
    assert "hunter2" not in Workspace.open(workspace).files().write_csv()
    assert list(database["states"].index_information()) == ["_id_"]


def test_a_database_that_cannot_be_used_is_explained(database, ingest):
    _, url = database
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        silent = f"mongodb://ann:hunter2@127.0.0.1:{closed.getsockname()[1]}/games"
        for address, cause in {
            url: "missing or empty",
            url.replace("hunter2", "hunter23"): "refuses this user",
            url.replace("hunter2", "hunter2:@"): "percent-encoded",
            url.rpartition("/")[0]: "Name the database",
            f"{silent}?serverSelectionTimeoutMS=50": "does not answer",
        }.items():
            with pytest.raises(FoglineError, match=cause) as refusal:
                ingest(address)
            assert "hunter2" not in str(refusal.value)
