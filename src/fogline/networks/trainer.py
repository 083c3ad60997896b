"""Training a network by Adam, in one compiled loop.

At these sizes a general library spends most of each step outside the arithmetic. scikit-learn
also has no dropout, no missing targets, no noisy bottleneck and no mix of losses.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from fogline.networks.network import Floats, Network

_Ints = NDArray[np.intp]

_MASK_POOL = 2**16
_GREATEST_ERROR = np.float32(3)


class Loss(NamedTuple):
    """The outputs are softmax groups, then sigmoids, then plain numbers with a Huber loss.

    A target of NaN is left out. In a softmax group, all are NaN or none.
    """

    softmax_ends: _Ints
    """Where each softmax group ends."""
    sigmoid_end: int
    weights: Floats
    """For each output. All of a softmax group must have the same."""
    offsets: Floats
    """Shape (example, output): added to the outputs. It may have no rows."""


class Regularisation(NamedTuple):
    """The penalties pull each parameter toward its `anchor`."""

    anchor: Floats
    l2: Floats
    l1: Floats
    """Each has a value for each parameter, or none at all."""
    input_mask: Floats
    unit_mask: Floats
    """From `dropout_mask`, or empty."""


_NOTHING = np.zeros(0, np.float32)
_UNREGULARISED = Regularisation(_NOTHING, _NOTHING, _NOTHING, _NOTHING, _NOTHING)


def dropout_mask(share: float, rng: np.random.Generator) -> Floats:
    """Drawing fresh masks would take longer than a step, so each row takes a slice of this one."""
    return _floats((rng.random(_MASK_POOL) >= share) / (1 - share))


class Trainer:
    """Adam's state for one network and one set of examples.

    By default the loss is cross-entropy: over one softmax, or for an autoencoder, over sigmoids.
    """

    def __init__(
        self,
        network: Network,
        X: NDArray[Any],
        targets: NDArray[Any],
        learning_rate: float,
        *,
        loss: Loss | None = None,
        regularisation: Regularisation = _UNREGULARISED,
    ) -> None:
        self._network, self._learning_rate = network, float(learning_rate)
        self._examples = _floats(X), _floats(targets)
        self._loss, self._regularisation = loss or _cross_entropy(network), regularisation
        self._moments = np.zeros((2, len(network.parameters)), np.float32)
        self._steps = 0

    def train(self, batches: _Ints, noise: NDArray[Any] | None = None, schedule: Any = 1.0) -> None:
        """A step for each row of `batches`, which lists examples.

        `noise`, shaped (batch, example, unit), is added to the code layer before its tanh.
        `schedule` multiplies the learning rate, and may have a value for each step.
        """
        network = self._network
        _train(
            *self._examples,
            np.ascontiguousarray(batches, np.intp),
            np.zeros((len(batches), 0, 0), np.float32) if noise is None else _floats(noise),
            network.widths,
            network.parameters,
            network.code_layer,
            self._loss,
            self._regularisation,
            self._moments,
            self._steps,
            np.full(len(batches), self._learning_rate) * schedule,
        )
        self._steps += len(batches)


def shuffled_batches(examples: int, size: int, count: int, rng: np.random.Generator) -> _Ints:
    """`count` batches, going through all examples in a new order as often as that takes."""
    size = min(size, examples)
    passes = [rng.permutation(examples) for _ in range(-(-size * count // examples))]
    return np.concatenate(passes)[: size * count].reshape(count, size)


def _cross_entropy(network: Network) -> Loss:
    outputs = int(network.widths[-1])
    softmax_ends = np.array([] if network.code_layer else [outputs], np.intp)
    return Loss(softmax_ends, outputs, np.ones(outputs, "f4"), np.zeros((0, outputs), "f4"))


def _floats(values: NDArray[Any]) -> Floats:
    return np.require(values, np.float32, ["C", "W"])


@njit(cache=True, nogil=True, error_model="numpy")
def _train(
    X: Floats,
    targets: Floats,
    batches: _Ints,
    noise: Floats,
    widths: _Ints,
    parameters: Floats,
    code_layer: int,
    loss: Loss,
    regularisation: Regularisation,
    moments: Floats,
    steps: int,
    learning_rates: NDArray[np.float64],
) -> None:
    inputs = np.empty((batches.shape[1], X.shape[1]), np.float32)
    gradient = np.empty_like(parameters)
    unit_mask = regularisation.unit_mask
    kept_scale = unit_mask.max() if len(unit_mask) else np.float32(1)
    for step, batch in enumerate(batches):
        for row, example in enumerate(batch):
            for unit in range(X.shape[1]):
                inputs[row, unit] = X[example, unit]
        _drop(inputs, regularisation.input_mask, steps + step)
        layers = [inputs]
        for layer in range(1, len(widths)):
            weights, biases = _split(parameters, widths, layer)
            layers.append(np.dot(layers[-1], weights))
            is_relu = layer != code_layer and layer < len(widths) - 1
            _add_biases(layers[-1], biases, np.float32(0 if is_relu else -np.inf))
            if layer == code_layer:
                _encode(layers[-1], noise[step])
            elif is_relu:
                _drop(layers[-1], unit_mask, (steps + step) * len(widths) + layer)

        error = layers[-1]
        for row, example in enumerate(batch):
            _to_error(error[row], targets[example], loss, example)
        for layer in range(len(widths) - 1, 0, -1):
            for_weights, for_biases = _split(gradient, widths, layer)
            below = layers[layer - 1]
            np.dot(below.T, error, for_weights)
            for_biases[:] = 0
            for row in range(len(error)):
                for unit in range(len(for_biases)):
                    for_biases[unit] += error[row, unit]
            if layer > 1:
                error = np.dot(error, _split(parameters, widths, layer)[0].T)
                is_tanh = layer - 1 == code_layer
                _through_activation(error.ravel(), below.ravel(), is_tanh, kept_scale)
        _add_penalties(gradient, parameters, regularisation, len(batch))
        _adam(parameters, gradient, len(batch), moments, steps + step + 1, learning_rates[step])


@njit(cache=True, nogil=True)
def _split(parameters: Floats, widths: _Ints, layer: int) -> tuple[Floats, Floats]:
    """The weights and biases that lead into a layer."""
    start = 0
    for earlier in range(1, layer):
        start += (widths[earlier - 1] + 1) * widths[earlier]
    ins, outs = widths[layer - 1], widths[layer]
    middle = start + ins * outs
    return parameters[start:middle].reshape(ins, outs), parameters[middle : middle + outs]


@njit(cache=True, nogil=True)
def _add_biases(values: Floats, biases: Floats, floor: np.float32) -> None:
    for row in range(len(values)):
        for unit in range(len(biases)):
            values[row, unit] = max(values[row, unit] + biases[unit], floor)


@njit(cache=True, nogil=True)
def _encode(values: Floats, noise: Floats) -> None:
    for row in range(len(values)):
        for unit in range(values.shape[1]):
            jolt = noise[row, unit] if len(noise) else np.float32(0)
            values[row, unit] = np.tanh(values[row, unit] + jolt)


@njit(cache=True, nogil=True)
def _drop(values: Floats, mask: Floats, draw: int) -> None:
    """Multiply each row by a slice of `mask`. Two primes scatter the slices."""
    width = values.shape[1]
    for row in range(len(values) if len(mask) > width else 0):
        start = (draw * 104729 + row * 7919) % (len(mask) - width)
        kept = mask[start : start + width]
        for unit in range(width):
            values[row, unit] *= kept[unit]


@njit(cache=True, nogil=True, error_model="numpy")
def _to_error(outputs: Floats, target: Floats, loss: Loss, example: int) -> None:
    """Turn one row's outputs into the gradient of its loss."""
    one, start = np.float32(1), 0
    for unit in range(len(outputs) if len(loss.offsets) else 0):
        outputs[unit] += loss.offsets[example, unit]
    for end in loss.softmax_ends:
        top, total = outputs[start:end].max(), np.float32(0)
        for unit in range(start, end):
            outputs[unit] = np.exp(outputs[unit] - top)
            total += outputs[unit]
        for unit in range(start, end):
            outputs[unit] /= total
        start = end
    for unit in range(start, loss.sigmoid_end):
        outputs[unit] = one / (one + np.exp(-outputs[unit]))
    for unit in range(len(outputs)):
        error = min(max(outputs[unit] - target[unit], -_GREATEST_ERROR), _GREATEST_ERROR)
        outputs[unit] = np.float32(0) if np.isnan(target[unit]) else error * loss.weights[unit]


