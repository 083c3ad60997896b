"""A model: the predictors of all sides, with their scores."""

from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from fogline.labels.model import LabelModel
from fogline.notebook import Shown
from fogline.prediction.game_filter import GameFilter
from fogline.prediction.outputs import Chapter
from fogline.prediction.predictors import ModelPath, Predictors, load_part
from fogline.prediction.weights import SideWeights

MODEL = "predictor"
"""Its name among a workspace's results."""


@dataclass(frozen=True, repr=False)
class Evaluation(Shown):
    """Scores on games that the predictor was not fitted on. A model of 0.1.0 has fewer columns."""

    scores: pl.DataFrame
    """Of the strategies. By `held_out` (games or players), `model`, `method`, `side` (or all) and
    `seconds`: `players`, `accuracy`, `log_loss` and `calibration_error`."""
    hidden: pl.DataFrame
    """At 5:30, by `target` (tech or counts) and `guess`: the mean `squared_error` and
    `absolute_error`."""
    confusion: pl.DataFrame
    """By `era`, `method`, `side` and `seconds`: how many `players` of each `actual` strategy were
    `predicted` as each, and for how many it was `sure` enough to say so. Strategies are keys."""
    examples: pl.DataFrame | None = None
    """Only in a model of 0.1.0: the rows of `predict` for a few games."""
    forecast: pl.DataFrame | None = None
    """By `held_out`, `model` and `enemies` (all, or those known from three games): the number of
    `questions`, `log_loss` and `calibration_error`. If the forest was compared, also the `gain`
    over base rates as a multiple of the forest's, with a 95% interval from `low` to `high`."""
    warnings: pl.DataFrame | None = None
    """Only the atlas's. By `held_out` and `threat`: in how many `games` it came, and the share
    `warned` of 30 s ahead at the `threshold` that gives a false alarm in one other game in ten."""

    def __repr__(self) -> str:
        return f"Evaluation({self.scores['side'].n_unique() - 1} sides)"


@dataclass(frozen=True, repr=False)
class Model(Predictors, Shown):
    evaluation: Evaluation | None = None
    notes: list[str] = field(default_factory=list)
    is_simulated: bool = False
    labels: LabelModel | None = None
    """The predictor of the labels that tables came with."""
    state: str | None = None
    """`Workspace.state` when it was last brought up to date."""
    games: int = 0
    """How many games the workspace had labels for when this was trained."""
    basis: str = ""
    """Differs between two trainings unless they had the same atlas, sides and strategies."""
    atlas_games: GameFilter | None = None
    """In the atlas's model, the games that it learned from, so that none is scored on."""

    def with_names(self, names: pl.DataFrame) -> Self:
        """With the `strategy` of each `side`, `method` and `key` in `names` as its name."""
        rows = names.select("side", "method", "key", "strategy").iter_rows()
        current = {(side, method, key): name for side, method, key, name in rows}
        return replace(self, sides=[_renamed(weights, current) for weights in self.sides])


def load_model(path: ModelPath | None = None) -> Model:
    """A model file, by default the atlas's. Raises WorkspaceError if it cannot be read."""
    return load_part(Model, path)


def _renamed(weights: SideWeights, current: dict[tuple[str, str, str], str]) -> SideWeights:
    def renamed(method: str, chapter: Chapter) -> Chapter:
        pairs = zip(chapter.keys, chapter.names, strict=True)
        names = (current.get((weights.side, method, key), name) for key, name in pairs)
        return replace(chapter, names=tuple(names))

    chapters = {method: renamed(method, own) for method, own in weights.outputs.chapters.items()}
    return replace(weights, outputs=replace(weights.outputs, chapters=chapters))
