"""`rename`: give a strategy a name of your own."""

from dataclasses import replace

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.lookup import find_strategy
from fogline.explain.renames import RENAMES, Rename, Renames
from fogline.explain.strategies import RESULT
from fogline.verbs.discover.stored import current_strategies
from fogline.workspace.store import Location, Workspace

_RESERVED = ("", "unclassified", "(unclassified)")


def rename(
    name: str,
    new_name: str,
    *,
    workspace: Location = defaults.WORKSPACE,
    side: str | None = None,
    method: defaults.Chapter | None = None,
) -> str:
    """Rename a strategy in every era, and return its side. The name stays when games are added.

    `side` (`ZvP`) is needed if several sides have the name. It is an opening's name, unless only a
    start or an army has it, or `method` says which. Raises UsageError for an unknown or taken name.
    """
    store = Workspace.open(workspace)
    with store.writing():
        run = current_strategies(store)
        era, strategy = find_strategy(run.books, name, side, method)
        new_name, key = " ".join(new_name.split()), strategy.key
        taken = {
            other.name.lower()
            for book in run.books.values()
            for other in book.by_key.values()
            if (other.side, other.chapter) == (strategy.side, strategy.chapter) and other.key != key
        }
        if new_name.lower() in (*_RESERVED, *taken):
            raise UsageError(
                "The new name must not be empty, Unclassified, or that of another "
                f"{strategy.side} strategy."
            )
        players = run.placed.filter(side=strategy.side, method=strategy.chapter).select(
            "game_id", "player", member=pl.col("key").eq_missing(key)
        )
        kept = [
            other
            for other in (store.load(RENAMES, Renames) or Renames()).renames
            if (other.side, other.chapter) != (strategy.side, strategy.chapter)
            or other.name not in (strategy.name, new_name)
        ]
        named = Rename(strategy.side, new_name, players, replace(strategy, name=new_name), era)
        store.save(RENAMES, Renames([*kept, named]))
        store.save(RESULT, run.with_names({key: new_name}))
    return strategy.side
