"""How the shares of openings move."""

from typing import Any, get_args

import polars as pl

from fogline.explain.metagame import Breakdown, shares_by
from fogline.reporting.page import Block, Chart, Tabs, Text
from fogline.reporting.theme import axis, colour, figure, plain

_MOST_GROUPS, _FEW = 24, 20
_TITLES = {"date": "Over time", "patch": "By patch", "map": "By map", "skill": "By skill"}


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
            "name": plain(own["strategy"][0] or "Unclassified"),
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
