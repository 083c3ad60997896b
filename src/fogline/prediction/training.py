"""Fitting and scoring the predictors of all sides, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from numpy.typing import NDArray

from fogline.discovery.openings.tree import OpeningTree
from fogline.explain.book import Book
from fogline.features.counts import piece_counts
from fogline.features.splits import lottery
from fogline.features.view import seen_counts
from fogline.prediction import evaluation
from fogline.prediction.evaluation import Findings, Trial
from fogline.prediction.learning import fit_side
from fogline.prediction.lessons import Lessons, lessons_of, without_fog
from fogline.prediction.model import Evaluation, SideModel
from fogline.prediction.stored import watchers_of
from fogline.progress import Progress, silent
from fogline.tables import GameSet
from fogline.threads import one_blas_thread

FEWEST_PLAYERS = 100
MOST_GAMES = 3000
"""For each match-up. More are sampled down to this, which bounds time and memory."""

_TEST_SHARE = 0.25
_TASK = "Training and scoring predictors"


class _Rows(NamedTuple):
    trained: NDArray[np.bool_]
    tested: NDArray[np.bool_]


_Split = Callable[[Lessons], _Rows]
_Start = Callable[..., Trial | None]


def train_sides(
    games: GameSet,
    book: Book,
    *,
    test_ids: Sequence[str] = (),
    compare: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> tuple[dict[str, SideModel], Evaluation | None]:
    """A predictor for each side of `book` that has enough of `games`, and its scores.

    Scores come from separate fits that leave out a quarter of the games, and from others that
    leave out a quarter of the players. With `test_ids`, those games are the ones left out, of the
    predictors too. `compare` adds the thesis's classifiers. All games must have vision.
    """
    every = _sampled(games, seed).in_memory("pieces", "sightings", "base_visits")
    horizon = book.horizon_seconds
    trial = partial(evaluation.start_trial, horizon_seconds=horizon, seed=seed)
    fits: dict[str, Callable[[], Any]] = {}
    tests: list[Callable[[], Findings | None]] = []
    given, by_player = partial(_given_games, test_ids), partial(_drawn_players, seed)
    by_game = given if test_ids else partial(_drawn_games, seed)
    sides = list(lessons_of(every, horizon))
    for lessons, seeing in zip(sides, watchers_of(without_fog(every)), strict=True):
        if lessons.side not in book.sides or given(lessons).trained.sum() < FEWEST_PLAYERS:
            continue
        kin = [one for one in sides if one is not lessons and one.side[0] == lessons.side[0]]
        fits[lessons.side] = partial(_fit, given, lessons, kin, book.sides[lessons.side].tree, seed)
        tests += [
            partial(_by_game, trial, by_game, lessons, kin, every if compare else None, seed),
            partial(_by_player, trial, by_player, lessons, kin),
            partial(_without_fog, trial, by_game, replace(lessons, evidence=seeing.evidence)),
        ]
    results = list(_in_parallel([*fits.values(), *tests], progress))
    findings = [found for found in results[len(fits) :] if found]
    scored = any(found.hidden is not None for found in findings)
    scores = evaluation.summarise(findings) if scored else None
    return dict(zip(fits, results, strict=False)), scores


def _sampled(games: GameSet, seed: int) -> GameSet:
    drawn = games.games.with_columns(level=lottery(games.games["game_id"], seed + 1))
    kept = drawn.filter(pl.col("level").rank().over("matchup") <= MOST_GAMES)
    return games.only(kept["game_id"])


def _in_parallel(tasks: Sequence[Callable[[], Any]], progress: Progress) -> Iterator[Any]:
    parallel = Parallel(-1, prefer="threads", return_as="generator")
    progress(_TASK, 0, len(tasks))
    with one_blas_thread():
        for done, result in enumerate(parallel(delayed(task)() for task in tasks), 1):
            progress(_TASK, done, len(tasks))
            yield result


def _given_games(test_ids: Sequence[str], lessons: Lessons) -> _Rows:
    tested = np.isin(lessons.watchers["game_id"].to_list(), test_ids)
    return _Rows(~tested, tested)


def _drawn_games(seed: int, lessons: Lessons) -> _Rows:
    tested = lottery(lessons.watchers["game_id"], seed) < _TEST_SHARE
    return _Rows(~tested, tested)


def _drawn_players(seed: int, lessons: Lessons) -> _Rows:
    """The enemies that are tested on appear in no training game, on either side."""
    enemy, watcher = (
        lottery(lessons.watchers[who], seed) < _TEST_SHARE for who in ("enemy", "watcher")
    )
    return _Rows(~enemy & ~watcher, enemy)


def _parts(
    split: _Split, lessons: Lessons, kin: Sequence[Lessons] = ()
) -> tuple[Lessons, Lessons, list[Lessons]]:
    """The side's training and test parts, and its kin's training parts."""
    train, test = (lessons.take(np.flatnonzero(rows)) for rows in split(lessons))
    return train, test, [one.take(np.flatnonzero(split(one).trained)) for one in kin]


def _fit(
    split: _Split, lessons: Lessons, kin: Sequence[Lessons], tree: OpeningTree, seed: int
) -> SideModel:
    train, _, kin = _parts(split, lessons, kin)
    return fit_side(train, tree, kin, seed=seed)


def _by_game(
    start: _Start,
    split: _Split,
    lessons: Lessons,
    kin: Sequence[Lessons],
    games: GameSet | None,
    seed: int,
) -> Findings | None:
    if not (trial := start("games", *_parts(split, lessons, kin))):
        return None
    found = evaluation.examine(trial)
    if games is None:
        return found
    views = [_thesis_view(games, part, [0, *trial.moments]) for part in (trial.train, trial.test)]
    guesses = pl.concat([found.guesses, evaluation.thesis_guesses(trial, views, seed)])
    return replace(found, guesses=guesses)


def _by_player(
    start: _Start, split: _Split, lessons: Lessons, kin: Sequence[Lessons]
) -> Findings | None:
    if split(lessons).trained.sum() < FEWEST_PLAYERS / 2:
        return None
    trial = start("players", *_parts(split, lessons, kin))
    return evaluation.examine(trial) if trial else None


def _without_fog(start: _Start, split: _Split, lessons: Lessons) -> Findings | None:
    trial = start("games", *_parts(split, lessons), members=1)
    return Findings(evaluation.own_guesses(trial, evaluation.NO_FOG)) if trial else None


def _thesis_view(games: GameSet, lessons: Lessons, seconds: list[float]) -> NDArray[np.int16]:
    """The watchers' own counts beside their strong vision: (watcher, moment, piece)."""
    games, cast = games.only(lessons.watchers["game_id"]), lessons.evidence.cast
    places = games.players.select("game_id", observer="player").with_row_index()
    rows = lessons.watchers.join(places, on=["game_id", "observer"], maintain_order="left")["index"]
    own = piece_counts(games, seconds, cast.own)
    seen = seen_counts(games, seconds, strong=True, pieces=cast.enemy)
    return np.concatenate([own.values[rows], seen.values[rows]], axis=2)
