"""The strategies of games, as the predictor takes them.

Labels are a frame of `game_id`, `player`, `side`, `method`, `key` and `strategy`. The key is
stable across workspaces and renames, and null for the unclassified.
"""

import polars as pl

from fogline.explain.book import shipped_atlas
from fogline.explain.strategies import StrategiesRun, stored_strategies
from fogline.progress import Progress
from fogline.tables import GameSet
from fogline.verbs.discover.stored import current_strategies
from fogline.workspace.store import Workspace

_COLUMNS = ("game_id", "player", "side", "method", "key", "strategy")


def stored_labels(store: Workspace, progress: Progress) -> pl.DataFrame:
    """Of the workspace's discovery, which is made again first if the games have changed."""
    return current_strategies(store, progress).placed.select(_COLUMNS)


def last_labels(store: Workspace) -> pl.DataFrame:
    """Of the workspace's last discovery as it stands, and empty if there is none."""
    return _run(store).placed.select(_COLUMNS)


def labels_of(games: GameSet, store: Workspace | None) -> pl.DataFrame:
    """Of games that need not be stored, by the workspace's strategies or else the atlas's."""
    return _run(store).place(games).select(_COLUMNS)


def strategy_names(store: Workspace | None) -> pl.DataFrame:
    """`side`, `method`, `key` and `strategy`: the names that the strategies have today."""
    run = _run(store)
    books = [*run.all_books().values(), shipped_atlas().book.with_names(run.names)]
    names = pl.concat(book.names() for book in books).unique(
        "key", keep="first", maintain_order=True
    )
    return names.select("side", "method", "key", "strategy")


def _run(store: Workspace | None) -> StrategiesRun:
    return stored_strategies(store) or StrategiesRun.empty()
