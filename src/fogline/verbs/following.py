"""Taking replays into a workspace as they are saved, in the background of the app."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import watchfiles

from fogline.errors import (
    UNREADABLE,
    FoglineError,
    NotEnoughDataError,
    UsageError,
    WorkspaceError,
    WriteError,
)
from fogline.explain.known_builds import digest_of_own_rules
from fogline.explain.snapshot import Snapshots
from fogline.sources.files import find_replays
from fogline.sources.found import Found
from fogline.sources.options import ReadOptions
from fogline.sources.urls import is_url
from fogline.verbs.discover.stored import current_strategies
from fogline.verbs.ingest import ingest
from fogline.workspace.ingest import Settled, settled_files, unread

_QUIET_MILLISECONDS = 200
"""A file counts as finished when it has not changed for this long."""
_LISTING_SECONDS = 30
"""Network drives report no changes, so the folders are also listed this often."""
_FIRST_FILES, _GROWTH, _MOST_FILES = 8, 4, 1024
"""A long reading goes in rounds that grow, so that the newest games can be opened at once."""
_REDISCOVERY_GAMES = 50
"""Fewer new games than this are only placed in the known strategies."""
_READING = "Reading games"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Activity:
    """What is being done, if anything, and what last went wrong."""

    task: str | None = None
    done: int = 0
    total: int = 0
    problem: str | None = None


class _Stopped(BaseException):
    """Leaves a long task from within its progress report, as Ctrl-C would."""


class Follower:
    """Keeps a workspace up to date with some paths. No failure stops it."""

    def __init__(self, paths: Sequence[str], snapshots: Snapshots, jobs: int | None) -> None:
        self.paths = paths
        self.activity = Activity("Looking for replays")
        self._snapshots, self._jobs = snapshots, jobs
        self._changed, self._stopped = threading.Event(), threading.Event()
        self._tried: Settled = set()
        self._has_listed = False
        self._undiscovered = 0
        self._rules: str | None = None  # The user's known builds at the last discovery.

    @contextmanager
    def running(self, warm_up: Callable[[], object]) -> Iterator[None]:
        """`warm_up` is called once there are games, to load what the next game will need."""
        watcher = threading.Thread(target=self._watch, daemon=True)
        reader = threading.Thread(target=self._follow, args=[warm_up], daemon=True)
        watcher.start()
        reader.start()
        try:
            yield
        finally:
            self._stopped.set()
            self._changed.set()
            watcher.join()
            reader.join()

    def _watch(self) -> None:
        folders = [path for path in map(Path, self.paths) if path.is_dir()]
        workspace = self._snapshots.store.root.resolve()
        if not folders:
            return
        changes = watchfiles.watch(
            *(folder.resolve() for folder in folders),
            watch_filter=lambda _, path: not Path(path).is_relative_to(workspace),
            step=_QUIET_MILLISECONDS,
            stop_event=self._stopped,
            ignore_permission_denied=True,
        )
        try:
            for _ in changes:
                self._changed.set()
        except (OSError, RuntimeError) as error:
            _log.warning("New games will take up to %s s to appear: %s", _LISTING_SECONDS, error)

    def _follow(self, warm_up: Callable[[], object]) -> None:
        is_warm = False
        while not self._stopped.is_set():
            try:
                self._read_new_files()
                if not is_warm and len(self._snapshots.current(wait=True).games):
                    is_warm = True
                    self._report("Loading", 0, 1)
                    warm_up()
                self._rediscover()
                self.activity = Activity()
            except _Stopped:
                return
            except Exception as error:
                if not isinstance(error, FoglineError | OSError):
                    _log.exception("Reading failed.")
                self.activity = Activity(problem=str(error))
            self._changed.wait(_LISTING_SECONDS)

    def _read_new_files(self) -> None:
        waiting, done, size = self._new_files(), 0, _FIRST_FILES
        while waiting:
            files, waiting = waiting[:size], waiting[size:]
            self._read(files, done, len(waiting))
            self._snapshots.current(wait=True)
            done, size = done + len(files), min(size * _GROWTH, _MOST_FILES)
            if self._changed.is_set():  # A game that was just played goes to the front.
                waiting = self._new_files()

    def _new_files(self) -> list[Found]:
        """The newest first. A URL is asked only once."""
        self._changed.clear()
        paths = [path for path in self.paths if not (self._has_listed and is_url(path))]
        if not self._has_listed:
            self._tried = settled_files(self._snapshots.store.files(), ReadOptions())
            self._has_listed = True
        found: list[Found] = []
        for path in paths:
            with suppress(UsageError):  # The folder is empty, or its drive is unplugged.
                found += find_replays(path)
        # Tables of other games may need options, which only `ingest` takes.
        replays = [file for file in found if file.kind != "table"]
        return sorted(unread(replays, self._tried), key=lambda file: -file.stamp)

    def _read(self, files: Sequence[Found], earlier: int, later: int) -> None:
        def progress(task: str, done: int, total: int) -> None:
            if task == _READING:
                done, total = earlier + done, earlier + total + later
            self._report(task, done, total)

        present = [f.location for f in files if is_url(f.location) or os.path.lexists(f.location)]
        locked = set[str]()
        try:
            ingested = ingest(
                present,
                workspace=self._snapshots.store.root,
                jobs=self._jobs,
                restore=False,
                progress=progress,
            )
        except (WorkspaceError, WriteError):
            raise
        except FoglineError as error:  # The fault is these files', and must not hold up others.
            _log.warning("%s", error)
        else:
            self._undiscovered += ingested.read
            # The game or a virus scanner may still hold a file, which is then tried again.
            locked = set(ingested.skipped.filter(reason=UNREADABLE)["path"])
        self._tried |= {(f.path, f.size, f.stamp) for f in files if f.path not in locked}

    def _rediscover(self) -> None:
        rules = digest_of_own_rules(self._snapshots.store.root)
        is_due = self._undiscovered >= _REDISCOVERY_GAMES or rules != self._rules
        if not is_due or not len(self._snapshots.current().games):
            return
        self._undiscovered, self._rules = 0, rules
        with suppress(NotEnoughDataError):
            current_strategies(self._snapshots.store, self._report)
        self._snapshots.current(wait=True)

    def _report(self, task: str, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise _Stopped
        self.activity = Activity(task, done, total)
