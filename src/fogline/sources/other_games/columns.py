"""Which of a table's columns is which."""

import re
from dataclasses import dataclass

import polars as pl

from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.sources.options import TableOptions
from fogline.sources.other_games.cells import Cells, TableError
from fogline.sources.other_games.facts import KINDS
from fogline.sources.other_games.times import looks_like_time

_SECONDS = ("second", "seconds", "timeseconds")
_MINUTES = ("minute", "minutes", "timemin")
_MILLISECONDS = ("ms", "timems", "milliseconds")
_PER_SECOND = {
    **dict.fromkeys(_SECONDS, 1),
    **dict.fromkeys(_MINUTES, 1 / 60),
    **dict.fromkeys(_MILLISECONDS, 1000),
}
_FRAMES = ("frame", "frames", "tick", "ticks")
_LOOPS = ("loop", "gameloop", "startloop")
_ACTIONS = ("action", "event")
_PIECES = ("piece", "unit", "building", "item")
_NAMES = {
    "game": ("game", "gameid", "match", "matchid", "replay", "replayid", "id"),
    "player": ("player", "playerid", "playername", "name"),
    "kind": ("kind",),
    "piece": (*_PIECES, *_ACTIONS, "name"),
    "time": ("time", "times", *_SECONDS, *_FRAMES, *_LOOPS, *_MINUTES, *_MILLISECONDS),
    "label": ("label", "strategy", "opening", "class"),
    "group": ("group",),
    "matchup": ("matchup",),
    "race": ("race", "faction", "civilization", "civ"),
    "opponent_race": ("opponentrace",),
    "result": ("result", "outcome", "won", "win", "winner"),
    "mmr": ("mmr", "rating", "elo"),
    "map": ("map",),
    "date": ("date", "playedat"),
    "length": ("length", "duration"),
}
"""What a column in each role may be called. The first name that a table has counts."""
ROLES = tuple(_NAMES)

_STATISTICS = (
    *("apm", "eapm", "epm", "spm", "score", "kills", "rank", "league", "team", "seat", "opponent"),
    *("year", "season", "round", "patch", "version", "index", "row", "unnamed0"),
)
"""Columns that are not read, and whose values alone could pass for times or strategies."""
_MOST_LISTED = 12
_NOT_PIECES = set(_STATISTICS).union(*(_NAMES[role] for role in ROLES if role != "piece"))


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]
    """The table's name for each of ROLES that it has."""
    pieces: list[str]
    """The columns of first-build times. An event table has none."""
    per_second: float


def find_columns(cells: Cells, options: TableOptions) -> Columns:
    roles = _roles(cells, options.label)
    names_pieces = any(_key(name) in _PIECES and _is_text(cells, name) for name in cells.names)
    if "time" in roles or names_pieces:
        if lacking := [role for role in ("game", "player", "piece", "time") if role not in roles]:
            raise TableError(
                "An event table needs the columns game, player, piece and time. This one has no "
                f"{' and no '.join(lacking)}, only {_listed(cells.names)}."
            )
        return Columns(roles, [], _per_second(roles["time"], options))

    roles.pop("piece", None)
    others = [
        name for name in cells.names if name not in roles.values() and _key(name) not in _NOT_PIECES
    ]
    texts = [name for name in others if _is_text(cells, name)]
    per_second = options.frames_per_second or 1
    pieces = [
        name
        for name in others
        if name not in texts and not _is_flag_or_row_number(cells.rows[name], per_second)
    ]
    if not pieces:
        raise TableError(
            "It is neither an event table (game, player, piece, time) nor a table with a column "
            f"of first-build times for each piece. Its columns are {_listed(cells.names)}."
        )
    if texts and "label" not in roles:
        if len(texts) > 1:
            raise TableError(f"Say with --label which of {_listed(texts)} holds the strategy.")
        roles["label"] = texts[0]
    return Columns(roles, pieces, per_second)


def _roles(cells: Cells, label: str | None) -> dict[str, str]:
    """No column gets two roles."""
    free, roles = {_key(name): name for name in reversed(cells.names)}, {}
    if label is not None:
        if _key(label) not in free:
            raise TableError(f"It has no column {label!r}, only {_listed(cells.names)}.")
        roles["label"] = free.pop(_key(label))
    for key in _ACTIONS:
        # Verbs such as "build" and "train" tell the kind of a piece that another column names.
        if key in free and cells.rows[free[key]].str.to_lowercase().is_in(list(KINDS)).any():
            roles["kind"] = free.pop(key)
    for role, keys in _NAMES.items():
        if role not in roles and (found := [key for key in keys if key in free]):
            roles[role] = free.pop(found[0])
    return roles


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")


def _is_text(cells: Cells, name: str) -> bool:
    """Whether it has words and no times. Among times, a word is refused and not lost."""
    return name in cells.nominal or not looks_like_time(cells.rows[name])


def _is_flag_or_row_number(column: pl.Series, per_second: float) -> bool:
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.null_count() > column.null_count():
        return False
    is_flag = per_second >= 1 and numbers.drop_nulls().is_in([0.0, 1.0]).all()
    offsets = numbers - pl.int_range(len(numbers), eager=True)
    return is_flag or any(offsets.eq_missing(first).all() for first in (0, 1))


def _per_second(name: str, options: TableOptions) -> float:
    """A column that names its unit keeps it, since one option serves all of a command's tables."""
    if _key(name) in _PER_SECOND:
        return _PER_SECOND[_key(name)]
    if options.frames_per_second is None and _key(name) in _FRAMES:
        raise TableError(f"Say how long a {name!r} is, as in --frames-per-second 24.")
    return options.frames_per_second or (LOOPS_PER_SECOND if _key(name) in _LOOPS else 1)
