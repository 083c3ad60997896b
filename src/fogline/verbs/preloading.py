"""Reading a workspace on another core while a replay is read."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from fogline.explain.strategies import stored_strategies
from fogline.workspace.store import Workspace


@contextmanager
def preloading(store: Workspace | None) -> Iterator[None]:
    """After the block, `store.games()` and `stored_strategies` answer from memory.

    The block must call neither. If one fails here, it fails again when it is called.
    """
    with ThreadPoolExecutor(1) as thread:
        if store is not None:
            thread.submit(store.games)
            thread.submit(stored_strategies, store)
        yield
