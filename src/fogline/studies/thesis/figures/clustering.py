"""The thesis's figures 4.1 to 4.4, 4.23 and A.5."""

import numpy as np
import polars as pl

from fogline.discovery.timeseries import TimeseriesResult
from fogline.reporting.page import Chart
from fogline.reporting.theme import NEUTRAL, axis, clock_axis, colour, figure
from fogline.rules.clock import clock
from fogline.studies.thesis import ThesisStudy
from fogline.studies.thesis.figures.lines import cluster_counts, line, marker_at
from fogline.studies.thesis.sweep import MDS_GAMES, Sweep


def best_clusterings(sweep: Sweep) -> Chart:
    rows = sweep.horizons
    counts, right = cluster_counts(rows, "seconds")
    return Chart(
        "Figure 4.1: the best clustering at each horizon",
        figure(
            [line(rows, "seconds", "index", "Dunn index", 5), counts],
            xaxis=clock_axis(rows["seconds"][-1], "Horizon"),
            yaxis=axis("Dunn index", rangemode="tozero"),
            yaxis2=right,
            hovermode="x unified",
        ),
        "A higher index means tighter clusters further apart. It is infinite, and not drawn, where "
        "the games of every cluster are identical.",
    )


def index_map(sweep: Sweep) -> Chart:
    valid = sweep.cuts.filter("valid", pl.col("index").is_finite())
    seconds = sweep.horizons["seconds"].to_numpy()
    grid = np.full((valid["clusters"].to_numpy().max(initial=2) - 1, len(seconds)), None)
    columns = np.searchsorted(seconds, valid["seconds"])
    grid[valid["clusters"] - 2, columns] = valid["index"].round(3)
    heat = {
        "type": "heatmap",
        "x": seconds.tolist(),
        "y": list(range(2, len(grid) + 2)),
        "z": grid.tolist(),
        "zmin": valid["index"].min(),
        "zmax": valid["index"].quantile(0.9),
        "colorscale": "Viridis",
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "colorbar": {"thickness": 12},
        "hovertemplate": "%{y} clusters at %{x} s: %{z}<extra></extra>",
    }
    return Chart(
        "Figure 4.2: the index of every valid cut",
        figure(
            [heat],
            xaxis=clock_axis(seconds[-1], "Horizon", showgrid=False),
            yaxis=axis("Clusters", dtick=1, showgrid=False),
        ),
        "A cut is blank if one of its clusters is too small. The highest tenth share one colour.",
    )


def mds_chart(study: ThesisStudy) -> Chart:
    traces = [
        {
            "type": "scatter3d",
            "mode": "markers",
            **{name: points[name].round(3).to_list() for name in "xyz"},
            "name": f"Cluster {cluster}",
            "hoverinfo": "name",
            "marker": {"size": 3, "color": colour(cluster - 1)},
        }
        for (cluster,), points in study.mds.sort("cluster")
        .partition_by("cluster", as_dict=True)
        .items()
    ]
    bare = {"title": {"text": ""}, "showticklabels": False, "gridcolor": NEUTRAL}
    scene = {f"{name}axis": bare for name in "xyz"} | {"aspectmode": "cube"}
    caption = "Multidimensional scaling keeps the games' distances as well as it can. Drag to turn."
    if study.clustering.assignments.height > MDS_GAMES:
        caption += f" {MDS_GAMES:,} games drawn at random are shown."
    return Chart(
        "Figure 4.4: the games in three dimensions",
        figure(traces, height=420, scene=scene, legend={"itemsizing": "constant"}),
        caption,
    )


def importance_by_time(result: TimeseriesResult) -> Chart:
    by_time = result.importance_by("seconds").sort("cluster", "seconds")
    traces = [
        line(rows, "seconds", "importance", f"Cluster {cluster}", cluster - 1)
        for (cluster,), rows in by_time.partition_by("cluster", as_dict=True).items()
    ]
    caption = "The importances of all pieces at each time, summed."
    if len(traces) == 2:
        caption += " Two clusters pose one question, so their lines coincide."
    return Chart(
        "Figure 4.23: when each cluster shows",
        figure(
            traces,
            height=420,
            xaxis=clock_axis(result.horizon_seconds),
            yaxis=axis("Importance", tickformat=".0%"),
            hovermode="x unified",
        ),
        caption,
    )


def remaining_chart(study: ThesisStudy, longest_seconds: float) -> Chart:
    ticks = [10, 30, 60, 120, 300, 600, 1200, 2400, 4800]
    times = axis("Game time", type="log", tickvals=ticks, ticktext=list(map(clock, ticks)))
    has_longer_games = longest_seconds < study.remaining["seconds"][-1]
    cut_off = [marker_at(longest_seconds)] if has_longer_games else []
    return Chart(
        "Figure A.5: games remaining",
        figure(
            [line(study.remaining, "seconds", "games", "Games", 0, mode="lines")],
            xaxis=times,
            yaxis=axis("Games still being played", rangemode="tozero"),
            shapes=cut_off,
        ),
        f"The time axis is logarithmic. Games over {clock(longest_seconds)} are not studied.",
    )
