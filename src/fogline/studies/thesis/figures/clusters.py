"""The thesis's clusters of one match-up, for a player to read."""

from typing import Any

import numpy as np
import polars as pl

from fogline.discovery.linkage.tree import leaf_spans
from fogline.discovery.timeseries import TimeseriesResult
from fogline.reporting.page import Block, Chart, Row, Table, Tabs, Text
from fogline.reporting.theme import NEUTRAL, axis, clock_axis, colour, figure, plain
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of
from fogline.studies.thesis.recovery import Recovery

KNOWLEDGE = {
    "1": "Own pieces only",
    "1+V": "Own, and the most enemies seen at once",
    "1+V*": "Own, and every enemy seen and still alive",
    "2": "Both players' pieces, with no fog",
}
VIEWS = {
    "camera": "what was on the player's screen, as in the thesis",
    "fog": "all that was out of the fog",
}
_DRAWN_MERGES = 200
_RANKED_PIECES = 10


def blocks(result: TimeseriesResult, recovery: Recovery | None = None) -> list[Block]:
    shown: list[Block] = [
        Text(
            f"{result.assignments.height:,} {result.matchup} games fall into "
            f"{result.clusters.height} kinds, by what both players had every 30 seconds up to "
            f"{clock(result.horizon_seconds)}. " + " ".join(result.notes)
        ),
        cluster_table(result),
        Row([dendrogram(result), share_chart(result)]),
        cluster_tabs(result),
    ]
    if recovery is not None:
        shown += recovery_blocks(recovery)
    return shown


def cluster_table(result: TimeseriesResult, title: str = "What each player does") -> Table:
    plays = {
        name: pl.col(f"seat_{seat}").fill_null("-") for seat, name in enumerate(result.seats, 1)
    }
    return Table(
        title,
        result.clusters.select(Cluster="cluster", **plays, Games="games", Share="share"),
        "Each entry is the piece that best tells the cluster from all other games, and how. "
        "A dash means that nothing this player does stands out.",
        {"Share": ".0%"},
    )


def dendrogram(result: TimeseriesResult, title: str = "How the games group") -> Chart:
    tree, clusters = result.tree, result.clusters.height
    starts, sizes = leaf_spans(tree)
    leaves = len(tree) + 1
    middles, heights = (starts + sizes / 2) / leaves, np.concatenate([np.zeros(leaves), tree[:, 2]])
    label_at = result.labels[result.leaves][np.argsort(starts[:leaves])]
    first = max(0, len(tree) - max(_DRAWN_MERGES, clusters))
    heights[: leaves + first] = 0
    lines: dict[int, list[Any]] = {}
    for merge in range(first, len(tree)):
        (left, right), node = tree[merge, :2].astype(int), leaves + merge
        middles[node] = (middles[left] + middles[right]) / 2
        label = -1 if merge > len(tree) - clusters else int(label_at[starts[node]])
        corners = ((left, left), (left, node), (right, node), (right, right))
        path = [(middles[x].round(4), heights[y].round(4)) for x, y in corners]
        lines.setdefault(label, []).extend([*path, (None, None)])
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in path],
            "y": [y for _, y in path],
            "name": f"Cluster {label + 1}",
            "showlegend": label >= 0,
            "hoverinfo": "name" if label >= 0 else "skip",
            "line": {"color": colour(label), "width": 1.3},
        }
        for label, path in sorted(lines.items())
    ]
    highest_within, lowest_between = tree[-clusters, 2], tree[-clusters + 1, 2]
    cut = float(highest_within + lowest_between) / 2
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": cut, "y1": cut}
    caption = (
        "Similar games join low in the tree. The dashed line is the cut that separates the "
        f"clusters best ({result.recipe.index} Dunn index {result.index:.2f}) while each keeps "
        f"{result.recipe.min_share * 100:g}% of the games."
    )
    if first > 0:
        caption += f" The top {len(tree) - first} joins are drawn."
    return Chart(
        title,
        figure(
            traces,
            xaxis={"visible": False},
            yaxis=axis("Difference at which groups join", rangemode="tozero"),
            shapes=[{**line, "line": {"color": NEUTRAL, "dash": "dash"}}],
        ),
        caption,
    )


