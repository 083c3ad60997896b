"""Computing a model's inputs by their names. `input_groups` says what they are.

An input is named after its group and its place in it, as in `seen_in_zone/Zealot/own bases`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.input_groups import GROUPS
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.ramps import Ramp


def input_names(encoding: Encoding, groups: Iterable[str] = GROUPS) -> list[str]:
    """The names of the inputs of `groups`, by default all."""
    return [name for name, _, _ in _inputs_of(encoding, groups)]


class Inputs:
    """Computes the inputs that have the given names. An unknown name is a KeyError."""

    def __init__(self, encoding: Encoding, names: Sequence[str]) -> None:
        groups = dict.fromkeys(name.partition("/")[0] for name in names)
        sources = {name: (column, ramp) for name, column, ramp in _inputs_of(encoding, groups)}
        self._functions = [GROUPS[group].function for group in groups]
        self._columns = np.array([sources[name][0] for name in names], np.intp)
        ramps = np.array([sources[name][1] for name in names], np.float32)
        self._zero_at, one_at, self._most = ramps.T.copy()
        self._slopes = 1 / (one_at - self._zero_at)

    def values(self, known: Knowledge) -> Floats:
        """Shape (observer, input). All ramps are applied at once, which counts in a bot's step."""
        rows = len(known.seconds)
        parts = [function(known).reshape(rows, -1) for function in self._functions]
        values = np.concatenate(parts, axis=1, dtype=np.float32).take(self._columns, axis=1)
        values -= self._zero_at
        values *= self._slopes
        return np.minimum(np.maximum(values, 0, out=values), self._most, out=values)


def _inputs_of(encoding: Encoding, groups: Iterable[str]) -> Iterator[tuple[str, int, Ramp]]:
    """Each input's name, its column among the values of the groups' functions, and its ramp."""
    column = 0
    for name in groups:
        group = GROUPS[name]
        axes = (axis(encoding) if callable(axis) else axis for axis in group.axes)
        for place in product([name], *axes):
            stem = "/".join(map(str, place))
            for label, ramp in group.ramps.items():
                yield f"{stem}/{label}" if label else stem, column, ramp
            column += 1
