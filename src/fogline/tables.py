"""Every table's columns, declared once. `docs/tables.md` says what they mean.

Times are game loops and places are map cells.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import polars as pl

from fogline.notebook import Shown

_UTC: Any = pl.Datetime("us", "UTC")

GAMES = pl.Schema(
    {
        "game_id": pl.String,
        "path": pl.String,
        "matchup": pl.String,
        "era": pl.String,
        "end_loop": pl.Int32,
        "map": pl.String,
        "played_at": _UTC,
        "map_id": pl.String,
        "map_layout": pl.String,  # where the geysers are, as hexadecimal x and y bytes
        "version": pl.String,
        "base_build": pl.Int64,
        "protocol_build": pl.Int64,
        "seed": pl.Int64,
        "unseeded_id": pl.String,  # the game_id of a copy that lacks the seed, as in SC2EGSet
        "source": pl.String,  # replay, sc2egset, sc2reaper, table or simulated
        "vision": pl.String,  # one of WITH_VISION, or unavailable, or off
        "unknown_names": pl.String,
        "table_key": pl.String,  # what a table calls the game, or else its line
    }
)
PLAYERS = pl.Schema(
    {
        "game_id": pl.String,
        "player": pl.Int8,
        "account": pl.String,
        "name": pl.String,
        "race": pl.String,
        "result": pl.String,  # win, loss or tie
        "mmr": pl.Int32,
        "clan": pl.String,
        "picked_random": pl.Boolean,
        "is_ai": pl.Boolean,
        "start_x": pl.Int16,
        "start_y": pl.Int16,
        "group": pl.String,  # a table's `side`; null for an opponent whom it does not record
        "label": pl.String,  # the strategy that a table gives
    }
)
PIECES = pl.Schema(
    {
        "game_id": pl.String,
        "player": pl.Int8,
        "tag": pl.Int64,
        "piece": pl.String,
        "kind": pl.String,  # unit, building or upgrade
        "start_loop": pl.Int32,  # null for research that was begun and never finished
        "done_loop": pl.Int32,
        "end_loop": pl.Int32,
        "x": pl.Int16,
        "y": pl.Int16,
        "fate": pl.String,  # one of FATES
        "ordered_loop": pl.Int32,  # when its building, training, morph or research began
        "supply": pl.Int16,  # the player's just before that, rounded up as the game shows it
        "order_estimated": pl.Boolean,  # `ordered_loop` is only the finish less the usual time
    }
)
ECONOMY = pl.Schema(
    {
        "game_id": pl.String,
        "player": pl.Int8,
        "loop": pl.Int32,
        "supply_used": pl.Float32,
        "supply_cap": pl.Int16,  # at most 200
        "workers": pl.Int16,
        "minerals": pl.Int32,  # in the bank
        "gas": pl.Int32,
        "mineral_income": pl.Int32,  # per minute
        "gas_income": pl.Int32,
        "army_value": pl.Int32,  # minerals plus gas, as are the losses so far
        "army_lost": pl.Int32,
        "economy_lost": pl.Int32,
        "technology_lost": pl.Int32,
    }
)
"""The game's own statistics, which it takes every 160 loops."""
FIGHTS = pl.Schema(
    {
        "game_id": pl.String,
        "start_loop": pl.Int32,  # the first death
        "end_loop": pl.Int32,  # the last death
        "x": pl.Int16,
        "y": pl.Int16,
        "kind": pl.String,  # one of FIGHT_KINDS
        "attacker": pl.Int8,  # the player who was further from home
        "defender": pl.Int8,
        "attacker_army_lost": pl.Int32,  # minerals plus gas
        "defender_army_lost": pl.Int32,
        "attacker_workers_lost": pl.Int16,  # a count, as for buildings
        "defender_workers_lost": pl.Int16,
        "attacker_buildings_lost": pl.Int16,
        "defender_buildings_lost": pl.Int16,
    }
)
"""Deaths that lie close together in time and place."""
SIGHTINGS = pl.Schema(
    {
        "game_id": pl.String,
        "observer": pl.Int8,
        "tag": pl.Int64,
        "piece": pl.String,
        "start_loop": pl.Int32,
        "end_loop": pl.Int32,  # never null: the last stretches end one loop after the game
        "x": pl.Int16,  # where it was when the stretch began
        "y": pl.Int16,
        "progress": pl.Float32,  # how far along a building was then; 1 for all that is finished
        "died": pl.Boolean,  # the stretch ended with the piece dying or morphing in sight
        "confidence": pl.Float32,  # the chance that it really was in sight; null where unknown
    }
)
"""Stretches in which an enemy piece was in sight. A hallucination passes for what it looks like."""
BASE_VISITS = pl.Schema(
    {
        "game_id": pl.String,
        "observer": pl.Int8,
        "spot": pl.Int8,  # a row of `rules.spots.watch_spots`
        "start_loop": pl.Int32,
        "end_loop": pl.Int32,
    }
)
"""Stretches in which a spot of the enemy's base was in sight."""
SKIPPED = pl.Schema({"path": pl.String, "reason": pl.String, "detail": pl.String})
FILES = pl.Schema(
    {
        "path": pl.String,
        "size": pl.Int64,
        "modified_ns": pl.Int64,
        "reader": pl.Int16,
        "vision": pl.Boolean,
        "ignore_clicks": pl.Boolean,
        "include_ai": pl.Boolean,
        "table_options": pl.String,
        "kind": pl.String,
        "pack": pl.String,
        "game_id": pl.String,
        "reason": pl.String,
        "detail": pl.String,
    }
)
"""One reading of a file: its state and the options, then its game or why it gave none."""
ASSIGNMENTS = pl.Schema(
    {"game_id": pl.String, "player": pl.Int8, "method": pl.String, "strategy": pl.String}
)

