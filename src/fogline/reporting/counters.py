"""Which openings beat which, once the players' skill is allowed for."""

from typing import Any

import polars as pl

from fogline.explain.book import Book
from fogline.explain.plurals import counted
from fogline.reporting.page import Block, Headline, Headlines, Table, Text

_FULL_COLOUR = 0.15
_FIRST_COLUMN = "Own opening"


def blocks(book: Book, side: str, fared: pl.DataFrame) -> list[Block]:
    """`fared` is `results` of this side."""
    if fared.is_empty():
        return [Text("No game has a winner and two different openings.")]
    advice = [_advice(book, cell) for cell in fared.drop_nulls("verdict").iter_rows(named=True)]
    nothing = Text(
        "Once the players' skill is allowed for, no start, opening or pair of openings wins more "
        "or less here than chance explains."
    )
    pairs = fared.filter(level="family pair")
    return [
        Headlines(advice) if advice else nothing,
        *([_grid(side, pairs)] if pairs.height else []),
    ]


def _advice(book: Book, cell: dict[str, Any]) -> Headline:
    own, theirs = (
        f"the {key} family" if "family" in cell["level"] else book.by_key[key].name
        for key in (cell["own"], cell["theirs"] or cell["own"])
    )
    against = f" against {theirs}" if cell["theirs"] else ""
    games = counted(cell["games"], "game")
    return Headline(
        f"{own[0].upper()}{own[1:]}{against} won {cell['wins']} of {games}, where its players' "
        f"ratings gave {cell['expected']:.0f}.",
        cell["verdict"].capitalize(),
        "good" if cell["verdict"] == "better" else "bad",
    )


def _grid(side: str, cells: pl.DataFrame) -> Table:
    def by_games(name: str) -> list[str]:
        totals = cells.group_by(name).agg(pl.sum("games"))
        return totals.sort("games", name, descending=True)[name].to_list()

    opponents = by_games("theirs")
    rows: dict[str, dict[str, Any]] = {
        family: {_FIRST_COLUMN: family, **dict.fromkeys(opponents, "")}
        for family in by_games("own")
    }
    for cell in cells.iter_rows(named=True):
        theirs, star = cell["theirs"], " ★" if cell["verdict"] else ""
        rows[cell["own"]] |= {
            theirs: f"{cell['wins']} of {cell['games']}{star}",
            f"note on {theirs}": f"{cell['expected']:.0f} expected",
            f"shade of {theirs}": (cell["shrunk"] - cell["base"]) / _FULL_COLOUR,
        }
    return Table(
        f"{side}: wins of each family (rows) against the opponent's (columns)",
        pl.DataFrame(list(rows.values())),
        "Expected wins come from the players' ratings. Blue leans toward the row's family between "
        "equal players, orange toward the column's. Only a starred cell stands out from chance.",
        notes={theirs: f"note on {theirs}" for theirs in opponents},
        shades={theirs: f"shade of {theirs}" for theirs in opponents},
    )
