"""A build that someone wrote down, whatever its format, as steps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from fogline.errors import UsageError
from fogline.explain.builds.steps import STEPS
from fogline.rules.pieces import PIECES
from fogline.rules.races import TOWN_HALLS

# About when players first order something at each supply, in public games with 12 workers.
_PACE_SUPPLY = (12, 14, 16, 18, 20, 22, 26, 30, 40, 60, 100, 200)
_PACE_SECONDS = {
    "Protoss": (11, 18, 39, 63, 85, 113, 138, 161, 208, 289, 424, 713),
    "Terran": (11, 17, 41, 66, 91, 131, 169, 184, 224, 292, 422, 679),
    "Zerg": (11, 18, 48, 69, 110, 121, 125, 160, 201, 266, 385, 612),
}
_STARTING_PIECES = (*TOWN_HALLS.values(), "Overlord")
SECONDS_PER_WORKER = 12
_TELLING_SECONDS = 60  # After this, supply is more than workers made without a pause.
_MOST_STEPS = 3000
_MOST_NAMED = 3


@dataclass(frozen=True)
class Unread:
    place: str
    """Such as `line 4`, or `step 4` of SALT."""
    text: str
    reason: str

    def __str__(self) -> str:
        return f"Could not read {self.place}, {self.text!r}: {self.reason}."


@dataclass(frozen=True)
class Entry:
    """One piece as it was written, before the build's race is known."""

    place: str
    text: str
    meanings: dict[str, str]
    """By race."""
    supply: int | None
    seconds: float | None
    proxy: bool = False


@dataclass(frozen=True)
class WrittenBuild:
    title: str
    race: str
    steps: pl.DataFrame
    """STEPS, without workers."""
    unread: list[Unread]
    estimated_times: int
    """How many steps had no time, and got one from their supply and what they need."""

    @property
    def starting_workers(self) -> float | None:
        """About how many, counted back from its first supply. None if that comes too late."""
        early = self.steps.filter(pl.col("seconds") <= _TELLING_SECONDS).drop_nulls("supply")
        if early.is_empty():
            return None
        supply, seconds = early["supply", "seconds"].row(0)
        return float(supply - seconds / SECONDS_PER_WORKER)


def assemble(title: str, entries: list[Entry], unread: list[Unread]) -> WrittenBuild:
    """Raises UsageError if no entry tells the race, or if there are too many."""
    if len(entries) > _MOST_STEPS:
        raise UsageError(f"The build has over {_MOST_STEPS:,} steps, which is the limit.")
    entries = [entry for entry in entries if not _is_worker(entry)]
    races = Counter(
        race for entry in entries if len(entry.meanings) == 1 for race in entry.meanings
    )
    if not races:
        causes = map(str, unread[:_MOST_NAMED])
        advice = "There is no build order here. Write a step on each line, as in `14 0:18 Pylon`."
        raise UsageError("\n".join([advice, *causes]))
    race = races.most_common(1)[0][0]
    foreign = [
        Unread(entry.place, entry.text, f"the rest of the build is {race}")
        for entry in entries
        if race not in entry.meanings
    ]
    own = [entry for entry in entries if race in entry.meanings]
    rows = []
    for entry, seconds in zip(own, _times(own, race), strict=True):
        piece = PIECES[entry.meanings[race]]
        rows.append((piece.name, 0, piece.role, seconds, entry.supply, entry.proxy))
    nth = pl.int_range(1, pl.len() + 1).over("piece") + pl.col("piece").is_in(_STARTING_PIECES)
    steps = (
        pl.DataFrame(rows, STEPS, orient="row")
        .sort("seconds", maintain_order=True)
        .filter((pl.col("role") != "upgrade") | pl.col("piece").is_first_distinct())
        .with_columns(nth=nth.cast(STEPS["nth"]))
    )
    estimated = sum(entry.seconds is None for entry in own)
    return WrittenBuild(title, race, steps, [*unread, *dict.fromkeys(foreign)], estimated)


def _is_worker(entry: Entry) -> bool:
    return any(PIECES[piece].role == "worker" for piece in entry.meanings.values())


def _times(entries: list[Entry], race: str) -> list[float]:
    """A step without a time comes at the usual time for its supply, but never out of turn."""
    times: list[float] = []
    finished = {TOWN_HALLS[race]: 0.0}
    for place, entry in enumerate(entries):
        piece, seconds = PIECES[entry.meanings[race]], entry.seconds
        if seconds is None:
            usual = float(np.interp(entry.supply or 0, _PACE_SUPPLY, _PACE_SECONDS[race]))
            ready = (finished.get(need, 0.0) for need in piece.needs)
            timed_later = (later.seconds for later in entries[place:] if later.seconds is not None)
            seconds = round(min(max(usual, *times[-1:], *ready, 1.0), next(timed_later, np.inf)))
        times.append(seconds)
        finished.setdefault(piece.name, seconds + piece.seconds)
    return times
