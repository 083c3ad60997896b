"""Conditions on a build. Known builds and discovered strategies are both lists of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fogline.features.steps import Builds, Step
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of


@dataclass(frozen=True)
class Question:
    """One of three: was a step ordered in time, was it ordered first, or how much of the army?"""

    step: Step | None = None
    by: float | None = None
    """The second by which `step` must be ordered."""
    before: tuple[Step, ...] = ()
    """Steps that must come after `step`, or never."""
    units: tuple[str, ...] = ()
    over: float = 0.0
    """The share of the army's supply that `units` must exceed together."""

    def ask(self, builds: Builds) -> NDArray[np.bool_]:
        """Each player's answer."""
        if self.step is None:
            return builds.army_share(self.units) > self.over
        seconds = builds.seconds_of(self.step)
        yes = np.isfinite(seconds) & (seconds <= (math.inf if self.by is None else self.by))
        for other in self.before:
            yes &= seconds < builds.seconds_of(other)
        return yes

    def __str__(self) -> str:
        if self.step is None:
            return f"{' and '.join(map(label_of, self.units))} over {self.over:.0%}"
        if self.before:
            return f"{self.step} before {' or '.join(map(str, self.before))}"
        return f"{self.step} by {clock(self.by or 0)}"

    @property
    def steps(self) -> tuple[Step, ...]:
        return () if self.step is None else (self.step, *self.before)


@dataclass(frozen=True)
class Condition:
    question: Question
    answer: bool = True

    def __str__(self) -> str:
        if self.answer:
            return str(self.question)
        if self.question.step is None:
            return str(self.question).replace(" over ", " under ")
        return f"no {self.question}"


Rule = tuple[Condition, ...]


def meets(builds: Builds, rule: Rule) -> NDArray[np.bool_]:
    """Which players meet all of the conditions."""
    met = np.ones(len(builds), bool)
    for condition in rule:
        met &= condition.question.ask(builds) == condition.answer
    return met


def first_met(builds: Builds, rules: Sequence[Rule]) -> NDArray[np.intp]:
    """For each player, the place of the first rule that they meet, or -1."""
    places = np.full(len(builds), -1)
    # The rules are the leaves of one tree, so most of their conditions recur.
    who_meets = cache(lambda condition: meets(builds, (condition,)))
    for place, rule in reversed(list(enumerate(rules))):
        met = np.ones(len(builds), bool)
        for condition in rule:
            met &= who_meets(condition)
        places[met] = place
    return places
