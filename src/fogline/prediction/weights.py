"""What is fitted and stored of the predictors. `predictor.Predictor` runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats, Network
from fogline.prediction.encoding import Encoding
from fogline.prediction.outputs import Outputs
from fogline.prediction.rules import Rules


@dataclass(frozen=True, repr=False)
class Ensemble:
    """Networks whose outputs are averaged. The three sides of one race share them."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    members: list[Network]

    def __repr__(self) -> str:
        sizes = len(self.members), len(self.inputs), len(self.outputs)
        return "Ensemble({} networks, {} inputs, {} outputs)".format(*sizes)

    def with_only(self, inputs: Sequence[str], outputs: Sequence[str]) -> "Ensemble":
        """The same networks with other ends. A name that they lack gets weights of 0."""
        rows, columns = _places(inputs, self.inputs), _places(outputs, self.outputs)
        members = []
        for member in self.members:
            (first, first_biases), *middle, (last, last_biases) = member.layers
            first_layer = _take(first, rows), first_biases
            last_layer = _take(last.T, columns).T, _take(last_biases, columns)
            members.append(Network.of([first_layer, *middle, last_layer]))
        return Ensemble(tuple(inputs), tuple(outputs), members)

    def forward(self, inputs: Floats) -> Floats:
        total: Floats = self.members[0].forward(inputs)
        for member in self.members[1:]:
            total += member.forward(inputs)
        return total / len(self.members)


@dataclass(frozen=True, repr=False)
class SideWeights:
    """For the player who faces one side, such as `ZvP`, in one era.

    An output is its offset, plus its scale times what the ensemble gives. The offset is what is
    usual at that moment, and a class's scale is the inverse of its temperature.
    """

    era: str
    encoding: Encoding
    outputs: Outputs
    ensemble: str
    """Its name in the model."""
    step_seconds: float
    offsets: Floats
    scales: Floats
    """Both have the shape (moment, output), for moments `step_seconds` apart from 0."""
    rules: Rules
    players: int
    """How many builds of this side it learned from."""
    is_adjusted: bool = False
    """Whether a workspace's games went into it, and not only the atlas's."""
    habit: float = 1.0
    """How much an opponent's earlier games count, as a multiple of the usual."""

    @property
    def side(self) -> str:
        return self.outputs.side

    def __repr__(self) -> str:
        return f"SideWeights({self.side}, {self.era}, {self.players:,} builds)"


def between_moments(table: Floats, step_seconds: float, seconds: Floats) -> Floats:
    """The rows of a (moment, ...) table for `seconds`, shaped (row, 1), by interpolation."""
    before, part = np.divmod(seconds / step_seconds, 1)
    earlier = table.take(before[:, 0].astype(np.intp), axis=0, mode="clip")
    later = table.take(before[:, 0].astype(np.intp) + 1, axis=0, mode="clip")
    rows: Floats = earlier + part * (later - earlier)
    return rows


def _places(wanted: Sequence[str], names: Sequence[str]) -> NDArray[np.intp]:
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(name, -1) for name in wanted], np.intp)


def _take(rows: Floats, places: NDArray[np.intp]) -> Floats:
    taken = rows[places]
    taken[places < 0] = 0
    return taken
