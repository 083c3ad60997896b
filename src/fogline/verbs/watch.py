"""`analyze --watch`: a fresh analysis after each game played."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import Any

from fogline.sources.files import find_replays
from fogline.sources.game_folders import game_folders
from fogline.verbs.analyze import Analysis, analyze
from fogline.workspace.store import Location


def watch(
    paths: Location | Iterable[Location] = (), *, poll_seconds: float = 2.0, **options: Any
) -> Iterator[Analysis]:
    """Yield `analyze(paths, **options)` now, and again whenever the replays have changed."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths) or game_folders()
    while True:
        analysed = previous = find_replays(paths)
        yield analyze(paths, **options)
        # Two equal listings in a row mean that the game has finished writing.
        while (found := find_replays(paths)) == analysed or found != previous:
            previous = found
            time.sleep(poll_seconds)
