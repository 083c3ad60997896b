"""How likely each threat is, and when one is worth a warning."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.outputs import HORIZONS
from fogline.prediction.predictor import Beliefs
from fogline.rules.threats import ATTACK, THREATS

WARN_FROM, WARN_FROM_ODDS = 0.2, 3
"""A warning needs this probability, and odds of this many times the usual."""

_HORIZONS = np.array(HORIZONS, np.float32)


class Outlook(NamedTuple):
    """The threats of one race, the attack last. Each array is (observer, threat)."""

    threats: tuple[str, ...]
    probability: Floats
    usual: Floats
    likely_seconds: Floats
    """On the predictor's clock. The present means that it may be there already."""
    is_warned: NDArray[np.bool_]


def outlook_of(beliefs: Beliefs, pieces: tuple[str, ...]) -> Outlook:
    """`pieces` are those that the predictor forecasts."""
    threats, places, untils = _threats_among(pieces)
    arrivals, now = beliefs.arrivals.take(places, axis=2), beliefs.known.seconds
    chances = np.concatenate([beliefs.forecast.take(places, axis=1), beliefs.attack], axis=1)
    usual = np.concatenate([beliefs.usual.take(places, axis=1), beliefs.usual_attack], axis=1)
    likely = np.concatenate([now + _median_wait(arrivals), now], axis=1)
    is_unusual = chances * (1 - usual) >= WARN_FROM_ODDS * usual * (1 - chances)
    is_warned = is_unusual & (chances >= WARN_FROM) & (now <= untils)
    is_warned[:, :-1] &= ~beliefs.is_seen.take(places, axis=1)
    return Outlook(threats, chances, usual, likely, is_warned & beliefs.has_evidence[:, None])


def _median_wait(arrivals: Floats) -> Floats:
    """The seconds by which half of the chance at the last horizon has been reached."""
    rising = np.maximum.accumulate(arrivals, axis=1)
    earlier, later = rising[:, :-1], rising[:, 1:]
    passed = (rising[:, -1:] / 2 - earlier) / np.maximum(later - earlier, 1e-9)
    wait: Floats = (_HORIZONS[1:] - _HORIZONS[:-1]) @ np.minimum(np.maximum(passed, 0), 1)
    return wait


@cache
def _threats_among(pieces: tuple[str, ...]) -> tuple[tuple[str, ...], NDArray[np.intp], Floats]:
    named = [name for name in THREATS if name in pieces]
    threats = (*named, ATTACK) if pieces else ()
    untils = np.array([THREATS[name].until_seconds for name in threats], np.float32)
    return threats, np.array([pieces.index(name) for name in named], np.intp), untils
