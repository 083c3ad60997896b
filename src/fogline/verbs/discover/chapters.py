"""`discover`: each side's starts, openings and armies, in every era apart from the others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from fogline.defaults import CHAPTERS, OPENING_SECONDS
from fogline.discovery.run import Settings
from fogline.errors import NotEnoughDataError
from fogline.explain.book import Book, Vocabulary, shipped_atlas
from fogline.explain.describing import describe
from fogline.explain.descriptions import Descriptions
from fogline.explain.known_builds import KnownBuild, digest_of_own_rules, known_builds
from fogline.explain.ratings import rate
from fogline.explain.renames import RENAMES, Renames
from fogline.explain.strategies import StrategiesRun, atlas_book, stored_strategies
from fogline.explain.tags import match_known_builds, steps_in, tag_table
from fogline.features.selection import Selection, select_eras
from fogline.features.steps import SideBuilds, read_sides
from fogline.filters import Filters
from fogline.progress import Progress, silent, tracked
from fogline.rules.clock import clock, to_loop
from fogline.tables import TABLE
from fogline.verbs.discover.vocabularies import (
    Material,
    from_nothing,
    grown_from,
    names_lent_by_user,
)
from fogline.workspace.store import Workspace

FEWEST_PLAYERS = 40
"""It takes this many on a side to find strategies without the atlas."""

_MOSTLY = 0.5


@dataclass(frozen=True)
class EraStrategies:
    book: Book
    placed: pl.DataFrame
    tags: pl.DataFrame
    materials: list[Material]
    notes: list[str]


@dataclass(frozen=True)
class Discovery:
    """What discovering one era takes beside its games."""

    settings: Settings
    known: list[KnownBuild]
    renames: Renames = field(default_factory=Renames)
    progress: Progress = silent
    is_for_atlas: bool = False

    def of_era(self, selection: Selection, earlier: Book | None = None) -> EraStrategies:
        """`earlier` is the era's last book, whose descriptions are kept where they still hold."""
        games, era, horizon = selection.games, selection.era, self.settings.horizon_seconds
        sides = read_sides(games, max(horizon, OPENING_SECONDS), steps_in(self.known))
        has_atlas = self.settings.use_atlas and era != TABLE
        trunk = atlas_book(era, _usual_lag(sides)) if has_atlas else Book(era, horizon, [])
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
        notes = list(self._notes(selection, sides, book))
        book = replace(book, descriptions=descriptions)
        return EraStrategies(book, placed, tag_table(sides, self.known), materials, notes)

    def _materials(self, era: str, sides: Mapping[str, SideBuilds]) -> Iterator[Material]:
        for side, builds in sides.items():
            matches = match_known_builds(side, builds, self.known)
            for chapter in ("openings",) if era == TABLE else CHAPTERS:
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
        return from_nothing(material, seed=self.settings.seed, fine=self.is_for_atlas)

    def _notes(
        self, selection: Selection, sides: Mapping[str, SideBuilds], book: Book
    ) -> Iterator[str]:
        horizon = self.settings.horizon_seconds
        for side, builds in sides.items():
            players, openings = len(builds.lag), book.vocabulary(side)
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
    notes, eras = list(selections[0].notes), {}
    for selection in selections:
        found = discovery.of_era(selection, last.books.get(selection.era))
        notes += [
            f"{selection.era}: {note}" if len(selections) > 1 else note for note in found.notes
        ]
        if found.book.vocabularies:
            eras[selection.era] = found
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
        rules_digest=digest_of_own_rules(store.root),
    ).with_names(names)


def _usual_lag(sides: Mapping[str, SideBuilds]) -> float:
    return float(np.median(np.concatenate([builds.lag for builds in sides.values()])))