def share_chart(result: TimeseriesResult, title: str = "Cluster sizes") -> Chart:
    clusters = result.clusters
    pie = {
        "type": "pie",
        "labels": [plain(name) for name in clusters["strategy"]],
        "values": clusters["games"].to_list(),
        "text": clusters["cluster"].to_list(),
        "texttemplate": "%{text}: %{percent:.0%}",
        "textposition": "inside",
        "hovertemplate": "%{label}<br>Games: %{value:,}<extra></extra>",
        "marker": {"colors": [colour(number) for number in range(clusters.height)]},
        "hole": 0.45,
        "sort": False,
        "direction": "clockwise",
    }
    return Chart(title, figure([pie], legend={"y": -0.02, "yanchor": "top"}))


def cluster_tabs(result: TimeseriesResult, curves: int = 3) -> Tabs:
    """For each cluster, its ten most important pieces and the mean curves of the first few."""
    by_piece = result.importance_by("seat", "piece").filter(pl.col("importance") > 0)
    ranked = by_piece.sort("importance", descending=True, maintain_order=True)
    panels = {}
    for cluster, name in result.clusters.select("cluster", "strategy").iter_rows():
        top = ranked.filter(cluster=cluster).head(_RANKED_PIECES)
        leading = top.head(curves).select("seat", "piece").iter_rows()
        charts = [_mean_curves(result, seat, piece, cluster) for seat, piece in leading]
        panels[name] = [Row([_importance_chart(result, top, cluster), *charts])]
    return Tabs(panels)


def _importance_chart(result: TimeseriesResult, top: pl.DataFrame, cluster: int) -> Chart:
    owners = top.select("seat", "piece").iter_rows()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": top["importance"].round(4).to_list(),
        "y": [plain(f"{label_of(piece)} ({result.seats[seat - 1]})") for seat, piece in owners],
        "marker": {"color": colour(cluster - 1)},
        "hovertemplate": "%{y}: %{x:.0%}<extra></extra>",
    }
    return Chart(
        f"What gives cluster {cluster} away",
        figure(
            [bars],
            height=300,
            xaxis=axis("Importance", tickformat=".0%"),
            yaxis={"autorange": "reversed", "dtick": 1},
        ),
        "How much a random forest leans on each piece to tell this cluster from all other games. "
        "A piece can matter by being absent.",
    )


def _mean_curves(result: TimeseriesResult, seat: int, piece: str, chosen: int) -> Chart:
    curves = result.profiles.filter(seat=seat, piece=piece).partition_by("cluster", as_dict=True)
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": rows["seconds"].to_list(),
            "y": rows["mean_count"].round(3).to_list(),
            "name": f"Cluster {cluster}",
            "line": {"color": colour(cluster - 1), "width": 4 if cluster == chosen else 1.5},
        }
        for (cluster,), rows in curves.items()
    ]
    return Chart(
        f"{label_of(piece)} ({result.seats[seat - 1]})",
        figure(
            traces,
            height=300,
            xaxis=clock_axis(result.horizon_seconds),
            yaxis=axis("Average number", rangemode="tozero"),
            hovermode="x unified",
        ),
    )


def recovery_blocks(recovery: Recovery) -> list[Block]:
    shown: list[Block] = [Text(note, warning=True) for note in recovery.notes]
    if recovery.scores.is_empty():
        return shown
    rows = recovery.scores.select(
        pl.col("column").replace_strict(KNOWLEDGE).alias(f"What {recovery.observer} knows"),
        Column="column",
        Right="accuracy",
        Deviation="deviation",
        Baseline="baseline",
        Games="predictions",
    )
    caption = (
        "How often a random forest names the cluster of a game that neither it nor the clustering "
        "has seen. The baseline always names the largest cluster. Each split is clustered afresh, "
        f"into {recovery.scores['clusters'][0]:.3g} clusters on average, and the deviation is "
        f"between splits. What a player saw is an estimate of {VIEWS[recovery.view]}."
    )
    formats = dict.fromkeys(("Right", "Deviation", "Baseline"), ".1%")
    return [Table("Can one player tell which kind of game it is?", rows, caption, formats), *shown]
