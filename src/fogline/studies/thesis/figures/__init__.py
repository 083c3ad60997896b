"""The page of `fogline study thesis`. Figures and tables carry the thesis's numbers."""

import polars as pl

from fogline.discovery.timeseries.recipe import MIN_GAMES
from fogline.reporting.page import Block, Row, Section, Text
from fogline.rules.clock import clock
from fogline.studies.thesis import ThesisStudy
from fogline.studies.thesis.figures import clustering, clusters
from fogline.studies.thesis.figures.accuracy import accuracy_blocks
from fogline.studies.thesis.figures.open_questions import open_question_blocks


def study_blocks(study: ThesisStudy, longest_seconds: float) -> list[Block]:
    """`longest_seconds` is the length filter's limit, which figure A.5 marks."""
    main, sweep = study.clustering, study.sweep
    over_time = [
        clustering.best_clusterings(sweep),
        clustering.index_map(sweep),
        clustering.remaining_chart(study, longest_seconds),
    ]
    in_detail = [
        clusters.dendrogram(main, "Figure 4.3: the tree and its cut"),
        clusters.share_chart(main, "Figure 4.3: the clusters' shares"),
        clustering.mds_chart(study),
        clustering.importance_by_time(main),
    ]
    summary = (
        f"{main.assignments.height:,} games last this long. The {main.recipe.linkage} linkage "
        f"parts them into {main.clusters.height} clusters."
    )
    return [
        *(Text(note, warning=True) for note in study.notes),
        Section("Every horizon", [*_left_out(study), Row(over_time)]),
        Section(
            f"The clusters at {clock(main.horizon_seconds)}",
            [
                Text(summary),
                clusters.cluster_table(main, "Table 4.2: what each player does"),
                Row(in_detail),
                Section(
                    "Figures 4.9 to 4.22: important pieces and their mean curves",
                    [clusters.cluster_tabs(main, curves=5)],
                ),
            ],
        ),
        Section("Classifiers", accuracy_blocks(study)),
        Section("Open questions", open_question_blocks(study)),
    ]


def _left_out(study: ThesisStudy) -> list[Block]:
    missing, few = study.sweep.horizons.drop_nulls("left_out"), pl.col("games") < MIN_GAMES
    reasons = {
        f"fewer than {MIN_GAMES} games last that long": missing.filter(few),
        "no cut of the tree is valid": missing.filter(~few),
    }
    return [
        Text(f"Left out, since {reason}: {', '.join(map(clock, rows['seconds']))}.", warning=True)
        for reason, rows in reasons.items()
        if rows.height
    ]
