"""A build with all that is known about it, for the terminal and the app's pages alike."""

from dataclasses import dataclass, field

import polars as pl

from fogline.explain.builds.execution import Execution
from fogline.explain.builds.lines import build_order
from fogline.explain.builds.nearest import nearest_games
from fogline.explain.builds.salt import write_salt
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.builds.text import write_text
from fogline.explain.builds.written import WrittenBuild
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import TABLE, GameSet

_COMPARED_SECONDS = 330
_AFTER_LAST_STEP_SECONDS = 20
_MOST_GAMES = 5
_GAME_COLUMNS = ("game_id", "player", "name", "side", "result", "map", "played_at", "path")


@dataclass(frozen=True, kw_only=True)
class Build(Shown):
    title: str
    order: pl.DataFrame
    """The lines to read or follow: `lines.LINES`."""
    steps: pl.DataFrame
    """The same with a row for each piece: `steps.STEPS`."""
    nearest_games: pl.DataFrame
    """The stored players whose builds are most like it, with a `match` from 0 to 1."""
    execution: Execution | None = None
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
    games: GameSet, game_id: str, player: int, *, stored: GameSet, until_seconds: float
) -> Build:
    """One player of `games`, set beside the other games in `stored`."""
    game = games.only([game_id])
    who = game.sides().filter(player=player)
    facts = who.row(0, named=True)
    compared = min(facts["end_loop"] / LOOPS_PER_SECOND, _COMPARED_SECONDS)
    steps = ordered_steps(game, who, max(until_seconds, compared)).drop("game_id", "player")
    shown = steps.filter(pl.col("seconds") <= until_seconds)
    others = stored.where(pl.col("era") == facts["era"], pl.col("game_id") != game_id)
    place = f" on {facts['map']}" if facts["map"] else ""
    return Build(
        title=f"{facts['name'] or f'Player {player}'}, {facts['side']}{place}",
        order=build_order(shown),
        steps=shown,
        nearest_games=_nearest_games(steps, others, [facts["side"]], compared),
    )


def describe_written(written: WrittenBuild, sides: list[str], *, stored: GameSet) -> Build:
    """A pasted build, set beside the games in `stored` of any of `sides`."""
    steps = written.steps
    compared = min(steps["seconds"][-1] + _AFTER_LAST_STEP_SECONDS, _COMPARED_SECONDS)
    notes = [str(line) for line in written.unread]
    if written.estimated_times:
        notes.append(f"{written.estimated_times} steps have no time, so theirs is estimated.")
    return Build(
        title=written.title or f"A {written.race} build",
        order=build_order(steps),
        steps=steps,
        nearest_games=_nearest_games(steps, stored.where(pl.col("era") != TABLE), sides, compared),
        notes=notes,
    )


def _nearest_games(
    steps: pl.DataFrame, stored: GameSet, sides: list[str], until_seconds: float
) -> pl.DataFrame:
    players = stored.sides().filter(pl.col("side").is_in(sides)).select(_GAME_COLUMNS)
    return nearest_games(steps, stored, players, until_seconds, _MOST_GAMES)
