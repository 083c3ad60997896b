"""The thesis's table 4.1, and its figures 3.1 and 4.5 to 4.8."""

from typing import Any

import polars as pl

from fogline.reporting.page import Block, Chart, Row, Table, Text
from fogline.reporting.theme import axis, clock_axis, figure
from fogline.studies.thesis import ThesisStudy
from fogline.studies.thesis.figures.clusters import KNOWLEDGE, VIEWS
from fogline.studies.thesis.figures.lines import cluster_counts, line, marker_at
from fogline.studies.thesis.protocol import FOREST, NETWORK, PLAIN_NETWORK

_MODELS = (FOREST, NETWORK)
_ADJUSTED = "Adjusted accuracy is 0 for always naming the largest cluster, and 1 for no mistakes."


def accuracy_blocks(study: ThesisStudy) -> list[Block]:
    shown: list[Block] = [
        Text(
            "Unlike in the thesis, each split is scaled and clustered from its training games "
            "alone, and a test game's label is the cluster of its nearest training game. So the "
            "number of clusters and the baseline vary between splits, and a split with no valid "
            "clustering is not scored."
        )
    ]
    if study.by_information.is_empty():
        shown.append(Text("No split at this horizon could be scored. Add replays.", warning=True))
    else:
        shown.append(_accuracy_table(study))
    known = {
        "2": "4.7: with complete information",
        "1+V*": f"4.8: with what one player saw (1+V*, {study.protocol.view})",
    }
    charts = [
        _by_horizon(study, FOREST, "4.5"),
        _by_horizon(study, NETWORK, "4.6"),
        *(_by_knowledge(study, column, title) for column, title in known.items()),
        _by_trees(study),
    ]
    return [*shown, Row([chart for chart in charts if any(of["x"] for of in chart.figure.data)])]


def _accuracy_table(study: ThesisStudy) -> Table:
    scores, protocol = study.by_information, study.protocol
    cells = [
        f"{mean:.3f}" + ("" if deviation is None else f" ± {deviation:.3f}")
        for mean, deviation in scores.select("accuracy", "deviation").rows()
    ]
    table = scores.with_columns(cell=pl.Series(cells)).pivot("column", index="model", values="cell")
    facts = scores.filter(column="2").select(
        "model", Baseline="baseline", Clusters="clusters", Runs="runs"
    )
    meanings = "; ".join(f"{column}: {meaning.lower()}" for column, meaning in KNOWLEDGE.items())
    return Table(
        "Table 4.1: accuracy by what is known",
        table.join(facts, on="model", maintain_order="left").rename({"model": "Model"}),
        f"Mean and standard deviation over runs. {meanings}. What {study.observer} saw is an "
        f"estimate of {VIEWS[protocol.view]}. The columns marked {protocol.other_view} count "
        f"{VIEWS[protocol.other_view]} instead. A network's run is "
        f"{protocol.folds} folds, and any other holds out {protocol.test_share:.0%}. The network's "
        "epochs repeat the games up to the thesis's 100 batches, for which its stopping rule was "
        f'set; "{PLAIN_NETWORK}" does not.',
        {"Baseline": ".3f", "Clusters": ".1f"},
    )


def _with_deviation(rows: pl.DataFrame, model: str) -> dict[str, Any]:
    spread = rows["adjusted_deviation"].round(4).to_list()
    bars = {"type": "data", "array": spread, "thickness": 1, "width": 0}
    return line(rows, "known_seconds", "adjusted", model, _MODELS.index(model), error_y=bars)


def _by_horizon(study: ThesisStudy, model: str, number: str) -> Chart:
    rows = study.by_horizon.filter(model=model)
    counts, right = cluster_counts(rows, "known_seconds")
    return Chart(
        f"Figure {number}: {model.lower()} at each horizon",
        figure(
            [_with_deviation(rows, model), counts],
            xaxis=clock_axis(study.protocol.last_horizon_seconds, "Horizon"),
            yaxis=axis("Adjusted accuracy"),
            yaxis2=right,
            hovermode="x unified",
        ),
        f"Each horizon's own clusters, from both players' pieces. {_ADJUSTED} Bars are one "
        "standard deviation, and cluster counts are means over the splits.",
    )


def _by_knowledge(study: ThesisStudy, column: str, title: str) -> Chart:
    rows, horizon = study.by_knowledge.filter(column=column), study.protocol.horizon_seconds
    return Chart(
        f"Figure {title}",
        figure(
            [_with_deviation(rows.filter(model=model), model) for model in _MODELS],
            xaxis=clock_axis(2 * horizon, "Game known up to"),
            yaxis=axis("Adjusted accuracy"),
            shapes=[marker_at(horizon)],
            hovermode="x unified",
        ),
        "The clusters are those of the dashed horizon. A game that has ended keeps its last state. "
        "The two models have their own splits, and so not quite the same clusters.",
    )


def _by_trees(study: ThesisStudy) -> Chart:
    return Chart(
        "Figure 3.1: error against the number of trees",
        figure(
            [line(study.by_trees, "trees", "error", "Error", 0, mode="lines")],
            xaxis=axis("Trees"),
            yaxis=axis("Error", tickformat=".1%", rangemode="tozero"),
            shapes=[marker_at(study.protocol.trees)],
        ),
        "With complete information. The dashed line is the forest that the other results use.",
    )
