"""Places on the map as players name them: a main, a natural, a third base, or a direction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl

from fogline.rules.races import TOWN_HALLS

Point = tuple[float, float]

_COMPASS = (
    *("east", "north-east", "north", "north-west"),
    *("west", "south-west", "south", "south-east"),
)
_BASE_WORDS = ("main", "natural", "third base", "fourth base", "fifth base")

# All in cells.
_BESIDE_HALL = 6
_INSIDE_BASE = 12
_NEAR_BASE = 18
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
    def of(cls, players: pl.DataFrame, pieces: pl.DataFrame, sites: list[Point]) -> Self:
        """`sites` are the map's expansions. Without them, the town halls that were built say
        where the bases are, and one that was built in the main and flown out is not known."""
        starts = {player: (x, y) for player, x, y in players["player", "start_x", "start_y"].rows()}
        halls = pieces.filter(pl.col("piece").is_in(list(TOWN_HALLS.values())))
        bases = []
        for owner, start in starts.items():
            built = halls.filter(player=owner).sort("start_loop")["x", "y", "start_loop"].rows()
            taken = _expansions(start, [((x, y), loop) for x, y, loop in built], sites)
            taken = [
                (place, loop)
                for place, loop in taken
                if min(starts.values(), key=lambda each: math.dist(each, place)) == start
            ]
            words = [*_BASE_WORDS[1:], *["outer base"] * len(taken)]
            bases += [_Base(owner, word, *base) for word, base in zip(words, taken, strict=False)]
        return cls(dict(players["player", "name"].rows()), starts, bases)

    def words(self, point: Point, loop: int, *, subject: int | None = None) -> str:
        """Such as `at Serral's natural`. The bases of the player `subject` are `their` bases."""

        def whose(owner: int) -> str:
            return "their" if owner == subject else f"{self.names[owner]}'s"

        home = min(self.starts, key=lambda player: math.dist(self.starts[player], point))
        from_home = math.dist(self.starts[home], point)
        standing = [base for base in self.bases if base.since_loop <= loop]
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
    if outside:
        halls = [
            hall
            for hall in halls
            if any(math.dist(hall[0], site) <= _BESIDE_HALL for site in outside)
        ]
    else:
        halls = [hall for hall in halls if math.dist(hall[0], start) > _INSIDE_MAIN]
        outside = [place for place, _ in halls]
    if not outside:
        return []
    taken = [(min(outside, key=lambda site: math.dist(site, start)), 0)]
    for place, loop in halls:
        if all(math.dist(place, other) > _INSIDE_BASE for other, _ in taken):
            taken.append((place, loop))
    return taken


def _direction(origin: Point, point: Point) -> str:
    turns = math.atan2(point[1] - origin[1], point[0] - origin[0]) / math.tau
    return _COMPASS[round(turns * len(_COMPASS)) % len(_COMPASS)]
