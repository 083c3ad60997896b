"""Naming an opening by the known builds that it is, and by the steps that mark it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.bases import base_words, with_bases
from fogline.explain.names.marks import (
    MAJORITY,
    MOST,
    NEARLY_ALL,
    asked_for,
    beyond,
    earlier_choices,
    habits,
    required,
    share,
)
from fogline.explain.names.words import (
    exact_words,
    is_choice,
    is_town_hall,
    lowered,
    played_as,
    plural,
    short_word,
    step_words,
)
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import PIECES

LEFTOVER = "Other "
"""How the name of players begins who only lack what the others have."""

_MOST_PARTS, _MOST_LENDERS, _FULL_FROM_MARKS = 3, 2, 2
_MADE_IN_NUMBERS = (
    *("Zealot", "Stalker", "Adept", "Marine", "Marauder", "Reaper", "Hellion"),
    *("Zergling", "Baneling", "Roach", "Ravager", "Hydralisk", "Mutalisk"),
)
# Most Terran openings are one, so it is said only where there is little else to say.
_FRAME, _FRAME_BUILDINGS = "1-1-1", ("Factory", "Starport")
_TOGETHER_SECONDS = 25
_MISSED_FROM_SHARE = 0.2


@dataclass(frozen=True)
class _Part:
    words: str
    seconds: float


def opening_name(
    rule: Rule,
    side: Builds,
    members: Builds,
    lenders: list[KnownBuild],
    usual: list[KnownBuild],
    horizon: float,
) -> str:
    """`lenders` are the known builds of most members, and `usual` those of over half."""
    has_frame = any(known.name == _FRAME for known in lenders)
    lenders = [known for known in lenders if known.name != _FRAME][:_MOST_LENDERS]
    marks = asked_for(rule, side)
    for habit in [] if lenders else habits(members, side, horizon, MOST):
        if len(marks) < _FULL_FROM_MARKS and habit.step not in required(rule):
            marks.append(habit)
    if not (marks or lenders or has_frame):
        return _leftover_name(rule, side, members, usual, horizon)

    marks = beyond([*marks, *earlier_choices(rule, members, horizon)], lenders)
    if lenders:
        marks = [mark for mark in marks if mark.steps[0].role != "gas"]
    parts = _parts(marks, lenders, members, horizon)
    is_plain = len(parts) <= 1 and not lenders and not any(mark.steps[0].proxy for mark in marks)
    if has_frame and is_plain:
        name = "".join([_FRAME, *(_after_the_frame(part.words) for part in parts)])
    else:
        name = _in_sequence(sorted(parts[:_MOST_PARTS], key=lambda part: part.seconds))
    # A single word, such as Robo, is no name yet.
    is_lone = is_plain and not has_frame and not any(map(_is_before_workers, marks))
    name = with_bases(name, base_words(rule, members, horizon, or_usual=is_lone))
    for step in (mark.steps[0] for mark in marks if is_lone and mark.steps[0].piece in PIECES):
        if name in (played_as(step), plural(short_word(step.piece))):
            return f"{played_as(step)} opening"
    return name


def _leftover_name(
    rule: Rule, side: Builds, members: Builds, usual: list[KnownBuild], horizon: float
) -> str:
    """Such as `three-base macro, no Lair` or `Other builds, mostly Mine drop`."""
    bases = base_words(rule, members, horizon, or_usual=True)
    name = f"{bases} macro" if bases == "three-base" else f"{LEFTOVER}{bases} builds"
    mostly = [
        *(lowered(known.name) for known in usual),
        *(_mark_words(each, members, horizon) for each in habits(members, side, horizon, MAJORITY)),
    ]
    lacks = [
        exact_words(condition, horizon)
        for condition in reversed(rule)
        if not condition.answer and condition.question.steps[0].role != "base"
        if condition.question == Question(condition.question.step, horizon)
        if share(side, condition.question) >= _MISSED_FROM_SHARE
    ]
    endings = [*(f"mostly {words}" for words in mostly), *lacks]
    return ", ".join([" ".join(name.split()), *endings[:1]])


def _parts(
    marks: list[Question], lenders: list[KnownBuild], members: Builds, horizon: float
) -> list[_Part]:
    """What a name may say, with nothing said twice."""
    parts = [_Part(known.name, _usual_second(members, required(known.rule))) for known in lenders]
    if attackers := [mark.steps[0] for mark in marks if _is_before_workers(mark)]:
        units = "-".join(dict.fromkeys(short_word(step.piece) for step in attackers))
        words = f"{units.replace('Zergling', 'ling')} pressure"
        parts.append(_Part(words, _usual_second(members, attackers)))
    parts += [
        _Part(_mark_words(mark, members, horizon), _usual_second(members, mark.steps[:1]))
        for mark in marks
        if not _is_before_workers(mark)
    ]
    parts = list({part.words: part for part in parts}.values())
    return [part for part in parts if not any(_says_more(other, part) for other in parts)]


def _is_before_workers(mark: Question) -> bool:
    return any(other.role == "worker" for other in mark.before)


def _says_more(part: _Part, other: _Part) -> bool:
    return part.words != other.words and other.words.removesuffix(" opening") in part.words


def _after_the_frame(words: str) -> str:
    if words in _FRAME_BUILDINGS:
        return ""
    return f" into {words}" if words == "bio" else f" with {words}"


def _mark_words(mark: Question, members: Builds, horizon: float) -> str:
    step = mark.steps[0]
    words = played_as(step) if step.nth == 1 and not step.proxy else step_words(step)
    if mark.before and is_town_hall(third := mark.before[0]) and third.nth == 3:
        has_natural = share(members, Question(replace(third, nth=2), horizon)) >= NEARLY_ALL
        return f"two-base {words}" if has_natural else f"fast {words}"
    if mark.before and not is_choice(mark, horizon):
        return exact_words(Condition(mark), horizon)
    if step.piece in _MADE_IN_NUMBERS:
        return plural(short_word(step.piece))
    return f"fast {words}" if (mark.by or horizon) < horizon else words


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
