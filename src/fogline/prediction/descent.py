"""Training one network by gradient descent."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.discovery.network import adam
from fogline.prediction.evidence import Floats
from fogline.prediction.model import Network, softmax

_UNITS, _BATCH, _RATE = 128, 128, 0.006
_DECAY, _INPUT_DROPOUT, _UNIT_DROPOUT = 0.001, 0.15, 0.5
_SPARSITY = 0.023  # For one player. It falls with the root of their number.
_OPENING_WEIGHT = 1.5
_STRENGTH_DECAY, _LEAST_STRENGTH = 0.005, 0.2


@dataclass(frozen=True)
class Examples:
    """Each array has a row for each example."""

    players: NDArray[np.intp]
    moments: NDArray[np.intp]
    inputs: Floats
    broken: NDArray[np.bool_]
    """Which of the openings' rules the evidence speaks against."""
    targets: Floats
    """The opening, one-hot; the tech that exists; the scaled counts; the steps taken."""
    counts: slice


def descend(
    examples: Examples,
    draws: NDArray[np.intp],
    steps: int,
    penalties: Floats,
    random: np.random.Generator,
) -> tuple[Network, Floats]:
    """Adam with dropout, on cross-entropy, and squared error for the counts.

    Each example is drawn in proportion to `draws`. Returns the network, and `penalties` with each
    rule scaled by how far it proved trustworthy.
    """
    rows, players = np.arange(len(draws)).repeat(draws), examples.players.max() + 1
    width, outputs = examples.inputs.shape[1], examples.targets.shape[1]
    (rules, classes), counts = penalties.shape, examples.counts
    state = np.zeros((4, rules + (width + 1 + outputs) * _UNITS + outputs), "f4")
    weights, slopes = state[:2]
    net, slope = (_as_network(flat[rules:], width) for flat in (weights, slopes))
    strengths = weights[:rules]
    strengths[:] = 1
    net.inner[:] = random.normal(0, 0.04, net.inner.shape)
    net.outer[:] = random.normal(0, 0.02, net.outer.shape)
    shares = (draws.astype("f4") @ examples.targets / len(rows)).clip(0.003, 0.997)
    net.outer_bias[:] = np.log(shares / (1 - shares))
    net.outer_bias[counts] = 0
    # Drawing fresh masks would take longer than the step, so each batch takes a slice of these.
    input_masks, unit_masks = (
        (random.random((8 * _BATCH, size), "f4") > dropout) / np.float32(1 - dropout)
        for size, dropout in ((width, _INPUT_DROPOUT), (_UNITS, _UNIT_DROPOUT))
    )
    batches, starts = random.choice(rows, (steps, _BATCH)), random.integers(7 * _BATCH, size=steps)
    for step, (batch, start) in enumerate(zip(batches, starts, strict=True), 1):
        inputs, broken = examples.inputs[batch], examples.broken[batch]
        inputs *= input_masks[start : start + _BATCH]
        sums = inputs @ net.inner + net.inner_bias
        gates = (sums > 0) * unit_masks[start : start + _BATCH]
        units = sums * gates
        logits = units @ net.outer + net.outer_bias
        errors = 0.5 + 0.5 * np.tanh(0.5 * logits)
        errors[:, :classes] = softmax(logits[:, :classes] - (broken * strengths) @ penalties)
        errors[:, counts] = logits[:, counts]
        errors -= examples.targets[batch]
        errors[:, counts] = errors[:, counts].clip(-3, 3)
        errors[:, :classes] *= _OPENING_WEIGHT
        blame = errors @ net.outer.T * gates
        np.matmul(inputs.T, blame, out=slope.inner)
        np.matmul(units.T, errors, out=slope.outer)
        _shrink(slope.inner.ravel(), net.inner.ravel(), _SPARSITY / players**0.5)
        _shrink(slope.outer.ravel(), net.outer.ravel(), 0.0)
        slope.inner_bias[:], slope.outer_bias[:] = blame.sum(axis=0), errors.sum(axis=0)
        doubts = (errors[:, :classes] @ penalties.T * broken).sum(axis=0)
        slopes[:rules] = _STRENGTH_DECAY * _BATCH * (strengths - 1) - doubts
        rate = _RATE * min(step / 20, 1) * (1 - step / (steps + 1))
        adam(weights, slopes, _BATCH, state[2:], step, rate)
    return net, penalties * np.maximum(strengths, _LEAST_STRENGTH)[:, None]


@njit(cache=True, nogil=True)
def _shrink(slopes: Floats, weights: Floats, sparsity: float) -> None:
    """Add the slopes of the L2 and L1 penalties."""
    square, absolute = np.float32(_DECAY * _BATCH), np.float32(sparsity * _BATCH)
    for place in range(len(weights)):
        slopes[place] += square * weights[place] + np.copysign(absolute, weights[place])


def _as_network(flat: Floats, width: int) -> Network:
    outputs = (len(flat) - (width + 1) * _UNITS) // (_UNITS + 1)
    inner, inner_bias, outer, outer_bias = np.split(flat, np.cumsum([width, 1, outputs]) * _UNITS)
    return Network(inner.reshape(width, -1), inner_bias, outer.reshape(_UNITS, -1), outer_bias)
