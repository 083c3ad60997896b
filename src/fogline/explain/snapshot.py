"""A workspace held in memory, with every game placed in the stored strategies."""

import threading
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from fogline.explain.cards import pooled_evidence
from fogline.explain.known_builds import known_builds
from fogline.explain.results import results
from fogline.explain.strategies import RESULT, StrategiesRun, stored_strategies
from fogline.tables import GameSet
from fogline.workspace.store import Workspace


@dataclass(frozen=True)
class Snapshot:
    """Taking one writes nothing and discovers nothing."""

    store: Workspace
    games: GameSet
    run: StrategiesRun
    played: pl.DataFrame
    """As `run.played` gives it, with the newest game first."""
    _results: dict[str, pl.DataFrame] = field(default_factory=dict)

    @classmethod
    def of(cls, store: Workspace, run: StrategiesRun | None = None) -> Self:
        """`run` stands in for the stored one, to save placing its games again."""
        games = store.games()
        run = run or stored_strategies(store) or StrategiesRun.empty()
        run = run.including(games, known_builds(store.root))
        played = run.played(games).sort(
            "played_at", descending=True, nulls_last=True, maintain_order=True
        )
        return cls(store, games, run, played)

    def results(self, era: str) -> pl.DataFrame:
        """How the strategies of an era fared, as `explain.results` gives it."""
        if era not in self._results:
            pooled = pooled_evidence(self.run.book_for(era))
            self._results[era] = results(self.played.filter(era=era), pooled)
        return self._results[era]


@dataclass(frozen=True)
class _Stamp:
    """Changes with anything that a snapshot is made from."""

    games: str
    strategies: int | None


class Snapshots:
    """The latest snapshot of a workspace that other threads and commands may change."""

    def __init__(self, store: Workspace) -> None:
        self.store = store
        self._taking = threading.Lock()
        self._latest: tuple[_Stamp, Snapshot] | None = None

    def current(self, *, wait: bool = False) -> Snapshot:
        """While another thread takes a new one, this is the last one, unless told to `wait`."""
        if not wait and (latest := self._latest):
            stamp, snapshot = latest
            if self._taking.locked() or stamp == self._stamp():
                return snapshot
        with self._taking:
            now, run = self._stamp(), None
            if self._latest:
                stamp, snapshot = self._latest
                if stamp == now:
                    return snapshot
                run = snapshot.run if stamp.strategies == now.strategies else None
            self._latest = now, Snapshot.of(self.store, run)
            return self._latest[1]

    def _stamp(self) -> _Stamp:
        result = self.store.result_path(RESULT)
        return _Stamp(self.store.state(), result.stat().st_mtime_ns if result.exists() else None)
