"""The buildings that gave a plan away, and whether each was found in time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fogline.explain.review.course import Course
from fogline.explain.review.scouting import real_sightings, seconds_of
from fogline.rules.pieces import PIECES
from fogline.rules.threats import THREATS
from fogline.tables import GameSet


class Sign(NamedTuple):
    weight: float
    """How much it hurts to be surprised by it, from 1 to 3."""
    until_seconds: float
    """Begun later than this, it is what any player expects."""
    also: tuple[str, ...] = ()
    """What it gives away besides the THREATS whose sign it is."""


SIGNS = {
    "DarkShrine": Sign(3, 600),
    "Stargate": Sign(1.5, 270, ("Phoenix",)),
    "FleetBeacon": Sign(2.5, 600),
    "RoboticsBay": Sign(1, 360),
    "TwilightCouncil": Sign(1.5, 240, ("BlinkTech", "Charge")),
    "TemplarArchive": Sign(1, 330, ("Archon", "HighTemplar")),
    "FusionCore": Sign(3, 600),
    "StarportTechLab": Sign(2, 330),
    "Armory": Sign(2, 300, ("Thor",)),
    "GhostAcademy": Sign(1.5, 360, ("Ghost",)),
    "Spire": Sign(2.5, 600),
    "NydusNetwork": Sign(3, 540, ("NydusCanal",)),
    "RoachWarren": Sign(2, 200),
    "BanelingNest": Sign(1, 180),
    "LurkerDenMP": Sign(1.5, 600),
    "InfestationPit": Sign(1.5, 420, ("SwarmHostMP",)),
    "GreaterSpire": Sign(1, 780),
}
"""By building."""
_PROXY_WEIGHT, _LAST_PROXY_SECONDS = 3, 300
# Other buildings away from home only back up an attack, or block a base.
_TELLING_PROXIES = [
    *(name for name, piece in PIECES.items() if piece.role in ("production", "base")),
    *("PhotonCannon", *SIGNS),
]
_IS_EARLY_PROXY = (
    pl.col("proxy")
    & (pl.col("begun_seconds") <= _LAST_PROXY_SECONDS)
    & pl.col("piece").is_in(_TELLING_PROXIES)
)
IS_TELLING = _IS_EARLY_PROXY | (
    pl.col("begun_seconds")
    <= pl.col("piece").replace_strict(
        {name: sign.until_seconds for name, sign in SIGNS.items()}, default=0
    )
)
"""For rows of `Course.buildings`."""

_ATTACK_WITHIN_SECONDS, _LEAST_ATTACK = 180, 100
LEAST_NOTICE_SECONDS = 20
_USED_WITHIN_SECONDS = 80  # A building whose first unit comes later was there for something else.
AFTERMATH_SECONDS = 90
_WEIGHT_OF_SWING = 6


@dataclass(frozen=True)
class Clue:
    """A building that told what its owner was up to."""

    building: dict[str, Any]
    """Its row of `Course.buildings`."""
    observer: int
    count: int
    """How many proxies of its type there were."""
    unit: str | None
    """What came of it. None for a proxy that makes no telling unit."""
    out_seconds: float | None
    """When the first `unit` was ready."""
    due_seconds: float
    """When it stopped being a secret: its unit was seen, an attack began, or the game ended."""
    is_unit_seen: bool
    found_seconds: float | None
    """When the first building like it was found."""
    weight: float

    @property
    def threat(self) -> str | None:
        """Its key in THREATS, if it has one. A Nydus is listed there by its building."""
        if self.unit is None:
            return None
        return next((name for name in (self.unit, self.building["piece"]) if name in THREATS), None)

    @property
    def is_missed(self) -> bool:
        """Never found, or found too late to do anything about it and long after it was begun."""
        if self.found_seconds is None:
            return True
        hidden_seconds = self.found_seconds - self.building["begun_seconds"]
        return self.notice_seconds < LEAST_NOTICE_SECONDS < hidden_seconds

    @property
    def last_use_seconds(self) -> float:
        """After this, finding it is no warning any more."""
        return min(self.out_seconds or math.inf, self.due_seconds)

    @property
    def notice_seconds(self) -> int:
        if self.found_seconds is None:
            return 0
        return round(self.last_use_seconds - self.found_seconds)


def find_clues(course: Course, game: GameSet) -> list[Clue]:
    """The weightiest first."""
    pieces = game.scan("pieces").select("player", "piece", seconds=seconds_of("start_loop"))
    first_made = pieces.drop_nulls().group_by("player", "piece").min().collect()
    first_seen = (
        real_sightings(game).group_by("observer", "piece").agg(seconds_of(pl.min("start_loop")))
    )
    made, seen = (
        {(who, piece): at for who, piece, at in each.rows()} for each in (first_made, first_seen)
    )
    clues = [
        clue for owner in course.players["player"] for clue in _clues_of(course, owner, made, seen)
    ]
    return sorted(clues, key=lambda clue: (-clue.weight, clue.building["begun_seconds"]))


def _clues_of(
    course: Course,
    owner: int,
    made: Mapping[tuple[int, str], float],
    seen: Mapping[tuple[int, str], float],
) -> Iterator[Clue]:
    observer = course.opponent_of(owner)
    own = course.buildings.filter(pl.col("done_seconds").is_not_null(), player=owner)
    telling = own.filter(IS_TELLING).with_columns(proxy=_IS_EARLY_PROXY)
    groups = telling.group_by("piece", "proxy", maintain_order=True)
    for (piece, is_proxy), alike in groups:
        first, sign = alike.row(0, named=True), SIGNS.get(str(piece))
        ready = [
            unit
            for unit in _given_away_by(str(piece))
            if 0 <= made.get((owner, unit), -1) - first["done_seconds"] <= _longest_wait(unit)
        ]
        # Of several, the one that was seen first ends the secret.
        unit = min(
            ready,
            key=lambda each: (seen.get((observer, each), math.inf), made[owner, each]),
            default=None,
        )
        if not is_proxy and not unit:
            continue
        out_seconds = made[owner, unit] if unit else None
        since = first["begun_seconds" if first["role"] == "defence" else "done_seconds"]
        since = out_seconds or since
        attacks = course.fights.filter(
            pl.col("start_seconds").is_between(since, since + _ATTACK_WITHIN_SECONDS),
            pl.col("attacker_lost") + pl.col("defender_lost") >= _LEAST_ATTACK,
            attacker=owner,
        )["start_seconds"]
        seen_seconds = seen.get((observer, unit)) if unit else None
        due = seen_seconds or (attacks[0] if len(attacks) else course.seconds)
        if unit and PIECES[unit].kind == "upgrade":
            due = made[owner, unit]
        # An add-on is found as whatever it is then, so its present type is looked up too.
        found = [*alike["found_seconds"].drop_nulls()]
        if not is_proxy and (observer, piece) in seen:
            found.append(seen[observer, str(piece)])
        before, after = (_chance_at(course, observer, at) for at in (due, due + AFTERMATH_SECONDS))
        weight = sign.weight if sign and not is_proxy else _PROXY_WEIGHT
        yield Clue(
            building=first,
            observer=observer,
            count=alike.height if is_proxy else 1,
            unit=unit,
            out_seconds=out_seconds,
            due_seconds=due,
            is_unit_seen=seen_seconds is not None,
            found_seconds=min(found, default=None),
            weight=weight + _WEIGHT_OF_SWING * max(before - after, 0),
        )


def _given_away_by(building: str) -> list[str]:
    if building not in SIGNS:
        return []
    threats = (piece for piece, threat in THREATS.items() if threat.sign == building)
    return [piece for piece in (*threats, *SIGNS[building].also) if piece != building]


def _longest_wait(unit: str) -> float:
    return _USED_WITHIN_SECONDS + PIECES[unit].seconds


def _chance_at(course: Course, player: int, seconds: float) -> float:
    own = course.win_chances.filter(player=player)
    return float(np.interp(seconds, own["seconds"], own["probability"]))
