"""Games are stored in batches: folders of Parquet files that appear by one rename and never change.

Which copy of a game counts is decided on reading, so no index can fall out of step with them.
"""

import hashlib
import io
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from fogline import bundle
from fogline.errors import WorkspaceError
from fogline.sources.options import READER_VERSION
from fogline.tables import DETAIL_TABLES, FILES, GAME_TABLES, GameSet, conform
from fogline.workspace.copies import (
    Tables,
    best_copies,
    one_per_game,
    superseded,
)
from fogline.workspace.maps import one_name_per_map

_STORED = {**GAME_TABLES, "files": FILES}
_IDLE = "unusable"
"""Ends the name of a batch that changes no game, in place of eight random digits."""
_NAME_LENGTH = 17
_COPY = ["game_id", "batch"]


def write_batch(folder: Path, parts: Sequence[Tables]) -> None:
    """The caller holds the workspace's lock, so any draft in `folder` is of a run that died."""
    for abandoned in folder.glob(".draft-*"):
        shutil.rmtree(abandoned)
    unique, earlier = one_per_game(parts), Batches.under(folder)
    tables = {
        table: pl.concat(conform(part.get(table, pl.DataFrame()), schema) for part in unique)
        for table, schema in _STORED.items()
    }
    is_idle = tables["games"].is_empty() and not earlier.has_games_from(tables["files"]["path"])
    if is_idle and tables["files"].sort("path").equals(
        earlier.files(tables["files"]["path"].to_list())
    ):
        return  # The same failures as last time.
    number = int(earlier.folders[-1].name.partition("-")[0]) + 1 if earlier.folders else 0
    name = f"{number:08d}-{_IDLE if is_idle else secrets.token_hex(4)}"
    draft = folder / f".draft-{name}"
    try:
        draft.mkdir(parents=True)
        for table, rows in tables.items():
            # Through memory, so that a full disk is a plain OSError.
            packed, file = io.BytesIO(), draft / f"{table}.parquet"
            rows.rechunk().write_parquet(packed, compression_level=1)
            file.write_bytes(packed.getbuffer())
            bundle.flush(file)
        draft.rename(draft.with_name(name))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@dataclass(frozen=True)
