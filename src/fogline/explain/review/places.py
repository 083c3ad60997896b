"""Places on the map as players name them: a main, a natural, a third base, or a direction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl

from fogline.rules.clock import to_loop

Point = tuple[float, float]

_COMPASS = (
    *("east", "north-east", "north", "north-west"),
    *("west", "south-west", "south", "south-east"),
)
_BASE_WORDS = ("natural", "third base", "fourth base", "fifth base")
_NATURAL_DETOUR = 1.4
_LAST_PROXY_LOOP = to_loop("5:00")  # Until then, a hall on the enemy's side is no base.

# All in cells.
_ON_SITE = 3
_BESIDE_HALL = 6
_INSIDE_BASE = 12
_NEAR_BASE = 20
_INSIDE_MAIN = 22
_NEAR_MAIN = 28
_MIDDLE_OF_MAP = 22


@dataclass(frozen=True)
class _Base:
    owner: int
    word: str
    place: Point
    since_loop: int


@dataclass(frozen=True)
class Geography:
    """Directions are those of the minimap, on which north is up."""

    names: Mapping[int, str]
    starts: Mapping[int, Point]
    bases: list[_Base]
    """Beyond the mains."""

    @classmethod
    def of(cls, players: pl.DataFrame, halls: pl.DataFrame, sites: list[Point]) -> Self:
        """`halls` has the `player`, `x` and `y` of town halls, with a `loop` at which each stood
        there. `sites` are the map's expansions. Without them, the halls alone show the bases."""
        starts = {player: (x, y) for player, x, y in players["player", "start_x", "start_y"].rows()}
        bases = []
        for owner, start in starts.items():
            stood = halls.filter(player=owner).sort("loop")["x", "y", "loop"].rows()
            own = [
                ((x, y), loop)
                for x, y, loop in stood
                if loop >= _LAST_PROXY_LOOP
                or min(starts.values(), key=lambda each: math.dist(each, (x, y))) == start
            ]
            taken = _expansions(start, own, sites)
            words = [*_BASE_WORDS, *["outer base"] * len(taken)]
            bases += [_Base(owner, word, *base) for word, base in zip(words, taken, strict=False)]
        return cls(dict(players["player", "name"].rows()), starts, bases)

    def words(self, point: Point, loop: int, *, subject: int | None = None) -> str:
        """Such as `at Serral's natural`. The bases of the player `subject` are `their` bases."""

        def whose(owner: int) -> str:
            return "their" if owner == subject else f"{self.names[owner]}'s"

        home = min(self.starts, key=lambda player: math.dist(self.starts[player], point))
        from_home = math.dist(self.starts[home], point)
        standing = [base for base in self.bases if base.since_loop <= loop]
        standing.sort(key=lambda each: -each.since_loop)  # A site goes to whoever took it last.
        base = min(standing, key=lambda each: math.dist(each.place, point), default=None)
        from_base = math.dist(base.place, point) if base else math.inf
        if from_home <= _BESIDE_HALL:
            return f"in the middle of {whose(home)} main"
        if from_home <= _INSIDE_MAIN and from_base > _INSIDE_BASE:
            return f"in the {_direction(self.starts[home], point)} of {whose(home)} main"
        if base and from_base <= _NEAR_BASE:
            return (
                f"{'at' if from_base <= _INSIDE_BASE else 'near'} {whose(base.owner)} {base.word}"
            )
        if from_home <= _NEAR_MAIN:
            return f"at the {_direction(self.starts[home], point)} edge of {whose(home)} main"
        (x, y), (other_x, other_y) = self.starts.values()
        middle = (x + other_x) / 2, (y + other_y) / 2
        if math.dist(middle, point) <= _MIDDLE_OF_MAP:
            return "in the middle of the map"
        return f"in the {_direction(middle, point)} of the map, on {whose(home)} side"


def _expansions(
    start: Point, halls: list[tuple[Point, int]], sites: list[Point]
) -> list[tuple[Point, int]]:
    """Each base's place and when it was first taken. The natural comes first, taken or not."""
    outside = [site for site in sites if math.dist(site, start) > _NEAR_BASE]
    taken: list[tuple[Point, int]] = []
    for place, loop in halls:
        if sites:
            found = [site for site in outside if math.dist(place, site) <= _ON_SITE]
        else:
            found = [place] if math.dist(place, start) > _INSIDE_MAIN else []
        if found and all(math.dist(place, other) > _INSIDE_BASE for other, _ in taken):
            taken.append((found[0], loop))
    places = outside or [place for place, _ in taken]
    if not places:
        return []
    # As the crow flies, a third base is often a little nearer than the natural.
    nearest = min(places, key=lambda place: math.dist(place, start))
    reach = _NATURAL_DETOUR * math.dist(nearest, start)
    natural = next((place for place, _ in taken if math.dist(place, start) <= reach), nearest)
    return [(natural, 0), *(base for base in taken if base[0] != natural)]


def _direction(origin: Point, point: Point) -> str:
    turns = math.atan2(point[1] - origin[1], point[0] - origin[0]) / math.tau
    return _COMPASS[round(turns * len(_COMPASS)) % len(_COMPASS)]
