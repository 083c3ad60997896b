"""The summary that replays carry as JSON since version 3.7 (`replay.gamemetadata.json`)."""

import json
from dataclasses import dataclass, field

from fogline.errors import UnusableReplayError
from fogline.replay.archive import Archive

_MOST_MMR = 100_000
MALFORMED = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)
"""What reading a JSON document of the wrong shape raises."""


@dataclass(frozen=True)
class Metadata:
    version: tuple[int, ...] | None = None
    mmr: dict[int, int | None] = field(default_factory=dict)
    """By player id."""


def read_metadata(archive: Archive) -> Metadata:
    """Empty if the summary is absent or broken, as tools that edit build numbers leave it."""
    try:
        summary = json.loads(archive.read("replay.gamemetadata.json"))
        return Metadata(
            parse_version(summary["GameVersion"]) if "GameVersion" in summary else None,
            {player["PlayerID"]: rating(player.get("MMR")) for player in summary["Players"]},
        )
    except (UnusableReplayError, *MALFORMED):
        return Metadata()


def parse_version(text: str) -> tuple[int, ...]:
    """Raises ValueError unless `text` is like `5.0.15.96828`."""
    major, minor, revision, build = map(int, text.split("."))
    return major, minor, revision, build


def rating(mmr: float | None) -> int | None:
    """None for an unrated player, who has 0 or a marker far outside the range."""
    return int(mmr) if mmr and 0 < mmr < _MOST_MMR else None
