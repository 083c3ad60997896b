"""The thesis study on the real PvP games: its time and its figures.

python benchmarks/thesis_results.py WORKSPACE     (the shared replays are ingested into it)
"""

import sys

import numpy as np
import polars as pl
from sklearn.model_selection import PredefinedSplit

from fogline.discovery.timeseries import Recipe
from fogline.features.selection import select
from fogline.filters import Filters
from fogline.studies.thesis import ThesisStudy
from fogline.studies.thesis.accuracy import levels_in_both_views
from fogline.studies.thesis.protocol import FOREST, LINEAR, NETWORK, Protocol
from fogline.studies.thesis.recovery import score, trials
from fogline.verbs.ingest import ingest
from fogline.verbs.study import study
from fogline.workspace.store import Workspace
from harness import REPLAYS, describe_machine, split_off_test_games, timed


def show(result: ThesisStudy) -> None:
    main = result.clustering
    print(result.sweep.horizons.drop("left_out"), main.clusters, main.cuts.head(6), sep="\n")
    print(result.by_information, result.by_trees[[9, 29, 99, 299, 599]], sep="\n")
    print(result.by_horizon.pivot("model", index="known_seconds", values="adjusted"))
    print(result.by_knowledge.pivot(["model", "column"], index="known_seconds", values="adjusted"))
    for name, variant in result.variants.items():
        print(
            name, variant.agreement, variant.result.clusters if variant.result else variant.failure
        )
    print(result.seat_dependence, result.variance, sep="\n")
    print(result.search.group_by("model").agg(pl.col("baseline", "default", "tuned").mean()))


def score_test_games(workspace: str) -> None:
    lengths = Filters(min_length="4:30", max_length="33:00")
    games = select(Workspace.open(workspace).games(), lengths, "PvP").games
    held_out = games.games["game_id"].is_in(
        split_off_test_games(games)[1].games["game_id"].implode()
    )
    levels = levels_in_both_views(games, Protocol(last_horizon_seconds=270))
    split = list(trials(levels.full, 270, Recipe(), PredefinedSplit(np.where(held_out, 0, -1))))
    for model in (FOREST, NETWORK, LINEAR):
        classifier = Protocol().classifier(model)
        scores = pl.concat(
            score(levels, split, classifier, of, 270, seed=0) for of in levels.columns
        )
        print(f"{model} on the test games", scores.drop("split", "known_seconds"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(describe_machine("scikit-learn", "numba"))
    ingest(REPLAYS / "PvP", workspace=sys.argv[1])
    with timed() as cost:
        studied = study("thesis", workspace=sys.argv[1], matchup="PvP", jobs=1)
    assert isinstance(studied.result, ThesisStudy)
    with pl.Config(tbl_rows=40, tbl_cols=12, float_precision=3, fmt_str_lengths=70):
        show(studied.result)
        score_test_games(sys.argv[1])
    print(f"{cost.cpu:.0f} CPU s, {cost.wall:.0f} s with one job; see {studied.page}")
