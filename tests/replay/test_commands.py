"""The game stream's decoder, field by field against Blizzard's s2protocol."""

import random
import runpy
from functools import cache
from importlib.resources import files

import numpy as np
import pytest
from s2protocol.decoders import BitPackedDecoder

from fogline.errors import DamagedReplayError
from fogline.replay import commands
from fogline.replay.commands import COMMAND, decode_commands
from fogline.replay.layouts import candidate_layouts, known_builds, protocol_build
from fogline.replay.reader import open_replay

KINDS = {
    "SCmdEvent": commands.ORDER,
    "SCmdUpdateTargetPointEvent": commands.NEW_POINT,
    "SCmdUpdateTargetUnitEvent": commands.NEW_UNIT,
    "SCommandManagerStateEvent": commands.REPEAT,
    "SSelectionDeltaEvent": commands.SELECT,
    "SControlGroupUpdateEvent": commands.GROUP,
    "SCameraUpdateEvent": commands.CAMERA,
}
MASKS = ("None", "Mask", "OneIndices", "ZeroIndices")
ONE_BUILD_PER_LAYOUT = {next(candidate_layouts(b)): b for b in known_builds() if b >= 24944}


@cache
def oracle(build):
    return runpy.run_path(str(files("s2protocol") / "versions" / f"protocol{build}.py"))


@pytest.fixture(autouse=True)
def masks_in_words(monkeypatch):
    """The game writes a mask in words of 32 bits, which s2protocol takes for one number."""

    def read_mask(decoder, bounds):
        size, number = decoder._int(bounds), 0
        for start in range(0, size, 32):
            width = min(32, size - start)
            number = number << width | decoder._buffer.read_bits(width)
        return size, number

    monkeypatch.setattr(BitPackedDecoder, "_bitarray", read_mask)


def set_bits(size, number):
    """A mask's bytes come from the top of its number, and each is read from its lowest bit."""
    digits = format(number, f"0{size}b") if size else ""
    ordered = "".join(digits[start : start + 8][::-1] for start in range(0, size, 8))
    return [place for place, digit in enumerate(ordered) if digit == "1"]


def expected_row(event, kind):
    row = {"loop": event["_gameloop"] % 2**32, "user": event["_userid"]["m_userId"], "kind": kind}
    ability, data = event.get("m_abil") or {}, event.get("m_data", {})
    target = event.get("m_target") or data.get("TargetPoint") or data.get("TargetUnit") or {}
    delta = event.get("m_delta", {})
    row |= {
        "flags": event.get("m_cmdFlags"),
        "ability": ability.get("m_abilLink"),
        "command": ability.get("m_abilCmdIndex"),
        "target_flags": target.get("m_targetUnitFlags"),
        "tag": target.get("m_tag"),
        "owner": target.get("m_snapshotUpkeepPlayerId"),
        **{axis: target.get("m_snapshotPoint", target).get(axis) for axis in "xyz"},
        "group": event.get("m_controlGroupId", event.get("m_controlGroupIndex")),
        "action": event.get("m_controlGroupUpdate", event.get("m_state")),
        "mask": None,
        "listed": [],
        "added": delta.get("m_addUnitTags", []),
    }
    for name, value in event.get("m_mask", delta.get("m_removeMask", {})).items():
        row["mask"] = MASKS.index(name)
        row["listed"] = sorted(set_bits(*value) if name == "Mask" else value or [])
    return {name: -1 if value is None else value for name, value in row.items()}


def assert_agrees(stream, build):
    events = oracle(protocol_build(build))["decode_replay_game_events"](stream)
    named = ((event, KINDS.get(event["_event"].rpartition(".")[2])) for event in events)
    expected = [expected_row(event, kind) for event, kind in named if kind is not None]
    decoded, rows = decode_commands(stream, build), []
    for values in decoded.events.tolist():
        row = dict(zip(COMMAND.names, values, strict=True))
        items = decoded.items[row.pop("first") :][: row["listed"] + row["added"]].tolist()
        rows.append(
            row | {"listed": sorted(items[: row["listed"]]), "added": items[row["listed"] :]}
        )
    assert len(rows) > 20
    assert rows == expected


def random_stream(build, seed=0):
    """Events of every type with random fields. s2protocol says where each one ends."""
    protocol, generator, parts = oracle(build), random.Random(seed), []
    for event_id, (_, name) in protocol["game_event_types"].items():
        for _ in range(25 if name.rpartition(".")[2] in KINDS else 1):
            user, delta, body = (
                generator.randrange(16),
                generator.randrange(64),
                generator.randrange(16),
            )
            head = bytes([delta << 2, user | event_id >> 4 << 5, event_id & 15 | body << 4])
            data = head + generator.randbytes(6000)
            try:
                parts.append(
                    data[: next(protocol["decode_replay_game_events"](data))["_bits"] // 8]
                )
            except (protocol["CorruptedError"], protocol["TruncatedError"]):
                continue
    return b"".join(parts)


@pytest.mark.parametrize("build", ONE_BUILD_PER_LAYOUT.values())
def test_random_events_of_every_layout_decode_as_in_s2protocol(build):
    assert_agrees(random_stream(build), build)


def test_real_games_of_every_version_decode_as_in_s2protocol(shared):
    by_version = {}
    for path in sorted((shared / "replays").glob("[1o][vl]*/**/*.SC2Replay"))[::6]:
        if 30_000 < path.stat().st_size < 90_000:
            replay = open_replay(path.read_bytes())
            by_version[replay.header.version[:2]] = replay
    assert len(by_version) >= 6
    for replay in by_version.values():
        assert_agrees(replay.archive.read("replay.game.events"), replay.header.base_build)


def test_a_stream_that_breaks_off_or_has_an_unknown_event_is_refused():
    stream = random_stream(88500)
    for broken in (stream + stream[:2], stream + bytes([0, 0xE0, 0x0F])):
        with pytest.raises(DamagedReplayError):
            decode_commands(broken, 88500)


def test_garbled_streams_decode_or_are_refused():
    stream, generator, refused = random_stream(88500), np.random.default_rng(0), 0
    for _ in range(300):
        garbled = np.frombuffer(stream, np.uint8).copy()
        garbled[generator.integers(len(stream), size=3)] = generator.integers(256, size=3)
        try:
            decoded = decode_commands(garbled.tobytes(), 88500)
        except DamagedReplayError:
            refused += 1
            continue
        events = decoded.events
        assert (events["first"] + events["listed"] + events["added"] <= len(decoded.items)).all()
    assert 0 < refused < 300


def test_orders_of_2_0_8_are_read_with_the_later_layout_that_fits_them(shared):
    replay = open_replay((shared / "replays" / "odd" / "orders_2_0_8.SC2Replay").read_bytes())
    stream = replay.archive.read("replay.game.events")
    events = decode_commands(stream, replay.header.base_build).events
    _, orders = np.unique(events["user"][events["kind"] == commands.ORDER], return_counts=True)
    assert sorted(orders) == [614, 618]  # As sc2reader counts them.
