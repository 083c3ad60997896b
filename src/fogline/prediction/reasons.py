"""Which evidence a belief rests on, found by leaving out one part of it at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fogline.networks.network import Floats
from fogline.prediction.encoding import LAST_SECONDS
from fogline.prediction.evidence import Evidence
from fogline.prediction.history import History
from fogline.prediction.outputs import OPENINGS
from fogline.prediction.predictor import Beliefs, Predictor

LEAST_WEIGHT = 0.02
"""A part of the evidence is a reason if the probability would fall this much without it."""


@dataclass(frozen=True)
class Ablation:
    """The beliefs without each of `pieces` in turn, and last with everything."""

    pieces: list[str]
    beliefs: Beliefs

    def weights(self, chances: Floats, most: int = 3) -> list[tuple[str, float]]:
        """The pieces that do most for a probability, given its value in each row of `beliefs`."""
        losses = chances[-1] - chances[: len(self.pieces)]
        ranked = [place for place in np.argsort(-losses)[:most] if losses[place] >= LEAST_WEIGHT]
        return [(self.pieces[place], float(losses[place])) for place in ranked]

    def for_likeliest(self, method: str = OPENINGS, most: int = 3) -> list[tuple[str, float]]:
        chances = self.beliefs.chapters[method]
        return self.weights(chances[:, chances[-1].argmax()], most)


def ablate(
    predictor: Predictor, evidence: Evidence, seconds: float, history: History | None
) -> Ablation:
    """For the one observer of `evidence`, at a moment of the game's clock."""
    now = np.float32(min(predictor.encoding.model_seconds(seconds), LAST_SECONDS))
    seen: Sequence[int] = np.unique(evidence.finds["piece"][evidence.finds["at"] <= now]).tolist()
    copies = evidence.copies(len(seen) + 1)
    withheld = copies.finds["piece"] == np.array([*seen, -1])[copies.finds["row"]]
    beliefs = predictor.believe(replace(copies, finds=copies.finds[~withheld]), seconds, history)
    return Ablation([predictor.encoding.enemy[place] for place in seen], beliefs)
