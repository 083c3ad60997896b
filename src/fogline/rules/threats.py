"""The pieces that a player must prepare for, and what to do about each."""

import math
from typing import NamedTuple

ATTACK = "attack"
"""Stands among the names of pieces for an attack with any of them."""


class Threat(NamedTuple):
    label: str
    advice: str
    sign: str | None
    """The building that gives it away."""
    until_seconds: float = math.inf
    """Later than this it is an ordinary part of the game."""


_DETECTION, _ANTI_AIR = "get detection", "get anti-air"
_GUARD_WORKERS = "guard your mineral lines against air"

THREATS = {
    "PhotonCannon": Threat("A cannon rush", "search around your bases", "Forge", 150),
    "DarkTemplar": Threat("Dark Templar", _DETECTION, "DarkShrine"),
    "Oracle": Threat("An Oracle", _GUARD_WORKERS, "Stargate", 420),
    "VoidRay": Threat("Void Rays", _ANTI_AIR, "Stargate", 480),
    "Tempest": Threat("Tempests", _ANTI_AIR, "FleetBeacon"),
    "Carrier": Threat("Carriers", _ANTI_AIR, "FleetBeacon"),
    "WarpPrism": Threat("A Warp Prism", "watch for a drop", "RoboticsFacility", 330),
    "Colossus": Threat("Colossi", "do not rely on light units", "RoboticsBay"),
    "Disruptor": Threat("Disruptors", "keep your army spread", "RoboticsBay"),
    "AdeptPiercingAttack": Threat("Glaive Adepts", "close your wall", "TwilightCouncil", 360),
    "Banshee": Threat("Banshees", "get detection and anti-air", "StarportTechLab"),
    "Battlecruiser": Threat("Battlecruisers", _ANTI_AIR, "FusionCore"),
    "WidowMine": Threat("Widow Mines", "watch for a drop, with detection", "Factory", 330),
    "Liberator": Threat("A Liberator", _GUARD_WORKERS, "Starport", 420),
    "HellionTank": Threat("Hellbats", "do not rely on light melee units", "Armory", 420),
    "Baneling": Threat("Early Banelings", "thicken your defence", "BanelingNest", 240),
    "Roach": Threat("Early Roaches", "make units now", "RoachWarren", 240),
    "Mutalisk": Threat("Mutalisks", _GUARD_WORKERS, "Spire"),
    "NydusNetwork": Threat("A Nydus", "get vision of your whole main", "NydusNetwork"),
    "LurkerMP": Threat("Lurkers", _DETECTION, "LurkerDenMP"),
    "BroodLord": Threat("Brood Lords", _ANTI_AIR, "GreaterSpire"),
    "Ultralisk": Threat("Ultralisks", "get units that beat armour", "UltraliskCavern"),
    ATTACK: Threat("An attack", "bring your army home", None, 480),
}
