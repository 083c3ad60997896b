"""A replay as SC2EGSet's JSON, by way of Blizzard's own decoder."""

import io
from unittest.mock import patch

import mpyq
from s2protocol.decoders import BitPackedDecoder

from fogline.replay.layouts import protocol_build
from fogline.replay.reader import open_replay
from replay_format import protocol


def _plain(value, scale=1):
    if isinstance(value, dict):
        return {
            key.removeprefix("m_"): _field(key, part, scale)
            for key, part in value.items()
            if not key.startswith("_")
        }
    if isinstance(value, list):
        return [_plain(part) for part in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _field(key, value, scale):
    if key in ("x", "y", "z") and scale != 1:
        return value / scale
    return _plain(value, 8192 if key == "m_target" else scale)


def _mask_as_s2prot_reads_it(decoder, bounds):
    count = decoder._int(bounds)
    data = bytes(decoder._buffer.read_bits(min(8, count - done)) for done in range(0, count, 8))
    return {"Count": count, "Data": f"0x{data.hex()}"}


@patch.object(BitPackedDecoder, "_bitarray", _mask_as_s2prot_reads_it)
def _events(decoded):
    return [
        _plain(event)
        | {
            "evtTypeName": event["_event"].rpartition(".S")[2].removesuffix("Event"),
            "loop": event["_gameloop"],
        }
        | ({"userid": _plain(event["_userid"])} if "_userid" in event else {})
        for event in decoded
    ]


def dump_of(data):
    replay, archive = open_replay(data), mpyq.MPQArchive(io.BytesIO(data), listfile=False)
    header, details = replay.header, replay.details
    decoder = protocol(protocol_build(header.base_build))
    people = {
        player.account: {
            "nickname": player.name,
            "playerID": number,
            "result": (player.result or "undecided").title(),
            "MMR": 0,
            "selectedRace": "Prot",
            "clanTag": player.clan or "",
        }
        for number, player in enumerate(details.players, 1)
    }
    tracker, game = (archive.read_file(f"replay.{name}.events") for name in ("tracker", "game"))
    return {
        "header": {"elapsedGameLoops": header.loops, "version": ".".join(map(str, header.version))},
        "initData": {"gameDescription": {"mapFileSyncChecksum": 7}},
        "details": {"timeUTC": details.saved_at.isoformat()},
        "metadata": {"baseBuild": f"Base{header.base_build}", "mapName": details.map},
        "gameEvents": _events(decoder.decode_replay_game_events(game)),
        "trackerEvents": _events(decoder.decode_replay_tracker_events(tracker)),
        "ToonPlayerDescMap": people,
    }
