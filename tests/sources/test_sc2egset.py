"""SC2EGSet's JSON must give what the replay itself gives."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fogline.replay.commands import decode_commands
from fogline.replay.dumps import commands_of, tracker_of
from fogline.replay.reader import open_replay
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.sources.sc2egset import read_sc2egset
from fogline.tables import DETAIL_TABLES
from sources.dumping import dump_of
from sources.helpers import reasons, replay, table, zipped


def assert_dump_matches(data):
    dump, original = dump_of(data), open_replay(data)
    tracker, orders = tracker_of(dump["trackerEvents"]), commands_of(dump["gameEvents"])
    assert tracker.names == original.tracker.names
    assert np.array_equal(tracker.events, original.tracker.events)
    stream = original.archive.read("replay.game.events")
    decoded = decode_commands(stream, original.header.base_build)
    assert np.array_equal(orders.events, decoded.events)
    assert np.array_equal(np.sort(orders.items), np.sort(decoded.items))
    own = to_tables([read_game(data, "", ReadOptions())])
    dumped = to_tables([read_sc2egset(json.dumps(dump).encode(), "", ReadOptions())])
    assert own["sightings"].height
    for name in DETAIL_TABLES:
        assert_frame_equal(own[name].drop("game_id"), dumped[name].drop("game_id"))
    facts = ("player", "account", "name", "race", "result", "start_x", "is_ai")
    assert_frame_equal(own["players"][facts], dumped["players"][facts])


def test_a_dump_gives_the_tables_of_its_replay():
    assert_dump_matches(replay(1))


@pytest.mark.parametrize("name", ["extractor_trick", "random_race", "observers_14"])
def test_dumps_of_real_games_give_the_tables_of_their_replays(shared, name):
    assert_dump_matches((shared / f"replays/odd/{name}.SC2Replay").read_bytes())


def test_both_layouts_and_damaged_games(ingest, workspace, tmp_path):
    whole, blind = dump_of(replay(1)), dump_of(replay(2, workers=6)) | {"gameEventsErr": True}
    inner = {
        "a.SC2Replay.json": json.dumps(whole),
        "cut.SC2Replay.json": json.dumps(whole)[:-9],
        "other.SC2Replay.json": "[]",
    }
    (tmp_path / "new.zip").write_bytes(
        zipped({"x_data.zip": zipped(inner), "x_summary.json": "{}"})
    )
    (tmp_path / "old.zip").write_bytes(zipped({"b.SC2Replay.json": json.dumps(blind)}))
    skipped = reasons(ingest(tmp_path / "*.zip"))
    assert skipped == dict.fromkeys(["cut.SC2Replay.json", "other.SC2Replay.json"], "damaged file")
    assert table("games", workspace).sort("path")["source", "vision"].rows() == [
        ("sc2egset", "estimated"),
        ("sc2egset", "unavailable"),
    ]


def test_the_real_packs(shared, ingest, workspace):
    ingest(shared / "data/sc2egset")
    games = table("games", workspace).sort("end_loop")
    assert games["matchup", "era", "end_loop", "vision"].rows() == [
        ("TvZ", "12-worker-3.x", 14691, "estimated"),
        ("ZvZ", "12-worker", 28396, "estimated"),
    ]
    # Points on the wrong scale would leave the scouts at home and the cameras in a corner.
    for view in ("sightings", "camera_sightings"):
        halls = table(view, workspace).filter(pl.col("piece").is_in(["Hatchery", "CommandCenter"]))
        assert halls.n_unique(["game_id", "observer"]) == 4


def test_a_real_dumps_masks_end_on_a_set_bit_as_the_game_writes_them(shared):
    with zipfile.ZipFile(shared / "data/sc2egset/older-layout.zip") as pack:
        (name,) = (name for name in pack.namelist() if name.endswith(".SC2Replay.json"))
        events = json.loads(pack.read(name))["gameEvents"]
    ends = []
    for event in events:
        choice = event.get("delta", {}).get("removeMask") or event.get("mask") or {}
        if "Mask" in choice and choice["Mask"]["Count"] > 8:
            orders = commands_of([event])
            ends.append(
                orders.items[: orders.events["listed"][0]].max() + 1 - choice["Mask"]["Count"]
            )
    assert ends == [0] * 77


@pytest.mark.parametrize("order", [("g.SC2Replay", "pack.zip"), ("pack.zip", "g.SC2Replay")])
def test_a_game_that_is_also_a_replay_counts_once(ingest, workspace, tmp_path, order):
    (tmp_path / "g.SC2Replay").write_bytes(replay(1))
    dump = json.dumps(dump_of(replay(1))).encode()
    (tmp_path / "pack.zip").write_bytes(zipped({"g.SC2Replay.json": dump}))
    assert [ingest(tmp_path / name).games for name in order] == [1, 1]
    assert table("games", workspace)["source"].to_list() == ["replay"]
    assert table("pieces", workspace)["game_id"].n_unique() == 1
    assert table("skipped", workspace)["reason"].to_list() == ["duplicate"]


def test_victory_and_defeat_are_results():
    dump = dump_of(replay(1))
    for person in dump["ToonPlayerDescMap"].values():
        person["result"] = {"Win": "Victory", "Loss": "Defeat"}[person["result"]]
    players = read_sc2egset(json.dumps(dump).encode(), "", ReadOptions(vision=False)).players
    assert [player["result"] for player in players] == ["win", "loss"]
