"""What a side's predictor learns from: each watcher's evidence beside the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.features.counts import piece_counts
from fogline.features.splits import identities
from fogline.features.steps import Builds, side_builds
from fogline.prediction.evidence import Evidence
from fogline.prediction.model import GRID_SECONDS, LAST_SECONDS
from fogline.prediction.stored import Watchers, watchers_of
from fogline.tables import GameSet

GRID = np.arange(0, LAST_SECONDS + 1, GRID_SECONDS)


@dataclass(frozen=True)
class Lessons:
    """Everything has a row for each watcher."""

    side: str
    watchers: pl.DataFrame
    """`game_id`, `observer`, and who the `watcher` and the `enemy` are."""
    evidence: Evidence
    builds: Builds
    """The enemy's."""
    counts: NDArray[np.int16]
    """The enemy's, with the shape (watcher, GRID, piece)."""

    def take(self, rows: NDArray[np.intp]) -> "Lessons":
        parts = self.watchers[rows], self.evidence.take(rows), self.builds.rows(rows)
        return Lessons(self.side, *parts, self.counts[rows])

    def joined(self, kin: Sequence["Lessons"]) -> "Lessons":
        """These, and then those of watchers of other races, who come without their own pieces."""
        parts = [self, *kin]
        builds = [part.builds.on(self.builds.steps) for part in parts]
        return Lessons(
            self.side,
            pl.concat(part.watchers for part in parts),
            self.evidence.joined([part.evidence for part in kin]),
            Builds(
                self.builds.steps,
                np.concatenate([part.seconds for part in builds]),
                np.concatenate([part.played for part in builds]),
            ),
            np.concatenate([part.counts for part in parts]),
        )


def lessons_of(games: GameSet, horizon_seconds: float) -> Iterator[Lessons]:
    """One for each side. `games` must have vision."""
    # Over all match-ups at once, so that one who is held out of a side is held out of its kin.
    people = games.players.select("game_id", who=identities(games))
    for watching in watchers_of(games):
        own, rows = watching.games, watching.rows
        who = people.filter(pl.col("game_id").is_in(own.games["game_id"].implode()))["who"]
        watchers = own.sides()[rows].select(
            "game_id",
            observer="player",
            watcher=who.gather(rows),
            enemy=who.gather(rows ^ 1),
        )
        counts = piece_counts(own, GRID.tolist(), watching.evidence.cast.enemy).values[rows ^ 1]
        builds = enemy_builds(watching, horizon_seconds)
        yield Lessons(watching.side, watchers, watching.evidence, builds, counts)


def enemy_builds(watching: Watchers, horizon_seconds: float) -> Builds:
    enemies = watching.rows ^ 1
    _, builds = side_builds(watching.games, horizon_seconds)[watching.side]
    return builds.rows(np.sort(enemies).searchsorted(enemies))


def classes_of(tree: OpeningTree, builds: Builds) -> NDArray[np.intp]:
    """Each build's opening, with unclassified as the last class."""
    return tree.place(builds)[0] % (len(tree.leaves) + 1)


def without_fog(games: GameSet) -> GameSet:
    """The same games, as if every piece were seen from its first moment."""
    opponents = games.sides().lazy().select("game_id", "player", observer="opponent")
    sightings = games.scan("pieces").join(opponents, on=["game_id", "player"])
    seen = sightings.with_columns(
        progress=pl.col("done_loop").eq_missing(pl.col("start_loop")).cast(pl.Float32),
        died=pl.col("end_loop").is_not_null(),
    )
    return replace(games, details={**games.details, "sightings": seen})
