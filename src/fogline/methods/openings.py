"""`discover --method openings`: each side's openings, from its own games or from the atlas."""

from dataclasses import dataclass

import polars as pl

from fogline import atlas, bundle
from fogline.errors import NotEnoughDataError
from fogline.explain.book import Book, SideOpenings, find_openings
from fogline.explain.renames import Renames
from fogline.features.selection import select
from fogline.features.steps import side_builds
from fogline.methods.run import Run, Settings, count_strategies
from fogline.progress import Progress, tracked
from fogline.rules.clock import clock, to_loop
from fogline.tables import ASSIGNMENTS, TABLE, GameSet, conform
from fogline.workspace.store import Workspace

OWN_FROM = 200
"""From this many players on, a side's openings come from its own games and not the atlas."""

RENAMES = "names"

_FEWEST_PLAYERS = 40


@dataclass(frozen=True)
class OpeningsRun(Run):
    book: Book
    placed: pl.DataFrame
    """As `Book.place` gives it."""

    def played(self, games: GameSet) -> pl.DataFrame:
        """`games.sides()` of the placed players, with their openings and their opponents'.

        The opponent's name is `against`. One whom a table does not record is null throughout.
        """
        theirs = self.placed.select(
            "game_id", opponent="player", opponent_opening="opening", opponent_strategy="strategy"
        ).join(
            games.players.select("game_id", opponent="player", against="name"),
            on=["game_id", "opponent"],
        )
        return (
            games.sides()
            .join(self.placed.drop("side"), on=["game_id", "player"], maintain_order="left")
            .join(theirs, on=["game_id", "opponent"], how="left", maintain_order="left")
        )


RESULT = OpeningsRun


def run(store: Workspace, settings: Settings, progress: Progress) -> OpeningsRun:
    state = store.state()
    selection = select(store.games(), settings.filters, settings.matchup)
    horizon, notes = settings.horizon_seconds, list(selection.notes)
    builds = side_builds(selection.games, horizon)
    shipped = bundle.load(Book, atlas.OPENINGS)
    is_table = selection.era == TABLE
    fits = settings.use_atlas and horizon == shipped.horizon_seconds and not is_table
    at_hand = shipped.sides if fits else {}
    instead = "" if is_table else f", or the atlas at a horizon of {clock(shipped.horizon_seconds)}"

    sides: dict[str, SideOpenings] = {}
    for side, (players, own) in tracked(list(builds.items()), "Finding openings", progress):
        if players.height < OWN_FROM and side in at_hand:
            sides[side] = at_hand[side]
        elif players.height < _FEWEST_PLAYERS:
            notes.append(
                f"{side}: {players.height} players are too few to find openings in. It takes "
                f"{_FEWEST_PLAYERS}{instead}."
            )
        elif found := find_openings(own, horizon_seconds=horizon, seed=settings.seed):
            sides[side] = found
        else:
            notes.append(
                f"{side}: no openings. The builds up to {clock(horizon)} differ no more than "
                "chance would make them. A later horizon or more games may show some."
            )
    if not sides:
        raise NotEnoughDataError("\n".join(notes))
    if borrowed := [side for side, found in sides.items() if found.from_atlas]:
        notes.append(
            f"The openings of {', '.join(borrowed)} are the atlas's. From {OWN_FROM} players on a "
            "side, they are found in your own games."
        )
        if selection.era != shipped.era:
            notes.append(era_warning("The atlas", shipped.era, selection.era))

    ended = (selection.games.games["end_loop"] < to_loop(horizon)).mean()
    if isinstance(ended, float) and ended > 0.5:
        notes.append(
            f"{ended:.0%} of the games end before {clock(horizon)}. Try an earlier horizon."
        )

    book = Book(selection.era, horizon, sides)
    placed = book.place(builds)
    if renames := store.load(RENAMES, Renames):
        book, unmatched = renames.apply(book, placed)
        notes += [f"No opening now matches the one that you named {name!r}." for name in unmatched]
    return assemble(settings, state, notes, book, placed)


def assemble(
    settings: Settings, state: str, notes: list[str], book: Book, placed: pl.DataFrame
) -> OpeningsRun:
    """The result, with `placed` under the names that `book` has now."""
    placed = book.named(placed)
    assignments = conform(placed.with_columns(method=pl.lit("openings")), ASSIGNMENTS)
    strategies = count_strategies(assignments, placed["side"])
    return OpeningsRun(settings, state, book.era, notes, assignments, strategies, book, placed)


def era_warning(source: str, source_era: str, era: str) -> str:
    return (
        f"{source} is from the {source_era} era, but is applied here to the {era} era, whose "
        "builds and timings differ. Read its openings as a rough guide."
    )
