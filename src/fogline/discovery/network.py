"""Small dense networks, trained by Adam in one compiled loop.

At these sizes a general library spends most of each step outside the arithmetic, and scikit-learn
has neither the thesis's stopping rule nor a noisy bottleneck.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import expit, softmax

Singles = NDArray[np.float32]
_Reals = NDArray[Any]
_Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Network:
    """Hidden layers are ReLU. It minimises cross-entropy, and training changes it in place."""

    widths: _Ints
    """Of every layer, the input first."""
    parameters: Singles
    """For each layer after the input: its weights, shaped (in, out), and then its biases."""
    code_layer: int = 0
    """A layer that is tanh instead of ReLU and takes noise in training; 0 for none."""

    @classmethod
    def start(cls, widths: list[int], rng: np.random.Generator, code_layer: int = 0) -> Self:
        """With Glorot's uniform weights and no biases."""
        parts: list[Any] = []
        for ins, outs in pairwise(widths):
            parts += [rng.uniform(-1, 1, ins * outs) * np.sqrt(6 / (ins + outs)), np.zeros(outs)]
        return cls(np.array(widths, np.intp), np.concatenate(parts, dtype=np.float32), code_layer)

    def layer(self, X: NDArray[Any], number: int) -> NDArray[np.float64]:
        """One layer's values for each row. Those of the output layer are logits."""
        # In double precision, so that a row's values do not depend on its place in a batch.
        model = (self.widths, self.parameters.astype(np.float64), self.code_layer)
        parts = (
            part.astype(np.float64, order="C") for part in np.array_split(X, len(X) // 8192 + 1)
        )
        quiet = np.zeros((0, 0), np.float32)
        return np.vstack([_forward(part, *model, quiet)[number] for part in parts])

    def probabilities(self, X: NDArray[Any]) -> NDArray[np.float64]:
        """The output of a classifier, or with a code layer, of an autoencoder."""
        logits = self.layer(X, -1)
        return expit(logits) if self.code_layer else softmax(logits, axis=1)


class Trainer:
    """Adam's state for one network and one set of examples."""

    def __init__(
        self, network: Network, X: NDArray[Any], targets: NDArray[Any], learning_rate: float
    ) -> None:
        self._network, self._learning_rate = network, float(learning_rate)
        self._examples = _singles(X), _singles(targets)
        self._moments = np.zeros((2, len(network.parameters)), np.float32)
        self._steps = 0

    def train(self, batches: _Ints, noise: NDArray[Any] | None = None) -> None:
        """A step for each row of `batches`, which lists examples.

        `noise`, shaped (batch, example, unit), is added to the code layer before its tanh.
        """
        network = self._network
        _train(
            *self._examples,
            np.ascontiguousarray(batches, np.intp),
            np.zeros((len(batches), 0, 0), np.float32) if noise is None else _singles(noise),
            network.widths,
            network.parameters,
            network.code_layer,
            self._moments,
            self._steps,
            self._learning_rate,
        )
        self._steps += len(batches)


def shuffled_batches(examples: int, size: int, count: int, rng: np.random.Generator) -> _Ints:
    """`count` batches, going through all examples in a new order as often as that takes."""
    size = min(size, examples)
    passes = [rng.permutation(examples) for _ in range(-(-size * count // examples))]
    return np.concatenate(passes)[: size * count].reshape(count, size)


def _singles(values: NDArray[Any]) -> Singles:
    return np.require(values, np.float32, ["C", "W"])


@njit(cache=True, nogil=True)
def _split(parameters: _Reals, widths: _Ints, layer: int) -> tuple[_Reals, _Reals]:
    """The weights and biases that lead into a layer."""
    start = 0
    for earlier in range(1, layer):
        start += (widths[earlier - 1] + 1) * widths[earlier]
    ins, outs = widths[layer - 1], widths[layer]
    middle = start + ins * outs
    return parameters[start:middle].reshape(ins, outs), parameters[middle : middle + outs]


@njit(cache=True, nogil=True)
def _forward(
    X: _Reals, widths: _Ints, parameters: _Reals, code_layer: int, noise: Singles
) -> list[_Reals]:
    layers = [X]
    for layer in range(1, len(widths)):
        weights, biases = _split(parameters, widths, layer)
        values = np.dot(layers[-1], weights)
        floor = np.float32(-np.inf if layer == code_layer or layer == len(widths) - 1 else 0)
        for row in range(len(values)):
            for unit in range(len(biases)):
                values[row, unit] = max(values[row, unit] + biases[unit], floor)
            if layer == code_layer:
                for unit in range(len(biases)):
                    jolt = noise[row, unit] if len(noise) else np.float32(0)
                    values[row, unit] = np.tanh(values[row, unit] + jolt)
        layers.append(values)
    return layers


@njit(cache=True, nogil=True, error_model="numpy")
def _train(
    X: Singles,
    targets: Singles,
    batches: _Ints,
    noise: Singles,
    widths: _Ints,
    parameters: Singles,
    code_layer: int,
    moments: Singles,
    steps: int,
    learning_rate: float,
) -> None:
    inputs = np.empty((batches.shape[1], X.shape[1]), np.float32)
    gradient = np.empty_like(parameters)
    for step, batch in enumerate(batches):
        for row, example in enumerate(batch):
            for unit in range(X.shape[1]):
                inputs[row, unit] = X[example, unit]
        layers = _forward(inputs, widths, parameters, code_layer, noise[step])
        error = layers[-1]
        for row, example in enumerate(batch):
            _to_error(error[row], targets[example], code_layer == 0)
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
                _through_activation(error.ravel(), below.ravel(), layer - 1 == code_layer)
        adam(parameters, gradient, batches.shape[1], moments, steps + step + 1, learning_rate)


@njit(cache=True, nogil=True, error_model="numpy")
def _to_error(logits: Singles, target: Singles, exclusive: bool) -> None:
    """Turn one row's logits into the gradient of its loss: softmax or sigmoid, less the target."""
    one, top, total = np.float32(1), np.float32(-np.inf), np.float32(0)
    if exclusive:
        for logit in logits:
            top = max(top, logit)
        for unit in range(len(logits)):
            logits[unit] = np.exp(logits[unit] - top)
            total += logits[unit]
    for unit in range(len(logits)):
        chance = logits[unit] / total if exclusive else one / (one + np.exp(-logits[unit]))
        logits[unit] = chance - target[unit]


@njit(cache=True, nogil=True)
def _through_activation(error: Singles, values: Singles, is_tanh: bool) -> None:
    for place in range(len(error)):
        value = values[place]
        error[place] *= np.float32(1) - value * value if is_tanh else np.float32(value > 0)


@njit(cache=True, nogil=True, error_model="numpy")
def adam(
    parameters: Singles, gradient: Singles, size: int, moments: Singles, step: int, rate: float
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
