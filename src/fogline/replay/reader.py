"""A replay file's bytes, decoded up to but not including the players' orders."""

from dataclasses import dataclass

from fogline.errors import DamagedReplayError, UnusableReplayError
from fogline.replay.archive import Archive
from fogline.replay.details import Header, ReplayDetails, decode_details, decode_header
from fogline.replay.lobby import Lobby, decode_lobby
from fogline.replay.metadata import read_metadata
from fogline.replay.tracker import Tracker, decode_tracker

_FIRST_VERSION_WITH_TRACKER = (2, 0, 8)


@dataclass(frozen=True)
class Decoded:
    """What a replay holds, whether it comes from the file or from a dump of it."""

    header: Header
    details: ReplayDetails
    lobby: Lobby | None
    tracker: Tracker


@dataclass(frozen=True)
class Replay(Decoded):
    archive: Archive


def open_replay(data: bytes) -> Replay:
    archive = Archive(data)
    metadata = read_metadata(archive)
    header = decode_header(archive.header).completed(metadata.version)
    stream = archive.read("replay.tracker.events")
    if not stream and header.version < _FIRST_VERSION_WITH_TRACKER:
        raise UnusableReplayError(
            "too old", "Replays from before version 2.0.8 do not record what was built."
        )
    if not stream:
        raise UnusableReplayError(
            "needs the game engine",
            "It has no record of units (tracker events), like the replays in Blizzard's "
            "anonymised packs. Only the game engine can work out what was built in it: run "
            "sc2reaper on such replays, then `fogline ingest mongodb://HOST/DATABASE`.",
        )
    if not (details := archive.read("replay.details")):
        raise DamagedReplayError("Its list of players is missing.")
    return Replay(
        header,
        decode_details(details, metadata.mmr),
        decode_lobby(archive.read("replay.initData"), header.base_build),
        decode_tracker(stream),
        archive,
    )
