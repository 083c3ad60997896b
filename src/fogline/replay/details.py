"""A replay's header and details: its version, map, date and players."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from fogline.replay.versioned import path_of, read_document

_HEADER_PATHS = [*(path_of(1, field) for field in range(1, 6)), path_of(3)]
_TITLE, _SAVED_AT = path_of(1), path_of(5)
_CACHE_HANDLES = range(path_of(10, 0), path_of(11, 0))
_PLAYER_PATHS = [
    [path_of(0, place, *field) for field in ((0,), (1, 0), (1, 2), (1, 4), (4,), (8,), (9,))]
    for place in range(16)
]
_COMPUTER = 3
_RESULTS = {1: "win", 2: "loss", 3: "tie"}
_WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_PLAUSIBLE_TICKS = range(129 * 10**15, 200 * 10**15)  # From late 2009 to the 23rd century.


@dataclass(frozen=True)
class Header:
    version: tuple[int, ...]
    """Major, minor, revision and build."""
    base_build: int
    loops: int

    def completed(self, version: tuple[int, ...] | None) -> "Header":
        """With the metadata's `version` if this one starts 0.0.0, as on the China server."""
        return replace(self, version=version) if version and not any(self.version[:3]) else self


@dataclass(frozen=True)
class ListedPlayer:
    name: str
    clan: str | None
    account: str | None
    is_ai: bool
    result: str | None
    slot: int | None
    mmr: int | None = None
    """From the metadata, which has it in some games whose lobby does not."""


@dataclass(frozen=True)
class ReplayDetails:
    map: str
    saved_at: datetime | None
    players: list[ListedPlayer]
    """In the order of their player ids, which start at 1."""
    map_id: str | None
    """Names the upload, in every language. Games played through the bot API have none."""


def decode_header(data: bytes) -> Header:
    numbers, _ = read_document(data, "header")
    *version, base_build, loops = (numbers.get(path, 0) for path in _HEADER_PATHS)
    return Header(tuple(version), base_build, loops)


def split_name(markup: str) -> tuple[str | None, str]:
    """A player's clan and name."""
    clan, _, name = markup.rpartition("<sp/>")
    return html.unescape(clan).strip("<>[]") or None, html.unescape(name)


def decode_details(data: bytes, mmr: Mapping[int, int | None]) -> ReplayDetails:
    """`mmr` is by player id."""
    numbers, strings = read_document(data, "list of players")
    players: list[ListedPlayer] = []
    for name_path, *paths in _PLAYER_PATHS:
        if name_path not in strings:
            break
        region, realm, number, control, result, slot = map(numbers.get, paths)
        clan, name = split_name(strings[name_path].decode(errors="replace"))
        players.append(
            ListedPlayer(
                name=name,
                clan=clan,
                account=f"{region}-S2-{realm}-{number}" if number else None,
                is_ai=control == _COMPUTER,
                result=_RESULTS.get(result or 0),
                slot=slot,
                mmr=mmr.get(len(players) + 1),
            )
        )
    downloads = [handle for path, handle in strings.items() if path in _CACHE_HANDLES]
    ticks = numbers.get(_SAVED_AT, 0)
    dated = ticks in _PLAUSIBLE_TICKS
    return ReplayDetails(
        map=strings.get(_TITLE, b"").decode(errors="replace"),
        saved_at=_WINDOWS_EPOCH + timedelta(microseconds=ticks // 10) if dated else None,
        players=players,
        map_id=downloads[-1][-6:].hex() if downloads else None,
    )
