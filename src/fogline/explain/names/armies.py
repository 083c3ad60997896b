"""Naming an army by the known build that it is, or else by its main units."""

from collections.abc import Iterator

from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.words import lowered, plural, short_word
from fogline.features.conditions import Rule
from fogline.features.steps import Builds
from fogline.rules.pieces import label_of

_MAIN_UNIT_SHARE, _MOST_UNITS = 0.14, 3
_LISTED_SHARE, _PRESENT_SHARE = 0.1, 0.08
_ALONE_FROM_SHARE = 0.5
_CLEARLY_MORE, _NEARLY = 0.05, 0.8


def army_name(rule: Rule, members: Builds, lenders: list[KnownBuild]) -> str:
    # A rule of the atlas can speak of units that nobody in these games made.
    rules = [rule, *(known.rule for known in lenders)]
    spoken_of = [unit for each in rules for condition in each for unit in condition.question.units]
    shares = dict.fromkeys(spoken_of, 0.0) | _mean_shares(members)
    asked = [max(each.question.units, key=shares.__getitem__) for each in rule if each.answer]
    ranked = sorted(shares, key=lambda unit: -shares[unit])
    main = [unit for unit in ranked if shares[unit] >= _MAIN_UNIT_SHARE or unit in asked]
    # Roach-Ravager is no name for an army without Ravagers.
    absent = [label_of(unit) for unit in shares if shares[unit] < _PRESENT_SHARE]
    fitting = [known for known in lenders if not any(unit in known.name for unit in absent)]
    covered = {known: float(members.army_share(_units(known)).mean()) for known in fitting}
    # Nor is Mutalisks a name for Roaches with a few of them.
    fitting = [known for known in fitting if covered[known] >= shares[ranked[0]] / 2]
    if not fitting and len(main) == 1 and shares[main[0]] < _ALONE_FROM_SHARE:
        main = [unit for unit in ranked if shares[unit] >= _LISTED_SHARE]
    if not fitting:
        return _listed(main)
    # The one that covers most of the army, unless a more particular one covers nearly as much.
    most = max(covered[known] for known in fitting)
    known = next(known for known in fitting if covered[known] >= _NEARLY * most)
    extras = [plural(short_word(unit)) for unit in main if unit not in _units(known)]
    return known.name + (f" with {' and '.join(extras[:2])}" if extras else "")


def heavier_names(name: str, members: Builds, others: Builds) -> Iterator[str]:
    """Names that say which of their main units the members have more of than the others."""
    own, usual = _mean_shares(members), _mean_shares(others)
    main = sorted((unit for unit in own if own[unit] >= _LISTED_SHARE), key=lambda u: -own[u])
    more = [
        short_word(unit)
        for unit in sorted(main, key=lambda unit: usual[unit] - own[unit])
        if own[unit] > usual[unit] + _CLEARLY_MORE
    ]
    yield from (f"{word}-heavy {lowered(name)}" for word in more if word not in name)
    yield _listed(main)
    yield from (f"{name}, more {plural(word)}" for word in more)


def _listed(units: list[str]) -> str:
    if len(units) == 1:
        return plural(short_word(units[0]))
    return "-".join(map(short_word, units[:_MOST_UNITS])) or "mixed army"


def _mean_shares(members: Builds) -> dict[str, float]:
    return {unit: float(own.sum() / max(len(own), 1)) for unit, own in members.army.items()}


def _units(known: KnownBuild) -> list[str]:
    return [unit for each in known.rule if each.answer for unit in each.question.units]
