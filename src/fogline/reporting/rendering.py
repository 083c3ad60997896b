"""Turning a page's blocks into HTML, for the app or for a saved file."""

import functools
import importlib.metadata
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.prose import Link, cell_text, prose_html
from fogline.reporting.reuse import Fragment, Fragments
from fogline.workspace.digests import digest

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from fogline.reporting.page import Page, Reusable


@dataclass(frozen=True)
class AppChrome:
    """What the app puts around a page.

    `menu` has the addresses of the app's pages by label, and `current` is the label to mark.
    Only scripts that carry `nonce` may run. `status` is what `addresses.STATUS` answers now.
    """

    menu: dict[str, str]
    current: str | None
    nonce: str
    status: dict[str, Any]


@dataclass
class _Needs:
    """What the blocks turned out to need while they were rendered."""

    fragments: Fragments | None = None
    assets: list[str] = field(default_factory=list)
    plotly: bool = False

    def figure_json(self, figure: "go.Figure") -> Markup:
        import plotly.io

        self.plotly = True
        # Plotly writes `<`, `>` and `/` as escapes, so the JSON cannot close its script element.
        return Markup(plotly.io.to_json(figure, validate=False, engine="json"))

    def reusing(self, block: "Reusable", caller: "Callable[[_Needs], str]") -> Markup:
        """The block's HTML as it was kept, or else as the template's `caller` renders it."""
        if self.fragments is None:
            return Markup(caller(self))
        key = digest(block.make, block.stamp)
        if (fragment := self.fragments.earlier.get(key)) is None:
            own = _Needs()
            fragment = Fragment(str(caller(own)), own.assets, own.plotly)
        self.fragments.used[key] = fragment
        self.assets += fragment.assets
        self.plotly |= fragment.has_charts
        return Markup(fragment.html)

    def files(self, suffix: str) -> list[str]:
        return [name for name in dict.fromkeys(self.assets) if name.endswith(suffix)]


def render_saved(page: "Page", fragments: Fragments | None = None) -> str:
    return _render(page, None, _Needs(fragments))


def render_served(page: "Page", chrome: AppChrome) -> str:
    return _render(page, chrome, _Needs())


def plotly_script() -> str:
    import plotly.offline

    return str(plotly.offline.get_plotlyjs())


def _render(page: "Page", chrome: AppChrome | None, needs: _Needs) -> str:
    template = _templates(served=chrome is not None).get_template("page.html")
    return template.render(page=page, chrome=chrome, needs=needs)


@functools.cache
def _templates(*, served: bool) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fogline.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    templates.filters.update(
        kind=lambda block: type(block).__name__,
        cell=cell_text,
        counted=counted,
        prose=functools.partial(prose_html, served=served),
        link=lambda text, address: prose_html(Link(text, address), served=served),
        slug=lambda text: re.sub(r"\W+", "-", text.lower()).strip("-"),
    )
    templates.globals.update(
        served=served,
        addresses=addresses,
        plotly_script=plotly_script,
        plotly_version=importlib.metadata.version("plotly"),
    )
    return templates
