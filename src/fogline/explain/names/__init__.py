"""A name for each strategy. It claims only what its rule ensures or most of its players do."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.armies import army_name, told_apart
from fogline.explain.names.builds import build_name, instead_words
from fogline.explain.names.words import capitalised, exact_words, is_choice
from fogline.features.conditions import Condition, Rule
from fogline.features.steps import Builds

LENDS_FROM = 0.75
"""The share of a strategy's players who must match a known build for it to lend its name."""

_PROXY_LENDS_FROM = 0.98

Matches = Sequence[tuple[KnownBuild, NDArray[np.bool_]]]
"""Known builds, each with the players who match it."""


def name_strategies(
    rules: Sequence[Rule],
    labels: NDArray[np.intp],
    builds: Builds,
    matches: Matches,
    chapter: Chapter,
    horizon_seconds: float,
    taken: Sequence[str] = (),
) -> list[str]:
    """Distinct names such as `Oracle into Blink Stalkers`, none of which is in `taken`."""
    members = [labels == place for place in range(len(rules))]

    lenders = [_lenders(rows, matches) for rows in members]
    if chapter == "armies":
        armies = [builds.rows(rows) for rows in members]
        names = [capitalised(army_name(*each)) for each in zip(rules, armies, lenders, strict=True)]
        return told_apart(names, armies, taken)

    def words(place: int, condition: Condition) -> str:
        if is_choice(condition.question, horizon_seconds) and not condition.answer:
            return instead_words(condition.question, builds.rows(members[place]))
        return exact_words(condition, horizon_seconds)

    names = [
        capitalised(build_name(rule, builds, rows, known, chapter, horizon_seconds))
        for rule, rows, known in zip(rules, members, lenders, strict=True)
    ]
    for place, rule in enumerate(rules):
        while names[place] in taken:
            names[place] += f", {words(place, rule[-1])}"
    while twins := next((same for same in _namesakes(names) if len(same) > 1), None):
        # Where their rules part, those that say yes add that. If it is no news, the others do.
        turns = enumerate(zip(*(rules[place] for place in twins), strict=False))
        fork = next((depth for depth, turn in turns if len(set(turn)) > 1), -1)
        endings = {place: words(place, rules[place][fork]) for place in twins}
        yes = [place for place in twins if rules[place][fork].answer]
        news = [
            place
            for place in yes
            if endings[place].removesuffix(" first").lower() not in names[place].lower()
        ]
        for place in news or [place for place in twins if place not in yes] or twins[1:]:
            names[place] = _with_ending(names[place], endings[place])
    return names


def _with_ending(name: str, ending: str) -> str:
    piece, before, base = ending.partition(" before ")
    if before and piece.split()[0] in name and not re.search("before|first", name):
        return f"{name} before {base}"
    if ending.startswith("after "):
        return f"{name} {ending}"
    is_bare = not re.search(r"\b(no|first|before|after)\b", ending)
    is_simple = not re.search(",| with ", name)
    return f"{name} with {ending}" if is_bare and is_simple else f"{name}, {ending}"


def _namesakes(names: list[str]) -> list[list[int]]:
    """For each name, the places of those that have the same words in any order."""
    words = [sorted(name.lower().split()) for name in names]
    return [[place for place, other in enumerate(words) if other == own] for own in words]


def _lenders(members: NDArray[np.bool_], matches: Matches) -> list[KnownBuild]:
    """The known builds that most of the members play, the most particular first."""
    fitting = [
        (matched.sum(), place)
        for place, (known, matched) in enumerate(matches)
        if members.any() and matched[members].mean() >= _lends_from(known)
    ]
    return [matches[place][0] for _, place in sorted(fitting)]


def _lends_from(known: KnownBuild) -> float:
    """To call a build at home a proxy is plainly wrong, where a late Oracle is only loosely so."""
    required = (each.question.step for each in known.rule if each.answer)
    return _PROXY_LENDS_FROM if any(step and step.proxy for step in required) else LENDS_FROM