@njit(cache=True, nogil=True)
def _through_activation(error: Floats, values: Floats, is_tanh: bool, scale: np.float32) -> None:
    for place in range(len(error)):
        value = values[place]
        error[place] *= np.float32(1) - value * value if is_tanh else scale * np.float32(value > 0)


@njit(cache=True, nogil=True)
def _add_penalties(
    gradient: Floats, parameters: Floats, regularisation: Regularisation, batch_size: int
) -> None:
    anchor, l2, l1 = regularisation.anchor, regularisation.l2, regularisation.l1
    for place in range(len(anchor)):
        distance = parameters[place] - anchor[place]
        pull = l2[place] * distance + np.copysign(l1[place], distance)
        gradient[place] += np.float32(batch_size) * pull


@njit(cache=True, nogil=True, error_model="numpy")
def _adam(
    parameters: Floats, gradient: Floats, size: int, moments: Floats, step: int, rate: float
) -> None:
    """One step, in place. `gradient` is summed over `size` examples, and `step` counts from 1."""
    stride = np.float32(rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
    means, squares = moments[0], moments[1]
    for place in range(len(parameters)):
        # The tiny term keeps a dead unit's moments from decaying into slow subnormal numbers.
        slope = gradient[place] / np.float32(size) + np.float32(1e-15)
        means[place] += np.float32(0.1) * (slope - means[place])
        squares[place] += np.float32(0.001) * (slope * slope - squares[place])
        parameters[place] -= stride * means[place] / (np.sqrt(squares[place]) + np.float32(1e-7))
