"""The conventions by which a predictor turns a game into numbers.

A model file keeps the ones that it was trained with, so a later change to the catalogue of
pieces does not change its answers.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.rules.eras import MAIN_ERA
from fogline.rules.pieces import HALLUCINATED, PIECES
from fogline.rules.races import TOWN_HALLS

LAST_SECONDS = 900
"""After this moment the answers no longer change."""

_DELAY_SECONDS = {"8-worker": 30.0, "6-worker": 40.0}
# The delay builds up during the first minutes, in which the clock of an era with fewer starting
# workers runs this much slower: a Gateway at 0:55 with 8 workers is one at 0:40 with 12.
_EARLY_PACE = 0.74

TOTALS = ("gas", "value", "army gas", "army value", "production", "tech", "defence")
"""What the enemy's pieces add up to: their costs, and the buildings of three roles."""

_Seconds = TypeVar("_Seconds", float, NDArray[Any])


def delay_of(era: str) -> float:
    """How many seconds the builds of an era run behind those of the 12-worker era."""
    return _DELAY_SECONDS.get(era, 0.0)


def undelayed(seconds: _Seconds, delay_seconds: Any) -> Any:
    """The moments of a 12-worker game that match `seconds` of a delayed one."""
    return np.maximum(seconds - delay_seconds, _EARLY_PACE * seconds)


@dataclass(frozen=True, repr=False)
class Encoding:
    own: tuple[str, ...]
    """The observer's pieces. Records refer to a piece by its place here or in `enemy`."""
    enemy: tuple[str, ...]
    """The enemy's units and buildings."""
    build_seconds: tuple[int, ...]
    """For each of `enemy`."""
    delay_seconds: float | None = 0.0
    """Of the game's era. None for a predictor that treats all eras alike."""
    time_scale_seconds: float = 330.0
    """Times become inputs as shares of this."""
    is_told_start: bool = False
    """Whether the enemy's start is used even before the observer has found it."""
    minerals: tuple[int, ...] = ()
    gas: tuple[int, ...] = ()
    """What each of `enemy` costs. They are empty for a model that has no input about money."""

    @classmethod
    def of(cls, race: str, enemy_race: str, era: str = MAIN_ERA) -> Self:
        own = [name for name, piece in PIECES.items() if piece.race == race]
        enemy = [p for p in PIECES.values() if p.race == enemy_race and p.kind != "upgrade"]
        return cls(
            own=tuple(own),
            enemy=tuple(piece.name for piece in enemy),
            build_seconds=tuple(piece.seconds for piece in enemy),
            delay_seconds=delay_of(era),
            minerals=tuple(piece.minerals for piece in enemy),
            gas=tuple(piece.gas for piece in enemy),
        )

    def __repr__(self) -> str:
        return f"Encoding({len(self.own)} own pieces, {len(self.enemy)} enemy pieces)"

    def model_seconds(self, seconds: _Seconds) -> Any:
        """The game's clock as the predictor's, which is that of the 12-worker era."""
        return undelayed(seconds, self.delay_seconds) if self.delay_seconds else seconds

    def game_seconds(self, seconds: _Seconds) -> Any:
        """The inverse of `model_seconds`."""
        return np.minimum(seconds + (self.delay_seconds or 0.0), seconds / _EARLY_PACE)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each enemy piece's place in `enemy`."""
        return {name: place for place, name in enumerate(self.enemy)}

    @cached_property
    def own_places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.own)}

    @cached_property
    def is_building(self) -> NDArray[np.bool_]:
        return np.array([PIECES[name].kind == "building" for name in self.enemy])

    @cached_property
    def buildings(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.is_building)

    def with_role(self, *roles: str) -> NDArray[np.intp]:
        """The places of the enemy pieces that have one of `roles`."""
        return np.flatnonzero([PIECES[name].role in roles for name in self.enemy])

    @cached_property
    def army(self) -> NDArray[np.intp]:
        return self.with_role("army")

    @cached_property
    def geyser(self) -> int:
        """The place of the building that mines gas."""
        return int(self.with_role("gas")[0])

    @cached_property
    def tech(self) -> NDArray[np.intp]:
        """The places of the tech buildings. Gateways are left out, since they become Warp Gates."""
        roles = {name: PIECES[name].role for name in self.enemy} | {"Gateway": "", "WarpGate": ""}
        return np.flatnonzero([roles[name] in ("tech", "production") for name in self.enemy])

    @cached_property
    def unfinished_seconds(self) -> Floats:
        """How long each piece stands unfinished. A trained unit or a morph appears finished."""
        is_placed = self.is_building & [not PIECES[name].morphed for name in self.enemy]
        return np.where(is_placed, self.build_seconds, 0).astype(np.float32)

    @cached_property
    def head_starts(self) -> Floats:
        """Shape (piece, need): at least how much earlier a need was begun than the piece.

        It is 0 for the piece itself, and minus infinity for what it does not need.
        """
        unfinished = self.unfinished_seconds
        # Chrono Boost and older patches make training quicker, so only half of it is counted on.
        training = (np.array(self.build_seconds) - unfinished) / 2
        leads = np.where(np.eye(len(self.enemy)), 0, -np.inf)
        for place, name in enumerate(self.enemy):
            needs = [self.places[need] for need in PIECES[name].needs if need in self.places]
            leads[place, needs] = unfinished[needs] + training[place]
        for middle in range(len(leads)):
            leads = np.maximum(leads, leads[:, middle, None] + leads[middle])
        return leads.astype(np.float32)

    @cached_property
    def base_head_starts(self) -> Floats:
        """At least how long before each base its town hall was begun. Minus infinity for others."""
        town_hall = self.places[TOWN_HALLS[PIECES[self.enemy[0]].race]]
        leads, bases = np.full(len(self.enemy), -np.inf, np.float32), self.with_role("base")
        leads[bases] = self.head_starts[bases, town_hall]
        return leads

    @cached_property
    def unless_rivals(self) -> Floats:
        """Shape (piece, piece): 0 for two choices that one building opens, and else infinite."""
        kinds = [(PIECES[name].kind, PIECES[name].needs[:1]) for name in self.enemy]
        is_choice = [PIECES[name].role in ("army", "tech", "production") for name in self.enemy]
        are_rivals = np.array([[own == other for other in kinds] for own in kinds])
        return np.where(are_rivals & np.outer(is_choice, is_choice), 0, np.inf).astype(np.float32)

    @cached_property
    def amounts(self) -> Floats:
        """Shape (piece, total): what one adds to each of `TOTALS`."""
        roles = np.array([PIECES[name].role for name in self.enemy])
        costs = [np.array(self.gas), np.add(self.minerals, self.gas)]
        of_army = [cost * (roles == "army") for cost in costs]
        buildings = [roles == role for role in ("production", "tech", "defence")]
        return np.column_stack([*costs, *of_army, *buildings]).astype(np.float32)

    @cached_property
    def proofs(self) -> Floats:
        """Shape (piece, need): 1 where seeing the piece proves that the need, or it, was made."""
        is_real = np.array([[name not in HALLUCINATED] for name in self.enemy])
        return (np.isfinite(self.head_starts) & is_real).astype(np.float32)

    @cached_property
    def keeps_its_form(self) -> NDArray[np.bool_]:
        """False for a building that may have morphed since it was made, such as a Lair."""
        morphing = {PIECES[name].needs[0] for name in self.enemy if PIECES[name].morphed}
        return np.array([name not in morphing for name in self.enemy])
