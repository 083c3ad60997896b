"""Answers to what the thesis's chapter 5 leaves open."""

import polars as pl

from fogline.reporting.page import Block, Row, Section, Table, Text
from fogline.rules.pieces import label_of
from fogline.studies.thesis import ThesisStudy
from fogline.studies.thesis.figures.clusters import cluster_table, cluster_tabs
from fogline.studies.thesis.open_questions import SHUFFLES, SPLIT, SYMMETRIC, WEIGHTED, Variant


def open_question_blocks(study: ThesisStudy) -> list[Block]:
    weights = ", ".join(
        f"{label_of(name)} {weight:g}" for name, weight in study.protocol.trial_weights.items()
    )
    seats = _variant(
        study.variants[SYMMETRIC],
        "The player whose game is further from the average takes the first seat, so clusters "
        "cannot be mirror images of each other.",
    )
    split = _variant(study.variants[SPLIT], "The largest cluster's games are clustered afresh.")
    weighted = _variant(study.variants[WEIGHTED], f"Scaled counts are multiplied by: {weights}.")
    return [
        Section("Without regard to who is player 1", [*seats, *_seat_table(study.seat_dependence)]),
        Section("Splitting the largest cluster", split),
        Section("Weights for pieces", weighted),
        Section("Tuning, and variance", [Row([*_search_table(study), *_variance_table(study)])]),
    ]


def _variant(variant: Variant, method: str) -> list[Block]:
    if variant.result is None:
        return [Text(variant.failure or "", warning=True)]
    if variant.agreement is not None:
        method += f" Adjusted Rand index against the main clustering: {variant.agreement:.2f}."
    return [Text(method), cluster_table(variant.result), cluster_tabs(variant.result, curves=1)]


def _seat_table(dependence: pl.DataFrame) -> list[Block]:
    if dependence.is_empty():
        return []
    names = {False: "By player number, as in the thesis", True: "Odder player first"}
    rows = dependence.select(
        Seats=pl.col("symmetric").replace_strict(names, return_dtype=pl.String),
        Mean="agreement",
        Lowest="lowest",
    )
    caption = (
        "Adjusted Rand index against the same recipe with the players swapped in half the games."
    )
    formats = dict.fromkeys(("Mean", "Lowest"), ".2f")
    return [Table("Do player numbers change the clusters?", rows, caption, formats)]


def _search_table(study: ThesisStudy) -> list[Block]:
    if study.search.is_empty():
        return []
    rows = study.search.group_by(Model="model", maintain_order=True).agg(
        pl.col("baseline", "default", "tuned").mean().name.map(str.title),
        pl.col("chosen").mode().sort().first().alias("Most often chosen"),
    )
    caption = (
        f"Accuracy on unseen games in column {study.search['column'][0]}, before and after a grid "
        "search with three folds inside each split's training games."
    )
    formats = dict.fromkeys(("Baseline", "Default", "Tuned"), ".3f")
    return [Table("Does a hyper-parameter search help?", rows, caption, formats)]


def _variance_table(study: ThesisStudy) -> list[Block]:
    if study.variance.is_empty():
        return []
    rows = study.variance.select(
        Counts="measured_on",
        Clusters="reduction",
        Random="random_reduction",
        Luckiest="random_highest",
        p="p_value",
    )
    caption = (
        f"The share of variance removed among held-out games, by their clusters and by {SHUFFLES} "
        "random splits of the same sizes. Clusters are made from the counts up to the horizon, "
        "so what follows it is the harder test."
    )
    formats = dict.fromkeys(("Clusters", "Random", "Luckiest"), ".1%") | {"p": ".3f"}
    return [Table("Do clusters beat a random split?", rows, caption, formats)]
