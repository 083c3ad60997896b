"""Opening against opening, and how the shares move."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import polars as pl

from fogline.explain.metagame import Breakdown, counter_matrix, shares_by
from fogline.prediction.model import NO_OPENING
from fogline.reporting.page import Block, Chart, Table, Tabs, Text
from fogline.reporting.theme import axis, colour, figure, plain

_LOSING_TO_WINNING = [
    [0, "rgba(213,94,0,0.85)"],
    [0.5, "rgba(150,150,150,0.08)"],
    [1, "rgba(0,114,178,0.85)"],
]
_MOST_GROUPS, _FEW = 24, 20
_TITLES = {"date": "Over time", "patch": "By patch", "map": "By map", "skill": "By skill"}


def counter_blocks(
    side: str, played: pl.DataFrame, names: Sequence[str], against: Sequence[str]
) -> list[Block]:
    """`names` are the side's openings in their order, and `against` the opponents'."""
    cells = counter_matrix(played)
    if cells.is_empty():
        return [Text("No game has a winner and two different openings.")]
    rows = [name for name in names if name in cells["strategy"]]
    columns = [name for name in against if name in cells["opponent_strategy"]]
    rates = np.full((len(rows), len(columns)), np.nan)
    labels, hovers = (np.full(rates.shape, "", object) for _ in range(2))
    for cell in cells.iter_rows(named=True):
        at = rows.index(cell["strategy"]), columns.index(cell["opponent_strategy"])
        rates[at] = cell["shrunk"]
        labels[at] = (
            f"{cell['wins']}–{cell['games'] - cell['wins']}{' ★' if cell['verdict'] else ''}"
        )
        hovers[at] = f"{cell['shrunk']:.0%} ({cell['low']:.0%} to {cell['high']:.0%})"
    heatmap = {
        "type": "heatmap",
        "x": [plain(name) for name in columns],
        "y": [plain(name) for name in rows],
        "z": rates,
        "text": labels.tolist(),
        "customdata": hovers.tolist(),
        "texttemplate": "%{text}",
        "hovertemplate": "%{y}<br>against %{x}<br>%{text}, win rate %{customdata}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _LOSING_TO_WINNING,
        "colorbar": {"tickformat": ".0%", "thickness": 10, "outlinewidth": 0},
        "zmin": 0.35,
        "zmax": 0.65,
        "xgap": 2,
        "ygap": 2,
    }
    chart = Chart(
        f"{side}: wins and losses of each opening (rows) against the opponent's (columns)",
        grid_figure(heatmap, len(rows)),
        "Colour is the win rate, pulled toward the side's average where games are few. A star "
        "marks a result that chance does not explain, even among this many pairs. Stronger "
        "players may favour an opening, so a star is not proof of cause.",
    )
    proven = cells.drop_nulls("verdict").select(
        Opening="strategy",
        Verdict="verdict",
        Against="opponent_strategy",
        Wins="wins",
        Games="games",
    )
    if proven.is_empty():
        return [
            Text("No pair of openings differs from the average by more than chance allows."),
            chart,
        ]
    return [Table(f"{side}: results beyond chance", proven), chart]


def grid_figure(heatmap: dict[str, Any], rows: int, **layout: Any) -> Any:
    """A heat map with openings down its side, which scrolls sideways on a phone."""
    axes = {"xaxis": {"showgrid": False}, "yaxis": {"autorange": "reversed", "showgrid": False}}
    return figure([heatmap], height=190 + 34 * rows, meta={"min_width": 760}, **axes | layout)


def trend_blocks(side: str, played: pl.DataFrame) -> list[Block]:
    panels = {}
    for breakdown in sorted(get_args(Breakdown), key=list(_TITLES).index):
        rows = shares_by(played, breakdown)
        if rows["group"].n_unique() > 1:
            title = _TITLES[breakdown]
            panels[title] = [_share_chart(f"{side} openings {title.lower()}", rows)]
    return [
        Tabs(panels, "trend") if panels else Text("All games are from one period, patch and map.")
    ]


def _share_chart(title: str, rows: pl.DataFrame) -> Chart:
    groups = rows.unique("group", maintain_order=True).with_row_index()
    shown = groups.top_k(_MOST_GROUPS, by=["total", "index"]).sort("index")
    labels = {
        group: f"{plain(group)} ({total:,})" for group, total in shown["group", "total"].rows()
    }
    rows = rows.filter(pl.col("group").is_in(list(labels))).sort(pl.col("opening") < 0, "opening")
    traces = [
        {
            "type": "bar",
            "name": plain(own["strategy"][0] or NO_OPENING),
            "x": [labels[group] for group in own["group"]],
            "y": own["share"].round(3).to_list(),
            "customdata": own.select("count", pl.col("low", "high").round(2)).rows(),
            "marker": {
                "color": colour(own["opening"][0]),
                "opacity": [1 if total >= _FEW else 0.35 for total in own["total"]],
            },
            "hovertemplate": "%{y:.0%} (%{customdata[1]:.0%} to %{customdata[2]:.0%}), "
            "%{customdata[0]} builds",
        }
        for own in rows.partition_by("opening")
    ]
    order = {"type": "category", "categoryorder": "array", "categoryarray": list(labels.values())}
    chart = figure(
        traces,
        height=480,
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis=order,
        yaxis=axis("Share of builds", tickformat=".0%", range=[0, 1]),
        meta={"min_width": 640},
    )
    limit = f" Only the {_MOST_GROUPS} largest groups are shown." * (groups.height > _MOST_GROUPS)
    return Chart(
        title,
        chart,
        f"The number of builds is in brackets, and under {_FEW} a bar is pale. "
        f"Hover for 95% intervals.{limit}",
    )
