"""The reconstruction against the engine's grids, real clicks and garbled events."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fogline.replay.commands import GROUP, ORDER, RECALL
from fogline.rules.bodies import FORMS
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, read_recording, to_tables
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import Recording
from fogline.vision.selections import replay_selections
from fogline.vision.sightings import sighting_rows
from fogline.vision.units import list_units
from vision_scoring import engine_overlap, score_clicks


@pytest.fixture(scope="module")
def files(shared):
    paths = sorted(shared.glob("replays/1v1/*/0[0-7]*"))
    return [path.read_bytes() for path in paths if path.stat().st_size > 40_000]


def test_sight_overlaps_the_engines_own(shared):
    folder = shared / "data" / "engine"
    scene = reconstruct(read_recording((folder / "simple64.SC2Replay").read_bytes()))
    with np.load(folder / "simple64-visibility.npz") as grids:
        assert engine_overlap(scene, 0, grids["loop"], grids["visibility"], 96) >= 0.95


def test_withheld_clicks_are_found_and_given_ones_always_are(files):
    recordings = [read_recording(data) for data in files]

    def rates(**options):
        scores = pl.concat(score_clicks(reconstruct(each, **options)) for each in recordings)
        return dict(scores.group_by("label").agg(pl.col("in_sight").mean()).rows())

    # Looser than the figures over all test games, since these are an eighth of them.
    withheld, given = rates(ignore_clicks=True), rates()
    assert withheld["unit"] > 0.92
    assert withheld["building"] > 0.92
    assert withheld["fogged building"] < 0.2
    assert min(given["unit"], given["building"]) > 0.995


def test_units_are_found_in_a_game_between_bots(shared):
    data = (shared / "replays" / "odd" / "bot_ladder_vision.SC2Replay").read_bytes()
    scores = score_clicks(reconstruct(read_recording(data), ignore_clicks=True))
    assert scores.filter(label="unit")["in_sight"].mean() > 0.85


def test_sightings_are_of_living_enemies_and_never_overlap(files):
    tables = to_tables([read_game(data, "", ReadOptions()) for data in files[::3]])
    assert set(tables["games"]["vision"]) == {"estimated"}
    for table in ("sightings", "camera_sightings"):
        seen = tables[table].sort("start_loop").with_row_index()
        previous = pl.col("end_loop").shift().over("game_id", "tag")
        assert seen.filter(
            (pl.col("start_loop") < previous) | (pl.col("end_loop") <= pl.col("start_loop"))
        ).is_empty()
        assert seen.null_count().sum_horizontal().item() == 0
        lives = seen.filter(piece="Nexus").join(
            tables["pieces"], on=["game_id", "tag"], suffix="_life"
        )
        assert lives.height == seen.filter(piece="Nexus").height > 0
        assert lives.filter(
            (pl.col("observer") == pl.col("player"))
            | (pl.col("start_loop") < pl.col("start_loop_life"))
            | (pl.col("end_loop") > pl.col("end_loop_life"))
        ).is_empty()


def garble(stream, columns, generator):
    events = stream.events.copy()
    for column in columns:
        rows = generator.integers(len(events), size=len(events) // 30)
        wild = generator.choice([-1, 0, 1, 11, 511, 2**14, 2**16 - 1], len(rows))
        events[column][rows] = np.where(
            generator.random(len(rows)) < 0.5, wild, generator.permutation(events[column])[rows]
        )
    return replace(stream, events=events)


def test_garbled_events_still_give_sound_rows(files):
    generator = np.random.default_rng(0)
    for data in files:
        real = read_recording(data)
        ordered = set(real.commands.events.dtype.names) - {"loop", "first", "listed", "added"}
        tracked = set(real.tracker.events.dtype.names) - {"loop", "name", "ability"}
        streams = (
            garble(real.tracker, sorted(tracked), generator),
            garble(real.commands, sorted(ordered), generator),
        )
        scene = reconstruct(Recording.until(8000, *streams, real.seats, base_build=80949))
        assert np.isfinite(scene.tracks["x"]).all()
        for rows in sighting_rows(scene).values():
            assert (rows["start_loop"] < rows["end_loop"]).all()


def test_a_recalled_group_has_no_dead_unit(files):
    """The game masks out a group's dead, so any slip in playing selections back would show one."""
    checked = 0
    for data in files:
        recording = read_recording(data)
        units, events = list_units(recording), recording.commands.events
        rows = np.flatnonzero(events["user"] == recording.seats[0].user)
        own = events[rows]
        wanted = np.append(False, ((own["kind"] == GROUP) & (own["action"] == RECALL))[:-1])
        wanted &= own["kind"] == ORDER
        tags = np.empty(1_000_000, np.int64)
        first, count, _ = replay_selections(events, rows, wanted, recording.commands.items, tags)
        for place in np.flatnonzero(wanted):
            selected = units.find(tags[first[place] :][: count[place]])
            selected = selected[(selected >= 0) & (units.form[selected] != FORMS["Drone"])]
            assert (units.died[selected] > own["loop"][place - 1] - 32).all()
            checked += count[place] > 32
    assert checked > 50
