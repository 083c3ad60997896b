"""The typical build order of a group of players, from aggregate figures only.

Medians over a whole group blend its variants into a build that nobody plays. So the group's core
is found first: the third of its players who are most alike. A step's time is then the moment by
which half of the core had ordered it. Whatever order holds in every game holds for those moments
too, so the second gas follows the first and nothing comes before what it needs.
"""

import math
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.explain.builds.groups import FEWEST_PLAYERS, PLAYER, label_columns, sample_of_each
from fogline.explain.builds.steps import FAR_APART_SECONDS, STEPS, WEIGHT, ordered_steps
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.forms import BUILT_BY_DRONE
from fogline.tables import GameSet

TYPICAL_STEPS = pl.Schema(
    STEPS
    | {
        "share": pl.Float64,  # of the whole group, by the build's end
        "early": pl.Float64,  # the quartiles of those players' seconds
        "late": pl.Float64,
    }
)

_MOST_PLAYERS = 300
_CORE_SHARE, _SMALLEST_CORE = 1 / 3, 5
_STEP = ["piece", "nth", "role"]


def typical_builds(games: GameSet, groups: pl.DataFrame, until_seconds: float) -> pl.DataFrame:
    """Each group's label columns and its TYPICAL_STEPS, in the order in which to play them.

    `groups` has `game_id`, `player` and one or more label columns of any name. A build ends at
    `until_seconds`, or when half of its group's games have ended. A group with a null label or
    with fewer than three players gets no rows. `lines.build_order` folds a build for reading.
    """
    labels = label_columns(groups)
    lengths = games.games.select("game_id", played=pl.col("end_loop") / LOOPS_PER_SECOND)
    horizon = pl.col("played").quantile(0.5, "lower").clip(upper_bound=until_seconds).over(labels)
    players = (
        sample_of_each(groups, _MOST_PLAYERS)
        .join(lengths, on="game_id", maintain_order="left")
        .with_columns(horizon=horizon)
        .filter(pl.col("played") >= pl.col("horizon"))
        .with_columns(place=pl.int_range(pl.len()).over(labels), size=pl.len().over(labels))
        .filter(pl.col("size") >= FEWEST_PLAYERS)
    )
    steps = players.join(ordered_steps(games, players, until_seconds), on=PLAYER).filter(
        pl.col("seconds") <= pl.col("horizon")
    )
    listed = (
        steps.group_by(*labels, *_STEP)
        .agg(
            share=pl.len() / pl.first("size"),
            early=pl.col("seconds").quantile(0.25, "linear").round(),
            late=pl.col("seconds").quantile(0.75, "linear").round(),
        )
        .sort(*labels, *_STEP)
        .with_columns(column=pl.int_range(pl.len()).over(labels), weight=WEIGHT)
    )
    if listed.is_empty():
        return pl.DataFrame(schema={**groups.select(labels).schema, **TYPICAL_STEPS})
    steps = steps.join(listed.select(*labels, *_STEP, "column"), on=[*labels, *_STEP])
    steps = steps.with_columns(pl.col("supply", "proxy").cast(pl.Float64))
    steps_of = steps.partition_by(labels, as_dict=True)
    of_cores = [
        _of_core(steps_of[label], own["weight"].to_numpy())
        for label, own in listed.partition_by(labels, as_dict=True).items()
    ]
    seconds, supply, proxy = map(np.concatenate, zip(*of_cores, strict=True))
    first_supply = pl.col("supply").min().over(*labels, "seconds", "piece")
    return (
        listed.with_columns(seconds=seconds, supply=supply, proxy=proxy)
        .filter(pl.col("seconds").is_finite())
        .sort(*labels, "seconds", first_supply, "piece", "nth")
        .with_columns(pl.col("seconds").round(), supply=_rising_supply().over(labels))
        .select(
            *labels,
            *(pl.col(name).cast(kind, strict=False) for name, kind in TYPICAL_STEPS.items()),
        )
    )


def _of_core(steps: pl.DataFrame, weights: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
    """For each `column` of one group's steps: its second, its supply, and whether it is a proxy."""
    cells = steps["place"].to_numpy(), steps["column"].to_numpy()

    def by_player(name: str, *, not_taken: float) -> NDArray[np.float64]:
        values = steps[name].to_numpy()
        matrix = np.full((steps["size"][0], len(weights)), not_taken)
        matrix[cells] = np.where(np.isnan(values), not_taken, values)
        return matrix

    seconds = by_player("seconds", not_taken=np.inf)
    core = _core(seconds, weights, steps["horizon"][0])
    typical = _reached_by_most(seconds[core])
    supply = _supply_around(typical, seconds[core], by_player("supply", not_taken=np.nan)[core])
    proxies = by_player("proxy", not_taken=0.0)[core].sum(axis=0)
    return typical, supply, 2 * proxies > np.isfinite(seconds[core]).sum(axis=0)


def _core(
    seconds: NDArray[np.float64], weights: NDArray[np.float64], horizon: float
) -> NDArray[np.intp]:
    """The rows of the players around the one whose neighbours are closest."""
    from scipy.spatial.distance import cdist  # Slow to import, and reading a book does not need it.

    size = max(round(_CORE_SHARE * len(seconds)), _SMALLEST_CORE)
    times = np.minimum(seconds, horizon + FAR_APART_SECONDS) * weights
    distances = cdist(times, times, "cityblock")
    centre = np.sort(distances, axis=1)[:, :size].sum(axis=1).argmin()
    return np.argsort(distances[centre], kind="stable")[:size]


def _reached_by_most(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each column's upper median, which is infinite unless most players took the step."""
    return np.sort(values, axis=0)[len(values) // 2]


def _supply_around(
    typical: NDArray[np.float64], seconds: NDArray[np.float64], supply: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each step's median supply among the third of the players who took it nearest its time."""
    apart = np.abs(seconds - np.nan_to_num(typical, posinf=0))
    nearest = np.argsort(apart, axis=0, kind="stable")[: math.ceil(len(seconds) / 3)]
    return _reached_by_most(np.take_along_axis(supply, nearest, axis=0))


def _rising_supply() -> pl.Expr:
    """Each step's supply is a median of its own, but only a Drone that builds lowers the count."""
    takes_a_drone = pl.col("piece").is_in(list(BUILT_BY_DRONE)).cast(pl.Int32)
    drones_used = takes_a_drone.cum_sum() - takes_a_drone
    supply = pl.col("supply")
    is_known = ~supply.is_nan().cum_max()
    return pl.when(is_known).then((supply + drones_used).cum_max() - drones_used)
