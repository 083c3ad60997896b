"""Finding what some games have and the atlas lacks.

A new strategy is a step that is far commoner in these games than chance allows, either on the whole
side or within one of the atlas's strategies, where it is a new combination.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtrc

from fogline.discovery.strategies.importance import COMMITMENT
from fogline.discovery.strategies.tree import MIN_PLAYERS, MIN_SHARE
from fogline.features.conditions import Condition, Question, Rule, first_met, meets
from fogline.features.steps import Builds

USAGE = pl.Schema({"strategy": pl.Int16, "question": pl.String, "players": pl.Int32})
"""How many players of each strategy (-1 for none) answered yes. A null question counts them all."""

MOST_NEW = 6

_RARE_ON_THE_SIDE, _RARE_IN_A_STRATEGY = 0.015, 0.08
_TIMES_COMMONER = 5
_FALSE_ALARM_CHANCE = 0.03


def count_usage(
    builds: Builds, rules: Sequence[Rule], questions: Sequence[Question]
) -> pl.DataFrame:
    counts = _counts(_answers(builds, questions), first_met(builds, rules), len(rules))
    names = [None, *map(str, questions)]
    rows = [(group - 1, names[at], counts[group, at]) for group, at in np.argwhere(counts).tolist()]
    return pl.DataFrame(rows, USAGE, orient="row")


def find_new(
    builds: Builds,
    rules: Sequence[Rule],
    usage: pl.DataFrame,
    watched: Mapping[Question, float],
    is_standard: Callable[[Question], bool],
) -> list[Rule]:
    """The rules of what is new, the clearest first. `rules` and `usage` are the atlas's.

    A step that `is_standard` tells no player from another, however new it is.
    """
    questions, importance = list(watched), np.array(list(watched.values()))
    known = _with_side_total(_known_counts(usage, questions, len(rules)))
    answers, labels = _answers(builds, questions), first_met(builds, rules)
    least = max(MIN_SHARE * len(builds), MIN_PLAYERS)
    scopes: list[Rule] = [(), *rules]
    found: list[Rule] = []
    left = np.ones(len(builds), bool)
    while questions and len(found) < MOST_NEW:
        own = _with_side_total(_counts(answers[:, left], labels[left], len(rules)))
        surprise = _surprise(own, known, least) * np.sqrt(importance)
        # Within a strategy, anything less than a commitment is only somebody's way to play it.
        surprise[1:] *= importance >= COMMITMENT
        if not surprise.any():
            break
        scope, question = np.unravel_index(surprise.argmax(), surprise.shape)
        if is_standard(questions[question]):
            importance[question] = 0
            continue
        found.append((*scopes[scope], Condition(questions[question])))
        left &= ~meets(builds, found[-1])
    return found


def _surprise(
    own: NDArray[np.int64], known: NDArray[np.int64], least: float
) -> NDArray[np.float64]:
    """Shape (scope, question): minus the log of the p-value, or 0 for what is not new."""
    takers, players = own[:, 1:], np.maximum(own[:, :1], 1)
    known_takers, known_players = known[:, 1:], np.maximum(known[:, :1], 1)
    known_share = known_takers / known_players
    rare = np.r_[_RARE_ON_THE_SIDE, np.full(len(own) - 1, _RARE_IN_A_STRATEGY)][:, None]
    is_tested = takers >= least
    # If both are alike, each taker is one of ours with a chance of our share of the players.
    chance = bdtrc(takers - 1, takers + known_takers, players / (players + known_players))
    # The side's few tests and the strategies' many each get half of the chance of a false alarm.
    tests = np.r_[is_tested[0].sum(), np.full(len(own) - 1, is_tested[1:].sum())][:, None]
    is_new = (
        is_tested
        & (known_share <= rare)
        & (takers / players >= _TIMES_COMMONER * known_share)
        & (chance * tests <= _FALSE_ALARM_CHANCE / 2)
    )
    return np.where(is_new, -np.log(np.maximum(chance, np.finfo(float).tiny)), 0)


def _answers(builds: Builds, questions: Sequence[Question]) -> NDArray[np.bool_]:
    """Shape (1 + question, player). Everybody answers the first with a yes."""
    return np.array([np.ones(len(builds), bool), *(each.ask(builds) for each in questions)])


def _counts(
    answers: NDArray[np.bool_], labels: NDArray[np.intp], strategies: int
) -> NDArray[np.int64]:
    """Shape (1 + strategy, 1 + question), with the unclassified first."""
    return np.array([answers[:, labels == label].sum(axis=1) for label in range(-1, strategies)])


def _known_counts(
    usage: pl.DataFrame, questions: Sequence[Question], strategies: int
) -> NDArray[np.int64]:
    places = {name: place for place, name in enumerate([None, *map(str, questions)])}
    counts = np.zeros((1 + strategies, len(places)), np.int64)
    for strategy, question, players in usage.iter_rows():
        if question in places:
            counts[strategy + 1, places[question]] = players
    return counts


def _with_side_total(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The whole side's counts take the place of the unclassified's."""
    return np.vstack([counts.sum(axis=0), counts[1:]])
