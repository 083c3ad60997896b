"""A number as several inputs from 0 to 1, each of which covers one stretch of its range.

A small network can then treat each stretch differently. `Ramps` are keyed by the last part of
their inputs' names.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple


class Ramp(NamedTuple):
    """A straight line through these two values, cut off at 0 and at `most`."""

    zero_at: float
    one_at: float
    most: float = 1.0


Ramps = dict[str, Ramp]

_NEVER = 1e6

AS_IT_IS: Ramps = {"": Ramp(0, 1, math.inf)}
IS_ANY: Ramps = {"": Ramp(0, 1)}
"""For a count."""
HAS_HAPPENED: Ramps = {"": Ramp(2 * _NEVER, _NEVER)}
"""For a time, which is infinite if it has not."""


def at_least(numbers: Iterable[int]) -> Ramps:
    """For a whole number."""
    return {str(number): Ramp(number - 1, number) for number in numbers}


def rising_to(edges: Iterable[int]) -> Ramps:
    """Each rises from one edge to the next, which it is named after."""
    return {str(high): Ramp(low, high) for low, high in pairwise(edges)}


def falling_to(edges: Iterable[int]) -> Ramps:
    """Each falls from one edge to the next, which it is named after."""
    return {str(high): Ramp(high, low) for low, high in pairwise(edges)}


def over(limits: Iterable[int], span: float) -> Ramps:
    """Each is 0 up to its limit, and 1 from `span` above it."""
    return {str(limit): Ramp(limit, limit + span) for limit in limits}


def under(limits: Iterable[int], span: float) -> Ramps:
    """Each is 0 down to its limit, and 1 from `span` below it."""
    return {str(limit): Ramp(limit, limit - span) for limit in limits}
