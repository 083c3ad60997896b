"""`discover`: each side's starts, openings and armies, in every era apart from the others."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import polars as pl

from fogline.defaults import CHAPTERS, OPENING_SECONDS
from fogline.discovery.run import Settings
from fogline.errors import NotEnoughDataError
from fogline.explain.book import PLACED, Book, Vocabulary, shipped_atlas
from fogline.explain.describing import describe
from fogline.explain.descriptions import Descriptions
from fogline.explain.known_builds import KnownBuild, digest_of_own_rules, known_builds
from fogline.explain.ratings import rate
from fogline.explain.renames import RENAMES, Renames
from fogline.explain.strategies import Basis, StrategiesRun, atlas_book, stored_strategies
from fogline.explain.tags import TAGS, match_known_builds, steps_in, tag_table
from fogline.features.pace import era_lag_seconds
from fogline.features.selection import Selection, select_eras
from fogline.features.steps import SideBuilds, read_sides
from fogline.filters import Filters
from fogline.progress import Progress, silent, tracked
from fogline.rules.clock import clock, to_loop
from fogline.tables import GameSet, has_rules
from fogline.verbs.discover.vocabularies import (
    Material,
    from_nothing,
    grown_from,
    names_lent_by_user,
)
from fogline.workspace.digests import digest
from fogline.workspace.store import Workspace

FEWEST_PLAYERS = 40
"""It takes this many on a side to find strategies without the atlas."""

_MOSTLY = 0.5


@dataclass(frozen=True)
class EraStrategies:
    book: Book
    placed: pl.DataFrame
    tags: pl.DataFrame
    materials: list[Material] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Discovery:
    """What discovering one era takes beside its games."""

    settings: Settings
    known: list[KnownBuild]
    renames: Renames = field(default_factory=Renames)
    progress: Progress = silent

    def of_era(self, selection: Selection) -> EraStrategies:
        sides = self._read(selection.games)
        found = self._of_sides(selection, sides, _usual_lag(selection.era, sides), None)
        return replace(found, notes=list(self._notes(selection, found.book)))

    def again(self, selection: Selection, last: StrategiesRun) -> tuple[EraStrategies, Basis]:
        """As `of_era` for stored games, keeping each side of `last` that has the same games."""
        games, era = selection.games, selection.era
        ids = games.sides().drop_nulls("side").group_by("side").agg("game_id").sort("side")
        method = repr((self.settings, self.known))
        digests = {side: digest(games.only(own), method) for side, own in ids.iter_rows()}
        earlier = last.bases.get(era, Basis())
        # A side on which the user has named a strategy is not stored as it was found.
        named = {rename.side for rename in self.renames.renames}
        named |= {key.rsplit("/", 2)[0] for key in last.names}
        kept = {side for side in digests if digests[side] == earlier.digests.get(side)} - named

        if era_lag_seconds(era) and digests != earlier.digests:
            sides = self._read(games)
            lag = _usual_lag(era, sides)
            if lag != earlier.lag_seconds:
                kept = set()
        else:
            changed = ids.remove(pl.col("side").is_in(kept))["game_id"].explode(empty_as_null=False)
            games, lag = games.only(changed), earlier.lag_seconds
            sides = self._read(games) if len(games) else {}

        parts = [_kept_sides(last, era, kept)] if kept else []
        if sides := {side: builds for side, builds in sides.items() if side not in kept}:
            parts.append(self._of_sides(Selection(games, era, []), sides, lag, last.books.get(era)))
        found = _merged(era, self.settings.horizon_seconds, parts)
        return replace(found, notes=list(self._notes(selection, found.book))), Basis(digests, lag)

    def _read(self, games: GameSet) -> dict[str, SideBuilds]:
        horizon = max(self.settings.horizon_seconds, OPENING_SECONDS)
        return read_sides(games, horizon, steps_in(self.known))

    def _of_sides(
        self,
        selection: Selection,
        sides: Mapping[str, SideBuilds],
        lag_seconds: float,
        earlier: Book | None,
    ) -> EraStrategies:
        """`earlier` is the era's last book, whose descriptions are kept where they still hold."""
        games, era, horizon = selection.games, selection.era, self.settings.horizon_seconds
        has_atlas = self.settings.use_atlas and has_rules(era)
        trunk = atlas_book(era, lag_seconds) if has_atlas else Book(era, horizon, [])
        materials, vocabularies = list(self._materials(era, sides)), []
        lent: dict[str, str] = {}
        for material in tracked(materials, "Finding strategies", self.progress):
            if vocabulary := self._vocabulary(material, trunk):
                vocabularies.append(vocabulary)
                lent |= names_lent_by_user(vocabulary, material)
        book = Book(era, horizon, vocabularies).with_names(lent)
        placed = book.place_sides(sides)
        is_comparable = earlier is not None and earlier.horizon_seconds == horizon
        descriptions = describe(
            book,
            games,
            sides,
            placed,
            borrowed=trunk.descriptions,
            earlier=earlier.descriptions if earlier and is_comparable else Descriptions(),
        )
        book = replace(book, descriptions=descriptions)
        return EraStrategies(book, placed, tag_table(sides, self.known), materials)

    def _materials(self, era: str, sides: Mapping[str, SideBuilds]) -> Iterator[Material]:
        for side, builds in sides.items():
            matches = match_known_builds(side, builds, self.known)
            for chapter in CHAPTERS if has_rules(era) else ("openings",):
                yield Material.of(side, chapter, self.settings.horizon_seconds, builds, matches)

    def _vocabulary(self, material: Material, trunk: Book) -> Vocabulary | None:
        side, chapter = material.side, material.chapter
        shared = trunk.vocabulary(side, chapter)
        fits = chapter != "openings" or material.horizon_seconds == trunk.horizon_seconds
        if shared and fits:
            usage = shipped_atlas().usage.filter(side=side, method=chapter).drop("side", "method")
            named = self.renames.new_strategies(trunk.era, side, chapter)
            return grown_from(shared, usage, material, named)
        if len(material.builds) < FEWEST_PLAYERS:
            return shared
        return from_nothing(material, seed=self.settings.seed)

    def _notes(self, selection: Selection, book: Book) -> Iterator[str]:
        horizon = self.settings.horizon_seconds
        for side, players in sorted(
            selection.games.sides()["side"].drop_nulls().value_counts().rows()
        ):
            openings = book.vocabulary(side)
            few = f"{side}: {players} players are too few for openings. It takes {FEWEST_PLAYERS}"
            if openings is None and players < FEWEST_PLAYERS:
                yield f"{few}."
            elif openings is None:
                yield (
                    f"{side}: no openings. The builds up to {clock(horizon)} differ no more than "
                    "chance would make them. A later horizon or more games may show some."
                )
            elif horizon != OPENING_SECONDS and openings.strategies[-1].from_atlas:
                yield f"{few}. These are the atlas's, which end at {clock(OPENING_SECONDS)}."
        if new := [f"{each.name} ({each.side})" for each in book.by_key.values() if each.is_new]:
            yield f"New in these games: {'; '.join(new)}."
        ended = (selection.games.games["end_loop"] < to_loop(horizon)).mean()
        if isinstance(ended, float) and ended > _MOSTLY and horizon > OPENING_SECONDS:
            yield f"{ended:.0%} of the games end before {clock(horizon)}. Try an earlier horizon."


