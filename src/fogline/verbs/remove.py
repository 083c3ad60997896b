"""`remove`: take games out of a workspace."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.notebook import Shown
from fogline.progress import Progress, silent
from fogline.sources import urls
from fogline.sources.files import find_replays, path_list
from fogline.sources.options import ReadOptions
from fogline.workspace.batches import Batches
from fogline.workspace.ingest import read_unstored
from fogline.workspace.store import Location, Workspace


@dataclass(frozen=True, repr=False)
class Removed(Shown):
    removed: pl.DataFrame
    """The `game_id` and `path` of each game that was taken out."""
    games: int
    """In the workspace now."""


def remove(
    games: Location | Iterable[Location],
    *,
    workspace: Location = defaults.WORKSPACE,
    progress: Progress = silent,
) -> Removed:
    """Take games out of the workspace. No replay is touched.

    Each of `games` is a `game_id`, or the path of a file, a pack or a folder, which need not exist
    any more. A removed game stays out, whichever copy of it `ingest` finds, until its own file is
    named to `ingest`. If one of `games` matches nothing, that is a UsageError and none is removed.
    """
    given = path_list(games)
    if not given:
        raise UsageError("Name the games to remove, by their paths or their game_id.")
    store = Workspace.open(workspace, progress=progress)
    with store.writing(progress):
        batches = store.batches()
        game_ids = {game_id for each in given for game_id in _games_at(each, batches)}
        removed = batches.games().only(game_ids).games.select("game_id", "path")
        store.remove(game_ids)
        return Removed(removed, store.batches().count())


def _games_at(given: str, batches: Batches) -> set[str]:
    if not given.strip():  # As a path, it would stand for the whole current folder.
        raise UsageError("An empty text names no game, so none was removed.")
    for find in (_by_id, _by_stored_path, _by_content):
        if game_ids := set(find(given, batches).drop_nulls()):
            return game_ids
    raise UsageError(
        f"No game of this workspace has the id or the path {urls.redacted(given)}, so none was "
        "removed. `fogline export games` lists both."
    )


def _by_id(given: str, batches: Batches) -> pl.Series:
    return _stored(pl.DataFrame({"game_id": [given.strip().lower()]}), batches)


def _by_stored_path(given: str, batches: Batches) -> pl.Series:
    """Also what is gone from the disk, and a game or a folder inside a pack."""
    path = given if urls.is_url(given) else os.path.realpath(Path(given).expanduser())
    # A pack's members have forward slashes on Windows too.
    stored = pl.col("path").str.replace_all(os.sep, "/", literal=True)
    path = os.fsencode(path).decode(errors="backslashreplace").replace(os.sep, "/").rstrip("/")
    is_inside = stored.str.starts_with(f"{path}/") | stored.str.starts_with(f"{path}#")
    # A file that was overwritten stands for its last game, but its folder for the earlier ones too.
    earlier = batches.counted_as(batches.standing.filter(is_inside))
    latest = batches.sources().filter(is_inside | (stored == path))
    return pl.concat([earlier["game_id"], latest["game_id"]])


def _by_content(given: str, batches: Batches) -> pl.Series:
    """For a glob, a URL, or a copy that the workspace has not seen."""
    found = []
    with suppress(UsageError):
        found = find_replays(given)
    known = batches.sources([file.path for file in found])
    seen = set(known["path"])
    game_ids = [known["game_id"]]
    if unseen := [file for file in found if file.path not in seen]:
        games, _ = read_unstored(unseen, ReadOptions(vision=False, include_ai=True), silent)
        game_ids.append(_stored(games.games, batches))
    return pl.concat(game_ids)


def _stored(games: pl.DataFrame, batches: Batches) -> pl.Series:
    return batches.counted_as(games.join(batches.standing, on="game_id", how="semi"))["game_id"]
