"""One map is one map, whatever its language, its upload or the tournament that renamed it.

Two games are on the same map if they share its upload, most of its geysers or its plain title.
Geysers mark every base, the start places included, and a new upload moves them far less often than
it moves mineral patches. Games that version 0.1.0 stored have only an upload and a title.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import polars as pl

from fogline.tables import HAS_RULES

KNOWN_MAPS = Path(__file__).parents[1] / "atlas" / "maps.csv"
"""The editions of the maps in the public games, as `map_editions` lists them."""

_EDITION = ["map", "map_id", "map_layout"]
_DIGITS_PER_GEYSER = 4
# Uploads of one map share at least 78% of their geysers, and different maps at most 7%.
_SAME_MAP_SHARE = 0.5
_FEWEST_GEYSERS = 4

_ORGANISERS = "ASL|DH|ESL|EWC|GSL|HSC|IEM|TLMC|TSL|WCS|WESG|WTL"
_PREFIX = re.compile(rf"^(?:\[[^]]*]|\(\d\)|[A-Z]{{2,}}\d* +- |(?:{_ORGANISERS})\d* )\s*")
_EXPANSION = re.compile(r"\s*\(Void\)$")
_ENGLISH_EDITION = " LE"
_OTHER_EDITIONS = (" EC", " EE", " EJ", " ER")  # "Ladder Edition" in other languages.
_EDITION_SUFFIX = re.compile(r"\s*(?:LE|TE|CE|AIE)$")


class _Edition(NamedTuple):
    """One upload of a map, in one language."""

    title: str | None
    upload: str | None
    layout: str | None
    games: int
    is_known: bool


def map_editions(games: pl.DataFrame) -> pl.DataFrame:
    """Each distinct `map`, `map_id` and `map_layout` with its number of `games`."""
    editions = games.filter(HAS_RULES).group_by(_EDITION).len("games")
    return editions.sort(_EDITION)


def write_known_maps(games: pl.DataFrame, to: Path = KNOWN_MAPS) -> None:
    """`games` are rows as they were read, before `one_name_per_map` has changed them."""
    map_editions(games).drop_nulls("map_layout").write_csv(to)


def one_name_per_map(games: pl.DataFrame) -> pl.DataFrame:
    """`games` with one `map` and one `map_id` for each map. A table's maps stay as they are."""
    own = [_Edition._make((*row, False)) for row in map_editions(games).iter_rows()]
    if not own:
        return games
    rows = []
    for editions in _same_maps([*own, *_known_editions()]):
        name, upload = _best_name(editions), _best_upload(editions)
        rows += [(*edition[:3], name, upload) for edition in editions if not edition.is_known]
    columns = dict.fromkeys([*_EDITION, "one_name", "one_id"], pl.String)
    unified = pl.DataFrame(rows, columns, orient="row")
    return (
        games.join(unified, on=_EDITION, how="left", nulls_equal=True, maintain_order="left")
        .with_columns(
            map=pl.when(HAS_RULES).then("one_name").otherwise("map"),
            map_id=pl.when(HAS_RULES).then("one_id").otherwise("map_id"),
        )
        .drop("one_name", "one_id")
    )


def plain_title(title: str) -> str:
    """Without a tournament's or a contest's prefix, as in `[ESL] Alcyone`."""
    return _EXPANSION.sub("", _PREFIX.sub("", title.strip())) or title


@cache
def _known_editions() -> list[_Edition]:
    schema = dict.fromkeys(_EDITION, pl.String) | {"games": pl.Int64}
    known = pl.read_csv(KNOWN_MAPS.read_bytes(), schema=schema)
    return [_Edition._make((*row, True)) for row in known.iter_rows()]


def _same_maps(editions: list[_Edition]) -> Iterable[list[_Edition]]:
    """The connected groups of editions, by union-find over them and what they have in common.

    SciPy has one, but every command comes here, and its import takes longer than many of them.
    """
    parents: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while (parent := parents.get(node, node)) != node:
            parents[node] = parents.get(parent, parent)
            node = parent
        return node

    links: list[tuple[Hashable, Hashable]] = []
    for edition in editions:
        traits = ("upload", edition.upload), ("layout", edition.layout), ("title", _key(edition))
        links += [(edition, trait) for trait in traits if trait[1]]
    layouts = sorted({edition.layout for edition in editions if edition.layout})
    links += [(("layout", one), ("layout", other)) for one, other in _similar_layouts(layouts)]
    for one, other in links:
        parents[root(one)] = root(other)
    groups = defaultdict(list)
    for edition in editions:
        groups[root(edition)].append(edition)
    return groups.values()


def _key(edition: _Edition) -> str:
    title = _EDITION_SUFFIX.sub("", plain_title(edition.title or ""))
    return "".join(filter(str.isalnum, title.casefold()))


def _similar_layouts(layouts: list[str]) -> Iterator[tuple[str, str]]:
    having = defaultdict(list)
    for layout in layouts:
        for start in range(0, len(layout), _DIGITS_PER_GEYSER):
            having[layout[start : start + _DIGITS_PER_GEYSER]].append(layout)
    shared = Counter(pair for group in having.values() for pair in combinations(group, 2))
    for pair, count in shared.items():
        geysers = max(map(len, pair)) // _DIGITS_PER_GEYSER
        if count >= max(_SAME_MAP_SHARE * geysers, _FEWEST_GEYSERS):
            yield pair


def _best_name(editions: list[_Edition]) -> str | None:
    """The atlas's English name, or else the user's. Of several, the ladder's or the most played."""
    titled = [edition for edition in editions if edition.title is not None]
    english = [edition for edition in titled if _looks_english(edition.title or "")]
    candidates = (
        [edition for edition in english if edition.is_known]
        or english
        or [edition for edition in titled if not edition.is_known]
    )
    games = Counter[str]()
    for edition in candidates:
        games[plain_title(edition.title or "")] += edition.games
    return max(
        sorted(games), key=lambda name: (name.endswith(_ENGLISH_EDITION), games[name]), default=None
    )


def _looks_english(title: str) -> bool:
    return bool(title) and title.isascii() and not title.endswith(_OTHER_EDITIONS)


def _best_upload(editions: list[_Edition]) -> str | None:
    """The atlas's if it has the map, so that the id is the same in everyone's workspace."""
    uploads = [(not edition.is_known, edition.upload) for edition in editions if edition.upload]
    return min(uploads)[1] if uploads else None
