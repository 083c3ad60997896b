"""The thesis's clustering at scale, on simulated PvP games.

python benchmarks/thesis_speed.py sweep [GAMES]   every horizon, against the plain SciPy recipe
python benchmarks/thesis_speed.py chord [GAMES]   exact Ward with no matrix, and its peak memory
"""

import sys
import tempfile
from collections import Counter

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from fogline.discovery.linkage import ward
from fogline.discovery.timeseries import Recipe, discover_timeseries
from fogline.errors import UsageError
from fogline.features.series import game_series
from fogline.rules.clock import to_loop
from fogline.sources.simulation import simulate_batches
from fogline.studies.thesis.sweep import sweep
from fogline.workspace.store import Workspace
from harness import describe_machine, peak_gigabytes, timed
from simulated import simulate
from thesis_recipe import best_cut, plain_clusters, same_partition, scaled


def compare_sweeps(games: int = 10_000) -> None:
    series = game_series(simulate(games, matchups=["PvP"], until_seconds=870), 870)
    ward(np.eye(3))  # Loads the compiled kernels.
    with timed() as ours:
        swept = sweep(series, Recipe())
    plain: Counter[str] = Counter()
    same = 0
    for seconds, labels in zip(series.seconds[1:], swept.labels, strict=True):
        vectors = series.at(seconds).vectors()
        with timed() as measuring:
            distances = pdist(scaled(vectors), "cosine")
        with timed() as linking:
            tree = linkage(distances, "ward")
        with timed() as cutting:
            expected = best_cut(tree, distances)
        plain.update(pdist=measuring.cpu, linkage=linking.cpu, index=cutting.cpu)
        if same_partition(labels, expected):
            same += 1
            continue
        # Where ties decide, SciPy disagrees with itself once the rows are in another order.
        order = np.random.default_rng(0).permutation(len(vectors))
        tied = not same_partition(plain_clusters(vectors[order]), expected[order])
        print(f"{seconds:g} s differs; SciPy's own depends on the order of rows: {tied}")
    parts = ", ".join(f"{name} {cpu:.0f}" for name, cpu in plain.items())
    print(f"{games:,} games, {same} of {len(swept.labels)} partitions equal")
    print(f"CPU seconds: SciPy {plain.total():.0f} ({parts}), Fogline {ours.cpu:.1f}")
    print(f"{plain.total() / ours.cpu:.1f} times less. Fogline took {ours.wall:.1f} wall seconds")


def cluster_without_matrix(games: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Workspace.open(folder, create=True)
        for tables in simulate_batches(games * 6 // 5, ["PvP"], until_seconds=271):
            store.add({name: tables[name] for name in ("games", "players", "pieces")})
        lasting = store.games().where(pl.col("end_loop") >= to_loop(270))
        chosen = lasting.only(lasting.games["game_id"].head(games))
        with timed() as refusing:
            try:
                discover_timeseries(chosen, max_games=None)
            except UsageError as error:
                print(error)
        print(f"cosine: {refusing.wall:.2f} s")
        with timed() as cost:
            result = discover_timeseries(chosen, linkage="chord")
        few = game_series(chosen.only(chosen.games["game_id"].head(10_000)), 270)
    print(f"chord: a tree of {len(result.leaves):,} games, {result.clusters.height} clusters")
    print(f"{cost.cpu:.0f} CPU s, {cost.wall:.0f} s, peak {peak_gigabytes():.2f} GB in all")
    X = scaled(few.vectors())
    gap = abs(ward(X, "chord")[:, 2] - linkage(normalize(X), "ward")[:, 2]).max()
    print(f"On {len(X):,} of them, every merge height is within {gap:.0e} of SciPy's")


if __name__ == "__main__":
    runs = {"sweep": compare_sweeps, "chord": cluster_without_matrix}
    if len(sys.argv) < 2 or sys.argv[1] not in runs:
        sys.exit(__doc__)
    print(describe_machine("numpy", "scipy", "numba"))
    runs[sys.argv[1]](*map(int, sys.argv[2:]))
