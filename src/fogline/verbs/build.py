"""`build`: a build order, and the strategies and games that are nearest to it."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.builds.described import (
    Build,
    describe_player,
    describe_strategy,
    describe_written,
)
from fogline.explain.builds.reading import MOST_CHARACTERS, read_build
from fogline.explain.builds.written import WrittenBuild
from fogline.explain.lookup import find_strategy
from fogline.explain.strategies import StrategiesRun, stored_strategies
from fogline.features.selection import eras_of
from fogline.notebook import Shown
from fogline.rules.clock import Time, to_seconds
from fogline.rules.eras import MAIN_ERA
from fogline.rules.races import parse_side
from fogline.sources.found import kind_of
from fogline.tables import GameSet, has_rules
from fogline.verbs.one_game import game_at
from fogline.workspace.store import Location, Workspace


@dataclass(frozen=True, repr=False)
class BuildOrders(Shown):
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
    era: str | None = None,
    until: Time = "7:00",
    workspace: Location = defaults.WORKSPACE,
) -> BuildOrders:
    """The build orders of a game, of a written build, or of a strategy. Give one of these three.

    `source` is a replay, also inside a zip, a stored `game_id`, or a file with a build as text or
    SALT. `text` is such a build itself, and `opening` a strategy's name. `player` is a name, an
    account, or 1 or 2. `era` is for a written build or a strategy, by default the newest that fits.
    `side` is one's own race first, as in `ZvP`. A game's build order runs to `until`. It needs no
    workspace, but then has only the atlas's strategies to go by, and no stored games.
    """
    if sum(given is not None for given in (source, text, opening)) != 1:
        raise UsageError("Give one of these: a replay, a file with a build, or --opening NAME.")
    until_seconds = to_seconds(until)
    store = Workspace.open_if_there(workspace)
    stored = store.games() if store else GameSet.of({})
    run = stored_strategies(store) or StrategiesRun.empty()
    if source is not None and not _is_written_build(source):
        if era is not None:
            raise UsageError("A game has its own era, so leave out --era.")
        game = game_at(os.fspath(source), stored)
        book = run.book_for(game.games["era"].item())
        describe = partial(describe_player, book=book, stored=stored, until_seconds=until_seconds)
        return BuildOrders(
            [describe(game, *who) for who in _chosen(game, player, _side(side, game))]
        )
    if player is not None:
        raise UsageError("Only a game has players to choose from, so leave out --player.")
    eras, side = _eras(stored, era), _side(side, stored)
    if opening is not None:
        era, strategy = find_strategy({each: run.book_for(each) for each in eras}, opening, side)
        describe_in_era = partial(describe_strategy, strategy)
    else:
        written = read_build(_text_at(source) if source is not None else text or "")
        era = _era_of_written(written, eras)
        describe_in_era = partial(describe_written, written, side)
    found = describe_in_era(book=run.book_for(era), stored=stored.where(pl.col("era") == era))
    others = [each for each in eras if each != era and has_rules(each)]
    if others and has_rules(era):
        note = f"This is for the {era} era. `--era` chooses another: {', '.join(others)}."
        found = replace(found, notes=[*found.notes, note])
    return BuildOrders([found])


def _is_written_build(source: Location) -> bool:
    path = Path(source).expanduser()
    return os.path.isfile(path) and kind_of(path.name) in (None, "table")  # noqa: PTH113


def _side(text: str | None, games: GameSet) -> str | None:
    groups = games.players["group"].drop_nulls().unique()
    return None if text is None else parse_side(text, groups)


def _eras(stored: GameSet, chosen: str | None) -> list[str]:
    """Those to look in, the newest first. The atlas knows the main one in any workspace."""
    eras = list(dict.fromkeys([*eras_of(stored), MAIN_ERA]))
    if chosen is None:
        return eras
    if (era := chosen.strip().lower()) not in eras:
        raise UsageError(f"There is no era {chosen!r}. Choose from {', '.join(eras)}.")
    return [era]


def _era_of_written(written: WrittenBuild, eras: list[str]) -> str:
    """The newest that starts with as many workers as the build seems to."""
    eras = [era for era in eras if has_rules(era)]
    if not eras:
        raise UsageError("A written build is one of StarCraft II, so its era cannot be a table's.")
    if (workers := written.starting_workers) is None:
        return eras[0]
    return min(eras, key=lambda era: abs(int(era.partition("-")[0]) - workers))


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
    try:
        with path.open(encoding="utf-8") as file:
            return file.read(MOST_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path} is not UTF-8 text. Save a build as UTF-8, or name a replay *.SC2Replay."
        ) from error
