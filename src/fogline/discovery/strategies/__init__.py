"""Finding strategies without labels: a tree of questions for each of the three chapters."""

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.discovery.strategies import armies, openings, starts
from fogline.discovery.strategies.tree import MIN_GAIN, MIN_SHARE, Candidates, Leaf, grow_tree
from fogline.features.conditions import Question
from fogline.features.steps import Builds
from fogline.threads import one_blas_thread

MOST_STRATEGIES = {"starts": 10, "openings": 32, "armies": 16}
MOST_PLAYERS = 6000
"""A larger side is fitted on an even sample of this size."""

_CHAPTERS = {"starts": starts, "openings": openings, "armies": armies}


@one_blas_thread()
def find_strategies(
    builds: Builds,
    chapter: Chapter,
    horizon_seconds: float,
    *,
    min_share: float = MIN_SHARE,
    min_gain: float = MIN_GAIN,
) -> list[Leaf]:
    """One side's strategies, the commonest first. Empty if its builds differ only by chance.

    `horizon_seconds` ends the opening. The other two chapters have fixed ends.
    """
    builds = builds.rows(has_chapter(builds, chapter)).sample(MOST_PLAYERS)
    if not len(builds):
        return []
    candidates: Candidates = _CHAPTERS[chapter].candidates(builds, horizon_seconds)
    return grow_tree(builds, candidates, MOST_STRATEGIES[chapter], min_share, min_gain)


def watched_questions(
    builds: Builds, chapter: Chapter, horizon_seconds: float
) -> dict[Question, float]:
    """The questions by which a new strategy may show, each with how much it matters."""
    return _CHAPTERS[chapter].watched(builds, horizon_seconds)


def has_chapter(builds: Builds, chapter: Chapter) -> NDArray[np.bool_]:
    """Which players got as far as this chapter."""
    if chapter == "armies":
        return builds.army_share(builds.army) > 0
    return np.ones(len(builds), bool)
