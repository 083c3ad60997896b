"""Fitting one side's predictor: a small network over all moments of the game.

Besides the opening it must tell the steps of the build and the present counts. Those targets
are wanted anyway, and they teach far more per game than one label does.

It also learns from its kin, the two other sides of the same race. What a sighting proves of a
Zerg's build is the same whoever the Zerg plays against.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.prediction.descent import Examples, descend
from fogline.prediction.evidence import Floats, knowledge_at
from fogline.prediction.inputs import Rules, inputs_of
from fogline.prediction.lessons import GRID, Lessons, classes_of
from fogline.prediction.model import Network, SideModel, softmax, tech_pieces

MEMBERS = 3

# Kin fill a side up to this many players, and its own players are drawn more often than they.
_POOL_PLAYERS, _OWN_WEIGHT = 1500, 3
# Moments between these multiples of the horizon, when the opening shows, are drawn more often.
_TELLING, _TELLING_WEIGHT = (0.85, 1.15), 3
_CALIBRATION_SHARE, _CALIBRATION_WIDTH = 0.15, 0.45
# So few games set the sharpness that it is pulled toward its usual value.
_USUAL_SHARPNESS, _SHARPNESS_PULL = 0.9, 150
# The moments drawn for each player lie between these multiples of the horizon.
_STRATA = (0, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.97, 1.04, 1.15, 1.3, 1.6, 2.0, 2.6, np.inf)
_STEP_DEADLINES = (0.45, 0.65, 0.85, 1.01)
_STEPS_PER_PLAYER, _STEPS = 1.2, (350, 3000)
_GRAIN = 2**-9  # Weights this coarse predict the same, and pack to a third of the size.


def fit_side(
    lessons: Lessons,
    tree: OpeningTree,
    kin: Sequence[Lessons] = (),
    *,
    seed: int,
    members: int = MEMBERS,
) -> SideModel:
    """Averages `members` networks. The first leaves out some games, which set the calibration."""
    random = np.random.default_rng(seed)
    cast, horizon = lessons.evidence.cast, tree.space.horizon_seconds
    playing = (np.maximum(lessons.builds.played, horizon)[:, None] >= GRID)[..., None]
    sizes = np.maximum(playing.sum(axis=0), 1)
    means = ((lessons.counts * playing).sum(axis=0) / sizes).astype(np.float32)
    variances = ((lessons.counts - means) ** 2 * playing).sum(axis=0) / sizes
    scales = (np.sqrt(variances) + 0.3).astype(np.float32)
    rules = Rules.of(tree, cast)
    players, pool = lessons.evidence.observers, _pooled(lessons, kin, random)
    examples = _draw_examples(pool, tree, rules, means, scales, random)
    own = examples.players < players
    used = np.flatnonzero((examples.inputs != 0).mean(axis=0) > 0.003)
    # Indexing would store it by column, and batches are drawn by row.
    inputs, centre, spread = _standardised(examples.inputs.take(used, axis=1), own)
    examples = replace(examples, inputs=inputs)

    _, games = np.unique(pool.watchers["game_id"].to_numpy(), return_inverse=True)
    levels = (random.permutation(games.max() + 1) / (games.max() + 1))[games][examples.players]
    telling = np.digitize(GRID[examples.moments] / horizon, _TELLING) == 1
    draws = np.where(telling, _TELLING_WEIGHT, 1) * np.where(own, _OWN_WEIGHT, 1)
    unseen = own & (levels < _CALIBRATION_SHARE)
    steps = int(np.clip(_STEPS_PER_PLAYER * players, *_STEPS))
    shown = [draws * ~unseen] + [draws] * (members - 1)
    networks, penalties = zip(
        *(descend(examples, part, steps, rules.penalties, random) for part in shown), strict=True
    )
    rules = replace(rules, penalties=np.mean(penalties, axis=0))

    # Side by side, the members are one wide network. It also takes over the inputs' scaling.
    inner = np.hstack([network.inner for network in networks]) / spread[:, None]
    inner = (inner / _GRAIN).round() * _GRAIN
    kept = examples.counts.stop
    network = Network(
        inner,
        np.concatenate([network.inner_bias for network in networks]) - centre @ inner,
        np.vstack([network.outer[:, :kept] for network in networks]) / np.float32(members),
        np.mean([network.outer_bias[:kept] for network in networks], axis=0),
    )
    sizes = np.bincount(classes_of(tree, lessons.builds), minlength=len(tree.leaves) + 1) + 1
    shares = np.log(sizes / sizes.sum(), dtype=np.float32)
    sharpness = _best_sharpness(examples, unseen, networks[0], penalties[0], shares)
    return SideModel(cast, horizon, used, network, rules, shares, sharpness, means, scales, players)


def _pooled(lessons: Lessons, kin: Sequence[Lessons], random: np.random.Generator) -> Lessons:
    sizes = [part.evidence.observers for part in kin]
    share = max(_POOL_PLAYERS - lessons.evidence.observers, 0) / max(sum(sizes), 1)
    chosen = (random.permutation(size)[: int(share * size)] for size in sizes)
    return lessons.joined([part.take(rows) for part, rows in zip(kin, chosen, strict=True)])


def _standardised(inputs: Floats, own: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """With their centre and spread. What kin lack, their own pieces above all, is set to usual."""
    centre = inputs[own].mean(axis=0)
    given = own[:, None] | inputs[~own].any(axis=0)
    spread = (inputs.std(axis=0, where=given) + 0.03) / 0.3
    return (inputs - centre) / spread * given, centre, spread


def _draw_examples(
    lessons: Lessons,
    tree: OpeningTree,
    rules: Rules,
    means: Floats,
    scales: Floats,
    random: np.random.Generator,
) -> Examples:
    horizon, players = tree.space.horizon_seconds, np.arange(lessons.evidence.observers)
    edges = GRID.searchsorted(np.minimum(np.array(_STRATA) * horizon, GRID[-1]))
    opening = np.eye(len(tree.leaves) + 1, dtype=bool)[classes_of(tree, lessons.builds)]
    taken = np.hstack([lessons.builds.seconds < part * horizon for part in _STEP_DEADLINES])
    taken = taken[:, abs(taken.mean(axis=0) - 0.5) < 0.45]
    tech = tech_pieces(lessons.evidence.cast.enemy)
    parts = []
    for first, last in pairwise(edges):
        moments = random.integers(first, last + 1, len(players))
        known = knowledge_at(lessons.evidence, GRID[moments])
        counts = lessons.counts[players, moments]
        scaled = (counts - means[moments]) / scales[moments]
        targets = np.concatenate([opening, counts[:, tech] > 0, scaled, taken], axis=1, dtype="f4")
        playing = GRID[moments] <= np.maximum(lessons.builds.played, horizon)
        columns = players, moments, inputs_of(known, horizon), rules.broken(known), targets
        parts.append([column[playing] for column in columns])
    start = opening.shape[1] + len(tech)
    drawn, moments, inputs, broken, targets = map(np.concatenate, zip(*parts, strict=True))
    return Examples(drawn, moments, inputs, broken, targets, slice(start, start + means.shape[1]))


def _best_sharpness(
    examples: Examples,
    rows: NDArray[np.bool_],
    network: Network,
    penalties: Floats,
    log_shares: Floats,
) -> Floats:
    """For each grid moment, the factor with the least log loss on the `rows` near it in time."""
    factors, classes = np.linspace(0, 1.3, 27, dtype=np.float32), len(log_shares)
    departures = network.outputs(examples.inputs[rows])[:, :classes] - log_shares
    scaled = log_shares + factors[:, None, None] * departures
    scaled -= examples.broken[rows] @ penalties
    chances = (softmax(scaled) * examples.targets[rows, :classes]).sum(axis=2)
    apart = np.log1p(GRID / 30)[:, None] - np.log1p(GRID[examples.moments[rows]] / 30)
    nearness = np.exp(-((apart / _CALIBRATION_WIDTH) ** 2))
    doubt = _SHARPNESS_PULL * (factors - _USUAL_SHARPNESS) ** 2
    return factors[(nearness @ np.log(chances + 1e-6).T - doubt).argmax(axis=1)]
