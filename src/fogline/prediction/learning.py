"""Fitting one side's predictor: a small network over all moments of the game.

Besides the opening it must tell every step of the build and the present counts. Those targets
are wanted anyway, and they teach far more per game than one label does.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.network import adam
from fogline.discovery.openings.tree import OpeningTree
from fogline.prediction.evidence import Floats, knowledge_at
from fogline.prediction.inputs import Rules, inputs_of
from fogline.prediction.lessons import GRID, Lessons, classes_of
from fogline.prediction.model import Network, SideModel, softmax, tech_pieces

_UNITS, _BATCH, _RATE, _DECAY = 128, 128, 0.006, 0.0015
_INPUT_DROPOUT, _UNIT_DROPOUT = 0.3, 0.4
_STEPS_PER_PLAYER, _STEPS = 1.2, (250, 3000)
_CALIBRATION_SHARE, _CALIBRATION_WIDTH = 0.15, 0.45
# The moments drawn for each player lie between these multiples of the horizon.
_STRATA = (0, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.97, 1.04, 1.15, 1.3, 1.6, 2.0, 2.6, np.inf)
_STEP_DEADLINES = (0.45, 0.65, 0.85, 1.01)


@dataclass(frozen=True)
class _Examples:
    players: NDArray[np.intp]
    moments: NDArray[np.intp]
    inputs: Floats
    offsets: Floats
    targets: Floats
    """The opening, one-hot; the tech that exists; the scaled counts; the steps taken."""
    classes: int
    counts: slice


def fit_side(lessons: Lessons, tree: OpeningTree, *, seed: int, members: int = 2) -> SideModel:
    """Averages `members` networks. Each leaves out other games, which set the calibration."""
    random = np.random.default_rng(seed)
    cast, horizon = lessons.evidence.cast, tree.space.horizon_seconds
    playing = (np.maximum(lessons.builds.played, horizon)[:, None] >= GRID)[..., None]
    sizes = np.maximum(playing.sum(axis=0), 1)
    means = ((lessons.counts * playing).sum(axis=0) / sizes).astype(np.float32)
    variances = ((lessons.counts - means) ** 2 * playing).sum(axis=0) / sizes
    scales = (np.sqrt(variances) + 0.3).astype(np.float32)
    rules = Rules.of(tree, cast)
    examples = _draw_examples(lessons, tree, rules, means, scales, random)

    used = np.flatnonzero((examples.inputs != 0).mean(axis=0) > 0.003)
    raw = examples.inputs[:, used]
    centre, spread = raw.mean(axis=0), np.sqrt((raw.std(axis=0) + 0.03) / 0.3)
    examples = replace(examples, inputs=(raw - centre) / spread)

    _, games = np.unique(lessons.watchers["game_id"].to_numpy(), return_inverse=True)
    levels = (random.permutation(games.max() + 1) / (games.max() + 1))[games][examples.players]
    steps = int(np.clip(_STEPS_PER_PLAYER * len(games), *_STEPS))
    networks, unseen, logits = [], [], []
    for member in range(members):
        left_out = levels // _CALIBRATION_SHARE == member
        networks.append(_train(examples, np.flatnonzero(~left_out), steps, random))
        unseen.append(np.flatnonzero(left_out))
        logits.append(networks[-1].outputs(examples.inputs[left_out])[:, : examples.classes])

    # Side by side, the members are one wide network. It also takes over the inputs' scaling.
    inner = np.hstack([network.inner for network in networks]) / spread[:, None]
    kept = examples.counts.stop
    network = Network(
        inner,
        np.concatenate([network.inner_bias for network in networks]) - centre @ inner,
        np.vstack([network.outer[:, :kept] for network in networks]) / np.float32(members),
        np.mean([network.outer_bias[:kept] for network in networks], axis=0),
    )
    sizes = np.bincount(classes_of(tree, lessons.builds), minlength=examples.classes) + 1
    shares = np.log(sizes / sizes.sum(), dtype=np.float32)
    sharpness = _best_sharpness(examples, np.concatenate(unseen), np.vstack(logits), shares)
    return SideModel(
        cast, horizon, used, network, rules, shares, sharpness, means, scales, len(games)
    )


def _draw_examples(
    lessons: Lessons,
    tree: OpeningTree,
    rules: Rules,
    means: Floats,
    scales: Floats,
    random: np.random.Generator,
) -> _Examples:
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
        columns = players, moments, inputs_of(known, horizon), rules.offsets(known), targets
        parts.append([column[playing] for column in columns])
    start = opening.shape[1] + len(tech)
    drawn, moments, inputs, offsets, targets = map(np.concatenate, zip(*parts, strict=True))
    return _Examples(
        drawn,
        moments,
        inputs,
        offsets,
        targets,
        opening.shape[1],
        slice(start, start + means.shape[1]),
    )


def _train(
    examples: _Examples, rows: NDArray[np.intp], steps: int, random: np.random.Generator
) -> Network:
    """Adam with dropout and weight decay, on cross-entropy, and squared error for the counts."""
    width, outputs = examples.inputs.shape[1], examples.targets.shape[1]
    classes, counts = examples.classes, examples.counts
    state = np.zeros((4, (width + 1 + outputs) * _UNITS + outputs), "f4")
    weights, slopes = state[:2]
    net, slope = (_as_network(flat, width) for flat in (weights, slopes))
    net.inner[:] = random.normal(0, 0.05, net.inner.shape)
    net.outer[:] = random.normal(0, 0.02, net.outer.shape)
    shares = examples.targets[rows].mean(axis=0).clip(0.003, 0.997)
    net.outer_bias[:] = np.log(shares / (1 - shares))
    net.outer_bias[counts] = 0
    # Drawing fresh masks would take longer than the step, so each batch takes a slice of these.
    input_masks, unit_masks = (
        (random.random((16 * _BATCH, size), "f4") > dropout) / np.float32(1 - dropout)
        for size, dropout in ((width, _INPUT_DROPOUT), (_UNITS, _UNIT_DROPOUT))
    )
    batches, starts = random.choice(rows, (steps, _BATCH)), random.integers(15 * _BATCH, size=steps)
    for step, (batch, start) in enumerate(zip(batches, starts, strict=True), 1):
        inputs = examples.inputs[batch] * input_masks[start : start + _BATCH]
        sums = inputs @ net.inner + net.inner_bias
        gates = (sums > 0) * unit_masks[start : start + _BATCH]
        units = sums * gates
        logits = units @ net.outer + net.outer_bias
        errors = 0.5 + 0.5 * np.tanh(0.5 * logits)
        errors[:, :classes] = softmax(logits[:, :classes] + examples.offsets[batch])
        errors[:, counts] = logits[:, counts]
        errors -= examples.targets[batch]
        errors[:, counts] = errors[:, counts].clip(-3, 3)
        blame = errors @ net.outer.T * gates
        np.add(inputs.T @ blame, _DECAY * _BATCH * net.inner, out=slope.inner)
        np.add(units.T @ errors, _DECAY * _BATCH * net.outer, out=slope.outer)
        slope.inner_bias[:], slope.outer_bias[:] = blame.sum(axis=0), errors.sum(axis=0)
        rate = _RATE * min(step / 20, 1) * (1 - step / (steps + 1))
        adam(weights, slopes, _BATCH, state[2:], step, rate)
    return net


def _as_network(flat: Floats, width: int) -> Network:
    outputs = (len(flat) - (width + 1) * _UNITS) // (_UNITS + 1)
    inner, inner_bias, outer, outer_bias = np.split(flat, np.cumsum([width, 1, outputs]) * _UNITS)
    return Network(inner.reshape(width, -1), inner_bias, outer.reshape(_UNITS, -1), outer_bias)


def _best_sharpness(
    examples: _Examples, rows: NDArray[np.intp], logits: Floats, log_shares: Floats
) -> Floats:
    """For each grid moment, the factor with the least log loss on the `rows` near it in time."""
    factors = np.linspace(0, 1.3, 27, dtype=np.float32)
    scaled = log_shares + factors[:, None, None] * (logits - log_shares) + examples.offsets[rows]
    chances = (softmax(scaled) * examples.targets[rows, : examples.classes]).sum(axis=2)
    apart = np.log1p(GRID / 30)[:, None] - np.log1p(GRID[examples.moments[rows]] / 30)
    nearness = np.exp(-((apart / _CALIBRATION_WIDTH) ** 2))
    return factors[(nearness @ np.log(chances + 1e-6).T).argmax(axis=1)]
