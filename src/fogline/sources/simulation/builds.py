"""What simulated players build: each draws an opening's timings with a pace of their own."""

from graphlib import TopologicalSorter

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECE_CODES, PIECES
from fogline.sources.simulation.timings import LEVELS, NEVER, Timings

_IN_TECH_ORDER = list(TopologicalSorter({p.name: p.needs for p in PIECES.values()}).static_order())
_SHARED_PACE = 0.3  # How often a piece takes the player's pace and not one of its own.
_JITTER = 0.02
_FAR_APART_SECONDS = 90
_PEACE_SECONDS = 240  # Real games lose next to nothing before this.
_PROXY_WAY, _HOME_SPREAD = 0.7, 12


def draw_pieces(
    timings: Timings, side: str, players: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """Rows of `pieces` for one side's `players`, with their `row` and with codes for pieces.

    `players` has `row`, `opening`, `until` (seconds), and the columns of `GameSet.sides`.
    """
    openings, until = players["opening"].to_numpy(), players["until"].to_numpy()
    starts = timings.starts.filter(side=side).partition_by("piece", as_dict=True)
    proxies = timings.proxies.filter(side=side)
    home, away = (players[f"{who}_x", f"{who}_y"].to_numpy() for who in ("start", "opponent"))
    pace = random.random(players.height)
    ready: dict[str, NDArray[np.float64]] = {}
    parts = []
    for name in (name for name in _IN_TECH_ORDER if (name,) in starts):
        piece, own_pace = PIECES[name], random.random((2, players.height))
        level = np.where(own_pace[0] < _SHARED_PACE, pace, own_pace[1])
        seconds = _draw_times(starts[name,], openings, level)
        seconds *= 1 + _JITTER * random.standard_normal(seconds.shape, np.float32)
        for need in (need for need in piece.needs if need in ready):
            seconds = np.where(seconds > 0, np.maximum(seconds, ready[need][:, None]), 0)
        building = piece.kind == "building" and not piece.morphed
        ready[name] = seconds[:, 0] + piece.seconds * (building & (seconds[:, 0] > 0))

        player, nth = np.nonzero(seconds < until[:, None])
        start = seconds[player, nth]
        done = start + piece.seconds * (building & (start > 0))
        end = np.maximum(done + 1, _PEACE_SECONDS) + random.exponential(
            timings.lifetimes[name], len(start)
        )
        share = np.zeros(openings.max() + 1)
        own = proxies.filter(pl.col("opening") < len(share), piece=name)
        share[own["opening"]] = own["share"]
        first_built = 1 if piece.role == "base" else 0
        proxy = (nth == first_built) & (random.random(len(start)) < share[openings[player]])
        place = home[player] + _PROXY_WAY * proxy[:, None] * (away - home)[player]
        place += (
            random.integers(-_HOME_SPREAD, _HOME_SPREAD + 1, place.shape) * (start > 0)[:, None]
        )
        lasts = piece.kind == "upgrade"
        parts.append(
            pl.DataFrame(
                {
                    "row": players["row"].gather(player),
                    "piece": np.full(len(start), PIECE_CODES[name], np.int16),
                    "start_loop": _loops(start, True),
                    "done_loop": _loops(done, done < until[player]),
                    "end_loop": _loops(end, (end < until[player]) & (not lasts)),
                    "x": place[:, 0].astype(np.int16),
                    "y": place[:, 1].astype(np.int16),
                }
            )
        )
    return pl.concat(parts)


def _draw_times(
    starts: pl.DataFrame, openings: NDArray[np.intp], levels: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Shape (player, nth): when each of one piece is begun. One level serves all, so they rise."""
    counts = np.unique(starts["nth"])
    table = np.full(
        (max(openings.max(), *starts["opening"].unique()) + 1, len(LEVELS), len(counts)),
        NEVER,
        "f4",
    )
    table[starts["opening"], :, counts.searchsorted(starts["nth"])] = starts["seconds"].to_numpy()
    place = np.interp(levels, LEVELS, np.arange(len(LEVELS)))
    below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
    kept = _between(table[openings, below], table[openings, above], (place - below)[:, None])
    place = np.interp(np.arange(1, counts[-1] + 1), counts, np.arange(len(counts)))
    below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
    return _between(kept[:, below], kept[:, above], place - below)


def _between(
    early: NDArray[np.float32], late: NDArray[np.float32], part: NDArray[np.float64]
) -> NDArray[np.float32]:
    # Between two very different times lie two kinds of play, not a range.
    part = np.where(
        late - early > _FAR_APART_SECONDS + early / 2, part > 0.5, part.astype(np.float32)
    )
    return early + part * (late - early)


def _loops(seconds: NDArray[np.floating], happens: NDArray[np.bool_] | bool) -> pl.Series:
    return pl.Series(np.where(happens, seconds * LOOPS_PER_SECOND, np.nan), nan_to_null=True).cast(
        pl.Int32
    )
