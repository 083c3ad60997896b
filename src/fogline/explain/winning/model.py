"""The model of the chance of winning: its inputs, its weights and how they are fitted.

Every input is a lead of the first player over the second, so the two chances add up to one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.explain.winning.form import earlier_leads
from fogline.features.standing import ECONOMY_MEASURES, PIECE_MEASURES, standings
from fogline.networks.network import sigmoid
from fogline.tables import GameSet

Matrix = NDArray[np.float64]

_KNOT_SECONDS = (120, 300, 540, 1000)  # A lead's weight has a value at each, and is linear between.
_FEW_KNOT_SECONDS = (200, 700)
_SMALL_VALUE = 300  # Below this, twice as much is no lead.
_MMR_PER_LOGIT, _MOST_MMR_LOGITS = 380, 3
_MATCHUPS = ("PvT", "PvZ", "TvZ")
_USUAL_UNSPENT_MINUTES = 0.18

# The penalty is the same for all inputs, so these say how freely each kind is fitted.
_FREE, _HELD = 3.0, 0.5
_PENALTY = 300
_FITTED_STEP_SECONDS, _LAST_FITTED_SECONDS = 60, 1500


def positions(games: GameSet, form: pl.DataFrame, step_seconds: int) -> pl.DataFrame:
    """`standings`, with what is known of the players before the game. See `earlier_leads`."""
    players = games.sides().select("game_id", "player", "side", "mmr", "result")
    players = players.join(form, on=["game_id", "player"], how="left")
    return standings(games, step_seconds).join(
        players, on=["game_id", "player"], how="left", maintain_order="left"
    )


@dataclass(frozen=True, repr=False)
class Regression:
    measures: list[str]
    deviations: Matrix
    """Of each column of `_leads`, in the games that it was fitted on."""
    weights: Matrix

    @classmethod
    def fit(cls, rows: pl.DataFrame, measures: list[str]) -> Self:
        from sklearn.linear_model import LogisticRegression  # Slow to import, and only for this.

        deviations = np.maximum(_leads(rows, measures).std(axis=0), 1e-6)
        inputs, won = _inputs(rows, measures, deviations), (rows["result"] == "win").to_numpy()[::2]
        solver = LogisticRegression(
            C=1 / _PENALTY, fit_intercept=False, solver="newton-cholesky", tol=1e-8
        )
        return cls(measures, deviations, solver.fit(inputs, won).coef_[0])

    def chances(self, rows: pl.DataFrame) -> Matrix:
        return sigmoid(_inputs(rows, self.measures, self.deviations) @ self.weights)


@dataclass(frozen=True, repr=False)
class WinModel:
    with_economy: Regression
    from_pieces: Regression
    """For games that lack the game's own statistics."""

    def chances(self, rows: pl.DataFrame) -> Matrix:
        """The first player's, for each two rows of `positions`."""
        has_economy = _has_economy(rows)
        chances = np.empty(rows.height // 2)
        for regression, fits in (
            (self.with_economy, has_economy),
            (self.from_pieces, ~has_economy),
        ):
            if fits.any():
                chances[fits] = regression.chances(rows.filter(np.repeat(fits, 2)))
        return chances


def fit_win_model(games: GameSet) -> WinModel:
    """On those of `games` that have a winner. It holds nothing about any one game or player."""
    decided = games.only(games.players.filter(result="win")["game_id"])
    rows = positions(decided, earlier_leads(games), _FITTED_STEP_SECONDS)
    rows = rows.filter(pl.col("seconds") <= _LAST_FITTED_SECONDS)
    measured = rows.filter(np.repeat(_has_economy(rows), 2))
    return WinModel(
        Regression.fit(measured, [*PIECE_MEASURES, *ECONOMY_MEASURES]),
        Regression.fit(rows, [*PIECE_MEASURES]),
    )


def _has_economy(rows: pl.DataFrame) -> NDArray[np.bool_]:
    is_known = rows["bank"].is_not_null().to_numpy()
    both: NDArray[np.bool_] = is_known[::2] & is_known[1::2]
    return both


def _lead(values: Matrix) -> Matrix:
    return values[::2] - values[1::2]


def _leads(rows: pl.DataFrame, measures: list[str]) -> Matrix:
    """Each measure's lead as a ratio, and then as a share of all that the players own."""
    values = rows.select(pl.col(measures).cast(pl.Float64).clip(0)).to_numpy()
    owned = rows["everything"].to_numpy().reshape(-1, 2).mean(axis=1, keepdims=True)
    ratios = _lead(np.log(values + _SMALL_VALUE))
    return np.hstack([ratios, _lead(values) / np.maximum(owned, _SMALL_VALUE)])


def _inputs(rows: pl.DataFrame, measures: list[str], deviations: Matrix) -> Matrix:
    seconds = rows["seconds"].to_numpy()[::2]
    leads = _leads(rows, measures) / deviations
    shares = leads[:, len(measures) :]
    matchups = _lead(
        rows.select(
            pl.col("side").eq_missing(side).cast(pl.Float64).alias(side) for side in _MATCHUPS
        ).to_numpy()
    )
    inputs = [
        leads,
        _HELD * _over_time(leads, seconds, _KNOT_SECONDS),
        # A first small lead counts for more than as much again on top of a large one.
        2 * _over_time(np.tanh(shares), seconds, _FEW_KNOT_SECONDS),
        _FREE * _over_time(matchups, seconds, _KNOT_SECONDS),
        _FREE * _over_time(_skill_leads(rows), seconds, (0, *_FEW_KNOT_SECONDS)),
    ]
    if "mean_bank" in measures:
        inputs.append(_HELD * leads * _sloppiness(rows, seconds)[:, None])
    return np.hstack(inputs)


def _over_time(values: Matrix, seconds: NDArray[np.int32], knots: tuple[int, ...]) -> Matrix:
    """A copy of the columns for each knot, which fades out towards the neighbouring knots."""
    fades = (np.interp(seconds, knots, peak) for peak in np.eye(len(knots)))
    return np.hstack([values * fade[:, None] for fade in fades])


def _skill_leads(rows: pl.DataFrame) -> Matrix:
    """By MMR, by form where there is no MMR, and by form beside it."""
    mmr = _lead(rows["mmr"].cast(pl.Float64).to_numpy()) / _MMR_PER_LOGIT
    is_rated, form = np.isfinite(mmr), rows["form"].fill_null(0).to_numpy()[::2]
    by_mmr = np.nan_to_num(mmr).clip(-_MOST_MMR_LOGITS, _MOST_MMR_LOGITS)
    return np.column_stack([by_mmr, form * ~is_rated, form * is_rated])


def _sloppiness(rows: pl.DataFrame, seconds: NDArray[np.int32]) -> Matrix:
    """How much both leave unspent, which tells the level of play. Leads count differently there."""
    bank, gathered = (
        rows[name].to_numpy().reshape(-1, 2).sum(axis=1) for name in ("mean_bank", "gathered")
    )
    unspent_minutes = (bank + 1) / (gathered + _SMALL_VALUE) * np.maximum(seconds, 1) / 60
    sloppiness: Matrix = (2 * np.log(unspent_minutes / _USUAL_UNSPENT_MINUTES)).clip(-2, 3)
    return sloppiness
