"""The strategies of games, as the predictor takes them.

Labels are a frame of `game_id`, `player`, `side`, `method`, `key` and `strategy`. The key is
stable across workspaces and renames, and null for the unclassified.
"""

from typing import cast

import polars as pl

from fogline import atlas, bundle
from fogline.explain.book import Book
from fogline.features.steps import side_builds
from fogline.methods import current_run, stored_run
from fogline.methods.openings import OpeningsRun
from fogline.progress import Progress
from fogline.tables import GameSet
from fogline.workspace.store import Workspace

_COLUMNS = ("game_id", "player", "side", "method", "key", "strategy")


def stored_labels(store: Workspace, progress: Progress) -> pl.DataFrame:
    """Of the workspace's discovery, which is made again first if the games have changed."""
    return _labels(cast(OpeningsRun, current_run(store, "openings", progress)).placed)


def last_labels(store: Workspace) -> pl.DataFrame:
    """Of the workspace's last discovery as it stands, and empty if there is none."""
    run = cast(OpeningsRun | None, stored_run(store, "openings"))
    schema = dict.fromkeys(_COLUMNS, pl.String) | {"player": pl.Int8}
    return _labels(run.placed) if run else pl.DataFrame(schema=schema)


def labels_of(games: GameSet, store: Workspace | None) -> pl.DataFrame:
    """Of games that need not be stored, by the workspace's strategies or else the atlas's."""
    book = _book(store)
    return _labels(book.place(side_builds(games, book.horizon_seconds)))


def strategy_names(store: Workspace | None) -> pl.DataFrame:
    """`side`, `method`, `key` and `strategy`: the names that the strategies have today."""
    return (
        _book(store).table().select("side", method=pl.lit("openings"), key="name", strategy="name")
    )


def _book(store: Workspace | None) -> Book:
    run = cast(OpeningsRun | None, store and stored_run(store, "openings"))
    return run.book if run else bundle.load(Book, atlas.OPENINGS)


def _labels(placed: pl.DataFrame) -> pl.DataFrame:
    return placed.with_columns(method=pl.lit("openings"), key="strategy").select(_COLUMNS)
