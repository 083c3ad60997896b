"""A page as a tree of blocks, written as one HTML file that needs no network."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import plotly.graph_objects as go
import plotly.io
import plotly.offline
import polars as pl
from markupsafe import Markup, escape

from fogline import bundle


@dataclass(frozen=True)
class Text:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Chart:
    """Drawn when it scrolls into view, and downloadable as SVG."""

    title: str
    figure: go.Figure
    caption: str = ""


@dataclass(frozen=True)
class Table:
    """Downloadable as CSV. `formats` has a format spec by column, such as `.1%`."""

    title: str
    rows: pl.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Partial:
    """A template from `templates/` with its variables, for what the other blocks cannot show."""

    template: str
    variables: Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    """Side by side where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Tabs:
    """One panel at a time. Tabs with the same `group` switch together."""

    panels: Mapping[str, Sequence["Block"]]
    group: str = ""


@dataclass(frozen=True)
class Section:
    """With a heading. Those at the top of the tree are listed in the page's menu."""

    title: str
    blocks: Sequence["Block"]


Block = Text | Chart | Table | Partial | Row | Tabs | Section


def write_page(path: Path, title: str, subtitle: str, blocks: Sequence[Block]) -> Path:
    """All text in `blocks` is escaped. In figures, pass users' text through `theme.plain`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fogline.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        kind=lambda block: type(block).__name__, cell=_cell, plot=_plot, prose=_prose
    )
    page = templates.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        blocks=blocks,
        plotly=Markup(plotly.offline.get_plotlyjs()),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with bundle.replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


def _cell(value: Any, spec: str | None = None) -> str:
    if value is None or value != value:
        return ""
    if spec is not None:
        return format(value, spec)
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{value:,}" if type(value) is int else str(value)


def _prose(text: str) -> Markup:
    """Escaped, with `commands` set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


def _plot(figure: go.Figure) -> Markup:
    # Plotly writes `<`, `>` and `/` as escapes, so the JSON cannot close its script element.
    return Markup(plotly.io.to_json(figure, validate=False, engine="json"))
