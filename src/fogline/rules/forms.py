"""Which piece, if any, each of the tracker's unit names stands for."""

import re
from functools import lru_cache

from fogline.rules.pieces import PIECES

_SUFFIXES = "Flying|Burrowed|Lowered|Sieged|Uprooted|SiegeMode|Phasing|Rich|Overcharged"
_FORM_SUFFIX = re.compile(f"({_SUFFIXES})$")

BASE_FORMS = {
    piece.name + suffix: piece.name
    for piece in PIECES.values()
    if piece.kind != "upgrade"
    for suffix in ("", *_SUFFIXES.split("|"))
} | {
    "LiberatorAG": "Liberator",
    "VikingAssault": "VikingFighter",
    "ThorAP": "Thor",
    "GhostAlternate": "Ghost",
    "GhostNova": "Ghost",
    "SwarmHostBurrowedMP": "SwarmHostMP",
}

COCOONS = (
    *("BanelingCocoon", "RavagerCocoon", "LurkerMPEgg", "BroodLordCocoon", "OverlordCocoon"),
    "TransportOverlordCocoon",
)
BETWEEN_PIECES = frozenset({*COCOONS, "TechLab", "Reactor"})
"""A unit of one of these types is still the piece that it was: a morph may be cancelled, and an
add-on left alone may get its building back."""

_NOT_PIECES = re.compile(
    r"""Larva|Egg|MULE|AutoTurret|PointDefenseDrone|RavenRepairDrone|KD8Charge|Nuke|Interceptor
    |AdeptPhaseShift|DisruptorPhased|OracleStasisTrap|ForceField|ReleaseInterceptorsBeacon
    |InfestorTerran|InfestedTerransEgg|InvisibleTargetDummy|ParasiticBomb(Relay)?Dummy
    |(Beacon|Broodling|Changeling|CreepTumor|LocustMP)\w*|\w*Debris\w*""",
    re.VERBOSE,
)

_COSMETIC_UPGRADES = re.compile("Spray|RewardDance|Skin|GameHeart|GhostAlternate|ColossusTal")

BUILT_BY_DRONE = frozenset(
    piece.name
    for piece in PIECES.values()
    if (piece.race, piece.kind) == ("Zerg", "building")
    and not (piece.morphed or piece.name == "NydusCanal")
)


def piece_of(unit_name: str) -> str | None:
    """The base form of a unit or building, or None if it is no piece."""
    return BASE_FORMS.get(unit_name)


@lru_cache(maxsize=4096)
def is_known(name: str) -> bool:
    """Whether the standard game has this unit or upgrade, be it a piece or not."""
    return bool(
        (piece_of(name) or name) in PIECES
        or name in BETWEEN_PIECES
        or _NOT_PIECES.fullmatch(_FORM_SUFFIX.sub("", name))
        or _COSMETIC_UPGRADES.search(name)
    )
