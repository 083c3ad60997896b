"""The one game that a user names to `review` or `build`, whether or not it is stored."""

import os
from dataclasses import replace
from pathlib import Path

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.progress import silent
from fogline.sources import urls
from fogline.sources.files import find_replays
from fogline.sources.found import Found
from fogline.sources.options import ReadOptions
from fogline.sources.reading import read_files
from fogline.tables import GameSet
from fogline.workspace.ingest import read_unstored
from fogline.workspace.maps import one_name_per_map
from fogline.workspace.replays import find_file

# With vision the commands are read, and only they show research that was never finished.
_OPTIONS = ReadOptions(vision=True, include_ai=True)


def game_at(given: str, stored: GameSet) -> GameSet:
    """`given` is a path, one inside a zip, a URL, or a `game_id` of `stored`.

    A file comes before a stored game, since another game may have been saved over it. Raises
    UsageError if there is no game or several, and NotEnoughDataError if it cannot be used.
    """
    if game := game_in_file(given):
        return game
    absolute = Path(os.path.realpath(Path(given).expanduser()))
    has_id = pl.col("game_id") == given.strip().lower()
    # A pack's members have forward slashes on Windows too.
    has_path = pl.col("path").str.replace_all(os.sep, "/", literal=True) == absolute.as_posix()
    if len(game := stored.where(has_id | has_path)) == 1:
        return game
    if (member := find_file(str(absolute))) and member[0].pack:
        return _game_of_member(*member)
    if "*" in given:
        return _only_game_in(given)
    raise UsageError(f"There is no file at {given}, and no stored game has that id.")


def game_in_file(given: str) -> GameSet | None:
    """As `game_at`, but None unless `given` is a URL or a path that exists."""
    if not given.strip():  # As a path, it would stand for the whole current folder.
        raise UsageError("An empty text names no game.")
    return _only_game_in(given) if urls.is_url(given) or Path(given).expanduser().exists() else None


def _only_game_in(given: str) -> GameSet:
    sources, shown = find_replays(given), urls.redacted(given)
    if len(sources) > 1:
        raise UsageError(f"There are {len(sources):,} replays at {shown}. Give one.")
    games, skipped = read_unstored(sources, _OPTIONS, silent)
    if len(games) > 1:
        is_table = sources[0].kind == "table"
        example = "by its `game_id`" if is_table else f"as in {games.games['path'][0]}"
        raise UsageError(f"There are {len(games):,} games in {shown}. Give one, {example}.")
    if not len(games):
        causes = (f"{file}: {reason}. {detail}" for file, reason, detail in skipped.head(1).rows())
        raise NotEnoughDataError(next(causes, f"There is no game in {shown}."))
    return games


def _game_of_member(member: Found, data: bytes) -> GameSet:
    """The rest of its pack is not read."""
    *parts, outcome = read_files([(member, data)], _OPTIONS)
    if not parts:
        reason, detail = outcome["files"]["reason", "detail"].row(0)
        raise NotEnoughDataError(f"{member.path}: {reason}. {detail}")
    game = GameSet.of(parts[0])
    return replace(game, games=one_name_per_map(game.games))
