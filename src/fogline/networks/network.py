"""A small dense network. Running one needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Layer = tuple[NDArray[Any], NDArray[Any]]
"""Weights of shape (in, out), and biases."""

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, repr=False)
class Network:
    """Hidden layers are ReLU, and the outputs are logits. Training changes it in place."""

    widths: NDArray[np.intp]
    """Of every layer, the input first."""
    parameters: Floats
    """For each layer after the input: its weights, shaped (in, out), and then its biases."""
    code_layer: int = 0
    """A layer that is tanh instead of ReLU and takes noise in training; 0 for none."""

    @classmethod
    def start(cls, widths: list[int], rng: np.random.Generator, code_layer: int = 0) -> Self:
        """With Glorot's uniform weights and no biases."""
        layers = [
            (rng.uniform(-1, 1, (ins, outs)) * np.sqrt(6 / (ins + outs)), np.zeros(outs))
            for ins, outs in pairwise(widths)
        ]
        return cls.of(layers, code_layer)

    @classmethod
    def of(cls, layers: Sequence[Layer], code_layer: int = 0) -> Self:
        widths = [len(layers[0][0]), *(len(biases) for _, biases in layers)]
        parts = [array.ravel() for layer in layers for array in layer]
        return cls(np.array(widths, np.intp), np.concatenate(parts, dtype=np.float32), code_layer)

    def __repr__(self) -> str:
        return f"Network(widths={self.widths.tolist()})"

    @cached_property
    def layers(self) -> list[Layer]:
        """Views of `parameters`."""
        layers, start = [], 0
        for ins, outs in pairwise(self.widths.tolist()):
            middle = start + ins * outs
            weights = self.parameters[start:middle].reshape(ins, outs)
            layers.append((weights, self.parameters[middle : middle + outs]))
            start = middle + outs
        return layers

    def forward(self, values: NDArray[Any], depth: int | None = None) -> NDArray[Any]:
        """The outputs for each row of inputs, or the values after `depth` layers."""
        for number, (weights, biases) in enumerate(self.layers[:depth], 1):
            values = values @ weights
            values += biases
            if number == self.code_layer:
                np.tanh(values, out=values)
            elif number < len(self.layers):
                np.maximum(values, 0, out=values)
        return values

    def layer(self, X: NDArray[Any], number: int) -> NDArray[np.float64]:
        """One layer's values for each row, where -1 is the output layer.

        It works in double precision, so that a row's values do not depend on its place in a batch.
        """
        parts = np.array_split(X, len(X) // _ROWS_AT_ONCE + 1)
        depth = number % len(self.widths)
        return np.vstack([self.forward(part.astype(np.float64), depth) for part in parts])

    def probabilities(self, X: NDArray[Any]) -> NDArray[np.float64]:
        """The output of a classifier, or with a code layer, of an autoencoder."""
        logits = self.layer(X, -1)
        return sigmoid(logits) if self.code_layer else softmax(logits)


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    chances: NDArray[Any] = 0.5 + 0.5 * np.tanh(0.5 * logits)  # Unlike exp, tanh cannot overflow.
    return chances


def logit(chances: NDArray[Any]) -> NDArray[Any]:
    logits: NDArray[Any] = np.log(chances / (1 - chances))
    return logits


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Over the last axis."""
    odds: NDArray[Any] = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
