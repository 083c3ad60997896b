"""Naming a start or an opening by the known builds that it is, and by the steps that mark it."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.discovery.strategies.importance import importances
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.words import (
    exact_words,
    is_choice,
    is_town_hall,
    lowered,
    plural,
    step_words,
)
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import PIECES, label_of

_MOST_PARTS = 3
_MADE_IN_NUMBERS = (
    "Zealot",
    "Stalker",
    "Adept",
    "Marine",
    "Marauder",
    "Zergling",
    "Baneling",
    "Roach",
    "Ravager",
)
_TOGETHER_SECONDS = 25
# What this share of a side does says nothing about one of its strategies.
_ROUTINE_SHARE = 0.62
_MISSED_FROM_SHARE = 0.2
_NEARLY_ALL, _LEAST_IMPORTANCE = 0.9, 0.5


@dataclass(frozen=True)
class _Part:
    words: str
    seconds: float


def build_name(
    rule: Rule,
    builds: Builds,
    is_member: NDArray[np.bool_],
    lenders: list[KnownBuild],
    chapter: Chapter,
    horizon_seconds: float,
) -> str:
    """`builds` are the whole side's, and `lenders` the known builds that most members play."""
    members, lenders = builds.rows(is_member), lenders[: 1 if chapter == "starts" else 2]
    asked = [condition.question for condition in rule if condition.answer]
    telling = [question for question in asked if question.ask(builds).mean() < _ROUTINE_SHARE]
    if chapter == "starts":
        return _start_name(_beyond(telling if lenders else telling or asked, lenders), lenders)
    if not (telling or lenders):
        telling = _habits(builds, members, horizon_seconds)
    marks = _beyond(telling or ([] if lenders else asked[-1:]), lenders)
    parts = [_Part(known.name, _usual_second(members, _required(known.rule))) for known in lenders]
    parts += [
        _Part(_mark_words(mark, horizon_seconds), _usual_second(members, [mark.steps[0]]))
        for mark in marks
    ]
    parts = [part for part in parts if not any(_says_more(other, part) for other in parts)]
    name = _in_sequence(sorted(parts[:_MOST_PARTS], key=lambda part: part.seconds))
    if not re.search("base|expand", name):
        name = _with_bases(
            name, rule, members, horizon_seconds, is_plain=len(parts) == 1 and not lenders
        )
    elif name.endswith("expand") and _bases(rule, members, horizon_seconds) == "two-base":
        name = "two-base"
    if not (telling or lenders):
        name = ", ".join(filter(None, [name, *_lacks(rule, builds, horizon_seconds)]))
    return name or "other builds"


def _says_more(part: _Part, other: _Part) -> bool:
    return part.words != other.words and other.words.removesuffix(" opening") in part.words


def _with_bases(name: str, rule: Rule, members: Builds, horizon: float, *, is_plain: bool) -> str:
    """A plain name, such as `Robo`, also gets the bases that the rule requires."""
    if bases := _bases(rule, members, horizon):
        return f"{bases} {lowered(name)}".strip()
    halls = [step.nth for step in _required(rule) if step.piece in PIECES and is_town_hall(step)]
    if is_plain and halls:
        return f"{name} expand" if max(halls) == 2 else f"three-base {lowered(name)}"
    return name


def _start_name(marks: list[Question], lenders: list[KnownBuild]) -> str:
    words = [known.name for known in lenders]
    for mark in marks[-2:]:
        is_order = bool(mark.before)
        words.append(exact_words(Condition(mark), 0) if is_order else step_words(mark.steps[0]))
    return ", ".join(words) or "other starts"


def _beyond(marks: list[Question], lenders: list[KnownBuild]) -> list[Question]:
    """The marks that neither the known builds nor the other marks say already, one for a step."""
    named = [step for known in lenders for step in _required(known.rule)]
    by_step = {mark.steps[0]: mark for mark in marks}
    return [
        mark
        for step, mark in by_step.items()
        if step not in named
        and not any(_implies(other, step) for other in [*named, *by_step])
        and not any(step.nth == 1 and label_of(step.piece) in known.name for known in lenders)
    ]


