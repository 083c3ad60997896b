"""The colours and layout that all figures share. They read on light and on dark pages."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fogline.rules.clock import clock

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Okabe and Ito's colours, then Paul Tol's: both sets are made for colour-blind readers.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#7B61C9"),
    *("#44AA99", "#AA4499", "#999933", "#EE8866", "#117733", "#CC6677", "#77AADD", "#A6761D"),
)
NEUTRAL = "#9aa0a6"

_TICK_SECONDS, _MOST_TICKS = (30, 60, 120, 300, 600, 1800, 7200), 8
_INK, _GRID = "#6f7782", "rgba(128,136,148,0.2)"
_AXIS = {"gridcolor": _GRID, "zerolinecolor": _GRID, "linecolor": _GRID, "automargin": True}
_TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": _INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "hoverlabel": {"namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def colour(number: int) -> str:
    """The colour of a cluster or opening by its number; unclassified (-1) is grey."""
    return NEUTRAL if number < 0 else PALETTE[number % len(PALETTE)]


def figure(traces: Sequence[dict[str, Any]], *, height: int = 340, **layout: Any) -> "go.Figure":
    """A figure from plain, fully nested Plotly dicts, each trace with its `type`.

    Plotly's validation takes longer than everything else in a page, so tests do it instead.
    """
    import plotly.graph_objects as go  # Only pages with a chart wait for it.

    whole = {"template": _TEMPLATE, "height": height, **layout}
    return go.Figure({"data": list(traces), "layout": whole}, _validate=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 8, "font": {"size": 13}}, **options}


def clock_axis(last_second: float, title: str = "Game time", **options: Any) -> dict[str, Any]:
    """An axis in seconds, labelled as the game's clock."""
    step = tick_step(last_second, _MOST_TICKS)
    ticks = list(range(0, int(last_second) + 1, step))
    return axis(title, tickvals=ticks, ticktext=[clock(tick) for tick in ticks], **options)


def tick_step(last_second: float, most_ticks: int) -> int:
    """The shortest round number of seconds that gives no more ticks than that."""
    fitting = (step for step in _TICK_SECONDS if last_second <= most_ticks * step)
    return next(fitting, _TICK_SECONDS[-1])


def plain(text: str | None) -> str:
    """Text from users' files, made safe for labels and hovers, where Plotly reads markup."""
    return html.escape(text or "", quote=False).replace("%{", "%&#123;")
