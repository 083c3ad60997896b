"""`review`: one game, stored or not: who knew what, what was missed, and where it turned."""

import os
from functools import lru_cache

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.review.course import follow_game
from fogline.explain.review.inference import LAST_SECONDS, STEP_SECONDS, Inference
from fogline.explain.review.whole import Review, review_game
from fogline.explain.snapshot import Snapshot
from fogline.explain.strategies import RESULT, StrategiesRun, stored_strategies
from fogline.prediction.model import MODEL, Model
from fogline.prediction.stored_history import Past
from fogline.prediction.timeline import timelines_of
from fogline.tables import DETAIL_TABLES, GameSet
from fogline.threads import one_blas_thread
from fogline.verbs.one_game import game_at, game_in_file
from fogline.verbs.predict import workspace_model
from fogline.verbs.preloading import preloading
from fogline.workspace.store import Location, Workspace
from fogline.writing import page_path


def review(
    replay: Location, *, to: Location | None = None, workspace: Location = defaults.WORKSPACE
) -> Review:
    """Review one game, and with `to`, save the review as a page that needs no network.

    `replay` is a replay's path, one inside a zip such as `pack.zip/final.SC2Replay`, or a stored
    `game_id`. It needs no workspace and stores nothing. If there is one, its names for strategies,
    its predictor and its earlier games of both players are used.
    """
    page = None if to is None else page_path(to)
    store = Workspace.open_if_there(workspace)
    with preloading(store):
        game = game_in_file(os.fspath(replay))
    stored = store.games() if store else None
    game = game or game_at(os.fspath(replay), GameSet.of({}) if stored is None else stored)
    run = stored_strategies(store) or StrategiesRun.empty()
    found = _review(game, stored, run, workspace_model(store)[0])
    if page:
        from fogline.reporting.review import review_page

        review_page(found).save(page)
    return found


def review_stored(snapshot: Snapshot, game_id: str) -> Review:
    """As `review`, for the app, which keeps the strategies and the predictor between reviews."""
    game, store = snapshot.games.only([game_id]), snapshot.store
    if not len(game):
        raise UsageError(f"The workspace has no game {game_id!r}.")
    results = (store.result_path(name) for name in (MODEL, RESULT))
    stamps = tuple(path.stat().st_mtime_ns if path.exists() else None for path in results)
    return _review(game, snapshot.games, snapshot.run, _kept_model(store, stamps))


@lru_cache(maxsize=1)
def _kept_model(store: Workspace, stamps: tuple[int | None, ...]) -> Model:
    """`stamps` change when the predictor or a strategy's name does."""
    return workspace_model(store)[0]


def _review(game: GameSet, stored: GameSet | None, run: StrategiesRun, model: Model) -> Review:
    game = game.in_memory(*(table for table in DETAIL_TABLES if table != "camera_sightings"))
    course = follow_game(game, history=stored)
    book = run.book_for(game.games["era"].item())
    placed = run.placed.filter(game_id=course.game_id)
    if placed.is_empty():
        placed = book.place(game)
    inference = Inference.empty()
    if course.has_vision:
        past = None if stored is None else Past(stored, run.placed.drop("family", "era"))
        moments = range(STEP_SECONDS, min(int(course.seconds), LAST_SECONDS) + 1, STEP_SECONDS)
        with one_blas_thread():
            timelines = timelines_of(game, model, moments, past)
        inference = Inference.checked(
            game,
            placed,
            calls=book.named(timelines.calls).with_columns(timelines.calls["strategy"]),
            forecast=timelines.forecast,
            warnings=timelines.warnings,
        )
    return review_game(game, course, book=book, placed=placed, inference=inference)
