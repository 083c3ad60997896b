"""What simulated players see: a few visits to the enemy, each of which catches part of it."""

import numpy as np
import polars as pl

from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.spots import SPOTS
from fogline.sources.simulation.timings import NEVER_LOOP

_VISITS = 8
_FIRST_VISIT, _BETWEEN_VISITS, _VISIT_LOOPS = to_loop(60), to_loop(35), to_loop(8)
_NOTICED = {"building": 0.8, "unit": 0.35, "upgrade": 0.0}
_ON_SCREEN = 0.6


def draw_scouting(
    sides: pl.DataFrame, pieces: pl.DataFrame, random: np.random.Generator
) -> dict[str, pl.DataFrame]:
    """The vision tables, for `pieces` that carry their owner's `row` in `sides`."""
    waits = random.gamma(
        2.0, _BETWEEN_VISITS * np.linspace(0.5, 2, _VISITS), (sides.height, _VISITS)
    )
    arrivals = _FIRST_VISIT + (waits + _VISIT_LOOPS).cumsum(axis=1).astype(np.int32)
    made = arrivals + _VISIT_LOOPS < sides["until"].to_numpy()[:, None] * LOOPS_PER_SECOND
    thoroughness = random.beta(2, 2, arrivals.shape) * made

    watcher = pieces["row"].to_numpy() ^ 1
    start, end = (
        pieces["start_loop"].to_numpy(),
        pieces["end_loop"].fill_null(NEVER_LOOP).to_numpy(),
    )
    noticed = pieces["kind"].replace_strict(_NOTICED).to_numpy()
    seen, when = [], []
    for visit in range(_VISITS):
        at = arrivals[watcher, visit]
        caught = random.random(len(at), np.float32) < noticed * thoroughness[watcher, visit]
        seen.append(np.flatnonzero(caught & (start <= at) & (at < end)))
        when.append(at[seen[-1]])
    rows = np.concatenate(seen)
    at = pl.lit(np.concatenate(when))
    built = (at - pl.col("start_loop")) / (pl.col("done_loop") - pl.col("start_loop") + 1)
    sightings = pieces[rows].select(
        *("game_id", "tag", "piece", "x", "y"),
        observer=sides["player"].gather(watcher[rows]),
        start_loop=at,
        end_loop=pl.min_horizontal(at + _VISIT_LOOPS, "end_loop"),
        progress=pl.when(at >= pl.col("done_loop")).then(1.0).otherwise(built.fill_null(0.5)),
        died=(pl.col("end_loop") <= at + _VISIT_LOOPS).fill_null(False),
    )
    row, trip, spot = np.nonzero(random.random((*arrivals.shape, SPOTS)) < thoroughness[..., None])
    visits = sides.select("game_id", observer="player")[row].with_columns(
        spot=spot, start_loop=arrivals[row, trip], end_loop=arrivals[row, trip] + _VISIT_LOOPS
    )
    return {
        "sightings": sightings,
        "camera_sightings": sightings.filter(random.random(len(rows)) < _ON_SCREEN),
        "base_visits": visits,
    }
