"""What an opponent did in a game, as far as a player who saw only part of it can tell."""

import numpy as np

from fogline.prediction.encoding import LAST_SECONDS
from fogline.prediction.evidence import Evidence
from fogline.prediction.predictor import Predictor

_STEP_SECONDS = 10


def recollect(
    predictor: Predictor, evidence: Evidence, seconds: float
) -> tuple[dict[str, float], dict[str, str]]:
    """When the first of each piece came, and the key of each strategy that can be called.

    A piece came when it first seemed likelier than not, or earlier if later sightings prove so.
    Taking all that was never seen for never made would teach that nobody has upgrades.
    """
    encoding, outputs = predictor.encoding, predictor.outputs
    last = min(seconds, encoding.game_seconds(float(LAST_SECONDS)))
    moments = np.append(np.arange(0, last, _STEP_SECONDS), last)
    beliefs = predictor.believe(evidence.copies(len(moments)), moments)
    believed = np.where(beliefs.arrivals[:, 0] > 0.5, moments[:, None], np.inf).min(axis=0)
    firsts = dict(zip(outputs.forecast, believed.tolist(), strict=True))
    known = beliefs.known
    for place in np.flatnonzero(known.proven[-1]):
        piece, latest = encoding.enemy[place], encoding.game_seconds(known.implied_by[-1, place])
        firsts[piece] = min(firsts.get(piece, np.inf), float(latest))
    strategies = {}
    for method, chapter in outputs.chapters.items():
        likeliest, is_sure = predictor.calls(beliefs, method)
        if is_sure[-1]:
            strategies[method] = chapter.keys[likeliest[-1]]
    return {piece: round(at, 1) for piece, at in firsts.items() if at < np.inf}, strategies
