"""Stand-ins for the names of players, clans, accounts and files, for what is to be shared."""

import hmac
import secrets
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from fogline.tables import GameSet
from fogline.workspace.store import Workspace

_RESULT = "pseudonyms"
_DIGITS = 10


@dataclass(frozen=True)
class Pseudonyms:
    key: str = field(repr=False)
    """Random and kept in the workspace. Without it, nobody can test a guess at a name."""

    @classmethod
    def of(cls, store: Workspace) -> Self:
        """The same for every export and report of a workspace, so that they can be joined."""
        if not store.result_path(_RESULT).exists():
            with store.writing():
                store.save(_RESULT, store.load(_RESULT, cls) or cls(secrets.token_hex()))
        return store.load(_RESULT, cls) or cls.of(store)

    def games(self, games: GameSet) -> GameSet:
        players = self._hidden(games.players, name="Player", account="account", clan="clan")
        return replace(games, games=self.paths(games.games), players=players)

    def paths(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Files and folders are often named after players, and so is what a table calls a game."""
        return self._hidden(rows, path="file", table_key="game")

    def skipped(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A detail may quote another file or a table's cell."""
        return self.paths(rows).with_columns(detail=pl.lit(""))

    def _hidden(self, rows: pl.DataFrame, **prefixes: str) -> pl.DataFrame:
        for column in prefixes.keys() & rows.columns:
            names = rows[column].drop_nulls().unique()
            stand_ins = [self._stand_in(prefixes[column], name) for name in names]
            rows = rows.with_columns(
                pl.col(column).replace(names, pl.Series(stand_ins, dtype=pl.String))
            )
        return rows

    def _stand_in(self, prefix: str, name: str) -> str:
        digest = hmac.digest(self.key.encode(), f"{prefix} {name}".encode(), "sha256")
        return name and f"{prefix}-{digest.hex()[:_DIGITS]}"
