"""Something that holds games: a file, a member of a pack, a download or a database."""

import base64
import hashlib
from dataclasses import dataclass, field
from typing import Literal

from fogline.errors import UnusableReplayError

Kind = Literal["replay", "sc2egset", "observed", "table", "pack", "export", "database"]
"""`observed` is one game of an sc2reaper `database`, or of its `export`."""

CONTAINERS = ("pack", "export", "database")

UNSTAMPED = -1
"""The size of a source that cannot tell whether it has changed, and so is opened every time."""

MARKER = "workspace.json"
"""The file that makes a folder a workspace."""

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst")
"""They count as packs, so that each is named in `skipped`."""

_ENDINGS: dict[Kind, tuple[str, ...]] = {
    "replay": (".sc2replay",),
    "sc2egset": (".sc2replay.json",),
    "pack": (".zip", *OTHER_ARCHIVES),
    "table": (".csv", ".tsv", ".arff", ".parquet"),
}


@dataclass(frozen=True)
class Found:
    path: str
    """As it is shown and stored."""
    size: int
    stamp: int
    """Changes with the content: a file's time of writing, or a checksum."""
    kind: Kind
    pack: str | None = None
    """The `path` of the outermost container."""
    location: str = field(default="", repr=False)
    """What to open. It may hold a password, so it is never shown, stored or sent to a worker."""
    passed_over: bool = False
    """A table that only lies in a folder of other games, and so may well be an export of them."""


Content = tuple[Found, bytes | UnusableReplayError]
"""A container comes after its members, with no bytes, as the proof that it was read to the end."""


def short_id(*parts: bytes | memoryview) -> str:
    """A game's id, from whatever tells it from every other game."""
    digest = hashlib.blake2b(b"".join(parts)).digest()
    return base64.b32encode(digest[:10])[:12].decode().lower()


def kind_of(name: str) -> Kind | None:
    """By a file's name. The `._` files that macOS leaves beside others are none."""
    name = name.replace("\\", "/").rpartition("/")[2].lower()
    kinds = (kind for kind, endings in _ENDINGS.items() if name.endswith(endings))
    return None if name.startswith("._") else next(kinds, None)
