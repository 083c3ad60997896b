"""What the tests of sources and of faults share."""

import io
import zipfile

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

import fogline
from fogline.tables import GAME_TABLES
from replay_writer import stargate_game


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def replay(seed, **options):
    return stargate_game(seed=seed, **options).data()


def write_replays(folder, count):
    """With a copy of the first game at the end, and a file that is no replay."""
    for number in range(count):
        stargate_game(seed=number % (count - 1)).write(folder / f"{number:03}.SC2Replay")
    (folder / "001-junk.SC2Replay").write_text("Not found")
    return folder


def table(name, workspace):
    return fogline.export(name, workspace=workspace).collect()


def assert_same_tables(workspace, other):
    for name in (*GAME_TABLES, "skipped"):
        assert_frame_equal(table(name, workspace), table(name, other))


def reasons(ingested):
    names = pl.col("path").str.extract(r"([^/\\]*)$")
    return dict(ingested.skipped.select(names, "reason").rows())


def planted_builds(players, seed=0):
    """First-build seconds. The label says which of two pieces came first, at any time of day."""
    random = np.random.default_rng(seed)
    first, is_air = random.uniform(60, 200, players), random.random(players) < 0.5
    second = first + random.uniform(5, 40, players)
    return pl.DataFrame(
        {
            "Farm": random.uniform(20, 40, players),
            "Aviary": np.where(is_air, first, second),
            "Stable": np.where(is_air, second, first),
            "Gryphon": np.where(is_air, random.uniform(205, 230, players), 0),
            "Knight": np.where(is_air, 0, random.uniform(205, 230, players)),
            "Castle": random.uniform(500, 700, players),
            "strategy": np.where(is_air, "air", "ground"),
        }
    ).with_columns(pl.col(pl.Float64).round(1))
