"""A book of strategies: each side's three chapters, named and described, in aggregate figures."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline import atlas, bundle
from fogline.defaults import CHAPTERS, OPENING_SECONDS, Chapter
from fogline.discovery.strategies import has_chapter
from fogline.errors import UsageError
from fogline.explain.descriptions import Descriptions
from fogline.features.conditions import Rule, first_met
from fogline.features.steps import Builds, SideBuilds, read_sides
from fogline.tables import GameSet

PLACED = pl.Schema(
    {
        "game_id": pl.String,
        "player": pl.Int8,
        "side": pl.String,
        "method": pl.String,  # the chapter
        "key": pl.String,  # null if unclassified, like the next two
        "strategy": pl.String,
        "family": pl.String,
    }
)
STABLE_FROM = 0.6


@dataclass(frozen=True)
class Strategy:
    key: str
    """The same in every workspace and era, whatever it is called there."""
    name: str
    family: str
    side: str
    chapter: Chapter
    rule: Rule
    """On the even clock of `features.pace`."""
    stability: float | None = None
    """Its mean overlap (Jaccard) with the closest strategy found on 80% of the players."""
    from_atlas: bool = False
    is_new: bool = False
    """Found in these games and not in the atlas."""

    @property
    def rule_words(self) -> str:
        return ", ".join(map(str, self.rule))


@dataclass(frozen=True)
class Vocabulary:
    """The strategies of one side in one chapter. A player has the first whose rule they meet."""

    side: str
    chapter: Chapter
    strategies: list[Strategy]
    players: int
    """How many it was found on."""
    stability: float
    """The adjusted Rand index against the strategies found on 80% of them."""

    @property
    def names(self) -> list[str]:
        return [strategy.name for strategy in self.strategies]

    def label(self, builds: Builds) -> NDArray[np.intp]:
        """Each player's place in `strategies`, or -1. `builds` are on the even clock."""
        places = first_met(builds, [strategy.rule for strategy in self.strategies])
        return np.where(has_chapter(builds, self.chapter), places, -1)


