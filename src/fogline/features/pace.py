"""An even clock for builds, on which slow hands and a start with fewer workers hardly show."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.orders import OrderTimes, Seconds
from fogline.rules.pieces import PIECES

MOST_LAG_SECONDS = 90
PACE_SECONDS = 240

# A player's lag is how late their pieces came to be worth this much, the first ones included.
_FIRST_WORTH, _LAST_WORTH = 2100, 2700
# When a strong player with 12 starting workers is halfway from the one to the other.
_USUAL_SECONDS = 112.0
_USUAL_SPENDING = 16.0  # Resources a second, around then.
_MOST_LEAD_SECONDS = 15
_TICK_SECONDS = 2
_USUAL_WORKERS, _LAG_PER_MISSING_WORKER = 12, 8.0


def lag_seconds(orders: OrderTimes, played: Seconds) -> Seconds:
    """How far each player's first two minutes ran behind the usual. `orders` must reach 4:00."""
    ticks = PACE_SECONDS // _TICK_SECONDS
    spent = np.zeros((orders.players, ticks), np.float32)
    for name, piece in orders.pieces.items():
        if name in PIECES:
            early = piece.seconds < ticks * _TICK_SECONDS
            tick = (piece.seconds[early] / _TICK_SECONDS).astype(np.intp)
            cost = np.float32(PIECES[name].minerals + PIECES[name].gas)
            np.add.at(spent.reshape(-1), piece.rows[early].astype(np.intp) * ticks + tick, cost)
    has_start = spent[:, 0] > 0
    # A game that was over by then was not slow for that.
    spent[np.arange(ticks) * _TICK_SECONDS > played[:, None]] = _USUAL_SPENDING * _TICK_SECONDS
    to_go = (_LAST_WORTH - spent.cumsum(axis=1, out=spent)) / (_LAST_WORTH - _FIRST_WORTH)
    reached = _TICK_SECONDS * to_go.clip(0, 1, out=to_go).sum(axis=1)
    return (reached - _USUAL_SECONDS).clip(-_MOST_LEAD_SECONDS, MOST_LAG_SECONDS) * has_start


def era_lag_seconds(era: str) -> float:
    """The lag that an era's start brings about by itself."""
    workers = era.partition("-worker")[0]
    missing = _USUAL_WORKERS - int(workers) if workers.isdigit() else 0
    return min(missing * _LAG_PER_MISSING_WORKER, MOST_LAG_SECONDS)


def on_game_clock(seconds: pl.Expr, lag: float) -> pl.Expr:
    """The inverse of `on_even_clock`."""
    return seconds + lag * (seconds / _USUAL_SECONDS).clip(upper_bound=1)


def on_even_clock(seconds: Seconds, lag: NDArray[np.float32]) -> Seconds:
    """The lag builds up over the first two minutes, and then stays."""
    return seconds - lag * np.minimum(seconds / (_USUAL_SECONDS + lag), 1)
