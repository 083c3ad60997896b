"""The deep autoencoder, which the SPIE paper shows only in a figure without sizes."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fogline.discovery.distances import Floats, spans
from fogline.errors import UsageError
from fogline.networks.network import Floats as Singles
from fogline.networks.network import Network
from fogline.networks.trainer import Trainer, shuffled_batches
from fogline.notebook import Shown

_EPOCHS = 20
_FEWEST_STEPS, _MOST_STEPS = 3_000, 30_000
_LEAST_MEAN = 0.001
"""Keeps the logit of a constant column finite."""


@dataclass(frozen=True, repr=False)
class Encoder(Shown):
    """A trained autoencoder, in a form that can be stored."""

    mean: Singles
    span: Singles
    network: Network

    def inputs(self, X: Singles) -> Singles:
        return (X - self.mean) / self.span

    def encode(self, X: Singles) -> Floats:
        return self.network.layer(self.inputs(X), self.network.code_layer)


class Autoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embeds rows in a cube of `code_size` dimensions, from -1 to 1.

    A plain autoencoder spreads players into one cloud in which HDBSCAN finds next to nothing.
    Here training adds `noise` to the code before its tanh, so a message gets through only from
    near a corner, and similar players gather there (the idea of semantic hashing).
    It gathers structureless data too: judge its clusters in the input space.

    By default there are 20 passes over the rows, but from 3,000 to 30,000 `steps`.
    """

    def __init__(
        self,
        *,
        hidden: tuple[int, ...] = (64, 32),
        code_size: int = 4,
        noise: float = 2.0,
        steps: int | None = None,
        learning_rate: float = 0.003,
        batch_size: int = 64,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.code_size = code_size
        self.noise = noise
        self.steps = steps
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state

    def check_settings(self) -> None:
        for name in ("hidden", "code_size", "steps", "learning_rate", "batch_size"):
            if (value := getattr(self, name)) is not None and not np.all(np.greater(value, 0)):
                raise UsageError(f"The autoencoder's {name} is {value}, but it must be above 0.")
        if not 0 <= self.noise < math.inf:
            raise UsageError(f"The autoencoder's noise is {self.noise}, but it must be 0 or more.")

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_settings()
        X = validate_data(self, X, dtype=np.float32)
        rng = np.random.default_rng(self.random_state)
        # The loss needs targets from 0 to 1. Columns that are already there keep their scale.
        low = X.min(axis=0).clip(max=0)
        span = X.max(axis=0).clip(min=1) - low
        targets = (X - low) / span
        widths = [X.shape[1], *self.hidden]
        network = Network.start([*widths, self.code_size, *widths[::-1]], rng, len(widths))
        # Unless the output starts at the mean, the code saturates to produce it and never recovers.
        output_biases = network.parameters[-X.shape[1] :]
        output_biases[:] = logit(targets.mean(axis=0).clip(_LEAST_MEAN, 1 - _LEAST_MEAN))
        self.encoder_ = Encoder(X.mean(axis=0), span, network)
        self._n_features_out = self.code_size

        trainer = Trainer(network, self.encoder_.inputs(X), targets, self.learning_rate)
        usual_steps = _EPOCHS * len(X) // self.batch_size
        steps = self.steps or min(max(usual_steps, _FEWEST_STEPS), _MOST_STEPS)
        batches = shuffled_batches(len(X), self.batch_size, steps, rng)
        # The noise rises over the first half, so that the code has a shape before it hardens.
        noise_scale = self.noise * np.linspace(0, 2, steps).clip(max=1)
        for part in spans(steps):
            noise = rng.standard_normal((*batches[part].shape, self.code_size))
            trainer.train(batches[part], noise * noise_scale[part, None, None])
        return self

    def transform(self, X: Any) -> Floats:
        """Shape (row, `code_size`)."""
        check_is_fitted(self)
        return self.encoder_.encode(validate_data(self, X, dtype=np.float32, reset=False))
