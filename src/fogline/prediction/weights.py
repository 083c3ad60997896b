"""What is fitted and stored of the predictors. `predictor.Predictor` runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats, Network
from fogline.prediction.encoding import Encoding
from fogline.prediction.exclusions import Exclusions
from fogline.prediction.outputs import Outputs

_NEIGHBOURS = np.array([[0], [1]])


@dataclass(frozen=True, repr=False)
class NamedNetwork:
    """One hidden layer, between named inputs and outputs. The sides of one race share it."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    network: Network

    def __repr__(self) -> str:
        return f"NamedNetwork({len(self.inputs)} inputs, {len(self.outputs)} outputs)"

    def with_only(self, inputs: Sequence[str], outputs: Sequence[str]) -> "NamedNetwork":
        """The same network with other ends. A name that it lacks gets weights of 0."""
        rows, columns = places_in(self.inputs, inputs), places_in(self.outputs, outputs)
        (first, first_biases), (last, last_biases) = self.network.layers
        hidden_layer = _take(first, rows), first_biases
        output_layer = _take(last.T, columns).T, _take(last_biases, columns)
        return NamedNetwork(tuple(inputs), tuple(outputs), Network.of([hidden_layer, output_layer]))


@dataclass(frozen=True, repr=False)
class SideWeights:
    """For the player who faces one side, such as `ZvP`, in one era.

    An output is its offset, plus its scale times what the network gives. The offset is what is
    usual at that moment. A count's scale is its deviation, and in a model of format 2 a class's is
    the inverse of its temperature.
    """

    era: str
    encoding: Encoding
    outputs: Outputs
    network: str
    """Its name in the model."""
    step_seconds: float
    offsets: Floats
    scales: Floats
    """Both have the shape (moment, output), for moments `step_seconds` apart from 0."""
    made_by: Floats
    """Shape (moment, piece of the forecast): the share of players who have made one by then."""
    rules: Exclusions
    players: int
    """How many builds of this side it learned from."""
    is_adjusted: bool = False
    """Whether a workspace's games went into it, and not only the atlas's."""

    @property
    def side(self) -> str:
        return self.outputs.side

    def __repr__(self) -> str:
        return f"SideWeights({self.side}, {self.era}, {self.players:,} builds)"


def between_moments(table: Floats, step_seconds: float, seconds: Floats) -> Floats:
    """The rows of a (moment, ...) table for `seconds`, shaped (row, 1), by interpolation."""
    steps = seconds / step_seconds
    before = steps.astype(np.intp)
    earlier, later = table.take(before.T + _NEIGHBOURS, axis=0, mode="clip")
    rows: Floats = earlier + (steps % 1) * (later - earlier)
    return rows


def places_in(names: Sequence[str], wanted: Sequence[str]) -> NDArray[np.intp]:
    """The place of each of `wanted` among `names`, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(name, -1) for name in wanted], np.intp)


def _take(rows: Floats, places: NDArray[np.intp]) -> Floats:
    taken = rows[places]
    taken[places < 0] = 0
    return taken


def rounded(values: Floats, grain: float) -> Floats:
    """To whole multiples of `grain`, which a model file packs far more tightly."""
    return np.asarray((values / grain).round() * grain + 0, np.float32)  # Adding 0 turns -0 into 0.
