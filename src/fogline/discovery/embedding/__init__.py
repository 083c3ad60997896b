"""Players, clustered by a deep embedding of when they first made each piece in a whole game.

After Haley et al., Cluster Analysis of Deep Embeddings in Real-Time Strategy Games (Proc. SPIE
11413, 2020), which the rest of Fogline calls the SPIE paper.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fogline.discovery.distances import NOISE, Labels
from fogline.discovery.embedding.comparison import MethodComparison, compare, score_partitions
from fogline.discovery.embedding.model import MIN_PLAYERS, Design, SideModel, coded, fit_side
from fogline.discovery.embedding.profiles import timing_table, trait_table
from fogline.errors import NotEnoughDataError
from fogline.features.first_builds import FirstBuilds, first_builds, pieces_in
from fogline.features.series import matchup_in
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import ASSIGNMENTS, GameSet, conform

__all__ = ["Design", "EmbeddingResult", "SideResult", "discover_embedding"]

METHOD = "embedding"


@dataclass(frozen=True, repr=False)
class SideResult(Shown):
    """The players of one race against another, such as `ZvP`. Clusters are HDBSCAN's, from 1."""

    side: str
    players: int
    model: SideModel
    clusters: pl.DataFrame
    """cluster, strategy, players, share, and the median_seconds that their games last."""
    traits: pl.DataFrame
    """What sets each cluster apart, as `trait_table` gives it."""
    timings: pl.DataFrame
    """When each cluster first makes each piece, as `timing_table` gives it."""
    comparison: MethodComparison
    control: pl.DataFrame | None
    """HDBSCAN's scores after each piece's times are shuffled among the players, if asked for."""
    notes: list[str]

    @property
    def scores(self) -> pl.DataFrame:
        """The comparison's, and then the control's."""
        if self.control is None:
            return self.comparison.scores
        return pl.concat([self.comparison.scores, self.control])


@dataclass(frozen=True, repr=False)
class EmbeddingResult(Shown):
    """One match-up's clusters of players: one side in a mirror, and otherwise two."""

    matchup: str
    design: Design
    sides: list[SideResult]
    assignments: pl.DataFrame
    """A row of ASSIGNMENTS for each player. The strategy of noise is null."""

    def place(self, games: GameSet) -> pl.DataFrame:
        """ASSIGNMENTS for those of any games that are of this match-up, with nothing refitted."""
        games = games.where(pl.col("matchup") == self.matchup)
        players, placed = games.sides(), []
        for side in self.sides:
            own = players["side"].eq_missing(side.side)
            seconds = first_builds(games, side.model.pieces).seconds[own.to_numpy()]
            labels = side.model.place(seconds)
            placed.append(_assignments(players.filter(own), labels, side.clusters))
        return pl.concat(placed).sort("game_id", "player")


def discover_embedding(
    games: GameSet,
    *,
    seed: int = 0,
    control: bool = False,
    builds: FirstBuilds | None = None,
    **settings: Any,
) -> EmbeddingResult:
    """Embed and cluster the players of one match-up, each race on its own.

    `settings` are the fields of Design. `builds` saves reading the pieces if the caller has
    `first_builds(games)`. Raises NotEnoughDataError for too few players or no clusters.
    """
    design, matchup = Design(**settings), matchup_in(games)
    players = games.sides().select("game_id", "player", "side", "end_loop")
    sides = players["side"].drop_nulls().unique().sort()
    if (each := players["side"].count() // len(sides)) < MIN_PLAYERS:
        raise NotEnoughDataError(
            f"{matchup} has {each} players of a race, and the embedding needs {MIN_PLAYERS}. "
            "Add replays or loosen the filters."
        )
    builds = first_builds(games, pieces_in(games)) if builds is None else builds
    results, assignments = [], []
    for side in sides:
        own = players["side"].eq_missing(side)
        result, labels = _embed_side(
            players.filter(own), builds.take(own.to_numpy()), design, seed, control=control
        )
        results.append(result)
        assignments.append(_assignments(players.filter(own), labels, result.clusters))
    if all(result.clusters.is_empty() for result in results):
        raise NotEnoughDataError(
            f"HDBSCAN finds no clusters among these {matchup} players. Add replays, or try a "
            "lower minimum share or a smaller code."
        )
    assigned = pl.concat(assignments).sort("game_id", "player")
    return EmbeddingResult(matchup, design, results, assigned)


def _embed_side(
    players: pl.DataFrame, builds: FirstBuilds, design: Design, seed: int, *, control: bool
) -> tuple[SideResult, Labels]:
    side, count, rng = players["side"][0], players.height, np.random.default_rng(seed)
    if not np.ptp(builds.seconds, axis=0).any():
        raise NotEnoughDataError(f"All {side} players build alike. Add more varied replays.")
    clustered = np.sort(rng.permutation(count)[: design.max_clustered])
    model = fit_side(builds, clustered, design, seed)
    labels, rest = np.full(count, NOISE), np.setdiff1d(np.arange(count), clustered)
    labels[clustered], labels[rest] = model.labels, model.place(builds.seconds[rest])
    inputs = coded(builds.seconds[clustered], design.coding).astype(np.float64)

    notes = []
    if len(rest):
        notes.append(
            f"The autoencoder learned from all {count:,} players. The clusterings and silhouettes "
            f"are of {len(clustered):,} drawn at random, and the others joined their nearest."
        )
    if len(clustered) > design.max_mapped:
        notes.append(f"The t-SNE plots show {design.max_mapped:,} players drawn at random.")
    traits = trait_table(builds, labels)
    result = SideResult(
        side=side,
        players=count,
        model=model,
        clusters=_cluster_table(players, labels, traits),
        traits=traits,
        timings=timing_table(builds, labels),
        comparison=compare(model, inputs, design, seed),
        control=_shuffled_control(builds, clustered, design, seed) if control else None,
        notes=notes,
    )
    return result, labels


def _shuffled_control(
    builds: FirstBuilds, clustered: Labels, design: Design, seed: int
) -> pl.DataFrame:
    seconds = np.random.default_rng(seed).permuted(builds.seconds, axis=0)
    model = fit_side(FirstBuilds(seconds, builds.pieces), clustered, design, seed)
    inputs = coded(seconds[clustered], design.coding).astype(np.float64)
    return score_partitions({"HDBSCAN, shuffled data": model.labels}, model.codes, inputs)


def _cluster_table(players: pl.DataFrame, labels: Labels, traits: pl.DataFrame) -> pl.DataFrame:
    rows, lengths = [], players["end_loop"].to_numpy() / LOOPS_PER_SECOND
    for cluster, size in enumerate(np.bincount(labels[labels != NOISE]).tolist(), 1):
        words = ", ".join(traits.filter(cluster=cluster)["trait"]) or "mixed"
        name = f"{players['side'][0]} {cluster}: {words}"
        length = np.median(lengths[labels == cluster - 1])
        rows.append((cluster, name, size, size / len(labels), length))
    schema = {"cluster": int, "strategy": str, "players": int, "share": float}
    return pl.DataFrame(rows, schema | {"median_seconds": float}, orient="row")


def _assignments(players: pl.DataFrame, labels: Labels, clusters: pl.DataFrame) -> pl.DataFrame:
    names = pl.Series([None, *clusters["strategy"]], dtype=pl.String).gather(labels + 1)
    return conform(players.with_columns(method=pl.lit(METHOD), strategy=names), ASSIGNMENTS)
