"""Naming a start by the known build that it is, or else by the order of its first buildings."""

from collections.abc import Sequence

import numpy as np

from fogline.discovery.strategies.starts import START_SECONDS, is_home_building
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.marks import asked_for, beyond
from fogline.explain.names.words import short_word, step_words
from fogline.features.conditions import Question, Rule
from fogline.features.steps import Builds, Step

_ORDER_WORDS = {"Gateway": "Gate", "CommandCenter": "CC", "Hatchery": "Hatch"}
_BUILDINGS_NAMED = 4


def start_name(rule: Rule, side: Builds, members: Builds, lenders: list[KnownBuild]) -> str:
    """`lenders` are the known builds that most members play, the most particular first."""
    lenders = lenders[:1]
    marks = beyond(asked_for(rule, side), lenders)
    proxies = [step_words(mark.steps[0]) for mark in marks if mark.steps[0].proxy]
    if not (lenders or proxies):
        return building_order(members, [mark.steps[0] for mark in marks]) or "other starts"
    words = [*(known.name for known in lenders), *proxies]
    if marks and not proxies:
        words.append(_mark_words(marks[-1]))
    return ", ".join(words)


def building_order(members: Builds, marked: Sequence[Step] = ()) -> str:
    """Such as `Hatch-gas-Pool`, by the second at which half of the members have each building.

    It runs on as far as the `marked` steps.
    """
    usual = sorted(
        (float(np.median(members.seconds_of(step))), step)
        for step in (members.steps if len(members) else ())
        if is_home_building(step)
    )
    steps = [step for seconds, step in usual if 0 < seconds <= START_SECONDS]
    length = max([_BUILDINGS_NAMED, *(steps.index(step) + 1 for step in marked if step in steps)])
    return "-".join(_ORDER_WORDS.get(s.piece) or short_word(s.piece) for s in steps[:length])


def _mark_words(mark: Question) -> str:
    if not mark.before:
        return f"early {step_words(mark.steps[0])}"
    return f"{step_words(mark.steps[0])} before {step_words(mark.before[0])}"
