"""The embedding study at scale, on simulated games.

python benchmarks/embedding_speed.py compare [PLAYERS]   against the same steps in scikit-learn
python benchmarks/embedding_speed.py scale [GAMES...]    time and peak memory of the whole command
"""

import resource
import subprocess
import sys
import tempfile

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import silhouette_score
from sklearn.neural_network import MLPRegressor

from fogline.discovery.embedding import Design, discover_embedding
from fogline.discovery.embedding.comparison import score_partitions
from fogline.discovery.embedding.model import coded
from fogline.features.first_builds import first_builds
from fogline.sources.simulation import simulate_batches
from fogline.studies.embedding import study_embedding
from fogline.workspace.store import Workspace
from harness import describe_machine, timed
from simulated import simulate


def plain_steps(X: NDArray) -> tuple[NDArray, dict[str, NDArray], NDArray]:
    """The codes, the clusterings and the t-SNE plot, with the same sizes as Fogline's."""
    design = Design()
    layers = (*design.hidden, 4, *design.hidden[::-1])
    with timed() as learning:
        network = MLPRegressor(hidden_layer_sizes=layers, random_state=0).fit(X, X)
        codes = X
        for weights, biases in list(zip(network.coefs_, network.intercepts_, strict=True))[:3]:
            codes = np.maximum(codes @ weights + biases, 0)
    with timed() as clustering:
        counts = range(2, design.max_clusters + 1)
        tried = [KMeans(count, n_init=3, random_state=0).fit_predict(codes) for count in counts]
        kmeans = max(tried, key=lambda labels: silhouette_score(codes, labels))
        hdbscan = HDBSCAN(**design.hdbscan(len(X)).get_params()).fit_predict(codes)
        random = np.random.default_rng(0).integers(kmeans.max() + 1, size=len(X))
        partitions = {"HDBSCAN": hdbscan, "k-means": kmeans, "random": random}
        for labels in (labels for labels in partitions.values() if labels.max() > 0):
            for points in (codes, X):
                silhouette_score(points[labels >= 0], labels[labels >= 0])
    with timed() as mapping:
        plot = TSNE(random_state=0).fit_transform(codes)
    steps = {"network": learning, "clusterings": clustering, "t-SNE": mapping}
    print(
        "scikit-learn:", ", ".join(f"{name} {cost.cpu:.0f} CPU s" for name, cost in steps.items())
    )
    return codes.astype(np.float64), partitions, plot


def compare(players: int = 20_000) -> None:
    games = simulate(players // 2, matchups=["PvP"])
    discover_embedding(simulate(100, matchups=["PvP"]))  # Loads the compiled kernels.
    with timed() as usual:
        study_embedding(games)
    with timed() as whole:
        side = study_embedding(games, Design(max_mapped=players)).results[0].sides[0]
    with timed() as plain:
        X = coded(first_builds(games).take(np.arange(players)).seconds, "earliness")
        codes, partitions, plot = plain_steps(X)
    print(f"{players:,} players: scikit-learn {plain.cpu:.0f} CPU s")
    for name, cost in (("by default", usual), ("with every player in the t-SNE plot", whole)):
        print(f"Fogline {name}: {cost.cpu:.1f} CPU s, {plain.cpu / cost.cpu:.1f} times less")
    theirs = score_partitions(partitions, codes, X.astype(np.float64))
    for name, scores in (("Fogline", side.scores), ("scikit-learn", theirs)):
        print(name, scores.drop("latent_structure", "input_structure"))
    tsne = side.comparison.tsne.head(4000)
    ours = trustworthiness(side.model.codes[tsne["row"]], tsne["x", "y"].to_numpy())
    plains = trustworthiness(codes[:4000], plot[:4000])
    print(f"t-SNE trustworthiness: Fogline {ours:.3f}, scikit-learn {plains:.3f}")


def scale(*sizes: int) -> None:
    """The study runs as the command, in a process of its own, on a workspace that grows."""
    with tempfile.TemporaryDirectory() as folder:
        store, stored = Workspace.open(folder, create=True), 0
        command = [sys.executable, "-m", "fogline", "study", "embedding", "-w", folder]
        for seed, games in enumerate(sorted(sizes or (127_500, 510_000))):
            for tables in simulate_batches(games - stored, seed=seed):
                store.add({name: tables[name] for name in ("games", "players", "pieces")})
            stored = games
            with timed() as cost:
                subprocess.run(command, check=True, capture_output=True)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
            print(f"{games:,} games: {cost.cpu:.0f} CPU s, {cost.wall:.0f} s, peak {peak:.2f} GB")


if __name__ == "__main__":
    runs = {"compare": compare, "scale": scale}
    if len(sys.argv) < 2 or sys.argv[1] not in runs:
        sys.exit(__doc__)
    print(describe_machine("scikit-learn", "numba"))
    runs[sys.argv[1]](*map(int, sys.argv[2:]))
