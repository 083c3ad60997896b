"""Telling namesakes apart, by how one's players differ from the other's."""

import re
from collections.abc import Iterator

from fogline.explain.names.marks import MAJORITY, MOST, chosen_instead, habits, share
from fogline.explain.names.words import exact_words, is_choice, plural, short_word, step_words
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Builds


def longer_names(
    name: str, rule: Rule, members: Builds, others: Builds, horizon: float
) -> Iterator[str]:
    """`name` with something that the members have and the others lack, or else the reverse."""
    conditions = [
        *(each for each in reversed(rule) if each.answer),
        *map(Condition, habits(members, others, horizon, MOST)),
        *(each for each in reversed(rule) if not each.answer),
    ]
    for condition in conditions:
        if share(others, condition.question, answer=condition.answer) >= MAJORITY:
            continue
        if not condition.answer:
            yield _with_ending(name, _lack_words(condition.question, members, horizon, name))
        elif (words := exact_words(condition, horizon)).lower() not in name.lower():
            yield _with_ending(name, words)


def _lack_words(question: Question, members: Builds, horizon: float, name: str) -> str:
    """Such as `after Viking`, `later Lair`, `fewer Roaches` or `no Prism`."""
    step = question.steps[0]
    words = step_words(step)
    if step.role == "army" and step.nth > 1:
        return f"fewer {plural(short_word(step.piece))}"
    later = "a little later" if words in name else f"later {words}"
    if share(members, Question(step, horizon)) < MAJORITY:
        return later if words in name else f"no {words}"
    if is_choice(question, horizon):
        rival = chosen_instead(question, members)
        return f"after {step_words(rival)}" if rival else later
    return exact_words(Condition(question, False), horizon) if question.before else later


def _with_ending(name: str, ending: str) -> str:
    piece, *when = re.split(" (before|by) ", ending)
    if when and name.endswith(piece) and not re.search("before|first", name):
        return " ".join([name, *when])
    if ending.startswith("after "):
        return f"{name} {ending}"
    is_bare = not re.search(r"\b(no|first|before|after|later|fewer)\b", ending)
    is_simple = not re.search(",| with ", name)
    return f"{name} with {ending}" if is_bare and is_simple else f"{name}, {ending}"
