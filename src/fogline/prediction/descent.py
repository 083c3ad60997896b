"""Training one race's network on its examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fogline.networks.network import Floats, Network
from fogline.networks.trainer import Loss, Regularisation, Trainer, dropout_mask, shuffled_batches
from fogline.prediction.examples import Examples
from fogline.prediction.outputs import ARMIES, COUNT, EXISTS, OPENINGS, QUESTION, STARTS, WITHIN
from fogline.prediction.weights import NamedNetwork, rounded
from fogline.rules.threats import ATTACK

_LOSS_WEIGHTS = {
    STARTS: 0.5,
    OPENINGS: 1,
    ARMIES: 0.5,
    QUESTION: 1,
    EXISTS: 1,
    WITHIN: 1,
    ATTACK: 2,
    COUNT: 0.8,
}
_BATCH, _WARM_UP_STEPS = 256, 20
_INPUT_DROPOUT, _UNIT_DROPOUT = 0.25, 0.25
_OUTPUT_L1_SHARE = 1 / 6
# Inputs are scaled only part of the way to one deviation, so that a rare one is not trusted more.
_INPUT_DEVIATION, _LEAST_DEVIATION = 0.3, 0.6
_FIRST_OUTPUT_SCALE = 0.2  # A new network starts close to the base rates.
_GRAIN = 2.0**-9  # Weights this coarse predict the same, and pack to a quarter of the size.


@dataclass(frozen=True)
class Hyperparameters:
    epochs: float
    learning_rate: float
    l2: float
    l1: float = 0.0
    """Mostly of the first layer, where most inputs are of no use to most units."""
    least_steps: int = 1
    hidden_units: int = 0
    """Of a new network."""


def train_new(
    inputs: Sequence[str],
    outputs: Sequence[str],
    examples: Examples,
    settings: Hyperparameters,
    rng: np.random.Generator,
) -> NamedNetwork:
    centre, spread = _standardise(examples.inputs)
    network = Network.start([len(inputs), settings.hidden_units, len(outputs)], rng)
    network.layers[-1][0][:] *= _FIRST_OUTPUT_SCALE
    _descend(network, np.zeros_like(network.parameters), outputs, examples, settings, rng)
    network = _rescaled(network, centre, spread, _GRAIN)
    return NamedNetwork(tuple(inputs), tuple(outputs), network)


def train_further(
    start: NamedNetwork, examples: Examples, settings: Hyperparameters, rng: np.random.Generator
) -> NamedNetwork:
    """The penalties hold the weights near those of `start`, so few examples change little."""
    centre, spread = _standardise(examples.inputs)
    network = _rescaled(start.network, -centre / spread, np.reciprocal(spread))
    _descend(network, network.parameters.copy(), start.outputs, examples, settings, rng)
    return replace(start, network=_rescaled(network, centre, spread, _GRAIN))


def _standardise(inputs: Floats) -> tuple[Floats, Floats]:
    """In place, since they are large. Returns their centre and spread."""
    centre = inputs.mean(axis=0)
    inputs -= centre
    deviation = np.sqrt(np.einsum("ij,ij->j", inputs, inputs) / len(inputs))
    spread = (deviation + _LEAST_DEVIATION) / _INPUT_DEVIATION
    inputs /= spread
    return centre, spread


def _descend(
    network: Network,
    anchor: Floats,
    outputs: Sequence[str],
    examples: Examples,
    settings: Hyperparameters,
    rng: np.random.Generator,
) -> None:
    def for_weights(*strengths: float) -> Floats:
        layers = zip(network.layers, strengths, strict=True)
        return Network.of([(np.full_like(w, own), 0 * b) for (w, b), own in layers]).parameters

    masks = dropout_mask(_INPUT_DROPOUT, rng), dropout_mask(_UNIT_DROPOUT, rng)
    l2 = for_weights(settings.l2, settings.l2)
    l1 = for_weights(settings.l1, _OUTPUT_L1_SHARE * settings.l1)
    groups = [name.partition("/")[0] for name in outputs]
    weights = np.array([_LOSS_WEIGHTS[group] for group in groups], np.float32)
    loss = Loss(examples.softmax_ends, len(groups) - groups.count(COUNT), weights, examples.offsets)
    trainer = Trainer(
        network,
        examples.inputs,
        examples.targets,
        settings.learning_rate,
        loss=loss,
        regularisation=Regularisation(anchor, l2, l1, *masks),
    )
    steps = max(int(settings.epochs * len(examples.inputs) / _BATCH) + 1, settings.least_steps)
    numbers = np.arange(1, steps + 1)
    schedule = np.minimum(numbers / _WARM_UP_STEPS, 1) * (1 - numbers / (steps + 1))
    trainer.train(shuffled_batches(len(examples.inputs), _BATCH, steps, rng), schedule=schedule)


def _rescaled(network: Network, centre: Floats, spread: Floats, grain: float = 0) -> Network:
    """One that gives for `x` what `network` gives for `(x - centre) / spread`."""
    (first, first_biases), (last, last_biases) = network.layers
    first = np.divide(first, spread[:, None])
    if grain:
        first, last = rounded(first, grain), rounded(last, grain)
    return Network.of([(first, first_biases - centre @ first), (last, last_biases)])
