"""A fitted tree of questions, and how it places a build."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.openings.space import Matrix, Space, squared_distances
from fogline.features.steps import ANYTHING, Builds

UNCLASSIFIED = -1


@dataclass(frozen=True)
class Question:
    """Did the player take this step, or take it before this second?"""

    step: int
    before: float | None = None


@dataclass(frozen=True)
class Node:
    centre: list[float]
    question: Question | None = None
    branches: tuple[int, ...] = ()
    """The places in `OpeningTree.nodes` that follow a no and a yes."""
    reach: float = 0.0
    """In a leaf, the squared distance from its centre beyond which a build does not fit."""


Path = list[tuple[Question, bool]]


@dataclass(frozen=True)
class OpeningTree:
    space: Space
    nodes: list[Node]
    leaves: list[int]
    """The node of each opening. Empty if the builds showed no structure."""

    def paths(self) -> list[Path]:
        """For each opening, the questions that lead to it with their answers."""
        paths: dict[int, Path] = {0: []}
        for place, node in enumerate(self.nodes):
            if node.question:
                for answer, branch in zip((False, True), node.branches, strict=True):
                    paths[branch] = [*paths[place], (node.question, answer)]
        return [paths[leaf] for leaf in self.leaves]

    def place(self, builds: Builds) -> tuple[NDArray[np.intp], Matrix]:
        """Each build's opening, or UNCLASSIFIED, and its squared distance from the nearest fit."""
        builds = builds.on(self.space.steps)
        points = self.space.points(builds)
        centres = np.array([node.centre for node in self.nodes], np.float32)
        at = np.zeros(len(points), np.intp)
        committed, guessed = np.zeros((2, len(points)), bool)
        for place, node in enumerate(self.nodes):
            if node.question:
                here = np.flatnonzero(at == place)
                yes, told = ask(node.question, self.space, builds.rows(here))
                branches = np.array(node.branches)
                at[here] = branches[route(yes, told, points[here], centres[branches])]
                committed[here] |= yes
                guessed[here] |= ~told

        distances = squared_distances(points, centres[at])
        fits = distances <= np.array([node.reach for node in self.nodes])[at]
        # A game that ended before the player did anything telling shows no opening.
        fits &= committed | ~guessed
        for column, step in enumerate(self.space.steps):
            if step.piece == ANYTHING:  # A proxy too rare for its own opening is no home build.
                fits &= np.isinf(builds.seconds[:, column]) | (centres[at, column] > 0.5)
        openings = np.full(len(self.nodes), UNCLASSIFIED)
        openings[self.leaves] = np.arange(len(self.leaves))
        return np.where(fits, openings[at], UNCLASSIFIED), distances


def ask(
    question: Question, space: Space, builds: Builds
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The answers, and whether each game went on long enough to give one."""
    seconds, limit = builds.seconds[:, question.step], question.before or np.inf
    due = min(space.usual_seconds[question.step], limit)
    return seconds < limit, np.isfinite(seconds) | (builds.played >= due)


def route(
    yes: NDArray[np.bool_], told: NDArray[np.bool_], points: Matrix, centres: Matrix
) -> NDArray[np.intp]:
    """0 for no and 1 for yes. A game that ended too early goes to the centre nearer to it."""
    branch = yes.astype(np.intp)
    branch[~told] = squared_distances(points[~told, None], centres).argmin(axis=1)
    return branch
