"""The openings of each side beside the thesis's recipe, the embedding and plain k-means.

python benchmarks/openings_quality.py WORKSPACE [--test-games] [--alone]
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from fogline.discovery.openings.quality import Labels, explained, stability
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

from fogline.discovery.embedding.model import Design
from fogline.discovery.timeseries import Recipe
from fogline.explain.book import fit_tree
from fogline.features.counts import count_intervals, piece_counts
from fogline.features.selection import select
from fogline.features.steps import Builds, side_builds
from fogline.tables import GameSet
from fogline.workspace.store import Workspace
from harness import describe_machine, split_off_test_games

HORIZON = 270
Method = Callable[[NDArray[np.intp]], Labels]


def methods(builds: Builds, series: np.ndarray) -> Iterator[tuple[str, Method, int]]:
    """Each labels some rows afresh, and comes with the number of reruns to judge it by."""
    firsts = builds.seconds[:, [step.nth == 1 and not step.proxy for step in builds.steps]]
    earliness = np.where(np.isfinite(firsts), 1 - firsts.clip(0, HORIZON) / (2 * HORIZON), 0)

    def openings(rows: NDArray[np.intp]) -> Labels:
        return fit_tree(builds.rows(rows), HORIZON).place(builds.rows(rows))[0]

    def embedding(rows: NDArray[np.intp]) -> Labels:
        codes = Design().autoencoder(len(rows), 0).fit_transform(earliness[rows])
        return Design().hdbscan(len(rows)).fit_predict(codes)

    yield "Openings", openings, 20
    yield (
        "k-means, 8",
        lambda rows: KMeans(8, n_init=10, random_state=0).fit_predict(earliness[rows]),
        10,
    )
    yield (
        "Thesis recipe",
        lambda rows: Recipe().clusterer().fit_predict(minmax_scale(series[rows])),
        10,
    )
    yield "Embedding", embedding, 3


def measure(games: GameSet, *, alone: bool) -> Iterator[dict[str, object]]:
    sides = games.sides()["side"].to_numpy()
    ever = games.scan("pieces").with_columns(end_loop=pl.lit(None, pl.Int32))
    started = count_intervals(games, ever, [HORIZON]).values[:, 0] > 0
    series = piece_counts(games, range(0, HORIZON + 1, 30)).values.reshape(len(sides), -1)
    for side, (players, builds) in side_builds(games, HORIZON).items():
        for name, method, reruns in methods(builds, series[sides == side]):
            labels = method(np.arange(players.height))
            yield {
                "method": name,
                "side": side,
                "players": players.height,
                "openings": labels.max() + 1,
                "largest": np.bincount(labels + 1).max() / len(labels),
                "unclassified": (labels < 0).mean(),
                "stability": stability(labels, method, reruns=reruns, seed=0)[0],
                "explained": explained(labels, started[sides == side]),
            }
            if alone:
                break


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("workspace")
    parser.add_argument("--test-games", action="store_true", help="only the test games")
    parser.add_argument("--alone", action="store_true", help="leave out the other methods")
    arguments = parser.parse_args()
    games = select(Workspace.open(arguments.workspace).games()).games
    games = split_off_test_games(games)[1] if arguments.test_games else games
    rows = pl.DataFrame(measure(games, alone=arguments.alone))
    means = rows.group_by("method", maintain_order=True).agg(
        pl.exclude("side").mean(), least_stability=pl.min("stability")
    )
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, float_precision=3, tbl_formatting="MARKDOWN", tbl_width_chars=200
    ):
        print(describe_machine("scikit-learn"), rows, means, sep="\n")


if __name__ == "__main__":
    main()
