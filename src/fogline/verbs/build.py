"""`build`: a build order, and the strategies and games that are nearest to it."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.builds.described import (
    Build,
    describe_player,
    describe_strategy,
    describe_written,
)
from fogline.explain.builds.reading import MOST_CHARACTERS, read_build
from fogline.methods.strategies import StrategiesRun, stored_strategies
from fogline.notebook import Shown
from fogline.progress import silent
from fogline.rules.clock import Time, to_seconds
from fogline.rules.eras import MAIN_ERA
from fogline.rules.races import parse_matchup
from fogline.sources import urls
from fogline.sources.files import find_replays
from fogline.sources.found import kind_of
from fogline.sources.options import ReadOptions
from fogline.tables import TABLE, GameSet
from fogline.workspace.ingest import read_unstored
from fogline.workspace.store import Location, Workspace


@dataclass(frozen=True)
class Builds(Shown):
    builds: list[Build]
    """One, or one for each player of a game."""

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self.builds)


def build(
    source: Location | None = None,
    *,
    text: str | None = None,
    opening: str | None = None,
    player: str | None = None,
    side: str | None = None,
    until: Time = "7:00",
    workspace: Location = defaults.WORKSPACE,
) -> Builds:
    """The build orders of a game, of a written build, or of a strategy. Give one of these three.

    `source` is a replay, a stored `game_id`, or a file with a build as text or SALT. `text` is such
    a build itself, and `opening` a strategy's name. `player` is a name, an account, or 1 or 2.
    `side` is one's own race first, as in `ZvP`. A game's build order runs to `until`. It needs no
    workspace, but then has only the atlas's strategies to go by, and no stored games.
    """
    if sum(given is not None for given in (source, text, opening)) != 1:
        raise UsageError("Give one of these: a replay, a file with a build, or --opening NAME.")
    until_seconds = to_seconds(until)
    store = Workspace.open_if_there(workspace)
    stored = store.games() if store else GameSet.of({})
    run = stored_strategies(store) or StrategiesRun.empty()
    side = side if side is None or run.era == TABLE else _parse_side(side)
    game = None if source is None else _game_at(os.fspath(source), stored)
    if game is not None:
        book = run.book_for(game.games["era"].item())
        describe = partial(describe_player, book=book, stored=stored, until_seconds=until_seconds)
        return Builds([describe(game, *who) for who in _chosen(game, player, side)])
    if player is not None:
        raise UsageError("Only a game has players to choose from, so leave out --player.")
    if opening is not None:
        book = run.book_for(run.era or MAIN_ERA)
        return Builds([describe_strategy(book.find(opening, side), book=book, stored=stored)])
    written = read_build(_text_at(source) if source is not None else text or "")
    book = run.book_for(MAIN_ERA if run.era in ("", TABLE) else run.era)
    return Builds([describe_written(written, side, book=book, stored=stored)])


def _parse_side(text: str) -> str:
    matchup = parse_matchup(text)
    return matchup if matchup[0] == text.strip()[0].upper() else matchup[::-1]


def _game_at(given: str, stored: GameSet) -> GameSet | None:
    """None if `given` is to be read as a written build."""
    for column in ("game_id", "path"):
        if len(game := stored.where(pl.col(column) == given)) == 1 and not Path(given).is_file():
            return game
    if kind_of(given) not in ("replay", "sc2egset", "pack") and not urls.is_url(given):
        return None
    # With vision the commands are read, and only they show research that was never finished.
    options = ReadOptions(vision=True, include_ai=True)
    games, skipped = read_unstored(find_replays(given), options, silent)
    if len(games) > 1:
        raise UsageError(f"There are {len(games):,} games at {urls.redacted(given)}. Give one.")
    if not len(games):
        path, reason, detail = skipped.row(0)
        raise NotEnoughDataError(f"{path}: {reason}. {detail}")
    return games


def _chosen(game: GameSet, player: str | None, side: str | None) -> list[tuple[str, int]]:
    everyone = players = game.sides().drop_nulls("side")
    if side is not None:
        players = players.filter(side=side)
    if player is not None:
        named = players.filter(pl.col("name").str.to_lowercase() == player.lower())
        numbered = (pl.col("account") == player) | (pl.col("player").cast(pl.String) == player)
        players = players.filter(numbered) if named.is_empty() else named
    if players.is_empty():
        listed = (
            f"{seat} ({name or 'no name'}, {own})"
            for seat, name, own in everyone["player", "name", "side"].rows()
        )
        raise UsageError(f"The game has no such player. Its players are {' and '.join(listed)}.")
    return players["game_id", "player"].rows()


def _text_at(source: Location) -> str:
    path = Path(source).expanduser()
    if not path.is_file():
        raise UsageError(f"There is no file at {path}, and no stored game has that id.")
    try:
        with path.open(encoding="utf-8") as file:
            return file.read(MOST_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path} is not UTF-8 text. Save a build as UTF-8, or name a replay *.SC2Replay."
        ) from error
