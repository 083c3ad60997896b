"""A fitted predictor, and what it believes given some evidence. It needs no training library."""

import os
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from fogline import atlas, bundle
from fogline.errors import WorkspaceError
from fogline.explain.book import Book, SideOpenings
from fogline.notebook import Shown
from fogline.prediction.evidence import Cast, Evidence, Floats, Knowledge, knowledge_at
from fogline.prediction.inputs import Rules, inputs_of
from fogline.prediction.labelled import LabelModel
from fogline.rules.pieces import PIECES

MODEL = "predictor"
"""Its name among a workspace's results."""

FORMAT = 2
"""Of the inputs and outputs that the weights stand for."""

GRID_SECONDS, LAST_SECONDS = 10, 900
"""Training moments lie on this grid. After the last, the answer no longer changes."""

SURE_FROM = 0.4
"""Below this probability for the likeliest opening, it is too early to tell."""

NO_OPENING = "Unclassified"

_DOUBT_DISPELLED = np.float32(0.25)
_STILL_STANDING = np.float32(0.98)


@dataclass(frozen=True)
class Network:
    """One hidden ReLU layer. It gives opening logits, then tech logits, then scaled counts."""

    inner: Floats
    inner_bias: Floats
    outer: Floats
    outer_bias: Floats

    def outputs(self, inputs: Floats) -> Floats:
        return np.maximum(inputs @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias


@dataclass(frozen=True)
class Beliefs:
    """Each has a row for each observer."""

    openings: Floats
    """The probability of each opening, and last of none."""
    tech: Floats
    """The chance that each of `tech_pieces` exists."""
    counts: Floats
    """The expected number of each piece in `Cast.enemy`."""
    known: Knowledge


@dataclass(frozen=True)
class SideModel:
    """Predicts the openings of one side, such as `ZvP`, for the player who faces it."""

    cast: Cast
    horizon_seconds: float
    used_inputs: NDArray[np.intp]
    network: Network
    rules: Rules
    log_shares: Floats
    sharpness: Floats
    """At each grid moment, how far the logits are trusted to depart from the openings' shares.
    It is what calibrated them on games held out of training."""
    mean_counts: Floats
    count_scales: Floats
    """Both have the shape (grid moment, enemy piece)."""
    players: int

    @property
    def sure_from(self) -> Floats:
        """For each class, the probability under which it is too early to tell.

        An opening that most players use has to rise above its share, or it would be called unseen.
        """
        shares = np.exp(self.log_shares)
        return np.maximum(shares + _DOUBT_DISPELLED * (1 - shares), SURE_FROM)

    def believe(self, evidence: Evidence, seconds: ArrayLike) -> Beliefs:
        known = knowledge_at(evidence, np.minimum(seconds, LAST_SECONDS))
        outputs = self.network.outputs(inputs_of(known, self.horizon_seconds)[:, self.used_inputs])
        classes, tech = self.rules.penalties.shape[1], tech_pieces(self.cast.enemy)
        chances = 0.5 + 0.5 * np.tanh(outputs[:, classes : classes + len(tech)] / 2)
        before, part = np.divmod(known.seconds, GRID_SECONDS)
        before, part = before[:, 0].astype(np.intp), part / GRID_SECONDS
        after = np.minimum(before + 1, len(self.mean_counts) - 1)
        mean, scale, sharpness = (
            table[before] * (1 - part) + table[after] * part
            for table in (self.mean_counts, self.count_scales, self.sharpness[:, None])
        )
        logits = self.log_shares + sharpness * (outputs[:, :classes] - self.log_shares)
        logits -= self.rules.broken(known) @ self.rules.penalties
        counts = np.maximum(mean + scale * outputs[:, classes + len(tech) :], 0)
        # A tech building is there if it was seen and not seen to fall, or if its product was seen.
        implied = _STILL_STANDING * known.proven * (known.seen == 0)
        standing = np.maximum(known.seen - known.lost, implied)[:, tech]
        counts[:, tech] = np.maximum(counts[:, tech], standing)
        return Beliefs(softmax(logits), np.maximum(chances, standing.clip(0, 1)), counts, known)

    def reasons(self, evidence: Evidence, seconds: float, most: int = 3) -> list[tuple[str, float]]:
        """For one observer, the enemy pieces whose sight does most for the likeliest opening.

        Each comes with the probability that the opening would lose had it never been seen.
        """
        sights = evidence.sights
        seen = np.unique(sights["piece"][sights["at"] <= min(seconds, LAST_SECONDS)])
        copies = evidence.take(np.zeros(len(seen) + 1, np.intp))
        withheld = copies.sights["piece"] == np.append(seen, -1)[copies.sights["row"]]
        chances = self.believe(replace(copies, sights=copies.sights[~withheld]), seconds).openings
        best = chances[-1].argmax()
        losses = chances[-1, best] - chances[:-1, best]
        ranked = [place for place in np.argsort(-losses)[:most] if losses[place] >= 0.02]
        return [(self.cast.enemy[seen[place]], float(losses[place])) for place in ranked]


@dataclass(frozen=True)
class Evaluation(Shown):
    """Scores on games that neither the openings nor the predictor were fitted on."""

    scores: pl.DataFrame
    """By `held_out` (games or players), `model`, `side` (or all) and `seconds`: `players`,
    `accuracy`, `log_loss` and `calibration_error`."""
    hidden: pl.DataFrame
    """At the horizon, by `target` (tech or counts) and `guess`: the mean `squared_error` and
    `absolute_error`."""
    confusion: pl.DataFrame
    """By `side` and `seconds`: how many `players` of each `actual` opening were `predicted`
    as each, and for how many of those it was `sure` enough to say so."""
    examples: pl.DataFrame
    """For a few games, the rows of `predict`, with `game_id` and `side` in place of `path`."""


@dataclass(frozen=True)
class Model(Shown):
    book: Book
    sides: dict[str, SideModel]
    evaluation: Evaluation | None = None
    state: str | None = None
    """The `Run.identity` of the openings that it was trained for."""
    notes: list[str] = field(default_factory=list)
    is_simulated: bool = False
    labels: LabelModel | None = None
    """The predictor of the labels that tables came with."""
    format: int = FORMAT

    def with_names_of(self, book: Book) -> "Model":
        """The same model, under `book`'s names wherever that has the same openings."""
        same = {side: own for side, own in book.sides.items() if self.predicts(side, own)}
        return replace(self, book=replace(self.book, sides=self.book.sides | same))

    def predicts(self, side: str, openings: SideOpenings) -> bool:
        return side in self.sides and self.book.sides[side].tree.nodes == openings.tree.nodes

    def class_names(self, side: str) -> list[str]:
        return [*self.book.sides[side].names, NO_OPENING]


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """A model file, by default the atlas's."""
    model = bundle.load(Model, Path(path or atlas.PREDICTOR))
    if model.format > FORMAT:
        raise WorkspaceError(
            f"The model in {path} has format {model.format}, and this Fogline reads up to "
            f"{FORMAT}. Upgrade Fogline to use it."
        )
    if model.format < FORMAT:
        raise WorkspaceError(
            f"The model in {path} is from a version before the first release, and would give wrong "
            "answers. Run `fogline train` again."
        )
    return model


@cache
def tech_pieces(enemy: tuple[str, ...]) -> NDArray[np.intp]:
    """The places of the tech buildings. Gateways are left out, since they turn into Warp Gates."""
    roles = {name: PIECES[name].role for name in enemy} | {"Gateway": "", "WarpGate": ""}
    return np.flatnonzero([roles[name] in ("tech", "production") for name in enemy])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
