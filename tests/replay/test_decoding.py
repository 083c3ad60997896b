"""Our decoders against Blizzard's, field by field."""

import html
import io
from datetime import UTC, datetime

import mpyq
import pytest

from fogline.errors import UnusableReplayError
from fogline.replay.archive import Archive
from fogline.replay.details import decode_header
from fogline.replay.layouts import known_builds, protocol_build
from fogline.replay.reader import open_replay
from fogline.replay.tracker import ABSENT, POSITIONS, STATS
from replay_format import archive, protocol
from replay_writer import Game, stargate_game

_FIELDS = {
    "m_unitTagIndex": "index",
    "m_unitTagRecycle": "recycle",
    "m_unitTypeName": "name",
    "m_upgradeTypeName": "name",
    "m_controlPlayerId": "controller",
    "m_upkeepPlayerId": "player",
    "m_killerPlayerId": "player",
    "m_playerId": "player",
    "m_x": "x",
    "m_y": "y",
    "m_creatorUnitTagIndex": "other_index",
    "m_creatorUnitTagRecycle": "other_recycle",
    "m_killerUnitTagIndex": "other_index",
    "m_killerUnitTagRecycle": "other_recycle",
    "m_creatorAbilityName": "ability",
    "m_count": "number",
    "m_userId": "number",
    "m_slotId": "index",
}


def expected_rows(events):
    for event in events:
        row = {"loop": event["_gameloop"], "kind": event["_eventid"]}
        if row["kind"] == POSITIONS:
            index, items = event["m_firstUnitIndex"], event["m_items"]
            for step, x, y in zip(items[::3], items[1::3], items[2::3], strict=True):
                index += step
                yield row | {"index": index, "x": x, "y": y}
            continue
        if row["kind"] == STATS:
            row["number"] = event["m_stats"]["m_scoreValueWorkersActiveCount"]
        for field, column in _FIELDS.items():
            if (value := event.get(field)) not in (None, ABSENT):
                row[column] = value.decode() if isinstance(value, bytes) else value
        yield row


def check_against_s2protocol(data):
    ours, theirs = open_replay(data), mpyq.MPQArchive(io.BytesIO(data), listfile=False)
    header = protocol(known_builds()[-1]).decode_replay_header(
        theirs.header["user_data_header"]["content"]
    )
    version = header["m_version"]
    assert decode_header(ours.archive.header).version == tuple(
        version[f"m_{part}"] for part in ("major", "minor", "revision", "build")
    )
    assert (ours.header.base_build, ours.header.loops) == (
        version["m_baseBuild"],
        header["m_elapsedGameLoops"],
    )

    decoder = protocol(protocol_build(ours.header.base_build))
    details = decoder.decode_replay_details(theirs.read_file("replay.details"))
    assert ours.details.map == details["m_title"].decode()
    saved = datetime.fromtimestamp(details["m_timeUTC"] / 1e7 - 11_644_473_600, UTC)
    assert abs((ours.details.saved_at - saved).total_seconds()) < 0.001
    for player, listed in zip(ours.details.players, details["m_playerList"], strict=True):
        assert html.unescape(listed["m_name"].decode()).endswith(player.name)
        assert player.account in (None, "{m_region}-S2-{m_realm}-{m_id}".format(**listed["m_toon"]))
        assert (player.account is None) == (listed["m_toon"]["m_id"] == 0)
        assert player.result == [None, "win", "loss", "tie"][listed["m_result"]]
        assert (player.is_ai, player.slot) == (
            listed["m_control"] == 3,
            listed["m_workingSetSlotId"],
        )

    columns, names = ours.tracker.events.dtype.names, ours.tracker.names
    rows = [
        {
            c: names[v] if c in ("name", "ability") else v
            for c, v in zip(columns, row, strict=True)
            if v != ABSENT
        }
        for row in ours.tracker.events.tolist()
    ]
    events = protocol(known_builds()[-1]).decode_replay_tracker_events(
        theirs.read_file("replay.tracker.events")
    )
    assert rows == list(expected_rows(events))

    if ours.lobby and ours.header.base_build in known_builds():
        lobby = decoder.decode_replay_initdata(theirs.read_file("replay.initData"))[
            "m_syncLobbyState"
        ]
        assert ours.lobby.seed == lobby["m_gameDescription"]["m_randomValue"]
        for seat, slot in zip(ours.lobby.seats, lobby["m_lobbyState"]["m_slots"], strict=True):
            assert (seat.user, seat.slot) == (slot["m_userId"], slot["m_workingSetSlotId"])
            assert seat.picked_random == (slot["m_racePref"]["m_race"] is None)
            user = {} if seat.user is None else lobby["m_userInitialData"][seat.user]
            assert (seat.mmr or 0) == max(user.get("m_scaledRating") or 0, 0)


def test_a_written_replay_decodes_as_in_s2protocol():
    game = stargate_game(names=("&lt;Clan&gt;<sp/>Алиса", "Bob"))
    game.stats(160, 1, 12)
    game.upgrade(3000, 1, "WarpGateResearch")
    game.take_over(3100, game.worker_tags[1][0], controller=2, owner=1)
    game.change(3200, game.hall_tags[2], "Lair")
    game.event(3300, POSITIONS, m_firstUnitIndex=2, m_items=[0, 40, 41, 3, 200, 7])
    check_against_s2protocol(game.data())
    player = open_replay(game.data()).details.players[0]
    assert (player.clan, player.name) == ("Clan", "Алиса")


def test_real_replays_of_every_build_decode_as_in_s2protocol(shared):
    by_build = {}
    for path in sorted(
        (shared / "replays").rglob("*.SC2Replay"), key=lambda path: path.stat().st_size
    ):
        try:
            replay = open_replay(path.read_bytes())
        except UnusableReplayError:
            continue
        if replay.header.loops > 5000:
            by_build.setdefault(replay.header.base_build, path)
    assert len(by_build) > 40
    for path in by_build.values():
        check_against_s2protocol(path.read_bytes())


@pytest.mark.parametrize("sectors", [False, True])
@pytest.mark.parametrize("compression", ["bzip2", "zlib", None])
def test_every_way_of_storing_a_member_gives_its_bytes(compression, sectors):
    noise = bytes((7 * number**3 + number**2) % 251 for number in range(512))
    members = {"mixed": b"a" * 512 + noise + b"b" * 512, "only.backup": b"kept"}
    opened = Archive(archive(b"head", members, compression=compression, sectors=sectors))
    assert (opened.header, opened.read("mixed")) == (b"head", members["mixed"])
    assert (opened.read("only"), opened.read("absent")) == (b"kept", b"")


def test_a_flipped_bit_is_caught_by_the_checksum():
    data = bytearray(stargate_game().data())
    data[data.rindex(b"BZh") + 60] ^= 4
    with pytest.raises(UnusableReplayError, match="damaged"):
        opened = Archive(bytes(data))
        opened.read("replay.tracker.events"), opened.read("replay.game.events")


@pytest.mark.parametrize(
    ("base_build", "table"), [(96883, 95299), (38996, 51702), (37164, 32283), (75689, 75689)]
)
def test_an_unknown_build_takes_the_next_lower_layout(base_build, table):
    assert protocol_build(base_build) == table


def test_a_build_from_the_future_is_read():
    replay = open_replay(Game(version=(6, 1, 0, 999_999), seed=77).data())
    assert (replay.lobby.seed, len(replay.tracker.events)) == (77, 28)
