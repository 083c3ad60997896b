"""Which openings beat which, once the players' skill is allowed for."""

from typing import Any

import numpy as np
import polars as pl

from fogline.explain.book import Book
from fogline.explain.plurals import counted
from fogline.reporting.metagame import grid_figure
from fogline.reporting.page import Block, Chart, Headline, Headlines, Text
from fogline.reporting.theme import plain

_LOSING_TO_WINNING = [
    [0, "rgba(213,94,0,0.85)"],
    [0.5, "rgba(150,150,150,0.08)"],
    [1, "rgba(0,114,178,0.85)"],
]
_FULL_COLOUR = 0.15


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


def _grid(side: str, cells: pl.DataFrame) -> Chart:
    rows, columns = (
        cells.group_by(name)
        .agg(pl.sum("games"))
        .sort("games", name, descending=True)[name]
        .to_list()
        for name in ("own", "theirs")
    )
    gains = np.full((len(rows), len(columns)), np.nan)
    labels, hovers = (np.full(gains.shape, "", object) for _ in range(2))
    for cell in cells.iter_rows(named=True):
        at = rows.index(cell["own"]), columns.index(cell["theirs"])
        gains[at] = cell["shrunk"] - cell["base"]
        labels[at] = (
            f"{cell['wins']}–{cell['games'] - cell['wins']}{' ★' if cell['verdict'] else ''}"
        )
        hovers[at] = (
            f"{cell['expected']:.1f} wins expected<br>between equals {cell['shrunk']:.0%} "
            f"({cell['low']:.0%} to {cell['high']:.0%})"
        )
    heatmap = {
        "type": "heatmap",
        "x": [plain(name) for name in columns],
        "y": [plain(name) for name in rows],
        "z": gains,
        "text": labels.tolist(),
        "customdata": hovers.tolist(),
        "texttemplate": "%{text}",
        "hovertemplate": "%{y}<br>against %{x}<br>%{text}, %{customdata}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _LOSING_TO_WINNING,
        "colorbar": {"tickformat": "+.0%", "thickness": 10, "outlinewidth": 0},
        "zmin": -_FULL_COLOUR,
        "zmax": _FULL_COLOUR,
        "xgap": 2,
        "ygap": 2,
    }
    return Chart(
        f"{side}: wins and losses of each family (rows) against the opponent's (columns)",
        grid_figure(heatmap, len(rows)),
        "Colour is the estimated change in the chance of winning between equal players. Only a "
        "starred cell stands out from chance.",
    )
