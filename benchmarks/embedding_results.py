"""The embedding study on the real PvP games, and how its clusters hold on the test games.

python benchmarks/embedding_results.py WORKSPACE     (the shared replays are ingested into it)
"""

import sys
from itertools import combinations

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from fogline.discovery.embedding import discover_embedding
from fogline.discovery.embedding.comparison import score_partitions
from fogline.discovery.embedding.model import coded
from fogline.features.first_builds import first_builds
from fogline.features.selection import select
from fogline.tables import GameSet
from fogline.verbs.ingest import ingest
from fogline.verbs.study import study
from fogline.workspace.store import Workspace
from harness import REPLAYS, describe_machine, split_off_test_games, timed

SEEDS = range(5)


def over_seeds(name: str, games: GameSet, **settings: object) -> None:
    sides = [
        discover_embedding(games, seed=seed, max_mapped=60, **settings).sides[0] for seed in SEEDS
    ]
    scores = pl.concat(side.scores.head(1) for side in sides)
    pairs = combinations((side.model.labels for side in sides), 2)
    unnamed = sum(side.clusters.height - side.traits["cluster"].n_unique() for side in sides)
    print(
        f"{name}: {scores['clusters'].min()} to {scores['clusters'].max()} clusters, "
        f"{scores['noise'].min():.0%} to {scores['noise'].max():.0%} noise, {unnamed} unnamed, "
        f"input silhouette {scores['input_silhouette'].mean():.2f}, "
        f"explained {scores['explained'].mean():.0%}, "
        f"agreement between seeds {np.mean([adjusted_rand_score(*pair) for pair in pairs]):.2f}"
    )


def place_test_games(training: GameSet, test: GameSet) -> None:
    model = discover_embedding(training).sides[0].model
    seconds = first_builds(test, model.pieces).seconds
    inputs = coded(seconds, model.coding)
    placed = {"test games, placed": model.place(seconds)}
    print(score_partitions(placed, model.encoder.encode(inputs), inputs.astype(np.float64)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(describe_machine("scikit-learn", "numba"))
    pl.Config(tbl_rows=40, tbl_cols=12, float_precision=3, fmt_str_lengths=70)
    ingest(REPLAYS / "PvP", workspace=sys.argv[1])
    with timed() as cost:
        studied = study("embedding", workspace=sys.argv[1], matchup="PvP")
    print(
        *(studied.result.tables()[name] for name in ("clusters", "table-2-silhouettes")), sep="\n"
    )
    print(f"{cost.cpu:.0f} CPU s, {cost.wall:.0f} s; see {studied.page}")
    games = select(Workspace.open(sys.argv[1]).games(), matchup="PvP").games
    training, test = split_off_test_games(games)
    over_seeds(f"all {len(games)} games", games)
    over_seeds("the paper's coding", games, coding="paper")
    over_seeds("a plain 64-32-8 autoencoder", games, noise=0, code_size=8)
    over_seeds(f"the {len(test)} test games alone", test)
    place_test_games(training, test)
