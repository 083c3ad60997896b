"""Growing the tree: at each node, the question that best splits the builds, if any is real.

Splitting on a step, not around a centre, is what makes the result stable: a fresh sample moves
every centre a little, but seldom changes which question is best.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.openings.space import Matrix, Space, centre_of, squared_distances
from fogline.discovery.openings.tree import Node, OpeningTree, Question, ask, route
from fogline.features.steps import ANYTHING, Builds

MIN_SHARE = 0.025
MIN_GAIN = 0.007
"""The share of all variance that a split must explain, after `_worth`."""

_MIN_PLAYERS = 6
_CHANCE_GAIN = 0.6  # In players' variances. It keeps small samples from splitting on noise.
_MINOR_ROLES, _MINOR_WORTH = ("addon", "defence", "gas", "upgrade"), 0.7
# A step is a close call if a change of pace by this share would turn its question's answer.
_CLOSE_SHARE, _CLOSE_COST = 0.09, 5.0
_UNASKED_PIECES = ("WarpGate",)  # Follows from its research, not from a choice.
_UNASKED_ROLES = ("supply", "worker")
# A gap is a dip to under this share of the peaks beside it, and by this many standard errors.
_GAP_DEPTH, _GAP_SIGMAS = 0.3, 4.0
_GAP_WINDOWS = (5, 10, 20)  # Seconds to either side.
_FULL_GAP = 4.0  # Taking a step this many times later weighs as much as leaving it out.
# The root, and nodes of this many players, must show this many times the link that chance gives.
_FULL_PROOF_PLAYERS, _FULL_PROOF = 360, 6.0
_EDGE_SECONDS, _EDGE_SHARE = 20, 0.8
# A build fits within this many times its opening's median spread, or the whole side's spread.
# A difference of two buildings always fits.
_OWN_REACH, _SIDE_REACH, _LEAST_REACH = 3.0, 1.3, 2.0


def grow_tree(
    builds: Builds,
    *,
    horizon_seconds: float,
    min_share: float = MIN_SHARE,
    min_gain: float = MIN_GAIN,
) -> OpeningTree:
    """Deterministic. Openings are numbered by size."""
    taken = np.flatnonzero(np.isfinite(builds.seconds).any(axis=0))
    builds = builds.on([builds.steps[column] for column in taken])
    space = Space.of(builds, horizon_seconds)
    points = space.points(builds)
    variance = float(squared_distances(points, centre_of(points)).mean())
    least = max(min_share * len(points), _MIN_PLAYERS)
    least_gain = variance * (min_gain * len(points) + _CHANCE_GAIN)

    nodes: list[Node] = []
    members = [np.arange(len(points))]
    for here in members:  # Grows while it is read.
        own, at, centre = builds.rows(here), points[here], centre_of(points[here])
        rigour = min(len(here) / _FULL_PROOF_PLAYERS, 1.0) if nodes else 1.0
        question = _best_question(space, own, at, least, least_gain, rigour)
        if question is None:
            spread = float(np.median(squared_distances(at, centre)))
            reach = max(_OWN_REACH * spread, _SIDE_REACH * variance, _LEAST_REACH)
            nodes.append(Node(centre.tolist(), reach=reach))
            continue
        yes, told = ask(question, space, own)
        branch = route(yes, told, at, np.array([centre_of(at[told & ~yes]), centre_of(at[yes])]))
        nodes.append(Node(centre.tolist(), question, (len(members), len(members) + 1)))
        members += [here[branch == 0], here[branch == 1]]
    leaves = [place for place, node in enumerate(nodes) if place and node.question is None]
    return OpeningTree(space, nodes, sorted(leaves, key=lambda leaf: -len(members[leaf])))


def _best_question(
    space: Space, builds: Builds, points: Matrix, least: float, least_gain: float, rigour: float
) -> Question | None:
    taken = np.isfinite(builds.seconds)
    asked = [
        column
        for column in np.flatnonzero(taken.sum(axis=0) >= least).tolist()
        if space.steps[column].role not in _UNASKED_ROLES
        and space.steps[column].piece not in _UNASKED_PIECES
    ]
    gaps = dict(gap for column in asked for gap in _timing_gap(space, builds, column))
    if not (questions := [*map(Question, asked), *gaps]):
        return None
    yes, told = np.array([ask(question, space, builds) for question in questions]).swapaxes(0, 1)
    ayes, noes = yes.sum(axis=1), (told & ~yes).sum(axis=1)
    balance = ayes * noes / np.maximum(ayes + noes, 1)
    centred = np.nan_to_num(points - centre_of(points))
    shift = yes @ centred / np.maximum(ayes, 1)[:, None]
    shift -= (told & ~yes) @ centred / np.maximum(noes, 1)[:, None]
    gains = balance[:, None] * shift**2
    totals = gains.sum(axis=1) + balance * [gaps.get(question, 0.0) for question in questions]
    totals *= [_worth(question, space, builds) for question in questions]
    ranked = [i for i in np.argsort(-totals, kind="stable") if min(ayes[i], noes[i]) >= least]

    for question in (questions[i] for i in ranked):
        if question.before is None and space.steps[question.step].piece == ANYTHING:
            return question  # Place comes first: a proxy is never the same build as one at home.
    if not ranked or totals[ranked[0]] < least_gain:
        return None

    variances, pieces = centred.var(axis=0), space.coordinate_pieces()

    def is_clear_cut(place: int) -> bool:
        question, step = questions[place], space.steps[questions[place].step]
        return question in gaps or step.proxy or _count_gap(space, taken, question.step)

    def is_linked(place: int) -> bool:
        column = questions[place].step
        if rigour == 1 and _cut_by_horizon(space, builds.seconds[:, column]):
            return False
        # A step taken at random says nothing of the rest: its gain on them is their variance.
        others = pieces != space.steps[column].piece
        return bool(gains[place, others].sum() > rigour * _FULL_PROOF * variances[others].sum())

    strong = [place for place in ranked if totals[place] >= least_gain / 2]
    if any(map(is_linked, strong)):
        # One link proves that there is structure. Asking the best question is then more stable.
        return questions[ranked[0]]
    return next((questions[place] for place in strong if is_clear_cut(place)), None)


def _worth(question: Question, space: Space, builds: Builds) -> float:
    """From 0 to 1. A question with many close calls parts one build by how fast it was played."""
    seconds, limit = builds.seconds[:, question.step], question.before or space.horizon_seconds
    close = (abs(seconds - limit) < _CLOSE_SHARE * limit).sum() / max((seconds <= limit).sum(), 1)
    minor = space.steps[question.step].role in _MINOR_ROLES
    return math.exp(-_CLOSE_COST * close) * (_MINOR_WORTH if minor else 1.0)


def _timing_gap(space: Space, builds: Builds, column: int) -> Iterator[tuple[Question, float]]:
    """A moment with two clear crowds on either side of it, and a weight for how far apart."""
    times = np.sort(builds.seconds[:, column])
    times = times[np.isfinite(times)]
    grid = np.arange(0, space.horizon_seconds, 2.0)
    halves = np.array(_GAP_WINDOWS)[:, None]
    depths = _valleys(times.searchsorted(grid + halves) - times.searchsorted(grid - halves))
    if space.steps[column].nth <= 2 and depths.any():
        deepest = np.flatnonzero((depths == depths.max()).any(axis=0))
        moment = float(grid[deepest[len(deepest) // 2]])
        later = np.median(times[times >= moment]) / (np.median(times[times < moment]) + 1)
        yield Question(column, moment), min(math.log(later, _FULL_GAP), 1.0) ** 2


def _count_gap(space: Space, taken: NDArray[np.bool_], column: int) -> bool:
    """Whether players have either clearly fewer of this step's piece or clearly more."""
    piece = space.steps[column].piece
    same = [i for i, step in enumerate(space.steps) if step.piece == piece and not step.proxy]
    depths = _valleys(np.bincount(taken[:, same].sum(axis=1), minlength=len(same) + 1))
    return bool(depths[same.index(column) :][:2].any())


def _valleys(counts: NDArray[np.intp]) -> NDArray[np.float64]:
    """How far, in standard errors, each count lies below the peaks on both sides; 0 if not far."""
    left = np.maximum.accumulate(counts, axis=-1)
    peaks = np.minimum(left, np.maximum.accumulate(counts[..., ::-1], axis=-1)[..., ::-1])
    sigmas = (peaks - counts) / np.sqrt(peaks + counts + 1)
    return sigmas * (sigmas > _GAP_SIGMAS) * (counts < _GAP_DEPTH * peaks)


def _cut_by_horizon(space: Space, seconds: Matrix) -> bool:
    """Whether the step is at its commonest as time runs out, so that a no only means later."""
    edges = np.arange(space.horizon_seconds, -_EDGE_SECONDS, -_EDGE_SECONDS)[::-1]
    counts = np.histogram(seconds[np.isfinite(seconds)], edges)[0]
    return bool(counts[-1] >= _EDGE_SHARE * counts.max())
