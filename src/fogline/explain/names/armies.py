"""Naming an army by the known build that it is, or else by its main units."""

from collections.abc import Sequence

from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.words import plural, short_word
from fogline.features.conditions import Rule
from fogline.features.steps import Builds
from fogline.rules.pieces import label_of

_MAIN_UNIT_SHARE, _MOST_UNITS = 0.14, 3
_PRESENT_SHARE = 0.05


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
    if not fitting and len(main) == 1:
        return plural(short_word(main[0]))
    if not fitting:
        return "-".join(map(short_word, main[:_MOST_UNITS])) or "mixed army"
    known = max(fitting, key=lambda known: members.army_share(_units(known)).mean())
    extras = [plural(short_word(unit)) for unit in main if unit not in _units(known)]
    return known.name + (f" with {' and '.join(extras[:2])}" if extras else "")


def told_apart(names: list[str], members: list[Builds], taken: Sequence[str]) -> list[str]:
    """Of namesakes, the commonest keeps the name, and each other adds what it has more of."""
    shares = [_mean_shares(own) for own in members]
    keepers: dict[str, int] = {}
    distinct = dict.fromkeys(range(len(names)), "")
    for place in sorted(distinct, key=lambda place: -len(members[place])):
        name, own = names[place], shares[place]
        keeper = keepers.setdefault(name, place)
        usual = shares[keeper] if keeper != place else dict.fromkeys(own, 0.0)
        units = sorted(own, key=lambda unit: usual[unit] - own[unit])
        choices = [name, *(f"{name}, more {plural(short_word(unit))}" for unit in units)]
        distinct[place] = next(each for each in choices if each not in (*taken, *distinct.values()))
    return list(distinct.values())


def _mean_shares(members: Builds) -> dict[str, float]:
    return {unit: float(own.sum() / max(len(own), 1)) for unit, own in members.army.items()}


def _units(known: KnownBuild) -> list[str]:
    return [unit for each in known.rule if each.answer for unit in each.question.units]
