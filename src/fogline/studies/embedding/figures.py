"""The SPIE paper's clusters of one match-up, for a player to read."""

from typing import Any

import plotly.graph_objects as go
import polars as pl

from fogline.discovery.embedding import EmbeddingResult, SideResult
from fogline.discovery.embedding.comparison import METHODS
from fogline.explain.plurals import counted
from fogline.reporting.page import Block, Chart, Row, Section, Table, Tabs, Text
from fogline.reporting.theme import axis, clock_axis, colour, figure, plain
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of
from fogline.rules.races import RACES
from fogline.studies.embedding import EmbeddingStudy

_BOX = {"lowerfence": "p5", "q1": "q1", "median": "median", "q3": "q3", "upperfence": "p95"}
_HEADROOM, _SHORTEST_AXIS_SECONDS = 1.05, 60
_BOX_CAPTION = (
    "Boxes span the middle half of the players who make the piece, and whiskers 5% to 95%. "
    "The share who make it at all is under each box. Where nobody makes it, there is no box."
)


def study_blocks(study: EmbeddingStudy) -> list[Block]:
    """The page of `fogline study embedding`."""
    data: list[Block] = [Text(note, warning=True) for note in study.notes]
    return [
        Section("Games", [*data, Table("Table 1: games by match-up", study.games)]),
        *(Section(result.matchup, blocks(result)) for result in study.results),
    ]


def blocks(result: EmbeddingResult) -> list[Block]:
    if len(result.sides) == 1:
        return _side_blocks(result.sides[0])
    races = {f"{own}v{other}": race for own, race in RACES.items() for other in RACES}
    return [Tabs({races.get(s.side, s.side): _side_blocks(s) for s in result.sides})]


def _side_blocks(side: SideResult) -> list[Block]:
    unplaced = 1 - side.clusters["players"].sum() / side.players
    clusters = counted(side.clusters.height, "cluster")
    shown: list[Block] = [
        Text(
            f"{side.players:,} {side.side} players fall into {clusters}, by "
            f"when they first made each piece in the whole game, and {unplaced:.0%} into none. "
            "A long game reaches more pieces, so clusters differ in length too. "
            + " ".join(side.notes)
        )
    ]
    if side.clusters.height:
        shown.append(_cluster_table(side))
    shown += [
        _score_table(side),
        Row([*(_tsne_chart(side, method) for method in METHODS), _k_chart(side)]),
    ]
    if side.clusters.height:
        shown += [_one_action(side), _one_cluster(side)]
    return shown


def _cluster_table(side: SideResult) -> Table:
    def described(cluster: int) -> str:
        traits = side.traits.filter(cluster=cluster).select("trait", "share", "share_elsewhere")
        return "; ".join(f"{word} ({ours:.0%} v {rest:.0%})" for word, ours, rest in traits.rows())

    rows = side.clusters.select(
        pl.col("cluster").alias("Cluster"),
        pl.Series("Set apart by", [described(cluster) for cluster in side.clusters["cluster"]]),
        pl.col("players").alias("Players"),
        pl.col("share").alias("Share"),
        pl.Series("Usual length", [clock(seconds) for seconds in side.clusters["median_seconds"]]),
    )
    caption = "In brackets: the share of the cluster's players with the trait, and of all others."
    return Table("HDBSCAN's clusters", rows, caption, {"Share": ".0%"})


def _score_table(side: SideResult) -> Table:
    names = {
        "method": "Method",
        "clusters": "Clusters",
        "noise": "Noise",
        "latent_silhouette": "Latent silhouette",
        "latent_structure": "Latent structure",
        "input_silhouette": "Input silhouette",
        "input_structure": "Input structure",
        "explained": "Variance explained",
    }
    caption = (
        "Noise is left out of the scores. The paper's table 2 reads a silhouette above 0.25 as "
        "weak structure, above 0.5 as moderate and above 0.75 as strong. The network is trained "
        "to bunch players together, which raises latent silhouettes on any data, so go by the "
        "input space: the first-build times themselves."
    )
    if side.control is not None:
        caption += (
            " The last row repeats everything after shuffling each piece's times among the players."
        )
    return Table(
        "How distinct the clusters are",
        side.scores.rename(names),
        caption,
        dict.fromkeys(("Noise", "Variance explained"), ".0%")
        | dict.fromkeys(("Latent silhouette", "Input silhouette"), ".3f"),
    )