def _implies(step: Step, other: Step) -> bool:
    """Blink says that there is a Twilight Council, and a third Gateway that there are two."""
    if other.proxy:
        return False
    if step.piece == other.piece:
        return step.nth > other.nth or step.proxy
    return other.nth == 1 and other.piece in _all_needs(step.piece) and other.role != "army"


@cache
def _all_needs(piece: str) -> frozenset[str]:
    needs = PIECES[piece].needs if piece in PIECES else ()
    return frozenset(needs).union(*map(_all_needs, needs))


def _habits(builds: Builds, members: Builds, horizon_seconds: float) -> list[Question]:
    """For a rule that mostly forbids: the weightiest uncommon step that nearly all members take."""
    weights = importances(builds)
    for step in sorted(weights, key=lambda step: -weights[step]):
        question = Question(step, horizon_seconds)
        is_telling = weights[step] >= _LEAST_IMPORTANCE and step.role != "worker"
        is_uncommon = question.ask(builds).mean() < _ROUTINE_SHARE
        if is_telling and is_uncommon and question.ask(members).sum() > _NEARLY_ALL * len(members):
            return [question]
    return []


def _lacks(rule: Rule, builds: Builds, horizon_seconds: float) -> list[str]:
    """The last thing that the rule forbids outright and that many others have, but for a base."""
    forbidden = [
        exact_words(condition, horizon_seconds)
        for condition in rule
        if not condition.answer and condition.question.steps[0].role != "base"
        if condition.question == Question(condition.question.step, horizon_seconds)
        if condition.question.ask(builds).mean() >= _MISSED_FROM_SHARE
    ]
    return forbidden[-1:]


def _mark_words(mark: Question, horizon_seconds: float) -> str:
    step = mark.steps[0]
    words = step_words(step)
    if mark.before and not is_choice(mark, horizon_seconds):
        return exact_words(Condition(mark), horizon_seconds)
    if step.piece in _MADE_IN_NUMBERS and step.nth == 1:
        return plural(words)
    return f"fast {words}" if (mark.by or horizon_seconds) < horizon_seconds else words


def _required(rule: Rule) -> list[Step]:
    return [each.question.step for each in rule if each.answer and each.question.step]


def _usual_second(members: Builds, steps: list[Step]) -> float:
    """When the last of the steps usually comes. A rule's counts may be finer than the builds'."""
    taken = (times[np.isfinite(times)] for times in map(members.seconds_of, steps))
    return max((float(np.median(times)) for times in taken if len(times)), default=np.inf)


def _in_sequence(parts: list[_Part]) -> str:
    if len(parts) < 2:
        return "".join(part.words for part in parts)
    name = parts[0].words.removesuffix(" opening")
    for earlier, part in pairwise(parts):
        link = "with" if part.seconds < earlier.seconds + _TOGETHER_SECONDS else "into"
        link = "and" if f" {link} " in name else link
        name += f" {link} {lowered(part.words.removesuffix(' opening'))}"
    return name


def _bases(rule: Rule, members: Builds, horizon_seconds: float) -> str:
    """`one-base` or `two-base`, if the rule forbids the next base."""
    forbidden = {
        step.nth: step
        for each in rule
        if (step := each.question.steps[0]).piece in PIECES and is_town_hall(step)
        if each == Condition(Question(step, horizon_seconds), answer=False)
    }
    if 2 in forbidden:
        return "one-base"
    if 3 in forbidden:
        natural = Question(Step(forbidden[3].piece, 2, role="base"), horizon_seconds)
        return "two-base" if natural.ask(members).sum() > _NEARLY_ALL * len(members) else ""
    return ""
