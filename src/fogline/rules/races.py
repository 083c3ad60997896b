"""Races and match-ups."""

import re
from collections.abc import Iterable

from fogline.errors import UsageError

RACES = {"P": "Protoss", "T": "Terran", "Z": "Zerg"}
WORKERS = {"Protoss": "Probe", "Terran": "SCV", "Zerg": "Drone"}
TOWN_HALLS = {"Protoss": "Nexus", "Terran": "CommandCenter", "Zerg": "Hatchery"}
MATCHUPS = ("PvP", "PvT", "PvZ", "TvT", "TvZ", "ZvZ")


def matchup_of(race: str, other_race: str) -> str:
    return "v".join(sorted((race[0], other_race[0])))


def parse_matchup(text: str, others: Iterable[str] = ()) -> str:
    """Accept either order and any letter case: `zvp` is `PvZ`. `others` are a table's own."""
    if named := _among(others, text):
        return named
    if match := re.fullmatch(r"([PTZ])\s*VS?\.?\s*([PTZ])", text.strip().upper()):
        return matchup_of(*match.groups())
    raise UsageError(f"{text!r} is not a match-up. Choose from {', '.join(MATCHUPS)}.")


def parse_side(text: str, others: Iterable[str] = ()) -> str:
    """As `parse_matchup`, but the order is kept: `zvp` is `ZvP`."""
    if named := _among(others, text):
        return named
    matchup = parse_matchup(text)
    return matchup if matchup[0] == text.strip()[0].upper() else matchup[::-1]


def side_words(side: str) -> str:
    """`Zerg against Protoss` for `ZvP`."""
    match = re.fullmatch("([PTZ])v([PTZ])", side)  # A table's groups have names of their own.
    return " against ".join(RACES[initial] for initial in match.groups()) if match else side


def _among(names: Iterable[str], text: str) -> str | None:
    return next((name for name in names if name.casefold() == text.strip().casefold()), None)
