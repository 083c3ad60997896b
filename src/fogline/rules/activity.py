"""The buildings whose animation gives away that they are researching or morphing."""

from fogline.rules.pieces import PIECES

_ONLY_RESEARCH = {name for name, piece in PIECES.items() if piece.role in ("tech", "addon")} - {
    "Lair",
    "Hive",
}

RESEARCHED_AT = {
    name: piece.needs[0]
    for name, piece in PIECES.items()
    if piece.kind == "upgrade" and piece.needs[0] in _ONLY_RESEARCH
}
"""The building of each upgrade, unless it also trains units, which looks the same."""

MORPHED_FROM = {
    name: piece.morphs_from
    for name, piece in PIECES.items()
    if piece.kind == "building" and piece.morphs_from and name != "WarpGate"
}
"""Warp Gates are left out, since every Gateway becomes one."""

RESEARCH_BUILDINGS = frozenset(RESEARCHED_AT.values())
SHOWS_WORK = RESEARCH_BUILDINGS.union(MORPHED_FROM.values())
