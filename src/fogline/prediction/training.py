"""Fitting and scoring the predictors of all sides, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from numpy.typing import NDArray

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
    all_seeing = watchers_of(without_fog(every))
    for lessons, seeing in zip(lessons_of(every, horizon), all_seeing, strict=True):
        game_ids = lessons.watchers["game_id"]
        given = np.isin(game_ids.to_list(), test_ids)
        if lessons.side not in book.sides or (~given).sum() < FEWEST_PLAYERS:
            continue
        fits[lessons.side] = partial(
            fit_side, lessons.take(np.flatnonzero(~given)), book.sides[lessons.side].tree, seed=seed
        )
        tested = given if test_ids else lottery(game_ids, seed) < _TEST_SHARE
        tests += [
            partial(_by_game, trial, lessons, tested, every if compare else None, seed),
            partial(_by_player, trial, lessons, seed),
            partial(_without_fog, trial, replace(lessons, evidence=seeing.evidence), tested),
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


def _parts(
    lessons: Lessons, trained: NDArray[np.bool_], tested: NDArray[np.bool_]
) -> list[Lessons]:
    return [lessons.take(np.flatnonzero(rows)) for rows in (trained, tested)]


def _by_game(
    start: _Start, lessons: Lessons, tested: NDArray[np.bool_], games: GameSet | None, seed: int
) -> Findings | None:
    if not (trial := start("games", *_parts(lessons, ~tested, tested))):
        return None
    found = evaluation.examine(trial)
    if games is None:
        return found
    views = [_thesis_view(games, part, [0, *trial.moments]) for part in (trial.train, trial.test)]
    guesses = pl.concat([found.guesses, evaluation.thesis_guesses(trial, views, seed)])
    return replace(found, guesses=guesses)


def _by_player(start: _Start, lessons: Lessons, seed: int) -> Findings | None:
    """The enemies that it is tested on appear in no training game, on either side."""
    enemy, watcher = (
        lottery(lessons.watchers[who], seed) < _TEST_SHARE for who in ("enemy", "watcher")
    )
    trained = ~enemy & ~watcher
    if trained.sum() < FEWEST_PLAYERS / 2:
        return None
    trial = start("players", *_parts(lessons, trained, enemy))
    return evaluation.examine(trial) if trial else None


def _without_fog(start: _Start, lessons: Lessons, tested: NDArray[np.bool_]) -> Findings | None:
    trial = start("games", *_parts(lessons, ~tested, tested), members=1)
    return Findings(evaluation.own_guesses(trial, evaluation.NO_FOG)) if trial else None


def _thesis_view(games: GameSet, lessons: Lessons, seconds: list[float]) -> NDArray[np.int16]:
    """The watchers' own counts beside their strong vision: (watcher, moment, piece)."""
    games, cast = games.only(lessons.watchers["game_id"]), lessons.evidence.cast
    places = games.players.select("game_id", observer="player").with_row_index()
    rows = lessons.watchers.join(places, on=["game_id", "observer"], maintain_order="left")["index"]
    own = piece_counts(games, seconds, cast.own)
    seen = seen_counts(games, seconds, strong=True, pieces=cast.enemy)
    return np.concatenate([own.values[rows], seen.values[rows]], axis=2)
