"""What a scout can see that gives away one player's strategies, counted in their own games."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.discovery.strategies.starts import START_SECONDS
from fogline.explain.dossier.chance import fisher_tail, stands_out
from fogline.explain.dossier.observed import Observed
from fogline.explain.dossier.timings import MOMENTS
from fogline.explain.tells import can_be_seen, hidden_seconds, is_expansion, sign_words
from fogline.features.orders import Seconds
from fogline.features.pace import MOST_LAG_SECONDS
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import label_of
from fogline.tables import has_rules

TELLS = pl.Schema(
    {
        "side": pl.String,
        "level": pl.String,  # start, family or opening
        "strategy": pl.String,
        "sign": pl.String,  # what to look for, and where
        "seconds": pl.Float64,  # when to look
        "shown": pl.Int64,  # their games of this strategy that showed the sign by then
        "games": pl.Int64,  # their games of it that lasted until then
        "shown_otherwise": pl.Int64,  # the same two for their other games
        "other_games": pl.Int64,
    }
)

_LEAST_RECALL, _LEAST_PRECISION, _MOST_FALSE_ALARMS = 0.7, 0.7, 0.2
# Fewer games of their own cannot show that a sign is right, so the field has to agree.
# It has to for any unit too, since a count of units so often goes with a build by accident.
_ENOUGH_OWN_GAMES, _LEAST_FIELD_PRECISION = 5, 0.5
_LEVELS = {"start": "start", "family": "family", "opening": "strategy"}
_START_MOMENTS = np.count_nonzero(MOMENTS <= START_SECONDS + MOST_LAG_SECONDS / 2)
# Add-ons change buildings, and nobody knows where a fourth base will stand.
_MOST_COUNTED = {"addon": 1, "base": 3}
_MOMENTS_TO_WAIT = 3
_UNIT_DISCOUNT = 0.8  # A building stays where it is, and a unit may be anywhere.


def own_tells(side: str, own: Observed, field: Observed) -> pl.DataFrame:
    """TELLS for the player's starts, openings and their families, the earliest first.

    A sign must show in most of their games of the strategy and seldom in their others. It must
    also tell the strategy from the rest beyond chance, in their games and the field's together.
    """
    steps = [step for step in own.builds.steps if can_be_seen(step, own.builds)]
    steps = [step for step in steps if step.nth <= _MOST_COUNTED.get(step.role, step.nth)]
    if not steps:
        return TELLS.to_frame()
    # Where a proxy leaves it open what stood at home, the doubt counts against the sign.
    surely, perhaps = (
        np.concatenate([_shown(each.builds, steps, sure) for each in (own, field)], axis=2)
        for sure in (True, False)
    )
    is_running = np.r_[own.builds.played, field.builds.played] >= MOMENTS[:, None]
    is_own = np.arange(surely.shape[2]) < len(own.builds)
    # Another game's Barracks only shares its name with ours, and has no main to stand in.
    name_of = sign_words if has_rules(own.players["era"][0]) else str
    words = [name_of(step) for step in steps] + [
        f"No {name_of(step)}" for step in steps if is_expansion(step)
    ]
    units = [label_of(step.piece) if step.role == "army" else None for step in steps]
    units += [None] * (len(words) - len(steps))
    is_unit = np.array([unit is not None for unit in units])

    def counts(players: NDArray[np.bool_], shown: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Shape (2, moment, sign): how many of them showed it, and how many were still playing."""
        running = is_running[:, players].sum(axis=1, keepdims=True)
        return np.stack(np.broadcast_arrays(shown[..., players].sum(axis=2), running))

    rows = []
    fewest = 1 if len(own.builds) < _ENOUGH_OWN_GAMES else 2
    for level, column in _LEVELS.items():
        names = pl.concat([own.players[column], field.players[column]])
        for name, games in own.players[column].drop_nulls().value_counts().rows():
            if games < fewest:
                continue
            members = names.eq_missing(name).to_numpy()
            theirs, otherwise = counts(members & is_own, surely), counts(~members & is_own, perhaps)
            everyone = counts(members, surely), counts(~members, perhaps)
            merit = _merit(theirs, otherwise, *everyone, is_unit)
            # That an Oracle points to an Oracle opening is no news, and comes too late.
            merit[:, [unit is not None and unit in name for unit in units]] = 0
            if cell := _earliest_good(merit[: _START_MOMENTS if level == "start" else None]):
                figures = (*theirs[:, *cell], *otherwise[:, *cell])
                rows.append((side, level, name, words[cell[1]], MOMENTS[cell[0]], *figures))
    return pl.DataFrame(rows, TELLS, orient="row").sort("seconds", "level", "strategy")


def _shown(builds: Builds, steps: list[Step], sure: bool) -> NDArray[np.bool_]:
    """Shape (moment, sign, player). The signs are the steps, and then each missing expansion."""
    appears = np.array(
        [_seconds_at_home(builds, step, sure) + hidden_seconds(step) for step in steps]
    )
    appeared = appears <= MOMENTS[:, None, None]
    missing = ~appeared[:, [is_expansion(step) for step in steps]]
    is_running = (builds.played >= MOMENTS[:, None])[:, None]
    shown: NDArray[np.bool_] = np.concatenate([appeared, missing], axis=1) & is_running
    return shown


def _seconds_at_home(builds: Builds, step: Step, sure: bool) -> Seconds:
    """A step counts proxies too, which a scout in the base does not see."""
    seconds = builds.seconds_of(step)
    if step.proxy:
        return seconds
    is_proxied = builds.seconds_of(replace(step, nth=1, proxy=True)) <= seconds
    # Nobody proxies two bases. Of other buildings, any number may be away.
    is_one_away = step.role == "base" or not sure
    instead = builds.seconds_of(replace(step, nth=step.nth + 1)) if is_one_away else np.inf
    return np.where(is_proxied, instead, seconds)


def _merit(
    theirs: NDArray[np.int64],
    otherwise: NDArray[np.int64],
    members: NDArray[np.int64],
    rest: NDArray[np.int64],
    is_unit: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """Precision times recall in the player's games, or 0 for a sign that is no tell.

    The first four are counts of showing and of playing: in their games of the strategy, in their
    other games, and in everyone's games with and without the strategy.
    """
    recall = theirs[0] / max(theirs[1].max(), 1)
    precision = theirs[0] / np.maximum(theirs[0] + otherwise[0], 1)
    field_agrees = members[0] >= _LEAST_FIELD_PRECISION * (members[0] + rest[0])
    contrast = np.where(otherwise[1] >= _ENOUGH_OWN_GAMES, otherwise, rest)
    is_good = (
        (recall >= _LEAST_RECALL)
        & (precision >= _LEAST_PRECISION)
        & (contrast[0] <= _MOST_FALSE_ALARMS * contrast[1])
        & (field_agrees | ((theirs[0] >= _ENOUGH_OWN_GAMES) & ~is_unit))
    )
    tails = fisher_tail(*members[:, is_good], *rest[:, is_good])
    is_good[is_good] = stands_out(tails, is_good.shape[1])
    merit: NDArray[np.float64] = is_good * precision * recall * np.where(is_unit, _UNIT_DISCOUNT, 1)
    return merit


def _earliest_good(merit: NDArray[np.float64]) -> tuple[int, int] | None:
    """The moment and the sign. A little later than the first, slower games often show it too."""
    if not merit.any():
        return None
    first = int(merit.any(axis=1).argmax())
    soon = merit[first : first + _MOMENTS_TO_WAIT]
    later, sign = divmod(int(soon.argmax()), soon.shape[1])
    return first + later, sign
