"""The stored strategies of a workspace, and placing further games among them."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import polars as pl

from fogline import bundle
from fogline.defaults import CHAPTERS
from fogline.discovery.run import Run, Settings, count_strategies
from fogline.explain.book import PLACED, Book, shipped_atlas
from fogline.explain.known_builds import KnownBuild
from fogline.explain.ratings import RATINGS, rate_like
from fogline.explain.tags import TAGS, tag_games
from fogline.features.pace import era_lag_seconds
from fogline.features.selection import POOLED, eras_of
from fogline.tables import ASSIGNMENTS, GameSet, conform, has_rules
from fogline.workspace.store import Workspace

RESULT = "openings"
"""Their name among a workspace's results."""

_PLAYER = ["game_id", "player"]
_PLACED_IN_ERA = pl.Schema([*PLACED.items(), ("era", pl.String())])
_COLUMNS = {
    "starts": {"start": "strategy", "start_key": "key"},
    "openings": {"strategy": "strategy", "key": "key", "family": "family"},
    "armies": {"army": "strategy", "army_key": "key"},
}


@dataclass(frozen=True)
class Basis:
    """What one era's strategies were found from, so that a later discovery can keep some."""

    digests: dict[str, str] = field(default_factory=dict)
    """By side: of its games, the settings and the known builds."""
    lag_seconds: float = 0.0
    """By which the atlas's timings were moved."""


@dataclass(frozen=True, repr=False)
class StrategiesRun(Run):
    """All three chapters. `assignments` and `strategies` show the one that `settings` names."""

    books: dict[str, Book]
    """By era, the newest first."""
    placed: pl.DataFrame
    """As `Book.place` gives it, with the `era` of the book."""
    tags: pl.DataFrame
    ratings: pl.DataFrame
    names: dict[str, str]
    """The user's names, by key."""
    rules_digest: str
    """Of the user's known builds when it was made."""
    earlier_books: dict[str, Book] = field(default_factory=dict)
    """By era: what earlier discoveries found for the sides that this one's filters left out."""
    bases: dict[str, Basis] = field(default_factory=dict)
    """By era."""

    @classmethod
    def empty(cls) -> Self:
        """For a workspace without any, where the atlas has to say everything."""
        placed = _PLACED_IN_ERA.to_frame()
        shown = chapter_tables(placed, Settings())
        tags, ratings = TAGS.to_frame(), RATINGS.to_frame()
        return cls(Settings(), "", "", [], *shown, {}, placed, tags, ratings, {}, "")

    @property
    def book(self) -> Book:
        """The newest era's."""
        return self.books[self.era]

    def all_books(self) -> dict[str, Book]:
        """`books`, with the eras and sides of `earlier_books`."""
        earlier = {era: book.with_names(self.names) for era, book in self.earlier_books.items()}
        return earlier | {
            era: book.including(earlier[era]) if era in earlier else book
            for era, book in self.books.items()
        }

    def book_for(self, era: str) -> Book:
        """For any era and every side: the atlas stands in for what was not discovered."""
        books = self.all_books()
        own = books.get(era) or books.get(POOLED)
        if not has_rules(era):
            return own or Book(era, self.settings.horizon_seconds, [])
        shipped = atlas_book(era).with_names(self.names)
        return own.including(shipped) if own else shipped

    def place(self, games: GameSet) -> pl.DataFrame:
        """Like `placed`, for any games."""
        parts = [
            self.book_for(era)
            .place(games.where(pl.col("era") == era))
            .with_columns(era=pl.lit(era))
            for era in eras_of(games)
        ]
        return pl.concat([_PLACED_IN_ERA.to_frame(), *parts])

    def including(self, games: GameSet, known: list[KnownBuild]) -> Self:
        """With those of `games` placed that were not: new ones, or those that a filter left out."""
        others = games.where(~pl.col("game_id").is_in(self.placed["game_id"].implode()))
        if not len(others):
            return self
        ratings = rate_like(others.sides(), games.players.join(self.ratings, on=_PLAYER))
        run = replace(
            self,
            era=eras_of(games)[0],
            books={era: self.book_for(era) for era in eras_of(games)},
            placed=pl.concat([self.placed, self.place(others)]),
            tags=pl.concat([self.tags, tag_games(others, known)]),
            ratings=pl.concat([self.ratings, ratings]).unique(_PLAYER, keep="first"),
        )
        if POOLED in self.books:
            run = replace(run, placed=run.placed.with_columns(era=pl.lit(POOLED)))
            run = replace(run, era=POOLED, books={POOLED: self.book_for(POOLED)})
        return run.showing(self.settings)

    def showing(self, settings: Settings) -> Self:
        assignments, strategies = chapter_tables(self.placed, settings)
        return replace(self, settings=settings, assignments=assignments, strategies=strategies)

    def with_names(self, names: dict[str, str]) -> Self:
        books = {era: book.with_names(names) for era, book in self.books.items()}
        parts = [book.named(self.placed.filter(era=era)) for era, book in books.items()]
        placed = pl.concat(parts).select(_PLACED_IN_ERA.names())
        run = replace(self, books=books, placed=placed, names=self.names | names)
        return run.showing(self.settings)

    def played(self, games: GameSet) -> pl.DataFrame:
        """`games.sides()` of the placed players, with what they and their opponents played.

        The opening is `strategy`, with its `key`, `family` and its place in the book as `opening`.
        The other chapters are `start` and `army`, with `start_key` and `army_key`. The opponent's
        have `opponent_` in front, and their name is `against`. `expected` is the chance of a win
        that the ratings give, and `tags` lists the known builds.
        """
        own = self.placed.filter(method="openings").select(*_PLAYER, "era")
        for chapter in CHAPTERS:
            rows = self.placed.filter(method=chapter).select(*_PLAYER, **_COLUMNS[chapter])
            own = own.join(rows, on=_PLAYER, how="left")
        places = [
            (era, strategy.key, place)
            for era, book in self.books.items()
            for vocabulary in book.vocabularies
            for place, strategy in enumerate(vocabulary.strategies)
        ]
        schema = pl.Schema({"era": pl.String, "key": pl.String, "opening": pl.Int32})
        own = own.join(pl.DataFrame(places, schema, orient="row"), ["era", "key"], "left")
        own = own.with_columns(pl.col("opening").fill_null(-1))
        sides = games.sides().drop("era").join(own, on=_PLAYER, maintain_order="left")
        shared = ["side", "account", "mmr", *own.drop(*_PLAYER, "era").columns]
        theirs = sides.select(
            "game_id", pl.col(shared).name.prefix("opponent_"), opponent="player", against="name"
        )
        return (
            sides.join(theirs, on=["game_id", "opponent"], how="left", maintain_order="left")
            .join(self.ratings, on=_PLAYER, how="left", maintain_order="left")
            .join(
                self.tags.group_by(_PLAYER).agg(tags="tag"), _PLAYER, "left", maintain_order="left"
            )
        )