@dataclass(frozen=True, repr=False)
class Book:
    era: str
    horizon_seconds: float
    """Where the openings end."""
    vocabularies: list[Vocabulary]
    descriptions: Descriptions = field(default_factory=Descriptions)

    def __repr__(self) -> str:
        return f"Book({self.era}: {len(self.by_key)} strategies of {', '.join(self.sides)})"

    @property
    def sides(self) -> list[str]:
        return sorted({vocabulary.side for vocabulary in self.vocabularies})

    @cached_property
    def by_key(self) -> dict[str, Strategy]:
        return {each.key: each for own in self.vocabularies for each in own.strategies}

    def vocabulary(self, side: str, chapter: Chapter = "openings") -> Vocabulary | None:
        fitting = (own for own in self.vocabularies if (own.side, own.chapter) == (side, chapter))
        return next(fitting, None)

    def place(self, games: GameSet) -> pl.DataFrame:
        """A PLACED row for each player and each chapter that their side has."""
        return self.place_sides(read_sides(games, max(self.horizon_seconds, OPENING_SECONDS)))

    def place_sides(self, sides: Mapping[str, SideBuilds]) -> pl.DataFrame:
        placed = [PLACED.to_frame().drop("strategy", "family")]
        for side, builds in sides.items():
            for chapter in CHAPTERS:
                vocabulary = self.vocabulary(side, chapter)
                if vocabulary is None and chapter != "openings":
                    continue
                keys = [each.key for each in vocabulary.strategies] if vocabulary else []
                labels = vocabulary.label(builds.even) if vocabulary else [-1] * len(builds.lag)
                key = pl.Series([*keys, None], dtype=pl.String).gather(labels)
                who = builds.players["game_id", "player", "side"]
                placed.append(who.with_columns(method=pl.lit(chapter), key=key))
        return self.named(pl.concat(placed).sort("game_id", "player", maintain_order=True))

    def named(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows that have a `key`, with its `strategy` and `family` as they are called here."""
        names = self.names().select("key", "strategy", "family")
        unnamed = rows.drop("strategy", "family", strict=False)
        return unnamed.join(names, on="key", how="left", maintain_order="left")

    def names(self) -> pl.DataFrame:
        """`side`, `method`, `key`, `strategy` and `family`. It is much quicker than `table`."""
        schema = dict.fromkeys(("side", "method", "key", "strategy", "family"), pl.String)
        rows = [(s.side, s.chapter, s.key, s.name, s.family) for s in self.by_key.values()]
        return pl.DataFrame(rows, schema, orient="row")

    def table(self) -> pl.DataFrame:
        """A row for each strategy. `method` is its chapter."""
        texts = dict.fromkeys(("side", "method", "key", "name", "family", "rule"), pl.String)
        schema = texts | {"stability": pl.Float64, "from_atlas": pl.Boolean, "new": pl.Boolean}
        rows = [
            (
                *(s.side, s.chapter, s.key, s.name, s.family, s.rule_words),
                *(s.stability, s.from_atlas, s.is_new),
            )
            for s in self.by_key.values()
        ]
        return pl.DataFrame(rows, schema, orient="row")

    def find(self, name: str, side: str | None = None, chapter: Chapter | None = None) -> Strategy:
        """The strategy of this name, in any letter case. An opening comes before other chapters'.

        Raises UsageError if there is none, or if several sides have one.
        """
        sides = [own for own in self.sides if side is None or own.lower() == side.strip().lower()]
        if not sides:
            raise UsageError(f"There is no side {side!r}. Choose from {', '.join(self.sides)}.")
        known = [
            each
            for each in self.by_key.values()
            if each.side in sides and chapter in (None, each.chapter)
        ]
        found = [each for each in known if each.name.lower() == " ".join(name.lower().split())]
        found = [each for each in found if each.chapter == "openings"] or found
        if len({each.side for each in found}) > 1:
            listed = ", ".join(each.side for each in found)
            raise UsageError(
                f"{listed} each have a strategy called {name!r}. Choose one with --side."
            )
        if not found:
            close = difflib.get_close_matches(
                name, sorted({each.name for each in known}), cutoff=0.3
            )
            hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
            raise UsageError(f"No strategy is called {name!r}.{hint}")
        return found[0]

    def typical_build(self, key: str) -> pl.DataFrame:
        """As `builds.typical.typical_builds` gives it. Empty if too few played the strategy."""
        return self.descriptions.steps.filter(key=key).drop("key")

    def field(self, key: str) -> pl.DataFrame:
        """As `builds.field.field_by_minute` gives it."""
        return self.descriptions.field.filter(key=key).drop("key")

    def with_names(self, names: Mapping[str, str]) -> "Book":
        """With other names for these keys. A name that Fogline made gives way to one of them."""

        def renamed(vocabulary: Vocabulary) -> Iterator[Strategy]:
            given = {names[each.key] for each in vocabulary.strategies if each.key in names}
            for each in vocabulary.strategies:
                made = f"{each.name}, other variant" if each.name in given else each.name
                name = names.get(each.key, made)
                yield each if name == each.name else replace(each, name=name)

        vocabularies = [replace(own, strategies=list(renamed(own))) for own in self.vocabularies]
        return replace(self, vocabularies=vocabularies)

    def without(self, sides: Collection[str]) -> "Book":
        kept = [own for own in self.vocabularies if own.side not in sides]
        keys = [each.key for own in kept for each in own.strategies]
        return replace(self, vocabularies=kept, descriptions=self.descriptions.only(keys))

    def including(self, other: "Book") -> "Book":
        """With the other's vocabularies and descriptions for the sides that this one lacks."""
        missing = other.without(self.sides)
        return replace(
            self,
            vocabularies=self.vocabularies + missing.vocabularies,
            descriptions=self.descriptions.plus(missing.descriptions),
        )


@dataclass(frozen=True, repr=False)
class Atlas:
    """The strategies that every workspace shares."""

    book: Book
    usage: pl.DataFrame
    """`side`, `method` and `novelty.USAGE`, against which a workspace's games may be new."""
    results: pl.DataFrame
    """`results.EVIDENCE` from the atlas's games."""


@cache
def shipped_atlas() -> Atlas:
    return bundle.load(Atlas, atlas.STRATEGIES)
