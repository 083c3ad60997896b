"""A build with all that is known about it, for the terminal and the app's pages alike."""

from dataclasses import dataclass, field

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.book import PLACED, Book, Strategy
from fogline.explain.builds.execution import Execution, measure_execution
from fogline.explain.builds.lines import build_order
from fogline.explain.builds.nearest import AFTER_LAST_STEP_SECONDS, match_to, nearest_games
from fogline.explain.builds.pasted_game import as_game
from fogline.explain.builds.salt import write_salt
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.builds.text import write_text
from fogline.explain.builds.written import WrittenBuild
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.races import RACES
from fogline.tables import GameSet

_SHORTEST_OPENING_SECONDS = 210  # A build that stops sooner shows only how it starts.
_MOST_GAMES, _MOST_STRATEGIES = 5, 4
_STRATEGY_COLUMNS = ("side", "method", "key", "strategy")
_GAME_COLUMNS = ("game_id", "player", "name", "side", "result", "map", "played_at", "path")


@dataclass(frozen=True, repr=False, kw_only=True)
class Build(Shown):
    title: str
    order: pl.DataFrame
    """The lines to read or follow: `lines.LINES`."""
    steps: pl.DataFrame
    """The same with a row for each piece: `steps.STEPS`."""
    strategies: pl.DataFrame
    """The `strategy` whose rule it meets in each chapter (`method`)."""
    nearest_strategies: pl.DataFrame
    """The openings whose typical builds are most like it, with a `match` from 0 to 1."""
    nearest_games: pl.DataFrame
    """The stored players whose builds are most like it, likewise."""
    execution: Execution | None = None
    """For a game whose opening has a typical build."""
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        """As Spawning Tool writes it."""
        return write_text(self.steps)

    def salt(self) -> str:
        return write_salt(self.steps, self.title)[0]

    def not_in_salt(self) -> list[str]:
        """The pieces that SALT has no code for."""
        return write_salt(self.steps, self.title)[1]


def describe_player(
    games: GameSet,
    game_id: str,
    player: int,
    *,
    book: Book,
    stored: GameSet,
    until_seconds: float,
) -> Build:
    """One player of `games`, beside the strategies in `book` and the other games in `stored`."""
    game = games.only([game_id])
    who = game.sides().filter(player=player)
    facts = who.row(0, named=True)
    compared = min(facts["end_loop"] / LOOPS_PER_SECOND, book.horizon_seconds)
    steps = ordered_steps(game, who, max(until_seconds, compared)).drop("game_id", "player")
    shown = steps.filter(pl.col("seconds") <= until_seconds)
    placed = book.place(game).filter(player=player).drop_nulls("key")
    execution = None
    for key in placed.filter(method="openings")["key"]:
        if not (typical := book.typical_build(key)).is_empty():
            execution = measure_execution(game, game_id, player, typical, book.field(key))
    others = stored.where(pl.col("era") == facts["era"], pl.col("game_id") != game_id)
    place = f" on {facts['map']}" if facts["map"] else ""
    return Build(
        title=f"{facts['name'] or f'Player {player}'}, {facts['side']}{place}",
        order=build_order(shown),
        steps=shown,
        strategies=placed.select(_STRATEGY_COLUMNS),
        nearest_strategies=_nearest_strategies(steps, book, [facts["side"]], compared),
        nearest_games=_nearest_games(steps, others, [facts["side"]], compared),
        execution=execution,
    )


def describe_written(
    written: WrittenBuild, side: str | None, *, book: Book, stored: GameSet
) -> Build:
    """A pasted build, beside the `book` and the `stored` games of one era.

    Without a `side` it is set beside those of its race against any enemy.
    """
    sides = {f"{written.race[0]}v{initial}": race for initial, race in RACES.items()}
    if side is not None and side not in sides:
        raise UsageError(f"The build is {written.race}, so its side is {' or '.join(sides)}.")
    sides = {side: sides[side]} if side else sides
    steps, last = written.steps, written.steps["seconds"][-1]
    compared = min(last + AFTER_LAST_STEP_SECONDS, book.horizon_seconds)
    placed = pl.concat(book.place(as_game(written, enemy)) for enemy in sides.values())
    chapters = ["starts", "openings"] if last >= _SHORTEST_OPENING_SECONDS else ["starts"]
    placed = placed.filter(pl.col("method").is_in(chapters), player=1).drop_nulls("key")
    notes = [str(line) for line in written.unread]
    if written.estimated_times:
        notes.append(f"{written.estimated_times} of its times are estimated from its supply.")
    return Build(
        title=written.title or f"A {written.race} build",
        order=build_order(steps),
        steps=steps,
        strategies=placed.select(_STRATEGY_COLUMNS),
        nearest_strategies=_nearest_strategies(steps, book, list(sides), compared),
        nearest_games=_nearest_games(steps, stored, list(sides), compared),
        notes=notes,
    )


def describe_strategy(strategy: Strategy, *, book: Book, stored: GameSet) -> Build:
    """Its typical build, beside its era's games. Raises NotEnoughDataError if it has none."""
    steps = book.typical_build(strategy.key)
    if steps.is_empty():
        cause = "it is an army" if strategy.chapter == "armies" else "too few games show it"
        raise NotEnoughDataError(f"{strategy.name} has no typical build, since {cause}.")
    compared = min(steps["seconds"][-1] + AFTER_LAST_STEP_SECONDS, book.horizon_seconds)
    others = _nearest_strategies(steps, book, [strategy.side], compared)
    return Build(
        title=f"{strategy.name}, {strategy.side}",
        order=build_order(steps),
        steps=steps,
        strategies=PLACED.to_frame().select(_STRATEGY_COLUMNS),
        nearest_strategies=others.remove(key=strategy.key),
        nearest_games=_nearest_games(steps, stored, [strategy.side], compared),
    )


def _nearest_strategies(
    steps: pl.DataFrame, book: Book, sides: list[str], until_seconds: float
) -> pl.DataFrame:
    openings = book.table().filter(pl.col("side").is_in(sides), method="openings")
    typical = book.descriptions.steps.join(openings, on="key", how="semi")
    return (
        match_to(steps, typical, ["key"], until_seconds)
        .head(_MOST_STRATEGIES)
        .join(openings.select("key", "side", strategy="name"), on="key", maintain_order="left")
    )


def _nearest_games(
    steps: pl.DataFrame, stored: GameSet, sides: list[str], until_seconds: float
) -> pl.DataFrame:
    players = stored.sides().filter(pl.col("side").is_in(sides)).select(_GAME_COLUMNS)
    return nearest_games(steps, stored, players, until_seconds, _MOST_GAMES)
