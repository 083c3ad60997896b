"""Past a limit comes a refusal, under a cap on memory and CPU time."""

import bz2
import json
import struct
import subprocess
import sys
import zipfile

import pytest

from fogline.replay.archive import MAX_MEMBER_BYTES
from fogline.sources.limits import MAX_BYTES, MAX_NESTING
from replay_format import archive
from replay_writer import Game
from sources.helpers import replay, zipped

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
from fogline.cli import main
sys.exit(main(["ingest", *sys.argv[1:], "--no-vision", "--jobs=1", "--json"]))
"""


def claiming(pack, size, method=None):
    """A zip of one member whose directory says that it has this size and packing."""
    pack, entry = bytearray(pack), pack.rindex(b"PK\1\2")
    struct.pack_into("<I", pack, entry + 24, size)
    if method:
        struct.pack_into("<H", pack, entry + 10, method)
    return bytes(pack)


def bzip2_of_gigabytes():
    """One stream that repeats a block of 40 million zeros 100 times."""
    packed = bz2.compress(bytes(40_000_000))
    bits = f"{int.from_bytes(packed[4:], 'big'):0{8 * len(packed[4:])}b}"
    blocks = bits[: bits.rindex(f"{0x177245385090:048b}")] * 104
    return packed[:4] + int(blocks, 2).to_bytes(len(blocks) // 8, "big")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_what_is_past_a_limit_is_refused_and_the_rest_is_read(tmp_path):
    deep = zipped({"a.SC2Replay": replay(1)})
    for _ in range(MAX_NESTING - 1):
        deep = zipped({"inner.zip": deep})
    one, game = zipped({"a.SC2Replay": replay(2)}), Game(seed=3)
    stored = zipped({"a.SC2Replay": bzip2_of_gigabytes()}, zipfile.ZIP_STORED)
    swollen = game.members() | {"replay.tracker.events": bytes(MAX_MEMBER_BYTES + 1)}
    files = {
        "deepest.zip": (deep, None),
        "deeper.zip": (zipped({"inner.zip": deep}), "too deep"),
        "swells.zip": (claiming(one, 2**31), "too large"),
        "member.zip": (claiming(one, MAX_BYTES["replay"] + 1), "too large"),
        "lies.zip": (claiming(stored, 1000, zipfile.ZIP_BZIP2), "damaged zip"),
        "stream.SC2Replay": (archive(game.header(), swollen, compression="zlib"), "too large"),
        "endless.SC2Replay": (Game(seed=4, loops=2**31).data(), "too long"),
        "longest.SC2Replay": (Game(seed=5, loops=960_000).data(), None),
        "huge.SC2Replay": (b"", "too large"),
        "huge.csv": (b"", "too large"),
    }
    for name, (data, _) in files.items():
        with (tmp_path / name).open("wb") as file:
            file.write(data)
            file.truncate(len(data) or 2**33)
    paths = [tmp_path / name for name in files]
    command = [sys.executable, "-c", CAPPED, *paths, "-w", tmp_path / "workspace"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    given = {
        row["path"].removeprefix(f"{tmp_path}/").partition("/")[0]: row["reason"]
        for row in result["skipped"]
    }
    assert given == {name: reason for name, (_, reason) in files.items() if reason}
    assert result["games"] == 2
