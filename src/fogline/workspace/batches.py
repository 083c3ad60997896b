"""The stored games at one moment: all batches together, with each game once.

Which copy of a game counts is decided on reading, so no index can fall out of step with the
batches. A process remembers what it last worked out, and reads only the batches added since.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from fogline.sources.found import UNSTAMPED
from fogline.sources.options import READER_VERSION
from fogline.tables import GAMES, PLAYERS, TABLE, GameSet, conform
from fogline.workspace import locations
from fogline.workspace.batch import (
    STORED,
    Batch,
    append_batch,
    list_batches,
    read_numbered,
    scan,
    stamp,
)
from fogline.workspace.copies import (
    DUPLICATE,
    Tables,
    best_copies,
    one_per_game,
    skipped_files,
    superseded,
)
from fogline.workspace.details import StoredDetails, StoredGames
from fogline.workspace.editions import Editions, compare_tables
from fogline.workspace.maps import one_name_per_map
from fogline.workspace.twins import COPY, followed, twins

DAMAGED_READER = 0
"""The `reader` of a file whose stored rows were damaged, so that it is read again."""

_INDEX_TABLES = ("files", "games", "players")
KIND = pl.col("source").replace("sc2reaper", "observed")
"""For a row of `games`, the `kind` of the file that it came from."""

_last_opened: list["Batches"] = []


def current_state(folder: Path, removed: frozenset[str]) -> str:
    """A digest of all that decides which games there are. It reads no batch."""
    return _state_of(list_batches(folder), removed)


def _state_of(batches: Sequence[Batch], removed: frozenset[str]) -> str:
    names = [(batch.stem, batch.revision) for batch in batches if not batch.is_idle]
    facts = f"{READER_VERSION} {names} {sorted(removed)}"
    return hashlib.blake2b(facts.encode(), digest_size=8).hexdigest()


def current_batches(folder: Path, removed: frozenset[str]) -> "Batches":
    """What is in `folder` now. It is the same object as last time if nothing has changed."""
    batches = list_batches(folder.absolute())
    stamps = [(batch.place, *(stamp(batch.file(t)) for t in _INDEX_TABLES)) for batch in batches]
    state = _state_of(batches, removed)
    known: dict[str, tuple[int, pl.DataFrame]] = {}
    for last in _last_opened[:]:
        if (last.state, last.stamps) == (state, stamps):
            return last
        if last.stamps == stamps[: len(last.stamps)]:
            known = dict(last.known)
            batches[: len(last.stamps)] = last.batches
    current = Batches(batches, state, stamps, removed, known)
    _last_opened[:] = [current]
    return current


@dataclass(frozen=True, eq=False)
class Batches:
    batches: list[Batch]
    """Oldest first."""
    state: str
    stamps: Sequence[object]
    """For each batch, what changes if one of its index tables is touched."""
    removed_ids: frozenset[str]
    """As they were written down. `removed` follows their aliases."""
    known: dict[str, tuple[int, pl.DataFrame]]
    """By index table, its rows in the first so many batches."""
    _located: dict[tuple[int | None, ...], tuple[GameSet, pl.Series]] = field(default_factory=dict)

    @property
    def folders(self) -> list[Path]:
        return [batch.folder for batch in self.batches]

    def append(self, folder: Path, parts: Sequence[Tables]) -> None:
        """Store sets of tables as the next batch. The caller holds the workspace's lock."""
        unique = one_per_game(parts)
        tables = {
            table: pl.concat(conform(part.get(table, pl.DataFrame()), schema) for part in unique)
            for table, schema in STORED.items()
        }
        paths = tables["files"]["path"]
        is_idle = (
            tables["games"].is_empty()
            and not self._rows("games")["path"].is_in(paths.implode()).any()
        )
        if is_idle and tables["files"].sort("path").equals(self.files(paths.to_list())):
            return  # The same failures as last time.
        append_batch(folder, tables, is_idle=is_idle)

    def games(self) -> GameSet:
        return self._locate()[0]

    def count(self) -> int:
        return self._kept.height

    def has_labels(self) -> bool:
        return self._games.players["label"].count() > 0

    def files(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        """The latest reading of each file, or of the paths `within` and of their members."""
        return _within(self.readings, within).drop("batch").sort("path")

    def sources(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        """`files` with a row for each game of a table, and with the id under which each counts."""
        return _within(self._sources, within)

    def skipped(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        """A file that was moved is no duplicate of itself, so a copy that is gone is not listed."""
        games, present = self._locate()
        skipped = skipped_files(self.sources(within), games.games, self.removed)
        gone = self._spares.filter(locations.is_gone(present))["path"].implode()
        return skipped.remove(pl.col("path").is_in(gone) & (pl.col("reason") == DUPLICATE))

    def counted_as(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows`, in which each `game_id` is the one under which that game counts."""
        if self.aliases.is_empty():
            return rows
        aliased = rows.join(self.aliases, on="game_id", how="left", maintain_order="left")
        return aliased.with_columns(game_id=pl.coalesce("counted_as", "game_id")).drop("counted_as")

    def with_aliases(self, game_ids: Iterable[str]) -> set[str]:
        """These ids, and the other ids of the same games."""
        wanted = set(game_ids)
        others = self.aliases.filter(pl.col("counted_as").is_in(list(wanted)))
        return wanted | set(others["game_id"])

    def outdated(self) -> pl.DataFrame:
        """The `path` and `reader` of the files whose games an older decoder read, or damage hit."""
        older = self._sources.filter(pl.col("reader") < READER_VERSION, pl.col("reason").is_null())
        current = self._kept.filter(pl.col("reader") == READER_VERSION)
        return (
            older.filter(pl.col("game_id").is_not_null() | (pl.col("kind") == "table"))
            .filter(~pl.col("game_id").is_in(list(self.removed)).fill_null(False))
            .join(current, on="game_id", how="anti")
            .select("path", "reader")
            .unique()
        )

    @cached_property
    def readings(self) -> pl.DataFrame:
        """The latest row of `files` for each path, with its `batch`."""
        return self._rows("files").filter(pl.col("path").is_last_distinct())

    @cached_property
    def removed(self) -> frozenset[str]:
        ids = pl.DataFrame({"game_id": list(self.removed_ids)}, {"game_id": pl.String})
        return frozenset(self.counted_as(ids)["game_id"])

    @cached_property
    def aliases(self) -> pl.DataFrame:
        """Rows of `twins.ALIASES`, for every game that is stored under more than one id."""
        found = twins(self.standing, self._rows("players"), self._pieces_of)
        return followed(pl.concat([found, self._editions.aliases]))

    @cached_property
    def standing(self) -> pl.DataFrame:
        """The rows of `games` that no later reading takes back, with how and when each was read."""
        readings, copies = self._rows("files"), self._rows("games")
        is_replaceable = (pl.col("reader") < READER_VERSION) | (pl.col("kind") == "table")
        replaceable = readings.filter(is_replaceable)["path"].implode()
        special = readings.filter(pl.col("path").is_in(replaceable))
        # Reading an unchanged table again does not make it the newest edition.
        same_table = ("path", "size", "modified_ns", "table_options", "reason")
        first_read = (
            pl.when(size=UNSTAMPED).then("batch").otherwise(pl.min("batch").over(same_table))
        )
        facts = special.select(
            "path", "batch", "reader", edition=pl.when(kind="table").then(first_read)
        ).unique(["path", "batch"])
        return (
            copies.with_columns(first_batch=pl.min("batch").over("game_id"))
            .join(superseded(special), on=["path", "batch"], how="anti")
            .join(facts, on=["path", "batch"], how="left")
            .with_columns(pl.col("reader").fill_null(READER_VERSION))
        )

    def _rows(self, table: str) -> pl.DataFrame:
        """All rows of an index table, with their `batch`."""
        count, rows = self.known.get(table, (0, None))
        if rows is None or count < len(self.batches):
            new = read_numbered(self.batches[count:], table)
            rows = new if rows is None else pl.concat([rows, new], rechunk=True)
            self.known[table] = len(self.batches), rows
        return rows

    def _pieces_of(self, copies: pl.DataFrame) -> pl.LazyFrame:
        ids = copies.partition_by("batch", as_dict=True)
        return pl.concat(
            scan([batch], "pieces")
            .filter(pl.col("game_id").is_in(ids[batch.number,]["game_id"].implode()))
            .with_columns(batch=pl.lit(batch.number, pl.Int32))
            for batch in self.batches
            if (batch.number,) in ids
        )

    @cached_property
    def _editions(self) -> Editions:
        of_tables = self.standing.filter(source=TABLE)
        return compare_tables(of_tables, self._rows("players"), self._pieces_of)

    @cached_property
    def _sources(self) -> pl.DataFrame:
        of_tables = self.standing.filter(source=TABLE).select("path", "game_id")
        readings = self.readings
        tables = readings.filter(kind="table").drop("game_id").join(of_tables, "path", "left")
        rows = [readings.remove(kind="table"), tables.select(readings.columns)]
        return self.counted_as(pl.concat(rows))

    @cached_property
    def _kept(self) -> pl.DataFrame:
        """The copy that counts of each game."""
        of_tables = self.standing.filter(source=TABLE).join(self._editions.standing, COPY, "semi")
        copies = pl.concat([self.standing.remove(source=TABLE), of_tables])
        left_out = [*self.aliases["game_id"], *self.removed]
        wanted = copies.remove(pl.col("game_id").is_in(left_out))
        return best_copies(wanted, self._rows("players"), by="batch")

    @cached_property
    def _games(self) -> GameSet:
        """Each with the path that it was read from."""
        homes = self._kept.select(COPY)
        dropped = self._rows("games").select(COPY).join(homes, on=COPY, how="anti")
        stale = {number: rows["game_id"] for (number,), rows in dropped.group_by("batch")}
        players = self._rows("players").join(dropped, on=COPY, how="anti")
        return StoredGames(
            one_name_per_map(self._kept.select(GAMES.names())).sort("game_id"),
            players.select(PLAYERS.names()).sort("game_id", "player"),
            StoredDetails(self.batches, homes, stale),
        )

    @cached_property
    def _spares(self) -> pl.DataFrame:
        """The files of the games that another file than their own could stand for."""
        originals = self._editions.originals
        own = self._kept.join(originals, "batch", "left").select(
            "game_id", "original", kind=KIND, own_path="path"
        )
        sources = self._sources.select(*COPY, "path", "pack", "kind", "size", "modified_ns")
        is_other = pl.col("path") != pl.col("own_path")
        # A member that was renamed has left its pack, although the pack is still there.
        same_member = ("game_id", "pack", "size", "modified_ns")
        was_renamed = pl.col("batch") < pl.max("batch").over(same_member)
        return (
            sources.join(originals, "batch", "left")
            .with_columns(pl.when(kind="table").then("original"))
            .join(own, on=["game_id", "kind", "original"], nulls_equal=True)
            .filter(is_other.any().over("game_id"))
            .remove(pl.col("pack").is_not_null() & was_renamed)
            .select(*COPY, "path", "pack")
        )

    @cached_property
    def _folders_of_spares(self) -> list[str]:
        return locations.folders_of(self._spares.select(locations.OUTER_FILE.unique()).to_series())

    def _locate(self) -> tuple[GameSet, pl.Series]:
        """The games with paths that exist, and the files that were found for that."""
        stamps = locations.folder_stamps(self._folders_of_spares)
        if (located := self._located.get(stamps)) is None:
            games, present = self._games, locations.existing(self._folders_of_spares)
            moved = locations.relocated(games.games, self._spares, present)
            located = StoredGames(moved, games.players, games.details), present
            self._located.clear()
            self._located[stamps] = located
        return located


def _within(readings: pl.DataFrame, paths: Sequence[str] | None) -> pl.DataFrame:
    if paths is None:
        return readings
    wanted = pl.Series(paths, dtype=pl.String).implode()
    return readings.filter(pl.col("path").is_in(wanted) | pl.col("pack").is_in(wanted))
