"""The workspace on disk: its marker, its lock, its games and its results."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import polars as pl
from filelock import FileLock, Timeout

from fogline import bundle
from fogline.errors import WorkspaceError
from fogline.progress import Progress, silent
from fogline.sources.found import MARKER
from fogline.tables import GameSet
from fogline.workspace.batches import Batches, write_batch
from fogline.workspace.copies import skipped_files

FORMAT = 1
REPORT = "report.html"

Location = str | os.PathLike[str]

_DEMO, _LOCK = ".holds-the-demo", ".lock"
_WAITING = "Waiting for another command on this workspace"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, location: Location, *, create: bool = False) -> Self:
        """With `create`, a missing or empty folder becomes a workspace. No other folder does."""
        root = Path(location).expanduser()
        marker = root / MARKER
        # Looked at before the marker, which another command may be writing just now.
        is_taken = root.is_file() or any(root.glob("[!.]*"))
        if not marker.is_file():
            if is_taken:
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
        return cls.open(location) if (Path(location).expanduser() / MARKER).exists() else None

    @contextmanager
    def writing(self, progress: Progress = silent) -> Iterator[None]:
        """Wait to be the only command that changes the games. Readers need no lock.

        The system frees the lock of a process that dies. This may be nested.
        """
        lock = FileLock(self.root.resolve() / _LOCK, is_singleton=True)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            progress(_WAITING, 0, 1)
            held = lock.acquire()
            progress(_WAITING, 1, 1)
        with held:
            yield

    def add(self, *parts: Mapping[str, pl.DataFrame]) -> None:
        """Store sets of tables as one batch."""
        with self.writing():
            write_batch(self.root / "batches", parts)

    def batches(self) -> Batches:
        return Batches.under(self.root / "batches")

    def games(self) -> GameSet:
        """Every stored game, once."""
        return self.batches().games()

    def files(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        """The latest reading of each file, or of the paths `within` and of their members."""
        return self.batches().files(within)

    def skipped(self, games: GameSet | None = None) -> pl.DataFrame:
        """The files that gave no game, or a game that another file gives better."""
        return skipped_files(self.files(), (self.games() if games is None else games).games)

    def state(self) -> str:
        """Changes whenever games are added or read again, and with the decoder's version."""
        return self.batches().state()

    def cautions(self) -> list[str]:
        """What anyone who draws results from the stored games should be told."""
        if not (outdated := self.batches().count_outdated()):
            return []
        return [
            f"An older version of Fogline read {outdated:,} of the files. Give their folders to "
            "`fogline ingest` again to bring them up to date."
        ]

    def start_demo(self) -> None:
        """Make room for the demo's games, which must never mix with others."""
        with self.writing():
            self.end_demo()
            if self.batches().folders:
                raise WorkspaceError(
                    f"{self.root} holds your own games. Give the demo another folder, as in "
                    "`fogline demo -w fogline-demo`."
                )
            (self.root / _DEMO).touch()

    def end_demo(self) -> None:
        """Remove the demo's games and results, if this is its workspace."""
        with self.writing():
            if (self.root / _DEMO).exists():
                for batch in self.batches().folders:  # Hidden first, so none is seen half gone.
                    batch.rename(batch.with_name(f".draft-{batch.name}"))
                for folder in filter(Path.exists, (self.root / "results", self.root / "batches")):
                    shutil.rmtree(folder)
                (self.root / REPORT).unlink(missing_ok=True)
                (self.root / _DEMO).unlink()

    def save(self, name: str, result: Any) -> None:
        """Store a result (see `bundle`) in place of the last one of that name."""
        self.result_path(name).parent.mkdir(exist_ok=True)
        bundle.save(result, self.result_path(name))

    def load(
        self, name: str, kind: type[_T], *, migrations: Mapping[int, bundle.Migration] | None = None
    ) -> _T | None:
        path = self.result_path(name)
        return bundle.load(kind, path, migrations=migrations) if path.exists() else None

    def result_path(self, name: str) -> Path:
        return self.root / "results" / f"{name}.zip"
