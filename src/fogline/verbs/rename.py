"""`rename`: give an opening a name of your own."""

import difflib
from typing import cast

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.book import Book
from fogline.explain.renames import Rename, Renames
from fogline.methods import current_run
from fogline.methods.openings import RENAMES, OpeningsRun, assemble
from fogline.prediction.model import NO_OPENING
from fogline.workspace.store import Location, Workspace


def rename(
    name: str, new_name: str, *, workspace: Location = defaults.WORKSPACE, side: str | None = None
) -> str:
    """Rename an opening, and return its side. `side` (`ZvP`) is needed if several have the name.

    In later discoveries the name goes to the opening that holds most of the same players.
    """
    store = Workspace.open(workspace)
    run = cast(OpeningsRun, current_run(store, "openings"))
    side, opening = _find(run.book, name.strip(), side)
    names, new_name = run.book.sides[side].names, " ".join(new_name.split())
    if new_name in ("", NO_OPENING, *names[:opening], *names[opening + 1 :]):
        raise UsageError(
            f"The new name must not be empty, {NO_OPENING}, or another {side} opening's."
        )
    players = run.placed.filter(side=side).select(
        "game_id", "player", member=pl.col("opening") == opening
    )
    if not players["member"].any():
        raise UsageError(
            f"None of your games has {names[opening]!r}, so a name could not follow it."
        )

    earlier = (store.load(RENAMES, Renames) or Renames([])).renames
    kept = [r for r in earlier if r.side != side or r.name not in (names[opening], new_name)]
    store.save(RENAMES, Renames([*kept, Rename(side, new_name, players)]))
    book = run.book.renamed(side, opening, new_name)
    store.save("openings", assemble(run.settings, run.state, run.notes, book, run.placed))
    return side


def _find(book: Book, name: str, side: str | None) -> tuple[str, int]:
    sides = [own for own in book.sides if side is None or own.lower() == side.strip().lower()]
    if not sides:
        raise UsageError(f"There is no side {side!r}. Choose from {', '.join(book.sides)}.")
    known = [(own, *entry) for own in sides for entry in enumerate(book.sides[own].names)]
    matches = [(own, opening) for own, opening, text in known if text.lower() == name.lower()]
    if len(matches) > 1:
        listed = ", ".join(own for own, _ in matches)
        raise UsageError(f"{listed} each have an opening called {name!r}. Choose one with --side.")
    if not matches:
        close = difflib.get_close_matches(name, sorted({text for *_, text in known}), cutoff=0.3)
        hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
        raise UsageError(f"No opening is called {name!r}.{hint}")
    return matches[0]
