"""An opening book: each side's openings, named and described. It holds aggregate figures only."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.openings.growth import grow_tree
from fogline.discovery.openings.quality import stability
from fogline.discovery.openings.tree import UNCLASSIFIED, OpeningTree
from fogline.explain.build_orders import step_table, what_sets_apart
from fogline.explain.names import family_names, opening_names
from fogline.explain.tells import Tell, find_tells
from fogline.explain.wording import answer_words
from fogline.features.steps import Builds
from fogline.threads import one_blas_thread

MOST_PLAYERS = 6000
"""A larger side is fitted on an even sample of this size, and then all its players are placed."""

STABLE_FROM = 0.6

_RERUNS = 8

SideBuilds = Mapping[str, tuple[pl.DataFrame, Builds]]


@dataclass(frozen=True)
class Opening:
    name: str
    family: str
    rule: str
    """The answers that lead to it."""
    apart: str
    tell: Tell
    share: float
    """Of the players that it was fitted on."""
    stability: float
    """Its mean overlap (Jaccard) with the closest opening found on 80% of the players."""


@dataclass(frozen=True)
class SideOpenings:
    tree: OpeningTree
    openings: list[Opening]
    steps: pl.DataFrame
    """A `build_orders.STEP_TABLE`."""
    players: int
    stability: float
    from_atlas: bool = False

    @property
    def names(self) -> list[str]:
        return [opening.name for opening in self.openings]


@dataclass(frozen=True)
class Book:
    era: str
    horizon_seconds: float
    sides: dict[str, SideOpenings]

    def place(self, builds: SideBuilds) -> pl.DataFrame:
        """Each player's `side`, `opening` (-1 for none), its name as `strategy`, and `distance`."""
        placed = []
        for side, (players, own) in builds.items():
            labels, distances = np.full(players.height, UNCLASSIFIED), None
            if side in self.sides:
                labels, distances = self.sides[side].tree.place(own)
            columns = {
                "opening": pl.lit(labels, pl.Int32),
                "distance": pl.lit(distances, pl.Float32),
            }
            placed.append(players.select("game_id", "player", "side", **columns))
        return self.named(pl.concat(placed).sort("game_id", "player"))

    def named(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows that have a `side` and an `opening`, with its name as `strategy`."""
        names = pl.DataFrame(
            [(side, *name) for side, own in self.sides.items() for name in enumerate(own.names)],
            {"side": pl.String, "opening": pl.Int32, "strategy": pl.String},
            orient="row",
        )
        unnamed = rows.drop("strategy", strict=False)
        return unnamed.join(names, on=["side", "opening"], how="left", maintain_order="left")

    def table(self) -> pl.DataFrame:
        """A row for each opening."""
        return pl.DataFrame(
            {"side": side, "opening": number, **asdict(opening), "from_atlas": own.from_atlas}
            for side, own in self.sides.items()
            for number, opening in enumerate(own.openings)
        ).unnest("tell", separator="_")

    def renamed(self, side: str, opening: int, name: str) -> "Book":
        openings = list(self.sides[side].openings)
        openings[opening] = replace(openings[opening], name=name)
        return replace(
            self, sides={**self.sides, side: replace(self.sides[side], openings=openings)}
        )


def fit_tree(builds: Builds, horizon_seconds: float) -> OpeningTree:
    return grow_tree(builds.in_order().thinned(MOST_PLAYERS), horizon_seconds=horizon_seconds)


def name_tree(tree: OpeningTree, builds: Builds) -> list[str]:
    """The names that `find_openings` would give, without the rest of its work."""
    builds = builds.on(tree.space.steps)
    return opening_names(tree, step_table(tree.space, builds, tree.place(builds)[0]))


@one_blas_thread()
def find_openings(builds: Builds, *, horizon_seconds: float, seed: int) -> SideOpenings | None:
    """Discover and describe one side's openings; None if its builds show no structure.

    `seed` affects only the stability figures.
    """
    players, tree = len(builds.played), fit_tree(builds, horizon_seconds)
    if not tree.leaves:
        return None
    builds = builds.in_order().thinned(MOST_PLAYERS).on(tree.space.steps)
    labels, _ = tree.place(builds)

    def rerun(rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return fit_tree(builds.rows(rows), horizon_seconds).place(builds.rows(rows))[0]

    overall, overlaps = stability(labels, rerun, reruns=_RERUNS, seed=seed)
    steps = step_table(tree.space, builds, labels)
    names, families = opening_names(tree, steps), family_names(tree)
    tells = find_tells(tree, builds, labels)
    openings = [
        Opening(
            name=names[number],
            family=families[number],
            rule=", ".join(answer_words(tree.space.steps[q.step], q, yes) for q, yes in path),
            apart=what_sets_apart(tree.space, steps.filter(opening=number)),
            tell=tells[number],
            share=float((labels == number).mean()),
            stability=float(overlaps[number]),
        )
        for number, path in enumerate(tree.paths())
    ]
    return SideOpenings(tree, openings, steps, players, overall)