def _tsne_chart(side: SideResult, method: str) -> Chart:
    names = dict(side.clusters.select("cluster", "strategy").rows()) if method == "HDBSCAN" else {}
    groups = side.comparison.tsne.sort(method).partition_by(method, as_dict=True)
    traces = [
        {
            # Browsers allow few WebGL plots at once, and a study has dozens of these.
            "type": "scatter",
            "mode": "markers",
            "x": points["x"].round(1).to_list(),
            "y": points["y"].round(1).to_list(),
            "name": plain(names.get(cluster, f"Cluster {cluster}" if cluster else "Noise")),
            "hoverinfo": "name",
            "marker": {"color": colour(cluster - 1), "size": 5, "opacity": 0.75},
        }
        for (cluster,), points in groups.items()
    ]
    numbers = [
        {"x": points["x"].median(), "y": points["y"].median(), "text": f"<b>{cluster}</b>"}
        | {"showarrow": False, "xshift": -16, "yshift": 16}
        | {"bgcolor": "rgba(255,255,255,0.75)", "font": {"color": "#1a2029"}}
        for (cluster,), points in groups.items()
        if cluster and method != "random"
    ]
    hidden = {"visible": False}
    layout = {"xaxis": hidden, "yaxis": hidden, "showlegend": False, "annotations": numbers}
    return Chart(f"t-SNE of the embedding: {method}", figure(traces, height=380, **layout))


def _k_chart(side: SideResult) -> Chart:
    search = side.comparison.k_search
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": search["clusters"].to_list(),
        "y": search["silhouette"].round(3).to_list(),
    }
    layout = {"xaxis": axis("Clusters"), "yaxis": axis("Latent silhouette")}
    return Chart("Choosing k for k-means", figure([line], height=380, **layout))


def _one_action(side: SideResult) -> Chart:
    """Figure 6, starting with the rarest piece that a cluster is named for making."""
    timings = side.timings.with_columns(name=pl.col("cluster").cast(pl.String))
    named_for = side.traits.filter(~pl.col("trait").str.starts_with("no "))
    first = named_for.sort("share_elsewhere")["piece"].head(1).to_list()
    pieces = dict.fromkeys([*first, *sorted(side.model.pieces, key=label_of)])
    choices = {label_of(piece): timings.filter(piece=piece) for piece in pieces}
    return Chart("One action across the clusters", _boxes(choices, "<br>", 380), _BOX_CAPTION)


def _one_cluster(side: SideResult) -> Chart:
    """Figure 7."""
    labels = {piece: label_of(piece) for piece in side.model.pieces}
    timings = side.timings.with_columns(name=pl.col("piece").replace_strict(labels))
    in_order = timings.sort("median", "piece", nulls_last=True)
    clusters = side.clusters.select("cluster", "strategy").rows()
    choices = {name: in_order.filter(cluster=cluster) for cluster, name in clusters}
    return Chart("All actions in one cluster", _boxes(choices, " ", 540), _BOX_CAPTION)


def _boxes(choices: dict[str, pl.DataFrame], separator: str, height: int) -> go.Figure:
    """Box plots of one choice of timings at a time, with a menu. Each has its own time axis."""
    made = {name: rows.drop_nulls("median") for name, rows in choices.items()}
    views = {name: _view(rows, separator) for name, rows in made.items() if rows.height}
    buttons = [
        {
            "label": plain(name),
            "method": "update",
            "args": [
                {key: [box.get(key), hover.get(key)] for key in box | hover},
                {f"yaxis.{key}": times[key] for key in ("tickvals", "ticktext", "range")},
            ],
        }
        for name, (box, hover, times) in views.items()
    ]
    box, hover, times = next(iter(views.values()))
    return figure(
        [
            {"type": "box", "hoverinfo": "skip", "line": {"width": 1.2}, **box},
            # A box's own hover can only give seconds, so unseen markers carry the clock times.
            {"type": "scatter", "mode": "markers", "opacity": 0, "hoverinfo": "text", **hover},
        ],
        height=height,
        hovermode="x",
        hoverdistance=-1,
        showlegend=False,
        xaxis={"type": "category", "dtick": 1, "tickfont": {"size": 11}},
        yaxis=times,
        updatemenus=[
            {"buttons": buttons, "x": 0, "xanchor": "left", "y": 1.02, "yanchor": "bottom"}
            | {"bgcolor": "#ffffff", "font": {"color": "#1a2029"}}
        ],
    )


def _view(rows: pl.DataFrame, separator: str) -> tuple[dict[str, Any], ...]:
    """One choice's data for the boxes and for their hovers, and its time axis."""
    ticks = [
        f"{plain(name)}{separator}({max(share, 0.01):.0%})"
        for name, share in rows["name", "share"].rows()
    ]
    box = {"x": ticks} | {key: rows[column].round().to_list() for key, column in _BOX.items()}
    texts = [
        f"Median {clock(median)}<br>Middle half {clock(first)} to {clock(third)}"
        for first, median, third in rows["q1", "median", "q3"].rows()
    ]
    top = max(_HEADROOM * rows["p95"].to_numpy().max(), _SHORTEST_AXIS_SECONDS)
    hover = {"x": ticks, "y": box["median"], "text": texts}
    return box, hover, clock_axis(top, "First made at", range=[0, top])