class Batches:
    """Those that existed at one moment, oldest first."""

    folders: list[Path]

    @classmethod
    def under(cls, folder: Path) -> Self:
        return cls(sorted(folder.glob("[0-9]*-*")))

    def games(self) -> GameSet:
        kept, players, dropped = self._counting(pl.lit(True))
        return GameSet(
            one_name_per_map(kept.drop("batch")).sort("game_id"),
            players.join(dropped, on=_COPY, how="anti").drop("batch").sort("game_id", "player"),
            {table: self._scan_without(table, dropped) for table in DETAIL_TABLES},
        )

    def some_games(self, game_ids: pl.Series) -> pl.DataFrame:
        """Their rows of `games`, without the cost of the others."""
        return self._counting(pl.col("game_id").is_in(game_ids.drop_nulls().implode()))[0]

    def count(self) -> int:
        return self._collect(self._standing.select(pl.col("game_id").n_unique())).item()

    def has_labels(self) -> bool:
        return self._collect(self._scan("players").select(pl.col("label").count())).item() > 0

    def has_games_from(self, paths: pl.Series) -> bool:
        rows = self._scan("games").select("path").filter(pl.col("path").is_in(paths.implode()))
        return not self._collect(rows).is_empty()

    def files(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        readings = self._scan("files")
        if within is not None:
            paths = pl.Series(within, dtype=pl.String).implode()
            readings = readings.filter(pl.col("path").is_in(paths) | pl.col("pack").is_in(paths))
        latest = readings.unique("path", keep="last").sort("path")
        return self._collect(latest.with_columns(pl.col("game_id").replace(self._seeded_ids)))

    def count_outdated(self) -> int:
        """The files whose games an older decoder read, and no newer one since."""
        is_older = pl.col("reader") < READER_VERSION
        if self._collect(self._scan("files").filter(is_older).head(1)).is_empty():
            return 0
        gave_games = pl.col("game_id").is_not_null() | pl.col("table_options").is_not_null()
        return self.files().filter(is_older, gave_games, pl.col("reason").is_null()).height

    def state(self) -> str:
        names = [folder.name for folder in self.folders if not folder.name.endswith(_IDLE)]
        return hashlib.blake2b(f"{READER_VERSION} {names}".encode(), digest_size=8).hexdigest()

    @cached_property
    def _seeded_ids(self) -> dict[str, str]:
        """For each game that is stored both without its seed and with it, the latter's id."""
        games = self._scan("games")
        unseeded = games.filter(pl.col("seed").is_null(), source="sc2egset").select(
            unseeded_id="game_id"
        )
        twins = games.select("unseeded_id", "game_id").join(unseeded, on="unseeded_id", how="semi")
        return dict(self._collect(twins.sort("game_id")).iter_rows())

    @cached_property
    def _standing(self) -> pl.LazyFrame:
        """The copies that no later reading takes back. Most workspaces have no others."""
        replaceable = (pl.col("reader") < READER_VERSION) | (pl.col("kind") == "table")
        paths = self._collect(self._scan("files").filter(replaceable).select("path"))["path"]
        copies = self._numbered("games").remove(pl.col("game_id").is_in(list(self._seeded_ids)))
        if paths.is_empty():
            return copies
        readings = self._numbered("files").filter(pl.col("path").is_in(paths.implode()))
        taken_back = self._collect(superseded(readings)).lazy()
        return copies.join(taken_back, on=["path", "batch"], how="anti")

    def _counting(self, wanted: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """The copies that count, the players of every copy, and the other copies."""
        players = self._collect(self._numbered("players").filter(wanted))
        kept = best_copies(self._collect(self._standing.filter(wanted)), players, by="batch")
        copies = self._numbered("games").filter(wanted).select(_COPY)
        return kept, players, self._collect(copies.join(kept.lazy(), on=_COPY, how="anti"))

    def _scan(self, table: str, path_column: str | None = None) -> pl.LazyFrame:
        if not self.folders:
            return _STORED[table].to_frame(eager=False)
        return pl.scan_parquet(
            [folder / f"{table}.parquet" for folder in self.folders],
            glob=False,
            hive_partitioning=False,
            schema=_STORED[table],
            missing_columns="insert",
            include_file_paths=path_column,
        )

    def _numbered(self, table: str) -> pl.LazyFrame:
        if not self.folders:
            return self._scan(table).with_columns(batch=pl.lit(None, pl.String))
        folder = pl.col("batch").str.head(-len(f"/{table}.parquet"))
        return self._scan(table, "batch").with_columns(folder.str.tail(_NAME_LENGTH))

    def _scan_without(self, table: str, dropped: pl.DataFrame) -> pl.LazyFrame:
        """In the order of reading. Only the batches that hold a dropped copy pay for a filter."""
        stale = dict(dropped.group_by("batch").agg("game_id").iter_rows())
        scans, clean = [], list[Path]()
        for folder in self.folders:
            if folder.name in stale:
                rows = Batches([folder])._scan(table)
                scans += [
                    Batches(clean)._scan(table),
                    rows.remove(pl.col("game_id").is_in(stale[folder.name])),
                ]
                clean = []
            else:
                clean.append(folder)
        return pl.concat([*scans, Batches(clean)._scan(table)])

    def _collect(self, rows: pl.LazyFrame) -> pl.DataFrame:
        try:
            return rows.collect()
        except pl.exceptions.ComputeError as error:
            raise WorkspaceError(
                f"A file in {self.folders[0].parent} is damaged ({error}). Delete the folder that "
                "holds it, and run `fogline ingest` again."
            ) from error
