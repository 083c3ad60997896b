"""Naming a start or an opening by the known builds that it is, and by the steps that mark it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.discovery.strategies.importance import all_needs, importances
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.words import (
    exact_words,
    is_choice,
    is_town_hall,
    lowered,
    plural,
    short_word,
    step_words,
)
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import label_of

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
# Everybody has these, so as a name they say that there is nothing more.
_PLAIN_TECH = {
    "Gateway": "Gateway tech",
    "CyberneticsCore": "Gateway tech",
    "Barracks": "Barracks tech",
    "SpawningPool": "Pool tech",
}
_BASE_COUNTS = {1: "one-base", 2: "two-base"}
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
        _Part(_mark_words(mark, members, horizon_seconds), _usual_second(members, mark.steps[:1]))
        for mark in marks
    ]
    parts = list({part.words: part for part in parts}.values())
    parts = [part for part in parts if not any(_says_more(other, part) for other in parts)]
    name = _in_sequence(sorted(parts[:_MOST_PARTS], key=lambda part: part.seconds))
    name = _with_bases(
        name, rule, members, horizon_seconds, is_plain=len(parts) == 1 and not lenders
    )
    if not (telling or lenders):
        name = ", ".join(filter(None, [name, *_lacks(rule, builds, horizon_seconds)]))
    return name or "other builds"


def instead_words(choice: Question, members: Builds) -> str:
    """For players who did not choose a step first: `after Viking`, or else `no Battlecruiser`."""
    step = choice.steps[0]
    if Question(step, choice.by).ask(members).mean() < 0.5:
        return f"no {step_words(step)}"
    earlier = {rival: Question(rival, None, (step,)).ask(members).mean() for rival in choice.before}
    rival = max(earlier, key=earlier.__getitem__)
    return f"after {step_words(rival) if earlier[rival] >= 0.5 else 'another choice'}"


def _says_more(part: _Part, other: _Part) -> bool:
    return part.words != other.words and other.words.removesuffix(" opening") in part.words


def _with_bases(name: str, rule: Rule, members: Builds, horizon: float, *, is_plain: bool) -> str:
    """A plain name, such as `Robo`, gets the bases that nearly all members have in any case."""
    if "two-base" in name.lower():
        return re.sub("(?<=.)two-base ", "", f"two-base {name}", flags=re.IGNORECASE)
    if name == "third base":
        return "three-base macro"
    if re.search("base|expand", name):
        return name
    halls = {step.nth: step for step in members.steps if is_town_hall(step)}
    having = {nth: Question(hall, horizon).ask(members).mean() for nth, hall in halls.items()}
    most = max((nth for nth, share in having.items() if share >= _NEARLY_ALL), default=1)
    forbidden = [
        nth for nth, hall in halls.items() if Condition(Question(hall, horizon), False) in rule
    ]
    if most + 1 in forbidden and most in _BASE_COUNTS:
        return f"{_BASE_COUNTS[most]} {lowered(name)}".strip()
    if not is_plain or re.match("proxy|early", name):
        return name
    if most == 2 and halls[2].piece != "Hatchery":  # A Zerg on two bases has not set out to expand.
        return f"{name} expand"
    return f"three-base {lowered(name)}" if most > 2 else name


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
    return other.nth == 1 and other.piece in all_needs(step.piece) and other.role != "army"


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


def _mark_words(mark: Question, members: Builds, horizon_seconds: float) -> str:
    step = mark.steps[0]
    words = _PLAIN_TECH.get(step.piece, "") if step == Step(step.piece, role=step.role) else ""
    words = words or step_words(step)
    if mark.before and mark.before[0].role == "worker":
        return f"early {plural(short_word(step.piece))}"
    if mark.before and is_town_hall(third := mark.before[0]) and third.nth == 3:
        natural = Question(replace(third, nth=2), horizon_seconds)
        return (
            f"two-base {words}" if natural.ask(members).mean() >= _NEARLY_ALL else f"fast {words}"
        )
    if mark.before and not is_choice(mark, horizon_seconds):
        return exact_words(Condition(mark), horizon_seconds)
    if step.piece in _MADE_IN_NUMBERS:
        return plural(short_word(step.piece))
    return f"fast {words}" if (mark.by or horizon_seconds) < horizon_seconds else words


def _required(rule: Rule) -> list[Step]:
    return [each.question.step for each in rule if each.answer and each.question.step]


def _usual_second(members: Builds, steps: Sequence[Step]) -> float:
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