def run(store: Workspace, settings: Settings, progress: Progress) -> StrategiesRun:
    state, games = store.state(), store.games()
    renames = store.load(RENAMES, Renames) or Renames()
    discovery = Discovery(settings, known_builds(store.root), renames, progress)
    selections = select_eras(games, settings.filters, settings.matchup)
    last = stored_strategies(store) or StrategiesRun.empty()
    notes, eras, bases = list(selections[0].notes), {}, {}
    for selection in selections:
        found, basis = discovery.again(selection, last)
        notes += [
            f"{selection.era}: {note}" if len(selections) > 1 else note for note in found.notes
        ]
        if found.book.vocabularies:
            eras[selection.era], bases[selection.era] = found, basis
    if not eras:
        raise NotEnoughDataError("\n".join(notes))

    placed = pl.concat(found.placed.with_columns(era=pl.lit(era)) for era, found in eras.items())
    is_narrowed = settings.matchup is not None or settings.filters != Filters()
    earlier_books = {
        era: book.without(eras[era].book.sides if era in eras else [])
        for era, book in (last.all_books() if is_narrowed else {}).items()
    }
    books = [*(found.book for found in eras.values()), *earlier_books.values()]
    keys = {key for book in books for key in book.by_key}
    # At another horizon the openings are another thing, which a name follows only if it fits.
    least_share = 0.0 if settings.horizon_seconds == OPENING_SECONDS else _MOSTLY
    names = renames.by_key(
        keys | shipped_atlas().book.by_key.keys() if settings.use_atlas else keys,
        placed,
        least_share=least_share,
    )
    notes += [
        f"No strategy now matches the one that you named {rename.name!r}. The name is kept for "
        "when one does."
        for rename in renames.renames
        if rename.name not in names.values() and rename.side in placed["side"]
    ]
    return replace(
        StrategiesRun.empty(),
        settings=settings,
        state=state,
        era=next(iter(eras)),
        notes=notes,
        books={era: found.book for era, found in eras.items()},
        placed=placed,
        tags=pl.concat(found.tags for found in eras.values()),
        ratings=rate(games.sides()),
        earlier_books=earlier_books,
        bases=bases,
        rules_digest=digest_of_own_rules(store.root),
    ).with_names(names)


def _usual_lag(era: str, sides: Mapping[str, SideBuilds]) -> float:
    """In whole seconds, so that one more game seldom moves it."""
    if not era_lag_seconds(era):
        return 0.0
    return float(np.median(np.concatenate([builds.lag for builds in sides.values()])).round())


def _kept_sides(run: StrategiesRun, era: str, sides: Collection[str]) -> EraStrategies:
    book = run.books[era]
    placed = run.placed.filter(pl.col("side").is_in(sides), era=era).drop("era")
    tags = run.tags.join(placed, on=["game_id", "player"], how="semi")
    return EraStrategies(book.without(set(book.sides).difference(sides)), placed, tags)


def _merged(era: str, horizon_seconds: float, parts: Sequence[EraStrategies]) -> EraStrategies:
    """The parts have different sides."""
    book = reduce(Book.including, (part.book for part in parts), Book(era, horizon_seconds, []))
    placed = pl.concat([PLACED.to_frame(), *(part.placed for part in parts)])
    tags = pl.concat([TAGS.to_frame(), *(part.tags for part in parts)])
    return EraStrategies(
        replace(book, vocabularies=sorted(book.vocabularies, key=lambda own: own.side)),
        placed.sort("game_id", "player", maintain_order=True),
        tags.sort(pl.all()),
    )
