"""The bit layouts of each game build, read from the tables that s2protocol ships."""

import ast
import re
import threading
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from fogline.rules.patches import FIRST_BUILD_OF_3_0

TypeInfo = tuple[str, list[Any]]

_PROTOCOLS = files("s2protocol") / "versions"
# Version 3.0 changed the layouts, and s2protocol has no table from there to this one.
_FIRST_VERSION_3_TABLE = 51702
_FIRST_TRACKER_BUILD = 24944  # Earlier tables are incomplete, and no usable replay needs them.
_ASSIGNMENT = re.compile(r"^(\w+) = ", re.MULTILINE)
_PARSING = threading.Lock()  # Python 3.11's `ast` can fail when two threads use it at once.


@dataclass(frozen=True, eq=False)
class Layout:
    """One protocol's tables, under s2protocol's names. Builds with equal tables share one."""

    typeinfos: list[TypeInfo]
    game_event_types: dict[int, tuple[int, str]]
    game_eventid_typeid: int
    svaruint32_typeid: int
    replay_userid_typeid: int
    replay_initdata_typeid: int


@cache
def known_builds() -> tuple[int, ...]:
    names = (re.fullmatch(r"protocol(\d+)\.py", entry.name) for entry in _PROTOCOLS.iterdir())
    return tuple(sorted(int(name[1]) for name in names if name))


def protocol_build(base_build: int) -> int:
    """The build whose tables decode `base_build`: itself if known, else the next lower one."""
    if FIRST_BUILD_OF_3_0 <= base_build < _FIRST_VERSION_3_TABLE:
        return _FIRST_VERSION_3_TABLE
    builds = known_builds()
    return builds[bisect_right(builds, max(base_build, _FIRST_TRACKER_BUILD)) - 1]


def candidate_layouts(base_build: int) -> Iterator[Layout]:
    """The layout of `protocol_build`, then the next one.

    Some unknown builds already use the next. So do some games of a known build, since versions
    2.0.8 and 2.0.9 have an event that the table of their base build lacks.
    """
    build = protocol_build(base_build)
    yield _read_layout(build)
    if build < known_builds()[-1]:
        yield _read_layout(known_builds()[bisect_right(known_builds(), build)])


@cache
def _read_layout(build: int) -> Layout:
    # Read as text, because `s2protocol.versions` does not import on Python 3.12 or later.
    source = (_PROTOCOLS / f"protocol{build}.py").read_text(encoding="utf-8")
    with _PARSING:
        return _parse(source[source.index("\ntypeinfos = ") : source.index("\ndef ")])


@cache
def _parse(tables: str) -> Layout:
    _, *parts = _ASSIGNMENT.split(tables)
    literals = dict(zip(parts[::2], parts[1::2], strict=True))
    return Layout(*(ast.literal_eval(literals[name]) for name in Layout.__annotations__))
