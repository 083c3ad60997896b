"""One version's facts about pieces, as an array for the kernels."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.forms import BUILT_BY_DRONE
from fogline.rules.patches import LAST_MEASURED_BUILD, catalogue_in
from fogline.rules.pieces import PIECE_CODES, Piece

ARMY, ECONOMY, TECHNOLOGY, RESEARCH = range(4)
"""The accounts in which the game's statistics book a piece. They leave research out."""

_COLUMNS = (
    *("loops", "minerals", "gas", "account"),
    *("is_boostable", "is_trained", "maker", "after", "is_new"),
)
FACT = np.dtype([(column, np.int64) for column in _COLUMNS])
"""`maker` is the code of the piece that makes it, and `after` that of an upgrade's level before.

`is_new` says that the build is newer than those on which the figures were measured.
"""

_ECONOMY_ROLES = ("worker", "supply", "base", "gas")
_DRONE_MINERALS = 50


@cache
def facts_in(base_build: int) -> NDArray[np.void]:
    """FACT records by piece code."""
    is_new = base_build > LAST_MEASURED_BUILD
    return np.array([(*_fact(piece), is_new) for piece in catalogue_in(base_build).values()], FACT)


def _fact(piece: Piece) -> tuple[int, ...]:
    level = piece.name[-1]
    level_before = piece.name[:-1] + str(int(level) - 1) if level.isdigit() else ""
    return (
        piece.loops,
        piece.minerals + (_DRONE_MINERALS if piece.name in BUILT_BY_DRONE else 0),
        piece.gas,
        _account(piece),
        piece.race == "Protoss",
        piece.kind == "unit" and piece.morphs_from is None,
        PIECE_CODES[piece.needs[0]] if piece.needs else ABSENT,
        PIECE_CODES.get(level_before, ABSENT),
    )


def _account(piece: Piece) -> int:
    if piece.kind == "upgrade":
        return RESEARCH
    if piece.role in _ECONOMY_ROLES:
        return ECONOMY
    return ARMY if piece.kind == "unit" else TECHNOLOGY
