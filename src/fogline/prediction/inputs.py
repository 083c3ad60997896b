"""Computing a model's inputs by their names. `input_groups` says what they are.

An input is named after its group and its place in it, as in `seen_in_zone/Zealot/own bases`.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.input_groups import GROUPS
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.ramps import Ramp


def input_names(encoding: Encoding, groups: Iterable[str] = GROUPS) -> list[str]:
    """The names of the inputs of `groups`, by default all."""
    return [name for group in groups for name in _inputs_of(encoding, group)]


class Inputs:
    """Computes the inputs that have the given names. An unknown name is a KeyError."""

    def __init__(self, encoding: Encoding, names: Sequence[str]) -> None:
        groups = dict.fromkeys(name.partition("/")[0] for name in names)
        sources: dict[str, tuple[int, Ramp]] = {}
        start = 0
        for group in groups:
            own = _inputs_of(encoding, group)
            sources |= {name: (start + column, ramp) for name, (column, ramp) in own.items()}
            start += len(own) // len(GROUPS[group].ramps)
        self._functions = [GROUPS[group].function for group in groups]
        self._columns = np.array([sources[name][0] for name in names], np.intp)
        ramps = np.array([sources[name][1] for name in names], np.float32)
        self._zero_at, one_at, self._most = ramps.T.copy()
        self._slopes = 1 / (one_at - self._zero_at)

    def values(self, known: Knowledge) -> Floats:
        """Shape (observer, input). All ramps are applied at once, which counts in a bot's step."""
        rows, parts = len(known.seconds), [function(known) for function in self._functions]
        if rows == 1:  # Joining them flat saves a bot a reshape for each.
            joined = np.concatenate(parts, axis=None, dtype=np.float32)[None]
        else:
            joined = np.hstack([part.reshape(rows, -1) for part in parts], dtype=np.float32)
        values = joined.take(self._columns, axis=1)
        values -= self._zero_at
        values *= self._slopes
        return np.minimum(np.maximum(values, 0, out=values), self._most, out=values)


@cache
def _inputs_of(encoding: Encoding, name: str) -> dict[str, tuple[int, Ramp]]:
    """For each input of a group: its column among the values of the function, and its ramp."""
    group = GROUPS[name]
    axes = (axis(encoding) if callable(axis) else map(str, axis) for axis in group.axes)
    return {
        "/".join((*place, label) if label else place): (column, ramp)
        for column, place in enumerate(product([name], *axes))
        for label, ramp in group.ramps.items()
    }