def chapter_tables(placed: pl.DataFrame, settings: Settings) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`Run.assignments` and `Run.strategies` for the chapter that `settings` names."""
    rows = placed.filter(method=settings.method)
    return conform(rows, ASSIGNMENTS), count_strategies(rows.rename({"side": "group"}))


def atlas_book(era: str, lag_seconds: float | None = None) -> Book:
    """The atlas's strategies, with its timings moved to an era that has other starting workers."""
    book = shipped_atlas().book
    if not era_lag_seconds(era):
        return replace(book, era=era)
    lag = era_lag_seconds(era) if lag_seconds is None else lag_seconds
    return replace(book, era=era, descriptions=book.descriptions.delayed(lag))


def stored_strategies(store: Workspace | None) -> StrategiesRun | None:
    """The last discovery as it stands. One of version 0.1 has to be made again, and gives None."""
    if store is None or not (path := store.result_path(RESULT)).exists():
        return None
    return _loaded(path.read_bytes(), path)


@lru_cache(maxsize=1)
def _loaded(content: bytes, path: Path) -> StrategiesRun | None:
    """One command asks several times. The content is here so that a changed file is read again."""
    return bundle.load(StrategiesRun, path) if bundle.format_of(path) > 1 else None


def book_for(store: Workspace | None, era: str) -> Book:
    return (stored_strategies(store) or StrategiesRun.empty()).book_for(era)


@dataclass(frozen=True)
class OpeningsRun:
    """What is taken from a result of format 1. Its openings were dated by finish times."""

    settings: Settings


def released_settings(store: Workspace) -> Settings | None:
    """The settings of the stored discovery, if it has format 1."""
    path = store.result_path(RESULT)
    if not path.exists() or bundle.format_of(path) > 1:
        return None
    return bundle.load(OpeningsRun, path, migrations={1: _settings_alone}).settings


def _settings_alone(value: Any, members: bundle.Members) -> Any:
    settings = value["settings"]
    if settings["horizon_seconds"] == 270:  # Its default, which now gives way to ours.
        del settings["horizon_seconds"]
    return {"settings": settings}
