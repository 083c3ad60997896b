"""Knowledge as the predictor's inputs, and the openings that it rules out."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.features.steps import ANYTHING, PROXY_UNTIL_SECONDS, can_be_proxy
from fogline.prediction.evidence import RANKS, Cast, Floats, Knowledge
from fogline.rules.pieces import PIECES
from fogline.rules.spots import MAIN_SPOTS

_STAGES = np.arange(60, 270, 40, dtype=np.float32)
_CLOCK = np.array([0, 45, 90, 135, 180, 225, 270, 315, 360, 480, 660, 900], np.float32)
_OWN_SECONDS = np.array([21, 25, 29], np.float32)
_WORKERS = np.arange(13, 20, dtype=np.float32)
_LATER_RANKS = [1, 2, 3, 5, 7]
_COUNTS = np.array([2, 3, 4, 6, 8, 12, 16, 20, 24, 30], np.float32)
# What is seen may be cancelled later, and what it implies may be a hallucination.
# Training starts from these, and scales each rule.
_SEEN_PENALTY, _IMPLIED_PENALTY = 2.8, 1.4


def inputs_of(known: Knowledge, horizon_seconds: float) -> Floats:
    """Shape (observer, input). Most are 0 until something is seen."""
    rows, buildings = len(known.seen), _buildings(known.cast.enemy)
    span = np.maximum(known.seconds, np.float32(horizon_seconds))
    inferred = [known.begun_by, known.caught_building[..., None], known.implied_by[..., None]]
    starts = np.concatenate(inferred, axis=2)[:, buildings].reshape(rows, -1)
    later = known.found_at[..., _LATER_RANKS].reshape(rows, -1)
    times = np.hstack([starts, known.found_at[..., 0], later, known.proxy_by, known.own_since])
    happened = np.isfinite(times)
    # How late each base was looked into: what was not there then had not been begun.
    lateness = (known.looked[..., None] - _STAGES).clip(0, 40) / 40
    parts = [
        np.maximum(1.2 - times / horizon_seconds, 0.1) * happened,
        happened[:, : starts.shape[1] + known.seen.shape[1]],
        0.7 * np.log1p(known.seen),
        0.7 * np.log1p(known.seen_in).reshape(rows, -1),
        0.5 * (known.seen[..., None] >= _COUNTS).reshape(rows, -1),
        0.5 * np.log1p(known.lost),
        0.4 * np.log1p(known.own),
        # Before any scouting, how tightly one plays is the only hint at the level of the game.
        0.5 * ((_OWN_SECONDS - known.own_since[..., None]) / 4).clip(0, 1).reshape(rows, -1),
        0.5 * (known.own.max(axis=1, keepdims=True) >= _WORKERS),
        0.7 * known.newest_seen / span,
        0.7 * known.farthest,
        known.looked / span,
        lateness[:, :MAIN_SPOTS].mean(axis=1),
        lateness[:, MAIN_SPOTS:].reshape(rows, -1),
        ((known.seconds - _CLOCK[:-1]) / np.diff(_CLOCK)).clip(0, 1),
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Rules:
    """An opening's rule says "no Stargate", and a Stargate was seen: logic, which needs no data."""

    columns: NDArray[np.intp]
    """Places in the table of `_bounds`."""
    limits: Floats
    penalties: Floats
    """Shape (rule, class): what each bound under its limit takes off a class's logit."""

    @classmethod
    def of(cls, tree: OpeningTree, cast: Cast) -> Self:
        count, found = len(cast.enemy), []
        for opening, path in enumerate(tree.paths()):
            for question in (question for question, answer in path if not answer):
                step = tree.space.steps[question.step]
                limit = question.before or tree.space.horizon_seconds
                rule = opening, min(limit, PROXY_UNTIL_SECONDS) if step.proxy else limit
                if step.piece == ANYTHING:
                    found.append((*rule, (RANKS + 2) * count, _SEEN_PENALTY))
                elif step.piece in cast.enemy and step.nth <= RANKS:
                    piece = cast.enemy.index(step.piece)
                    column = (
                        (RANKS + 1) * count + piece if step.proxy else RANKS * piece + step.nth - 1
                    )
                    found.append((*rule, column, _SEEN_PENALTY))
                    if step.nth == 1 and not step.proxy:
                        found.append((*rule, RANKS * count + piece, _IMPLIED_PENALTY))
        openings, limits, columns, sizes = np.array(found).reshape(-1, 4).T
        bounds, rules = np.unique(np.c_[columns, limits], axis=0, return_inverse=True)
        penalties = np.zeros((len(bounds), len(tree.leaves) + 1), np.float32)
        penalties[rules.ravel(), openings.astype(int)] = sizes
        return cls(bounds[:, 0].astype(np.intp), bounds[:, 1].astype(np.float32), penalties)

    def broken(self, known: Knowledge) -> NDArray[np.bool_]:
        """Shape (observer, rule)."""
        return _bounds(known)[:, self.columns] < self.limits


def _bounds(known: Knowledge) -> Floats:
    any_proxy = known.proxy_by[:, _proxies(known.cast.enemy)].min(axis=1, keepdims=True)
    ranked = known.begun_by.reshape(len(known.seen), -1)
    return np.hstack([ranked, known.implied_by, known.proxy_by, any_proxy])


@cache
def _buildings(names: tuple[str, ...]) -> NDArray[np.intp]:
    return np.flatnonzero([PIECES[name].kind == "building" for name in names])


@cache
def _proxies(names: tuple[str, ...]) -> NDArray[np.intp]:
    return np.flatnonzero([can_be_proxy(name) for name in names])
