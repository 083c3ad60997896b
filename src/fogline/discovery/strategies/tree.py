"""Growing a tree of questions, always by the split that explains most of how builds differ.

Splitting on a step, not around a centre, makes the result stable: a fresh sample moves every centre
a little, but seldom changes which question is best. It also gives each strategy a readable rule.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds

MIN_SHARE, MIN_PLAYERS = 0.012, 6
MIN_GAIN = 0.002
"""The share of all variance that a split must explain."""

MOST_FAMILIES = 8

_TIMES_CHANCE = 4.0
_DEADLINE_WORTH, _FURTHER_APART = 0.6, 4 / 3
_TYPICAL_SHARE = 0.75


@dataclass(frozen=True)
class Candidate:
    question: Question
    worth: float = 1.0
    """Scales its gain. Under 1 for what players would not name a build by."""
    stands_alone: bool = True
    """If not, it must tell more about other pieces than a step taken at random would."""
    is_deadline: bool = False
    """It asks whether a step came early, and so may part one build by its speed."""


@dataclass(frozen=True)
class Candidates:
    """What a chapter may ask, and the space in which its builds are compared."""

    questions: list[Candidate]
    points: NDArray[np.float64]
    """Shape (player, coordinate)."""
    pieces: list[str]
    """The piece that each coordinate is about."""
    least_distance: float = 0.0
    """Two branches whose centres are closer than this are one strategy."""
    landmarks: tuple[Question, ...] = ()
    """What may define a strategy that otherwise only lacks things, the most telling first."""

    def cautious(self) -> "Candidates":
        """With fewer close calls, so that another sample of games gives nearly the same tree."""
        questions = [
            replace(each, worth=each.worth * _DEADLINE_WORTH) if each.is_deadline else each
            for each in self.questions
        ]
        return replace(
            self, questions=questions, least_distance=self.least_distance * _FURTHER_APART
        )


@dataclass(frozen=True)
class Leaf:
    rule: Rule
    family: Rule
    """The start of the rule, which it shares with its nearest relatives."""


@dataclass(frozen=True)
class _Branch:
    leaf: Leaf
    rows: NDArray[np.intp]
    gain: float
    question: int


def grow_tree(
    builds: Builds, candidates: Candidates, most: int, min_share: float, min_gain: float
) -> list[Leaf]:
    """At most `most` leaves, the largest first. Deterministic."""
    if not candidates.questions:
        return []
    answers = np.array([candidate.question.ask(builds) for candidate in candidates.questions])
    least_players = max(min_share * len(builds), MIN_PLAYERS)
    least_gain = min_gain * len(builds) * candidates.points.var(axis=0).sum()

    def branch(leaf: Leaf, rows: NDArray[np.intp]) -> _Branch:
        gains = _gains(candidates, answers[:, rows], candidates.points[rows], least_players)
        best = int(gains.round(6).argmax())
        return _Branch(leaf, rows, gains[best], best)

    branches = [branch(Leaf((), ()), np.arange(len(builds)))]
    while len(branches) < most:
        place = max(range(len(branches)), key=lambda place: branches[place].gain)
        if branches[place].gain <= least_gain:
            break
        founds_families = len(branches) < MOST_FAMILIES
        parent = branches.pop(place)
        for answer in (True, False):
            condition = Condition(candidates.questions[parent.question].question, answer)
            rule = (*parent.leaf.rule, condition)
            leaf = Leaf(rule, rule if founds_families else parent.leaf.family)
            rows = parent.rows[answers[parent.question, parent.rows] == answer]
            branches.append(branch(leaf, rows))
    if len(branches) == 1:
        return []
    branches.sort(key=lambda each: -len(each.rows))
    return [_with_landmark(each.leaf, builds.rows(each.rows), candidates) for each in branches]


def _gains(
    candidates: Candidates, answers: NDArray[np.bool_], points: NDArray[np.float64], least: float
) -> NDArray[np.float64]:
    """The variance that each question explains among these players, or 0 if it is barred."""
    players, yes = len(points), answers.sum(axis=1)
    gains = np.zeros(len(answers))
    places = np.flatnonzero((yes >= least) & (players - yes >= least))
    asked = [candidates.questions[place] for place in places]
    if not asked:
        return gains
    centred = points - points.mean(axis=0)
    balance = (yes[places] * (players - yes[places]) / players)[:, None]
    squared_shifts = (answers[places] @ centred / balance) ** 2
    explained = balance * squared_shifts

    # A step taken at random explains one player's worth of each other coordinate's variance.
    own_pieces = [each.question.step.piece if each.question.step else "" for each in asked]
    is_other = np.array(own_pieces)[:, None] != np.array(candidates.pieces)
    is_linked = (explained * is_other).sum(axis=1) > _TIMES_CHANCE * is_other @ centred.var(axis=0)
    is_real = is_linked | [each.stands_alone for each in asked]
    is_apart = squared_shifts.sum(axis=1) >= candidates.least_distance**2
    gains[places] = explained.sum(axis=1) * [each.worth for each in asked] * (is_real & is_apart)
    return gains


def _with_landmark(leaf: Leaf, members: Builds, candidates: Candidates) -> Leaf:
    """A rule of nothing but noes would also take in every game that ended before it began."""
    if any(condition.answer for condition in leaf.rule):
        return leaf
    for question in candidates.landmarks:
        if question.ask(members).mean() >= _TYPICAL_SHARE:
            return replace(leaf, rule=(*leaf.rule, Condition(question)))
    return leaf
