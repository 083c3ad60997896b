"""Warnings in a player's words: what is coming, why, and where to look next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fogline.networks.network import Floats
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outlook import outlook_of
from fogline.prediction.predictor import Beliefs, Predictor
from fogline.prediction.reasons import Ablation
from fogline.rules.clock import clock
from fogline.rules.pieces import PIECES, label_of
from fogline.rules.spots import MAIN_SPOTS
from fogline.rules.threats import ATTACK, THREATS

_DIRECTIONS = (
    *("middle", "east", "north-east", "north", "north-west"),
    *("west", "south-west", "south", "south-east"),
)
"""Of the spots in the enemy's main, as the minimap shows them."""

_STALE_SECONDS = 45
_MOST_NAMED = 3
_LEAST_SHARE_OF_WEIGHTIEST = 1 / 3
_USUALLY_THERE, _BEYOND_DOUBT = 0.3, 0.95
_ROUNDED_SECONDS = 10


@dataclass(frozen=True)
class Alert:
    """A warning of something that matters and is much likelier than usual."""

    threat: str
    """A piece, or `attack`."""
    probability: float
    """That it has come within 90 s, or for an attack, that one begins within 60 s."""
    usual: float
    likely_seconds: float | None
    """When it is likely to come, on the game's clock. None for an attack, and for a piece that
    is probably there already."""
    advice: str
    seen: tuple[str, ...]
    """The enemy pieces whose sight points to it, the weightiest first."""
    not_found: tuple[str, ...]
    """What is usually there and was looked for in vain, as `no second base at 2:40`."""
    look_next: str
    """Empty if what gives it away is beyond doubt."""
    look_spots: tuple[int, ...]
    """The rows of `rules.spots.watch_spots` that `look_next` speaks of."""

    @property
    def headline(self) -> str:
        """Such as `Dark Templar at about 5:00, 40%: get detection`."""
        if self.threat == ATTACK:
            when = " within a minute"
        elif self.likely_seconds is None:
            when = " any moment now"
        else:
            when = f" at about {clock(self.likely_seconds)}"
        return f"{THREATS[self.threat].label}{when}, {self.probability:.0%}: {self.advice}"

    def __str__(self) -> str:
        parts = [f"{self.headline} (usually {self.usual:.0%})"]
        if self.seen:
            parts.append(f"Seen: {', '.join(map(label_of, self.seen))}")
        if self.not_found:
            parts.append(f"Found {' and '.join(self.not_found)}")
        if self.look_next:
            parts.append(f"Look {self.look_next}")
        return ". ".join(parts) + "."


def alerts_of(predictor: Predictor, ablation: Ablation) -> list[Alert]:
    """The warnings at the moment of `ablation`, the likeliest first."""
    outlook = outlook_of(ablation.beliefs, predictor.outputs.forecast)
    known, alerts = ablation.beliefs.known, []
    for place in np.flatnonzero(outlook.is_warned[-1]):
        threat, likely = outlook.threats[place], float(outlook.likely_seconds[-1, place])
        rounded = round(predictor.encoding.game_seconds(likely) / _ROUNDED_SECONDS)
        is_ahead = likely >= known.seconds[-1, 0] + _ROUNDED_SECONDS
        is_given_away = _is_given_away(predictor, ablation.beliefs, threat)
        missing = (*_missing_bases(predictor, known), *_missing_tech(predictor, known, threat))
        look_next, look_spots = ("", ()) if is_given_away else _where_to_look(known, threat)
        alert = Alert(
            threat=threat,
            probability=float(outlook.probability[-1, place]),
            usual=float(outlook.usual[-1, place]),
            likely_seconds=float(rounded * _ROUNDED_SECONDS) if is_ahead else None,
            advice=THREATS[threat].advice,
            seen=_telling(ablation.weights(outlook.probability[:, place], len(ablation.pieces))),
            not_found=() if is_given_away else missing,
            look_next=look_next,
            look_spots=look_spots,
        )
        alerts.append(alert)
    return sorted(alerts, key=lambda alert: -alert.probability)


def _telling(weights: list[tuple[str, float]]) -> tuple[str, ...]:
    """Workers and supply show that a base was scouted, which a player knows without being told."""
    telling = [pair for pair in weights if PIECES[pair[0]].role not in ("worker", "supply")]
    least = _LEAST_SHARE_OF_WEIGHTIEST * max((weight for _, weight in telling), default=0)
    return tuple(piece for piece, weight in telling[:_MOST_NAMED] if weight >= least)


def _is_given_away(predictor: Predictor, beliefs: Beliefs, threat: str) -> bool:
    """Whether the building that gives it away is beyond doubt, so that no search is needed."""
    sign, tech = THREATS[threat].sign, predictor.outputs.tech
    if sign is None:
        return False
    is_sure = sign in tech and beliefs.tech[-1, tech.index(sign)] >= _BEYOND_DOUBT
    return bool(is_sure or beliefs.known.proven[-1, predictor.encoding.places[sign]])


def _missing_bases(predictor: Predictor, known: Knowledge) -> Iterator[str]:
    """The first base that is usually begun by the time that its place was seen empty."""
    is_base = np.array([PIECES[name].role == "base" for name in known.encoding.enemy])
    expansions = known.seen_in[-1, is_base, 1:].sum(axis=1).max()
    natural, *thirds = known.looked[-1, MAIN_SPOTS:].tolist()
    for nth, word, looked in ((2, "second", natural), (3, "third", min(thirds))):
        usual_bases = predictor.usual_counts(looked)[is_base].sum()
        if looked and expansions < nth - 1 and usual_bases >= nth - 1 + _USUALLY_THERE:
            yield f"no {word} base at {clock(known.encoding.game_seconds(looked))}"
            return


def _missing_tech(predictor: Predictor, known: Knowledge, threat: str) -> Iterator[str]:
    """The usual tech that was not in the enemy's main when most of it was last seen."""
    encoding, looked = known.encoding, float(np.median(known.looked[-1, :MAIN_SPOTS]))
    usual = predictor.usual_counts(looked)
    missing = [
        label_of(encoding.enemy[place])
        for place in sorted(encoding.tech, key=lambda place: -usual[place])
        if usual[place] >= _USUALLY_THERE
        and not known.proven[-1, place]
        and encoding.enemy[place] != THREATS[threat].sign
    ]
    if looked and missing:
        pieces = " or ".join(missing[:_MOST_NAMED])
        yield f"no {pieces} in their main at {clock(encoding.game_seconds(looked))}"


def _where_to_look(known: Knowledge, threat: str) -> tuple[str, tuple[int, ...]]:
    sign = THREATS[threat].sign
    if sign is None:
        return "in front of their natural, for the army leaving", (MAIN_SPOTS,)
    looked: Floats = known.looked[-1, :MAIN_SPOTS]
    stale = np.flatnonzero((looked == 0) | (looked < known.seconds[-1, 0] - _STALE_SECONDS))
    spots, wanted = tuple(stale.tolist()), label_of(sign)
    if not spots:
        return f"outside their bases, for a hidden {wanted}", ()
    if len(spots) > _MOST_NAMED:
        return f"in their main, for the {wanted}", spots
    parts = " and ".join(_DIRECTIONS[spot] for spot in spots)
    return f"in the {parts} of their main, for the {wanted}", spots
