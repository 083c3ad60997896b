"""Races and match-ups."""

import re

from fogline.errors import UsageError

RACES = {"P": "Protoss", "T": "Terran", "Z": "Zerg"}
WORKERS = {"Protoss": "Probe", "Terran": "SCV", "Zerg": "Drone"}
TOWN_HALLS = {"Protoss": "Nexus", "Terran": "CommandCenter", "Zerg": "Hatchery"}
MATCHUPS = ("PvP", "PvT", "PvZ", "TvT", "TvZ", "ZvZ")


def matchup_of(race: str, other_race: str) -> str:
    return "v".join(sorted((race[0], other_race[0])))


def parse_matchup(text: str) -> str:
    """Accept either order and any letter case: `zvp` is `PvZ`."""
    if match := re.fullmatch(r"([PTZ])\s*VS?\.?\s*([PTZ])", text.strip().upper()):
        return matchup_of(*match.groups())
    raise UsageError(f"{text!r} is not a match-up. Choose from {', '.join(MATCHUPS)}.")


def side_words(side: str) -> str:
    """`Zerg against Protoss` for `ZvP`."""
    match = re.fullmatch("([PTZ])v([PTZ])", side)  # A table's groups have names of their own.
    return " against ".join(RACES[initial] for initial in match.groups()) if match else side
