"""A name for each strategy. It claims only what its rule ensures or most of its players do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.armies import army_name, heavier_names
from fogline.explain.names.differences import longer_names
from fogline.explain.names.marks import MAJORITY, MOST, required
from fogline.explain.names.openings import opening_name
from fogline.explain.names.starts import building_order, start_name
from fogline.explain.names.words import capitalised
from fogline.features.conditions import Rule
from fogline.features.steps import Builds

LENDS_FROM = MOST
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
    members = [builds.rows(labels == place) for place in range(len(rules))]

    def plain_name(place: int) -> str:
        rule, own = rules[place], members[place]
        lenders = _played_by(labels == place, matches, LENDS_FROM)
        if chapter == "starts":
            return start_name(rule, builds, own, lenders)
        if chapter == "armies":
            return army_name(rule, own, lenders)
        usual = _played_by(labels == place, matches, MAJORITY)
        return opening_name(rule, builds, own, lenders, usual, horizon_seconds)

    def other_names(name: str, place: int, others: Builds) -> Iterator[str]:
        rule, own = rules[place], members[place]
        if chapter == "armies":
            yield from heavier_names(name, own, others)
            return
        if chapter == "starts" and not any(step.proxy for step in required(rule)):
            yield building_order(own) or name
        yield from longer_names(name, rule, own, others, horizon_seconds)

    # Of namesakes, the commonest keeps the name, and each other adds how it differs from that one.
    names: dict[int, str] = {}
    namesakes: dict[tuple[str, ...], list[Builds]] = defaultdict(list)
    for place in sorted(range(len(rules)), key=lambda place: -len(members[place])):
        name = plain_name(place)
        earlier = namesakes[_words(name)]
        choices = chain(
            [name],
            *(other_names(name, place, others) for others in earlier or [builds]),
            (f"{name}, variant {number}" for number in count(2)),
        )
        used = {_words(each) for each in (*taken, *names.values())}
        names[place] = capitalised(next(each for each in choices if _words(each) not in used))
        earlier.append(members[place])
    return [names[place] for place in range(len(rules))]


def _words(name: str) -> tuple[str, ...]:
    """Names with the same words in another order would be taken for one."""
    return tuple(sorted(name.lower().split()))


def _played_by(members: NDArray[np.bool_], matches: Matches, share: float) -> list[KnownBuild]:
    """The known builds that this share of the members play, the most particular first."""
    fitting = [
        (matched.sum(), place)
        for place, (known, matched) in enumerate(matches)
        if members.any() and matched[members].mean() >= _least_share(known, share)
    ]
    return [matches[place][0] for _, place in sorted(fitting)]


def _least_share(known: KnownBuild, share: float) -> float:
    """To call a build at home a proxy is plainly wrong, where a late Oracle is only loosely so."""
    return _PROXY_LENDS_FROM if any(step.proxy for step in required(known.rule)) else share
