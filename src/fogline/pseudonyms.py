"""Hiding who played, in tables and reports that are to be shared.

What is hidden goes by the names of columns, so a new table needs no rule of its own.
"""

import hmac
import secrets
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Self, TypeVar, cast

import polars as pl

from fogline.tables import GameSet
from fogline.workspace.store import Workspace

_RESULT = "pseudonyms"
_NAME_DIGITS = 10
_ID_DIGITS = 16  # With ten, two of a million games would probably share an id.

_STAND_INS = {
    "name": ("Player", _NAME_DIGITS),
    "account": ("account", _NAME_DIGITS),
    "clan": ("clan", _NAME_DIGITS),
    # Files and folders are often named after players, and so is what a table calls a game.
    "path": ("file", _NAME_DIGITS),
    "table_key": ("game", _NAME_DIGITS),
    # Anyone can compute these from a replay, or from a table's row and a guess at its names.
    "game_id": ("id", _ID_DIGITS),
    "unseeded_id": ("id", _ID_DIGITS),
}
"""The prefix and the length of each column's stand-ins."""

_MMR_STEP = 100
_BLURRED = {
    "seed": pl.lit(None, pl.Int64),
    "played_at": pl.col("played_at").dt.truncate("1d"),
    "mmr": (pl.col("mmr") + _MMR_STEP // 2) // _MMR_STEP * _MMR_STEP,
    "detail": pl.lit(""),  # It may quote another file or a table's cell.
}
"""What takes the place of values that a replay or a ladder's site would match exactly."""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Pseudonyms:
    """The stored key. Its file records the name of this class."""

    key: str = field(repr=False)


@dataclass(frozen=True)
class StandIns:
    key: str = field(repr=False)
    """Random and kept in the workspace. Without it, nobody can test a guess at a name or an id."""
    seated_by_name: pl.Series = field(repr=False)
    """The ids of the tables' games whose players are numbered in the order of their names."""

    @classmethod
    def of(cls, store: Workspace, games: GameSet) -> Self:
        """The same for every export and report of a workspace, so that they can be joined."""
        if (stored := store.load(_RESULT, Pseudonyms)) is None:
            with store.writing():
                stored = store.load(_RESULT, Pseudonyms) or Pseudonyms(secrets.token_hex())
                store.save(_RESULT, stored)
        named = games.players.drop_nulls(["group", "name"])
        return cls(stored.key, named["game_id"].unique())

    def table(self, rows: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
        """Any table, with its players hidden. One that lists no games or files is left as it is."""
        rows = rows.lazy()
        columns = rows.collect_schema().names()
        if "game_id" not in columns and "path" not in columns:
            return rows
        # The stored order follows the real ids and paths.
        order = [name for name in ("game_id", "player", "observer", "path") if name in columns]
        return self._hidden(rows).sort(order, maintain_order=True)

    def games(self, games: GameSet) -> GameSet:
        return replace(
            games,
            games=self.table(games.games).collect(),
            players=self.table(games.players).collect(),
            details={name: self.table(games.scan(name)) for name in games.details},
        )

    def result(self, result: _T) -> _T:
        """A stored result whose tables join with those of `games`. Their rows keep their order."""
        part: Any = result
        if isinstance(part, pl.DataFrame) and "game_id" in part.columns:
            part = self._hidden(part.lazy()).collect()
        elif isinstance(part, dict):
            part = {name: self.result(value) for name, value in part.items()}
        elif isinstance(part, list):
            part = [self.result(value) for value in part]
        elif is_dataclass(part) and not isinstance(part, type):
            names = [each.name for each in fields(part) if each.init]
            part = replace(part, **{name: self.result(getattr(part, name)) for name in names})
        return cast(_T, part)

    def seed(self, seed: int) -> int:
        """A secret seed, for draws by name or id that a reader could otherwise repeat."""
        return int(self._digest(f"seed {seed}")[:_ID_DIGITS], 16)

    def _hidden(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        columns = rows.collect_schema().names()
        if "game_id" in columns and "player" in columns and len(self.seated_by_name):
            rows = self._reseated(rows)
        return rows.with_columns(
            *(self._stand_ins(rows, name) for name in columns if name in _STAND_INS),
            *(_BLURRED[name].alias(name) for name in columns if name in _BLURRED),
        )

    def _stand_ins(self, rows: pl.LazyFrame, column: str) -> pl.Expr:
        prefix, digits = _STAND_INS[column]
        values = rows.select(pl.col(column).drop_nulls().unique()).collect().to_series()
        stand_ins = [
            value and f"{prefix}-{self._digest(f'{prefix} {value}')[:digits]}" for value in values
        ]
        return pl.col(column).replace(values, pl.Series(stand_ins, dtype=pl.String))

    def _reseated(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """Seats in the order of names would put all of a league's pseudonyms in that order."""
        ids = self.seated_by_name
        swapped = ids.filter([int(self._digest(f"seats {each}"), 16) % 2 == 1 for each in ids])
        game, player, tag = pl.col("game_id"), pl.col("player"), pl.col("tag")
        rows = rows.with_columns(
            player=pl.when(game.is_in(swapped.implode())).then(3 - player).otherwise(player)
        )
        if "piece" not in rows.collect_schema() or "tag" not in rows.collect_schema():
            return rows
        # A table's pieces are numbered from the first seat's to the second's.
        by_turns = 2 * (tag - tag.min().over(game, player)) + player
        return rows.with_columns(
            tag=pl.when(game.is_in(ids.implode())).then(by_turns).otherwise(tag)
        )

    def _digest(self, text: str) -> str:
        return hmac.digest(self.key.encode(), text.encode(), "sha256").hex()
