"""Reading the detail tables of stored games from only the batches that hold them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import polars as pl

from fogline.sources.estimates import estimate_orders
from fogline.tables import DETAIL_TABLES, GameSet
from fogline.workspace.batch import Batch, scan


@dataclass(frozen=True, eq=False)
class StoredDetails(Mapping[str, pl.LazyFrame]):
    """Each table's rows in the order of reading. No file is touched until a table is asked for."""

    batches: Sequence[Batch]
    homes: pl.DataFrame
    """The `game_id` and `batch` of each copy that counts."""
    stale: Mapping[int, pl.Series]
    """By batch, the games whose rows there do not count."""
    wanted: pl.Series | None = None
    """The games to read, if not all."""

    def __iter__(self) -> Iterator[str]:
        return iter(DETAIL_TABLES)

    def __len__(self) -> int:
        return len(DETAIL_TABLES)

    def __getitem__(self, table: str) -> pl.LazyFrame:
        scans = [DETAIL_TABLES[table].to_frame(eager=False)]
        for is_plain, run in groupby(self._needed_batches(), self._is_plain):
            if is_plain:  # One scan of many files is much faster than many scans.
                scans.append(scan(list(run), table))
            else:
                scans += [self._corrected(batch, table) for batch in run]
        return pl.concat(scans)

    def _needed_batches(self) -> list[Batch]:
        homes = self.homes
        if self.wanted is not None:
            homes = homes.filter(pl.col("game_id").is_in(self.wanted.implode()))
        numbers = set(homes["batch"].unique())
        return [batch for batch in self.batches if batch.number in numbers]

    def _is_plain(self, batch: Batch) -> bool:
        return batch.number not in self.stale and batch.manifest is not None

    def _corrected(self, batch: Batch, table: str) -> pl.LazyFrame:
        rows = scan_in_format_2(batch, table)
        if batch.number in self.stale:
            return rows.remove(pl.col("game_id").is_in(self.stale[batch.number].implode()))
        return rows


class StoredGames(GameSet):
    """A GameSet whose subsets read only their own batches."""

    def where(self, *conditions: pl.Expr) -> Self:
        subset = super().where(*conditions)
        if not isinstance(self.details, StoredDetails):
            return subset
        return replace(subset, details=replace(self.details, wanted=subset.games["game_id"]))


def scan_in_format_2(batch: Batch, table: str) -> pl.LazyFrame:
    """One batch's rows. Pieces of format 1 have no order times, and get estimates."""
    rows = scan([batch], table)
    if table != "pieces" or batch.manifest is not None:
        return rows
    pieces = rows.collect()
    if pieces["ordered_loop"].has_nulls():
        pieces = estimate_orders(pieces, scan([batch], "games").collect())
    return pieces.lazy()
