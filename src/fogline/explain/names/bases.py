"""Saying in an opening's name how many bases it is played on, where that holds."""

import re

from fogline.explain.names.marks import MOST, NEARLY_ALL, share
from fogline.explain.names.words import is_town_hall, lowered
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds

_COUNT_WORDS = {1: "one-base", 2: "two-base", 3: "three-base"}
_BASES_ALONE = {"third base": "three-base macro", "expand": "plain expand"}


def base_words(rule: Rule, members: Builds, horizon: float, *, or_usual: bool) -> str:
    """Such as `two-base`, if the rule forbids another base, and else empty.

    With `or_usual`, it is enough that nearly all members have that many and few have more.
    """
    halls = {step.nth: Question(step, horizon) for step in members.steps if is_town_hall(step)}
    having = {nth: share(members, question) for nth, question in halls.items()}
    bases = max((nth for nth in halls if having[nth] >= NEARLY_ALL), default=1)
    if bases > 2:
        return _COUNT_WORDS[3] if or_usual else ""
    is_forbidden = bases + 1 in halls and Condition(halls[bases + 1], False) in rule
    is_usual = bases == 2 and having.get(3, 0) <= 1 - MOST
    return _COUNT_WORDS[bases] if is_forbidden or (or_usual and is_usual) else ""


def with_bases(name: str, bases: str) -> str:
    """`bases` is as `base_words` gives it. A name says its bases once, and first."""
    if "two-base" in name.lower():
        return re.sub("(?<=.)two-base ", "", f"two-base {name}", flags=re.IGNORECASE)
    if name in _BASES_ALONE:
        return _BASES_ALONE[name]
    if not bases or re.search("base|expand", name):
        return name
    return f"{bases} {lowered(name)}"
