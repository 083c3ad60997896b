"""A quick, seeded part of the fuzzing, and properties of the readers."""

import io
import os
import subprocess
import sys
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from fogline.errors import UnusableReplayError
from fogline.replay.archive import Archive
from fogline.sources import packs
from fogline.sources.found import Found
from replay_format import archive
from sources.helpers import zipped

seeded = settings(max_examples=100, deadline=None, derandomize=True, database=None)


def test_damaged_replays_give_games_or_refusals_with_bounds_checks_on():
    command = [sys.executable, "-m", "faults.fuzzing", "--cases=1500", "--no-vision"]
    paths = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    fuzzed = subprocess.run(command, env=paths, capture_output=True, text=True)
    assert fuzzed.returncode == 0, fuzzed.stdout + fuzzed.stderr
    outcomes = {tuple(line.split()[:2]) for line in fuzzed.stdout.splitlines()}
    for target in ("archive", "replay.tracker.events", "replay.game.events"):
        assert {(target, "read"), (target, "refused")} <= outcomes


@seeded
@given(
    st.binary(max_size=60),
    st.integers(1, 300),
    st.sampled_from(["bzip2", "zlib", None]),
    st.booleans(),
)
def test_any_member_comes_back_from_the_archive(piece, repeats, compression, sectors):
    data = archive(b"", {"member": piece * repeats}, compression=compression, sectors=sectors)
    assert Archive(data).read("member") == piece * repeats


@seeded
@given(st.integers(0, 10_000), st.binary(min_size=1, max_size=4), st.sampled_from([0, 8, 12, 14]))
def test_a_damaged_zip_gives_the_true_bytes_or_a_refusal(place, damage, method):
    content = bytes(range(40)) * 3
    pack = bytearray(
        zipped({"a.zip": zipped({"a.SC2Replay": content}), "b.SC2Replay": content}, method)
    )
    place %= len(pack)
    pack[place : place + len(damage)] = damage
    try:
        members = list(packs.members(Found("pack", 0, 0, "pack"), io.BytesIO(pack), list))
    except UnusableReplayError as error:
        assert error.reason in ("damaged zip", "no games in it", "too large")
    else:
        games = [data for member, data in members if member.kind == "replay"]
        assert all(data == content or isinstance(data, UnusableReplayError) for data in games)
