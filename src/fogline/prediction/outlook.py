"""How likely each threat is, and when one is worth a warning."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.outputs import FORECAST_ROW, HORIZONS
from fogline.prediction.predictor import Beliefs
from fogline.rules.threats import ATTACK, THREATS

WARN_FROM, WARN_FROM_ODDS = 0.2, 3
"""A warning needs this probability, and odds of this many times the usual."""

_DEADLY, _WARN_OF_DEADLY_FROM = ("DarkTemplar", "Battlecruiser", "NydusNetwork"), 0.15
"""These end a game at once if nothing is ready for them, so a smaller chance is worth a word."""

_HORIZON_GAPS = np.diff(HORIZONS).astype(np.float32)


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
    threats = _threats_among(pieces)
    arrivals, now = beliefs.arrivals.take(threats.places, axis=2), beliefs.known.seconds
    chances = np.concatenate([arrivals[:, FORECAST_ROW], beliefs.attack], axis=1)
    usual = np.concatenate(
        [beliefs.usual.take(threats.places, axis=1), beliefs.usual_attack], axis=1
    )
    likely = np.concatenate([now + _median_wait(arrivals), now], axis=1)
    is_unusual = chances * (1 - usual) >= WARN_FROM_ODDS * usual * (1 - chances)
    is_warned = is_unusual & (chances >= threats.warn_from) & (now <= threats.until_seconds)
    is_warned[:, :-1] &= ~beliefs.is_seen.take(threats.places, axis=1)
    return Outlook(threats.names, chances, usual, likely, is_warned & beliefs.has_evidence[:, None])


def _median_wait(arrivals: Floats) -> Floats:
    """The seconds by which half of the chance at the last horizon has been reached."""
    rising = np.maximum.accumulate(arrivals, axis=1)
    earlier, later = rising[:, :-1], rising[:, 1:]
    passed = (rising[:, -1:] / 2 - earlier) / np.maximum(later - earlier, 1e-9)
    wait: Floats = _HORIZON_GAPS @ np.minimum(np.maximum(passed, 0), 1)
    return wait


class _Threats(NamedTuple):
    names: tuple[str, ...]
    places: NDArray[np.intp]
    """Among the pieces, for all but the attack."""
    warn_from: Floats
    until_seconds: Floats


@cache
def _threats_among(pieces: tuple[str, ...]) -> _Threats:
    named = [name for name in THREATS if name in pieces]
    names = (*named, ATTACK) if pieces else ()
    return _Threats(
        names=names,
        places=np.array([pieces.index(name) for name in named], np.intp),
        warn_from=np.where(np.isin(names, _DEADLY), _WARN_OF_DEADLY_FROM, WARN_FROM).astype("f4"),
        until_seconds=np.array([THREATS[name].until_seconds for name in names], np.float32),
    )
