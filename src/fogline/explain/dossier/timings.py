"""The steps that a player takes sooner, later, more often or less often than the field."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.explain.dossier.chance import fisher_tail, stands_out
from fogline.explain.dossier.habits import FEWEST_IN_FIELD
from fogline.explain.dossier.observed import BUILD_SECONDS
from fogline.features.steps import Builds, Step

TIMINGS = pl.Schema(
    {
        "side": pl.String,
        "step": pl.String,
        "seconds": pl.Float64,  # the first moment at which the gap is about its widest
        "count": pl.Int64,  # the games in which the step was ordered by then
        "games": pl.Int64,  # those that lasted until then
        "share": pl.Float64,
        "field": pl.Float64,
        "median": pl.Float64,  # when it is ordered, of those who do so by 6:00
        "field_median": pl.Float64,
    }
)
MOMENTS = np.arange(30, BUILD_SECONDS + 1, 15)

_LEAST_GAP = 0.25
_MOST_TIMINGS = 6
_NEARLY_THE_LARGEST = 0.85


def standout_timings(side: str, own: Builds, field: Builds) -> pl.DataFrame:
    """The TIMINGS that differ from the field's beyond chance: the largest first, one a piece."""
    steps = [step for step in sorted({*own.steps, *field.steps}) if _is_telling(step)]
    if len(field) < FEWEST_IN_FIELD or not steps:
        return TIMINGS.to_frame()
    (count, games), (field_count, field_games) = _counts(own, steps), _counts(field, steps)
    share, usual = count / np.maximum(games, 1), field_count / np.maximum(field_games, 1)
    # Everyone is a few seconds off the field somewhere, so a gap must outlast the next moment.
    is_ahead = share[:-1] - usual[1:] >= _LEAST_GAP
    is_behind = usual[:-1] - share[1:] >= _LEAST_GAP
    is_behind &= [step.role != "defence" for step in steps]  # Defences answer the opponent.
    cells = np.nonzero((is_ahead | is_behind) & (field_games[:-1] >= FEWEST_IN_FIELD))
    hits, field_hits = (
        np.where(is_ahead[cells], taken[cells], total[cells] - taken[cells])
        for taken, total in ((count, games), (field_count, field_games))
    )
    tails = fisher_tail(hits, games[cells], field_hits, field_games[cells])
    # A step can only be a new finding at a moment by which someone has newly taken it.
    tests = int((np.diff(count + field_count, axis=0, prepend=0) > 0).sum())
    gaps = np.zeros(share.shape)
    gaps[cells] = abs(share - usual)[cells] * stands_out(tails, tests)

    by_piece: dict[tuple[str, bool], tuple[object, ...]] = {}
    largest = gaps.max(axis=0)
    for column in np.argsort(-largest, kind="stable")[: np.count_nonzero(largest)]:
        moment = np.argmax(gaps[:, column] >= _NEARLY_THE_LARGEST * largest[column])
        step = steps[column]
        figures = (each[moment, column] for each in (count, games, share, usual))
        medians = (_median(builds.seconds_of(step)) for builds in (own, field))
        by_piece.setdefault(
            (step.piece, step.proxy), (side, str(step), MOMENTS[moment], *figures, *medians)
        )
    return pl.DataFrame(list(by_piece.values())[:_MOST_TIMINGS], TIMINGS, orient="row")


def _is_telling(step: Step) -> bool:
    """Add-ons and further units follow from the rest of the build."""
    return step.role != "addon" and (step.role != "army" or step.nth == 1)


def _counts(builds: Builds, steps: list[Step]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Of the games still running, how many had each step, and how many there were.

    Both have the shape (moment, step).
    """
    is_running = (builds.played >= MOMENTS[:, None])[:, None]
    seconds = np.array([builds.seconds_of(step) for step in steps])
    taken = ((seconds <= MOMENTS[:, None, None]) & is_running).sum(axis=2)
    return taken, np.broadcast_to(is_running.sum(axis=2), taken.shape)


def _median(seconds: NDArray[np.float32]) -> float | None:
    taken = seconds[seconds <= BUILD_SECONDS]
    return round(float(np.median(taken))) if len(taken) else None
