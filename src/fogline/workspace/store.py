"""The workspace on disk.

Games are added in batches: folders of Parquet files that appear by one rename and never change.
Which copy of a game counts is decided on reading, so no index can fall out of step with them.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import polars as pl

from fogline import bundle
from fogline.errors import WorkspaceError
from fogline.tables import DETAIL_TABLES, FILES, GAME_TABLES, GameSet, conform
from fogline.workspace.copies import best_copies, one_name_per_map, one_per_game, skipped_files

FORMAT = 1
REPORT = "report.html"

Location = str | os.PathLike[str]

_MARKER, _DEMO = "workspace.json", ".holds-the-demo"
_STORED = {**GAME_TABLES, "files": FILES}
_T = TypeVar("_T")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, location: Location, *, create: bool = False) -> Self:
        """With `create`, a missing or empty folder becomes a workspace. No other folder does."""
        root = Path(location).expanduser()
        marker = root / _MARKER
        if not marker.is_file():
            if root.exists() and (root.is_file() or any(root.glob("[!.]*"))):
                raise WorkspaceError(
                    f"{root} is not a Fogline workspace and is not empty, so it is left alone. "
                    "Give --workspace a new folder."
                )
            if not create:
                raise WorkspaceError(
                    f"There is no workspace at {root}. Make one with `fogline analyze PATH`, or "
                    "name yours with --workspace."
                )
            root.mkdir(parents=True, exist_ok=True)
            with bundle.replacing(marker) as draft:
                draft.write_text(json.dumps({"fogline_workspace_format": FORMAT}))
        try:
            version = int(json.loads(marker.read_bytes())["fogline_workspace_format"])
        except (KeyError, TypeError, ValueError) as error:
            raise WorkspaceError(f"{marker} does not mark a Fogline workspace.") from error
        if version > FORMAT:
            raise WorkspaceError(
                f"{root} has format {version}, and this Fogline reads up to {FORMAT}. "
                "Upgrade Fogline to open it."
            )
        return cls(root)

    @classmethod
    def open_if_there(cls, location: Location) -> Self | None:
        return cls.open(location) if (Path(location).expanduser() / _MARKER).exists() else None

    def add(self, *parts: Mapping[str, pl.DataFrame]) -> None:
        """Store sets of tables as one batch."""
        unique = one_per_game(parts)
        batches = self._batches()
        number = int(batches[-1].name.partition("-")[0]) + 1 if batches else 0
        name = f"{number:08d}-{secrets.token_hex(4)}"
        draft = self.root / "batches" / f".draft-{name}"
        try:
            draft.mkdir(parents=True)
            for table, schema in _STORED.items():
                frames = [conform(part.get(table, pl.DataFrame()), schema) for part in unique]
                file = draft / f"{table}.parquet"
                pl.concat(frames, rechunk=True).write_parquet(file, compression_level=1)
                bundle.flush(file)
            draft.rename(draft.with_name(name))
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def games(self) -> GameSet:
        """Every stored game, once."""
        batches = self._batches()
        copies = self._scan("games", batches, numbered=True).collect()
        players = self._scan("players", batches, numbered=True).collect()
        kept = best_copies(copies, players, by="batch")
        dropped = copies.join(kept, on=["game_id", "batch"], how="anti")
        return GameSet(
            one_name_per_map(kept.drop("batch")).sort("game_id"),
            players.join(dropped, on=["game_id", "batch"], how="anti")
            .drop("batch")
            .sort("game_id", "player"),
            {table: self._scan_without(table, batches, dropped) for table in DETAIL_TABLES},
        )

    def files(self) -> pl.DataFrame:
        """The latest reading of each file."""
        readings = self._scan("files", self._batches())
        return readings.unique("path", keep="last").sort("path").collect()

    def skipped(self, games: GameSet | None = None) -> pl.DataFrame:
        """The files that gave no game, or a game that another file gives better."""
        return skipped_files(self.files(), (self.games() if games is None else games).games)

    def start_demo(self) -> None:
        """Make room for the demo's games, which must never mix with others."""
        self.end_demo()
        if self._batches():
            raise WorkspaceError(
                f"{self.root} holds your own games. Give the demo another folder, as in "
                "`fogline demo -w fogline-demo`."
            )
        (self.root / _DEMO).touch()

    def end_demo(self) -> None:
        """Remove the demo's games and results, if this is its workspace."""
        if (self.root / _DEMO).exists():
            for folder in filter(Path.exists, (self.root / "results", self.root / "batches")):
                shutil.rmtree(folder)
            (self.root / REPORT).unlink(missing_ok=True)
            (self.root / _DEMO).unlink()

    def state(self) -> str:
        """Changes whenever games are added or read again."""
        batches = [batch.name for batch in self._batches()]
        return hashlib.blake2b(" ".join(batches).encode(), digest_size=8).hexdigest()

    def save(self, name: str, result: Any) -> None:
        """Store a result (see `bundle`) in place of the last one of that name."""
        self.result_path(name).parent.mkdir(exist_ok=True)
        bundle.save(result, self.result_path(name))

    def load(self, name: str, kind: type[_T]) -> _T | None:
        path = self.result_path(name)
        return bundle.load(kind, path) if path.exists() else None

    def result_path(self, name: str) -> Path:
        return self.root / "results" / f"{name}.zip"

    def _batches(self) -> list[Path]:
        return sorted(self.root.glob("batches/[0-9]*-*"))

    @staticmethod
    def _scan(table: str, batches: list[Path], *, numbered: bool = False) -> pl.LazyFrame:
        if not batches:
            empty = _STORED[table].to_frame(eager=False)
            return empty.with_columns(batch=pl.lit(None, pl.String)) if numbered else empty
        rows = pl.scan_parquet(
            [batch / f"{table}.parquet" for batch in batches],
            glob=False,
            hive_partitioning=False,
            include_file_paths="batch" if numbered else None,
        )
        name = pl.col("batch").str.strip_suffix(f"{table}.parquet").str.head(-1).str.tail(17)
        return rows.with_columns(name) if numbered else rows

    def _scan_without(self, table: str, batches: list[Path], dropped: pl.DataFrame) -> pl.LazyFrame:
        stale = dict(dropped.group_by("batch").agg("game_id").iter_rows())
        return pl.concat(
            [
                self._scan(table, [batch for batch in batches if batch.name not in stale]),
                *(
                    self._scan(table, [batch]).filter(~pl.col("game_id").is_in(stale[batch.name]))
                    for batch in batches
                    if batch.name in stale
                ),
            ]
        )
