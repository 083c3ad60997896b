"""For tables that came with labels: how the strategies agree with them, and how early they show."""

from collections.abc import Mapping

import polars as pl

from fogline.discovery.run import Run
from fogline.explain.agreement import FORMATS, agreement, labelled_assignments
from fogline.labels.model import LabelModel
from fogline.reporting.page import Block, Section, Table, Tabs, Text
from fogline.tables import GameSet

_MOST_LABELS = 15
_AGREEMENT = (
    "The labels play no part in discovery. Rand (the adjusted Rand index) and information "
    "(adjusted mutual information) are 0 by chance and 1 for the same partition. Purity is the "
    "share that has its strategy's commonest label; commonest is what one strategy would reach."
)
_SCORES = (
    "From all that a player has made by then, on games that the predictor was not fitted on. "
    "Commonest is the accuracy of always giving the commonest label."
)


def sections(
    games: GameSet, runs: Mapping[str, Run], model: LabelModel | None, state: str
) -> list[Block]:
    if games.players["label"].is_null().all():
        return []
    blocks: list[Block] = []
    for method, run in runs.items():
        if (labelled := labelled_assignments(run.assignments, games)).height:
            groups = labelled.partition_by("group", as_dict=True)
            blocks += [
                Table(f"Agreement of {method}", agreement(labelled), _AGREEMENT, FORMATS),
                Tabs({str(group): [_crossed(own)] for (group,), own in groups.items()}, "side"),
            ]
    if model is None or model.state != state:
        blocks.append(
            Text("Run `fogline train` to learn the labels of the current games.", warning=True)
        )
    if model:
        blocks.append(Table("Telling the label", model.shown_scores(), _SCORES, FORMATS))
    return [Section("Your labels", blocks)]


def _crossed(labelled: pl.DataFrame) -> Table:
    usual = labelled["label"].value_counts().sort(-pl.col("count").cast(int), "label")["label"]
    counts = {name: (pl.col("label") == name).sum() for name in usual[:_MOST_LABELS]}
    rows = labelled.group_by(pl.col("strategy").alias(" ")).agg(**counts).sort(" ")
    return Table("Each strategy's labels", rows)
