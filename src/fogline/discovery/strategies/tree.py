"""Growing a tree of questions, always by the split that explains most of how builds differ.

Splitting on a step, not around a centre, makes the result stable: a fresh sample moves every centre
a little, but seldom changes which question is best. It also gives each strategy a readable rule.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.features.conditions import Condition, Question, Rule, meets
from fogline.features.steps import Builds

MIN_SHARE, MIN_PLAYERS = 0.01, 5
MIN_GAIN = 0.002
"""The share of all variance that a split must explain."""

MOST_FAMILIES = 8

_TIMES_CHANCE = 4.0
# Of two questions that explain alike, this prefers the one that marks the smaller group.
_BALANCE_POWER = -0.2
_TYPICAL_SHARE = 0.75
# In a branch with more players than this, a smaller difference is sure to be found again.
_LARGE_BRANCH = 200


@dataclass(frozen=True)
class Candidate:
    question: Question
    worth: float = 1.0
    """Scales its gain. Under 1 for what players would not name a build by."""
    stands_alone: bool = True
    """If not, it must tell more about other pieces than a step taken at random would."""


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
    least_family_share: float = 0.0


@dataclass(frozen=True)
class Leaf:
    rule: Rule
    family: Rule
    """The start of the rule, which it shares with its nearest relatives."""


@dataclass(frozen=True)
class _Branch:
    rule: Rule
    rows: NDArray[np.intp]
    gain: float
    question: int


def grow_tree(
    builds: Builds, candidates: Candidates, most: int, min_share: float, min_gain: float
) -> list[Leaf]:
    """At most `most` leaves, the largest first. Deterministic."""
    if not candidates.questions:
        return []
    family_share = max(min_share, candidates.least_family_share)
    families = _split(builds, candidates, [()], MOST_FAMILIES, family_share, min_gain)
    rules = _split(builds, candidates, families, most, min_share, min_gain)
    if len(rules) == 1:
        return []
    return [
        Leaf(
            _with_landmark(rule, builds.rows(meets(builds, rule)), candidates),
            next(family for family in families if rule[: len(family)] == family),
        )
        for rule in rules
    ]


def _split(
    builds: Builds,
    candidates: Candidates,
    rules: list[Rule],
    most: int,
    min_share: float,
    min_gain: float,
) -> list[Rule]:
    """The rules, split further until there are `most`. The commonest comes first."""
    answers = np.array([candidate.question.ask(builds) for candidate in candidates.questions])
    least_players = max(min_share * len(builds), MIN_PLAYERS)
    least_gain = min_gain * len(builds) * candidates.points.var(axis=0).sum()

    def branch(rule: Rule, rows: NDArray[np.intp]) -> _Branch:
        gains = _gains(candidates, answers[:, rows], candidates.points[rows], least_players)
        yes = answers[:, rows].sum(axis=1)
        balance = np.maximum(yes * (len(rows) - yes) / len(rows), 1)
        best = int((gains * balance**_BALANCE_POWER).round(6).argmax())
        return _Branch(rule, rows, gains[best], best)

    branches = [branch(rule, np.flatnonzero(meets(builds, rule))) for rule in rules]
    while len(branches) < most:
        place = max(range(len(branches)), key=lambda place: branches[place].gain)
        if branches[place].gain <= least_gain:
            break
        parent = branches.pop(place)
        for answer in (True, False):
            condition = Condition(candidates.questions[parent.question].question, answer)
            rows = parent.rows[answers[parent.question, parent.rows] == answer]
            branches.append(branch((*parent.rule, condition), rows))
    return [each.rule for each in sorted(branches, key=lambda each: -len(each.rows))]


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
    is_apart = squared_shifts.sum(axis=1) >= candidates.least_distance**2 * min(
        1, _LARGE_BRANCH / players
    )
    gains[places] = explained.sum(axis=1) * [each.worth for each in asked] * (is_real & is_apart)
    return gains


def _with_landmark(rule: Rule, members: Builds, candidates: Candidates) -> Rule:
    """A rule of nothing but noes would also take in every game that ended before it began."""
    if any(condition.answer for condition in rule):
        return rule
    for question in candidates.landmarks:
        if question.ask(members).mean() >= _TYPICAL_SHARE:
            return (*rule, Condition(question))
    return rule
