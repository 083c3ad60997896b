"""A page as a tree of blocks. The app serves it, or it is saved as one file that needs no network.

All text in blocks is escaped. In figures, pass users' text through `theme.plain`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import partial
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from fogline import bundle
from fogline.reporting.prose import Prose, Tone, cell_text
from fogline.reporting.rendering import render_saved
from fogline.reporting.reuse import Fragments

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True)
class Text:
    """A paragraph. A `quiet` one is a footnote."""

    text: Prose
    warning: bool = False
    quiet: bool = False


@dataclass(frozen=True)
class Headline:
    """A sentence to read first. `label` is a word or two beside it, such as `Missed` or `4:30`."""

    text: Prose
    label: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Headlines:
    lines: Sequence[Headline]
    title: str = ""


@dataclass(frozen=True)
class Tile:
    """One large figure, with its label above it and a note below."""

    label: str
    value: Prose
    note: Prose = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Bar:
    """`low` and `high` bound an interval, and `mark` is a value to compare with, drawn as a tick.

    `text` replaces the formatted value, and `note` stands under the label.
    """

    label: Prose
    value: float
    low: float | None = None
    high: float | None = None
    mark: float | None = None
    text: str | None = None
    note: Prose = ""
    tone: Tone = ""
    colour: str | None = None


@dataclass(frozen=True)
class BarList:
    """Labelled bars in plain HTML, which grow from `baseline` in either direction.

    `limits` are the values at the ends of the track. By default they fit the bars.
    """

    title: str
    bars: Sequence[Bar]
    caption: Prose = ""
    format: str = ".0%"
    baseline: float = 0.0
    limits: tuple[float, float] | None = None

    def track(self) -> tuple[float, float]:
        """The lowest value of the track, and its length."""
        values = [self.baseline]
        for bar in self.bars:
            values += [v for v in (bar.value, bar.low, bar.high, bar.mark) if v is not None]
        low, high = self.limits or (min(values), max(values))
        return low, high - low or 1.0


@dataclass(frozen=True)
class Chart:
    """Drawn when it scrolls into view. Its values can be listed, and saved as CSV or SVG."""

    title: str
    figure: "go.Figure"
    caption: Prose = ""


class Cell(NamedTuple):
    """What a page shows of one of a table's values."""

    text: str
    address: str | None
    classes: str
    shade: float | None
    sorts_by: object
    """None if it sorts by its text."""
    note: str | None


@dataclass(frozen=True)
class Table:
    """Sortable, and downloadable as CSV.

    `formats` has a format spec by column, such as `.1%`, or `clock` for seconds. `links`, `tones`
    and `notes` each map a shown column to a hidden one, which holds its cells' addresses, tones
    or second lines. So does `shades`, whose values from -1 (orange) to 1 (blue) make a heat map.
    """

    title: str
    rows: pl.DataFrame
    caption: Prose = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    tones: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    shades: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        hidden = {
            name
            for own in (self.links, self.tones, self.notes, self.shades)
            for name in own.values()
        }
        return [name for name in self.rows.columns if name not in hidden]

    def cells(self) -> Iterator[tuple[Cell, ...]]:
        """Row by row."""
        return zip(*map(self._column_cells, self.columns), strict=True)

    def _column_cells(self, name: str) -> Iterator[Cell]:
        def beside(hidden: Mapping[str, str]) -> list[Any]:
            return self.rows[hidden[name]].to_list() if name in hidden else [None] * len(column)

        column, spec = self.rows[name], self.formats.get(name)
        kind, is_time = "number" if column.dtype.is_numeric() else "", column.dtype.is_temporal()
        extras = map(beside, (self.links, self.tones, self.shades, self.notes))
        for value, address, tone, shade, note in zip(column.to_list(), *extras, strict=True):
            text, sorts_by = cell_text(value, spec), None
            if text and (is_time or isinstance(value, Number)):
                sorts_by = value.isoformat() if isinstance(value, date | time) else value
            yield Cell(text, address, f"{kind} {tone or ''}".strip(), shade, sorts_by, note)


@dataclass(frozen=True)
class Partial:
    """A template from `templates/`, for what the other blocks cannot show.

    It gets `variables` as `data`, and `served`. `assets` names `.css` and `.js` files beside it,
    which are added to the page once, however often they are asked for.
    """

    template: str
    variables: Mapping[str, Any]
    assets: Sequence[str] = ()


@dataclass(frozen=True)
class Choices:
    """A row of links to other views, by their labels. A saved page leaves it out."""

    addresses: Mapping[str, str]
    chosen: str | None = None
    label: str = ""


@dataclass(frozen=True)
class Row:
    """Side by side where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Details:
    """Folded away until it is asked for."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Tabs:
    """One panel at a time. Tabs of one `group` switch together, under that key in the address."""

    panels: Mapping[str, Sequence["Block"]]
    group: str = ""


@dataclass(frozen=True)
class Reusable:
    """Blocks that are slow to make, and are made only if their HTML was not kept (see `reuse`).

    They must follow from the arguments of `make` alone. If it also reads a file, `stamp` is
    something that changes with that file.
    """

    make: partial[list["Block"]]
    stamp: object = None


@dataclass(frozen=True)
class Section:
    """With a heading. Those at the top of the tree are listed in the page's menu."""

    title: str
    blocks: Sequence["Block"]


Block = (
    Text
    | Headlines
    | Tiles
    | BarList
    | Chart
    | Table
    | Partial
    | Choices
    | Row
    | Details
    | Tabs
    | Reusable
    | Section
)


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: Prose
    blocks: Sequence[Block]

    def save(self, path: Path, fragments: Fragments | None = None) -> Path:
        """Write the page as one file that needs no network.

        The Reusable blocks are taken from `fragments` where it has them, and are added to it.
        """
        html = render_saved(self, fragments)
        path.parent.mkdir(parents=True, exist_ok=True)
        with bundle.replacing(path) as draft:
            draft.write_text(html, encoding="utf-8")
        return path
