"""The workspace on disk: its marker, its lock, its games and its results."""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import polars as pl
from filelock import FileLock, Timeout

from fogline import bundle
from fogline.errors import WorkspaceError, WriteError, writing_to
from fogline.progress import Progress, silent
from fogline.sources.found import MARKER
from fogline.tables import GameSet
from fogline.workspace.batches import DAMAGED_READER, Batches, current_batches, current_state

FORMAT = 2
REPORT, SHARED_REPORT = "report.html", "report-shared.html"

Location = str | os.PathLike[str]

_DEMO, _LOCK, _REMOVED = ".holds-the-demo", ".lock", "removed.txt"
_FORMAT_KEY, _MIGRATING_KEY = "fogline_workspace_format", "migrating"
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)
_WAITING = "Waiting for another command on this workspace"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(
        cls,
        location: Location,
        *,
        create: bool = False,
        jobs: int | None = None,
        progress: Progress = silent,
    ) -> Self:
        """With `create`, a missing or empty folder becomes a workspace. No other folder does.

        A workspace of an older format is migrated, which reads its games again on `jobs` cores.
        If it is read-only, it stays as it is, and its order times are estimates.
        """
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
            with writing_to(root.absolute()):
                root.mkdir(parents=True, exist_ok=True)
            # Under the lock, since Windows cannot replace a file that another command is reading.
            with cls(root).writing(progress):
                if not marker.is_file():
                    cls(root)._write_marker()
        store = cls(root)
        if store._needs_migration():
            store._migrate(jobs, progress)
        return store

    @classmethod
    def open_if_there(cls, location: Location) -> Self | None:
        return cls.open(location) if (Path(location).expanduser() / MARKER).exists() else None

    @contextmanager
    def writing(self, progress: Progress = silent) -> Iterator[None]:
        """Wait to be the only command that changes the games. Readers need no lock.

        The system frees the lock of a process that dies. This may be nested.
        """
        lock = FileLock(self.root.resolve() / _LOCK, is_singleton=True)
        with writing_to(self.root.absolute()):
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
            self.batches().append(self.batch_folder, parts)

    @property
    def batch_folder(self) -> Path:
        return self.root / "batches"

    def batches(self) -> Batches:
        return current_batches(self.batch_folder, self._removed_ids())

    def games(self) -> GameSet:
        """Every stored game, once. A second call is quick, and a subset reads only its own rows."""
        games = self.batches().games()
        # Clones share their data, but keep a caller's changes in place from the next caller.
        return replace(games, games=games.games.clone(), players=games.players.clone())

    def files(self, within: Sequence[str] | None = None) -> pl.DataFrame:
        """The latest reading of each file, or of the paths `within` and of their members."""
        return self.batches().files(within)

    def skipped(self) -> pl.DataFrame:
        """The files that gave no game, a game that another file gives better, or a removed one."""
        return self.batches().skipped()

    def state(self) -> str:
        """Changes whenever games are added, removed or read again, and with the decoder."""
        return current_state(self.batch_folder, self._removed_ids())

    def cautions(self) -> list[str]:
        """What anyone who draws results from the stored games should be told."""
        readers = self.batches().outdated()["reader"]
        damaged = (readers == DAMAGED_READER).sum()
        cautions = []
        if older := len(readers) - damaged:
            cautions.append(
                f"An older version of Fogline read {older:,} of the files. If you still have them, "
                "give their folders to `fogline ingest` again to bring them up to date."
            )
        if damaged:
            cautions.append(
                f"What was stored of {damaged:,} of the files was damaged, so their games are "
                "missing or incomplete. Give them to `fogline ingest` again, or `remove` them."
            )
        return cautions

    def remove(self, game_ids: Iterable[str]) -> None:
        """Leave these games out from now on, whichever file gives them."""
        with self.writing():
            self._write_removed(self._removed_ids() | self.batches().with_aliases(game_ids))

    def restore(self, game_ids: Iterable[str]) -> None:
        """Undo `remove`."""
        with self.writing():
            self._write_removed(self._removed_ids() - self.batches().with_aliases(game_ids))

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
                for folder in filter(Path.exists, (self.root / "results", self.batch_folder)):
                    shutil.rmtree(folder)
                for name in (REPORT, SHARED_REPORT, _REMOVED):
                    (self.root / name).unlink(missing_ok=True)
                (self.root / _DEMO).unlink()

    def save(self, name: str, result: Any) -> None:
        """Store a result (see `bundle`) in place of the last one of that name."""
        with writing_to(self.root.absolute()):
            self.result_path(name).parent.mkdir(exist_ok=True)
        bundle.save(result, self.result_path(name), compress=False)

    def load(
        self, name: str, kind: type[_T], *, migrations: Mapping[int, bundle.Migration] | None = None
    ) -> _T | None:
        path = self.result_path(name)
        return bundle.load(kind, path, migrations=migrations) if path.exists() else None

    def result_path(self, name: str) -> Path:
        return self.root / "results" / f"{name}.zip"

    def _removed_ids(self) -> frozenset[str]:
        try:
            return frozenset((self.root / _REMOVED).read_text("utf-8-sig", "replace").split())
        except FileNotFoundError:
            return frozenset()

    def _write_removed(self, game_ids: Iterable[str]) -> None:
        with bundle.replacing(self.root / _REMOVED) as draft:
            draft.write_text("".join(f"{game_id}\n" for game_id in sorted(game_ids)), "utf-8")

    def _write_marker(self, *, is_migrating: bool = False) -> None:
        marker = {_FORMAT_KEY: FORMAT} | ({_MIGRATING_KEY: True} if is_migrating else {})
        with bundle.replacing(self.root / MARKER) as draft:
            draft.write_text(json.dumps(marker))

    def _needs_migration(self) -> bool:
        """Raises WorkspaceError unless the marker is one of a format that can be read."""
        try:
            marker = json.loads((self.root / MARKER).read_bytes())
            version = int(marker[_FORMAT_KEY])
        except (KeyError, TypeError, ValueError) as error:
            raise WorkspaceError(
                f"{self.root / MARKER} does not mark a Fogline workspace."
            ) from error
        if version > FORMAT:
            raise WorkspaceError(
                f"{self.root} has format {version}, and this Fogline reads up to {FORMAT}. "
                "Upgrade Fogline to open it."
            )
        return version < FORMAT or _MIGRATING_KEY in marker

    def _migrate(self, jobs: int | None, progress: Progress) -> None:
        from fogline.workspace.repair import repair

        try:
            with self.writing(progress):
                if self._needs_migration():  # Another command may have done it meanwhile.
                    # Marked first, so that an older Fogline never reads half of a migration.
                    self._write_marker(is_migrating=True)
                    repair(self, jobs=jobs, progress=progress)
                    self._write_marker()
        except WriteError as error:
            if error.errno not in _READ_ONLY:
                raise