TABLE = "table"
"""The `source` and the `era` of the games of a table, which may be of any game."""

HAS_RULES = pl.col("source").ne_missing(TABLE)
"""Whether Fogline knows a game's rules, and so its pieces, its pace and the atlas's strategies.

A table may be of another game, whose pieces only share their names with ours. This is all that
the layers after the workspace ask about tables. `has_rules` says the same of one era or source.
"""
FATES = ("destroyed", "cancelled", "morphed")
FIGHT_KINDS = ("skirmish", "battle", "harassment", "push")
"""The last two are attacks on the defender's bases. A skirmish is a small fight anywhere."""
WITH_VISION = ("estimated", "observed", "simulated")
"""The values of `games.vision` under which having no sightings means having seen nothing."""

DETAIL_TABLES = {
    "pieces": PIECES,
    "sightings": SIGHTINGS,
    "camera_sightings": SIGHTINGS,
    "base_visits": BASE_VISITS,
    "economy": ECONOMY,
    "fights": FIGHTS,
}
"""The tables with many rows for each game, which are read only when needed."""

GAME_TABLES = {"games": GAMES, "players": PLAYERS, **DETAIL_TABLES}
"""What a source of games produces."""


def has_rules(era_or_source: str) -> bool:
    return era_or_source != TABLE


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """`frame` with exactly the columns of `schema`. Those that it lacks are null."""
    if frame.is_empty():
        return _no_rows(tuple(schema.items())).clone()
    if frame.columns == schema.names() and frame.dtypes == schema.dtypes():
        return frame.clone()
    return frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    ).select(schema.names())


@lru_cache(maxsize=64)
def _no_rows(columns: tuple[tuple[str, pl.DataType], ...]) -> pl.DataFrame:
    """Kept, because ingest asks for hundreds of these and each takes a while to make."""
    return pl.DataFrame(schema=columns)


@dataclass(frozen=True, repr=False)
class GameSet(Shown):
    """Some games with their tables: what every feature and method takes.

    `games` is sorted by `game_id` and `players` by `game_id` and `player`, so no result depends
    on the order of files. Each game has two players.
    """

    games: pl.DataFrame
    players: pl.DataFrame
    details: Mapping[str, pl.LazyFrame]
    """May hold rows of other games too: read it through `scan`."""

    @classmethod
    def of(cls, tables: Mapping[str, pl.DataFrame]) -> Self:
        """From tables in memory, by their names in GAME_TABLES."""
        whole = {
            name: conform(tables.get(name, pl.DataFrame()), schema)
            for name, schema in GAME_TABLES.items()
        }
        return cls(
            whole["games"].sort("game_id"),
            whole["players"].sort("game_id", "player"),
            {name: whole[name].lazy() for name in DETAIL_TABLES},
        )

    def __len__(self) -> int:
        return self.games.height

    def scan(self, table: str) -> pl.LazyFrame:
        """These games' rows of any table in GAME_TABLES."""
        if table not in DETAIL_TABLES:
            return {"games": self.games, "players": self.players}[table].lazy()
        return self.details[table].filter(pl.col("game_id").is_in(self.games["game_id"].implode()))

    def where(self, *conditions: pl.Expr) -> Self:
        """The games whose row in `games` meets all conditions."""
        games = self.games.filter(*conditions)
        kept = pl.col("game_id").is_in(games["game_id"].implode())
        return replace(self, games=games, players=self.players.filter(kept))

    def only(self, game_ids: Iterable[str]) -> Self:
        ids = game_ids if isinstance(game_ids, pl.Series) else pl.Series(list(game_ids))
        return self.where(pl.col("game_id").is_in(ids.cast(pl.String).implode()))

    def with_rules(self) -> Self:
        return self.where(HAS_RULES)

    def with_vision(self) -> Self:
        return self.where(pl.col("vision").is_in(WITH_VISION))

    def in_memory(self, *tables: str) -> Self:
        """The same games with `tables` read once, for work that scans them many times."""
        return self.with_details(**{table: self.scan(table).collect() for table in tables})

    def with_details(self, **tables: pl.DataFrame) -> Self:
        """The same games with other rows in these tables. The rest stay unopened."""
        given = {name: rows.lazy() for name, rows in tables.items()}
        return replace(self, details=ChainMap(given, self.details))  # type: ignore[arg-type]

    def sides(self) -> pl.DataFrame:
        """`players`, each with the game's columns, the `opponent`, and a `side` such as `ZvP`."""
        # A game's two rows are neighbours, so flipping the last bit gives the opponent's.
        other = {
            f"opponent{suffix}": pl.col(column).gather(pl.int_range(pl.len()) ^ 1)
            for column, suffix in (
                ("player", ""),
                ("race", "_race"),
                ("start_x", "_x"),
                ("start_y", "_y"),
            )
        }
        initials = (pl.col(column).str.head(1) for column in ("race", "opponent_race"))
        of_races = pl.concat_str(initials, separator="v")
        return (
            self.players.with_columns(**other)
            .join(self.games, on="game_id", maintain_order="left")
            .with_columns(side=pl.when(HAS_RULES).then(of_races).otherwise("group"))
        )
