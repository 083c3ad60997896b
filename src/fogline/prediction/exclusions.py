"""Logic that needs no network: a strategy has no early Stargate, and one was seen.

Only models of format 2 have these. Later ones learn the same from the three sides of a race.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.knowledge import BEGUN_RANKS, Knowledge
from fogline.rules.pieces import PIECES

_PROXY_ROLES = ("production", "tech", "defence", "base")
# These stand far from home for other reasons: to block a base, or because of what came before.
_NEVER_PROXY = ("EngineeringBay", "NydusCanal", "WarpGate", "OrbitalCommand")


@dataclass(frozen=True, repr=False)
class Exclusions:
    """Each applies once the observer knows that its event came before its limit."""

    events: tuple[str, ...]
    """As `event_names` spells them."""
    limits: Floats
    """In seconds."""
    penalties: Floats
    """Shape (exclusion, class): what each takes off the logits of the classes of all chapters."""

    def __repr__(self) -> str:
        return f"Exclusions({len(self.events)})"


def event_names(encoding: Encoding) -> list[str]:
    """For each column of `event_times`."""
    ranks = range(1, BEGUN_RANKS + 1)
    return [
        *(f"begun/{piece}/{nth}" for piece in encoding.enemy for nth in ranks),
        *(f"implied/{piece}" for piece in encoding.enemy),
        *(f"proxy/{piece}" for piece in encoding.enemy),
        "proxy",
    ]


def event_times(known: Knowledge, proxies: NDArray[np.intp]) -> Floats:
    """Shape (observer, event): the latest that each can have come. See `proxy_places`."""
    begun = known.begun_by.reshape(len(known.seconds), -1)
    any_proxy = known.proxy_by.take(proxies, axis=1).min(axis=1, keepdims=True)
    return np.concatenate([begun, known.implied_by, known.proxy_by, any_proxy], axis=1)


def proxy_places(encoding: Encoding) -> NDArray[np.intp]:
    """The enemy pieces that are a proxy when they stand away from home."""
    return np.flatnonzero(
        [PIECES[name].role in _PROXY_ROLES and name not in _NEVER_PROXY for name in encoding.enemy]
    )
