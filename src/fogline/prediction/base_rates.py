"""What is usual at each moment. The network learns only how a game departs from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.networks.network import Floats, logit, sigmoid
from fogline.prediction.outputs import (
    COUNT,
    EXISTS,
    HORIZONS,
    QUESTION,
    Outputs,
)
from fogline.prediction.training_set import SideGames
from fogline.prediction.truth import GRID
from fogline.rules.threats import ATTACK

_RAREST, _RAREST_ANSWER = 2e-4, 2e-3
_LEAST_DEVIATION = 0.3


class Tables(NamedTuple):
    """As in `SideWeights`."""

    offsets: Floats
    scales: Floats


class Outcomes(NamedTuple):
    """For the outputs after the chapters and their questions, with the shape (observer, output)."""

    values: Floats
    is_open: NDArray[np.bool_]
    """False where the game is over by then, or the evidence has settled the question."""
    is_unseen: NDArray[np.bool_]


class AnswerKey:
    """The true answers to a predictor's questions, at any moment of `GRID`."""

    def __init__(self, games: SideGames) -> None:
        self._games = games
        self._seen, self._proven = games.first_seen()

    def at(self, moments: NDArray[np.intp]) -> Outcomes:
        """`moments` has a place in `GRID` for each observer."""
        games, rows, now = self._games, np.arange(len(moments)), GRID[moments]
        truth, tech = games.truth, games.evidence.encoding.tech
        is_unseen, is_unproven = self._seen > now[:, None], self._proven > now[:, None]
        counts, playing = truth.counts[rows, moments], games.is_playing(now)[:, None]
        groups: list[tuple[ArrayLike, ArrayLike, ArrayLike]] = [
            (counts[:, tech] > 0, playing & is_unproven[:, tech], is_unseen[:, tech]),
            *(
                (
                    truth.firsts <= now[:, None] + ahead,
                    games.is_playing(now, ahead)[:, None] & is_unproven,
                    is_unseen,
                )
                for ahead in HORIZONS
            ),
            (truth.attacks[rows, moments, None], playing & truth.has_attacks[:, None], True),
            (counts, playing, True),
        ]
        values, is_open, unseen = zip(
            *(np.broadcast_arrays(*group) for group in groups), strict=True
        )
        return Outcomes(np.hstack(values, dtype=np.float32), np.hstack(is_open), np.hstack(unseen))


class Sums(NamedTuple):
    """Over the open questions about unseen pieces, with the shape (GRID, output)."""

    counts: Floats
    totals: Floats
    squares: Floats


def sums_of(games: SideGames) -> Sums:
    key, rows = AnswerKey(games), []
    for moment in range(len(GRID)):
        values, is_open, is_unseen = key.at(np.full(len(games), moment))
        counted = is_open & is_unseen
        values *= counted
        rows.append([counted.sum(axis=0), values.sum(axis=0), np.square(values).sum(axis=0)])
    return Sums(*np.array(rows, np.float32).swapaxes(0, 1))


def made_by(games: SideGames, prior: Floats | None = None, strength: float = 0) -> Floats:
    """As in `SideWeights`. `prior` counts as `strength` players."""
    lasting = games.truth.lasted >= GRID[:, None]
    made = np.stack(
        [(games.truth.firsts[own] <= at).sum(axis=0) for own, at in zip(lasting, GRID, strict=True)]
    )
    known = made + strength * (0 if prior is None else prior)
    return np.asarray(known / np.maximum(lasting.sum(axis=1, keepdims=True) + strength, 1), "f4")


def pooled_tables(sums: Sequence[Sums], outputs: Outputs) -> Tables:
    """Of all sides of a race. A moment with few open questions leans on the one before it."""
    counts, totals, squares = np.sum(sums, axis=0)
    means, mean_squares = np.zeros((2, *counts.shape), np.float32)
    for moment in range(len(GRID)):
        means[moment] = (totals[moment] + means[moment - 1]) / (counts[moment] + 1)
        mean_squares[moment] = (squares[moment] + mean_squares[moment - 1]) / (counts[moment] + 1)
    return _tables(means, mean_squares, outputs)


def updated_tables(prior: Tables, sums: Sums, strength: float, outputs: Outputs) -> Tables:
    """`prior` counts as `strength` players. Its columns for the chapters are not used."""
    first, numbers = outputs.columns[EXISTS].start, outputs.columns[COUNT]
    means, variances = sigmoid(prior.offsets), np.square(prior.scales - _LEAST_DEVIATION)
    means[:, numbers] = prior.offsets[:, numbers]
    sizes = sums.counts + strength
    return _tables(
        (sums.totals + strength * means[:, first:]) / sizes,
        (sums.squares + strength * (variances + np.square(means))[:, first:]) / sizes,
        outputs,
    )


def _usual_answers(outputs: Outputs) -> Floats:
    """The log odds of a yes to each question, among the players whose strategies ask it."""
    shares = np.array([share for own in outputs.chapters.values() for share in own.shares])
    yes, no = shares @ (outputs.answers > 0), shares @ (outputs.answers < 0)
    return np.log((yes + _RAREST_ANSWER) / (no + _RAREST_ANSWER), dtype=np.float32)


def _tables(means: Floats, mean_squares: Floats, outputs: Outputs) -> Tables:
    columns = outputs.columns
    offsets = np.zeros((len(GRID), len(outputs.names)), np.float32)
    scales = np.ones_like(offsets)
    for method, chapter in outputs.chapters.items():
        offsets[:, columns[method]] = np.log(chapter.shares)
    offsets[:, columns[QUESTION]] = _usual_answers(outputs)
    chances, numbers = slice(columns[EXISTS].start, columns[ATTACK].stop), len(outputs.counted)
    offsets[:, chances] = logit(means[:, :-numbers].clip(_RAREST, 1 - _RAREST))
    offsets[:, columns[COUNT]] = means[:, -numbers:]
    variances = np.maximum(mean_squares - np.square(means), 0)[:, -numbers:]
    scales[:, columns[COUNT]] = np.sqrt(variances) + _LEAST_DEVIATION
    return Tables(offsets, scales)
