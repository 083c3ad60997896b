"""The part of a model file that predicts. Loading and running it needs NumPy alone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from fogline import atlas, bundle
from fogline.errors import WorkspaceError
from fogline.prediction.migration import from_format_2
from fogline.prediction.predictor import Predictor
from fogline.prediction.weights import NamedNetwork, SideWeights
from fogline.rules.eras import MAIN_ERA

FORMAT = 3

ModelPath = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Predictors:
    networks: dict[str, NamedNetwork]
    sides: list[SideWeights]
    format: int = field(default=FORMAT, kw_only=True)

    def __repr__(self) -> str:
        adjusted = sum(side.is_adjusted for side in self.sides)
        return f"{type(self).__name__}({len(self.sides)} sides, {adjusted} from your games)"

    def weights_for(self, side: str, era: str = MAIN_ERA) -> SideWeights:
        """Those of that era if there are any, and else those of the 12-worker era."""
        by_era = {weights.era: weights for weights in self.sides if weights.side == side}
        return by_era.get(era) or by_era.get(MAIN_ERA) or next(iter(by_era.values()))

    def predictor(self, side: str, era: str = MAIN_ERA) -> Predictor:
        """For the player who faces `side`, such as `ZvP` for a Protoss whose enemy is Zerg."""
        if (side, era) not in self._predictors:
            weights = self.weights_for(side, era)
            self._predictors[side, era] = Predictor(weights, self.networks[weights.network], era)
        return self._predictors[side, era]

    def only(self, sides: list[SideWeights]) -> "Predictors":
        """These sides, with the networks that they use."""
        return Predictors({own.network: self.networks[own.network] for own in sides}, sides)

    @staticmethod
    def merged(parts: Sequence["Predictors"]) -> "Predictors":
        """Where several have the same side and era, the last one's counts."""
        networks = {name: network for part in parts for name, network in part.networks.items()}
        sides = {(own.era, own.side): own for part in parts for own in part.sides}
        return Predictors(networks, []).only([sides[key] for key in sorted(sides)])

    @cached_property
    def _predictors(self) -> dict[tuple[str, str], Predictor]:
        return {}


_Kind = TypeVar("_Kind", bound=Predictors)


def load_part(kind: type[_Kind], path: ModelPath | None) -> _Kind:
    """The fields of `kind` from a model file, by default the atlas's.

    Raises WorkspaceError if the file is damaged, or of a format that cannot be read.
    """
    file = Path(path or atlas.PREDICTOR)
    part_of = "Model" if kind is Predictors else None
    loaded = bundle.load(kind, file, part_of=part_of, migrations={1: from_format_2})
    if loaded.format > FORMAT:
        raise WorkspaceError(
            f"The model in {file} has format {loaded.format}, and this Fogline reads up to "
            f"{FORMAT}. Upgrade Fogline to use it."
        )
    return loaded
