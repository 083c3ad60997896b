"""`analyze --watch`: a fresh analysis after each game played."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fogline.errors import NotEnoughDataError, UsageError
from fogline.sources.files import find_replays, path_list
from fogline.sources.found import Found
from fogline.sources.game_folders import game_folders
from fogline.verbs.analyze import Analysis, analyze
from fogline.workspace.store import Location


def watch(
    paths: Location | Iterable[Location] = (),
    *,
    poll_seconds: float = 2.0,
    on_waiting: Callable[[str], None] = lambda reason: None,
    **options: Any,
) -> Iterator[Analysis]:
    """Yield `analyze(paths, **options)` now, and again whenever the replays have changed.

    While there is nothing to analyse, it waits, and tells `on_waiting` why.
    """
    paths = path_list(paths) or path_list(game_folders())
    found = _listing(paths, must_exist=True)
    while True:
        analysed = previous = found
        try:
            if not found:
                raise NotEnoughDataError(f"There are no games in {', '.join(paths)} yet.")
            analysis = analyze(paths, **options)
        except NotEnoughDataError as error:
            on_waiting(str(error))
        else:
            yield analysis
        if found:
            options["restore"] = False  # The paths were named once, before any later `remove`.
        # Two equal listings in a row mean that the game has finished writing.
        while (found := _listing(paths)) == analysed or found != previous:
            previous = found
            time.sleep(poll_seconds)


def _listing(paths: Sequence[Location], *, must_exist: bool = False) -> list[Found]:
    """Empty for empty folders, and while a folder is away, as on a drive that was unplugged."""
    try:
        return find_replays(paths)
    except UsageError:
        if must_exist and not all(Path(path).expanduser().is_dir() for path in paths):
            raise
        return []
