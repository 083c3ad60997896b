"""Which of a table's columns is which."""

import re
from dataclasses import dataclass

import polars as pl

from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.sources.options import TableOptions
from fogline.sources.other_games.cells import Cells, TableError
from fogline.sources.other_games.times import looks_like_time

_PER_SECOND = {
    **dict.fromkeys(("loop", "gameloop", "startloop"), LOOPS_PER_SECOND),
    **dict.fromkeys(("minute", "minutes", "timemin"), 1 / 60),
    **dict.fromkeys(("ms", "timems", "milliseconds"), 1000),
}
_FRAMES = ("frame", "frames", "tick", "ticks")
_NAMES = {
    "game": ("game", "gameid", "match", "matchid", "replay", "replayid", "id"),
    "player": ("player", "playerid", "playername", "name"),
    "piece": ("piece", "unit", "building", "item", "action", "event"),
    "time": ("time", "times", "second", "seconds", "timeseconds", *_FRAMES, *_PER_SECOND),
    "kind": ("kind",),
    "label": ("label", "strategy", "opening", "class"),
    "group": ("group",),
    "matchup": ("matchup",),
    "race": ("race", "faction", "civilization", "civ"),
    "opponent_race": ("opponentrace",),
    "result": ("result",),
    "mmr": ("mmr", "rating", "elo"),
    "map": ("map",),
    "date": ("date", "playedat"),
    "length": ("length", "duration"),
}
ROLES = tuple(_NAMES)


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]
    """The table's name for each of ROLES that it has."""
    pieces: list[str]
    """The columns of first-build times. An event table has none."""
    per_second: float


def find_columns(cells: Cells, options: TableOptions) -> Columns:
    keys = {_key(name): name for name in reversed(cells.names)}
    roles = {
        role: keys[next(filter(keys.__contains__, names))]
        for role, names in _NAMES.items()
        if keys.keys() & names
    }
    listed = ", ".join(cells.names[:12]) + ", ..." * (len(cells.names) > 12)
    if options.label is not None:
        if _key(options.label) not in keys:
            raise TableError(f"It has no column {options.label!r}, only {listed}.")
        roles["label"] = keys[_key(options.label)]
    if "time" in roles or ("piece" in roles and not _holds_times(cells, roles["piece"])):
        if lacking := [role for role in ("game", "player", "piece", "time") if role not in roles]:
            raise TableError(
                "An event table needs the columns game, player, piece and time. This one has no "
                f"{' and no '.join(lacking)}, only {listed}."
            )
        return Columns(roles, [], _per_second(roles["time"], options))

    roles.pop("piece", None)
    others = [name for name in cells.names if name not in roles.values()]
    pieces = [name for name in others if _holds_times(cells, name)]
    if not pieces:
        raise TableError(
            "It is neither an event table (game, player, piece, time) nor a table with a column "
            f"of first-build times for each piece. Its columns are {listed}."
        )
    words = [name for name in others if name not in pieces]
    if words and "label" not in roles:
        if len(words) > 1:
            raise TableError(f"Say with --label which of {', '.join(words)} holds the strategy.")
        roles["label"] = words[0]
    # A column with both times and words is a piece's, so that its words are refused and not lost.
    pieces += [name for name in words if name != roles["label"] and _timed_share(cells, name) > 0]
    return Columns(roles, pieces, options.frames_per_second or 1)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _holds_times(cells: Cells, name: str) -> bool:
    return _timed_share(cells, name) >= 0.5


def _timed_share(cells: Cells, name: str) -> float:
    if name in cells.nominal:
        return 0
    return cells.rows.select(looks_like_time(pl.col(name)).mean().fill_null(1)).item()


def _per_second(name: str, options: TableOptions) -> float:
    if options.frames_per_second is None and _key(name) in _FRAMES:
        raise TableError(f"Say how long a {name!r} is, as in --frames-per-second 24.")
    return options.frames_per_second or _PER_SECOND.get(_key(name), 1)
