"""What every method is given, and what every method's result has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.selection import Selection
from fogline.filters import Filters
from fogline.notebook import Shown
from fogline.progress import Progress, tracked
from fogline.tables import GameSet

_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: defaults.Method = "openings"
    matchup: str | None = None
    horizon_seconds: float = defaults.OPENING_SECONDS
    filters: Filters = field(default_factory=Filters)
    seed: int = defaults.SEED
    use_atlas: bool = True
    linkage: str = "cosine"
    min_share: float = defaults.MIN_CLUSTER_SHARE

    @classmethod
    def of(cls, method: defaults.Method = "openings", **others: Any) -> Self:
        """With the method's own horizon, unless one is given."""
        usual = defaults.OPENING_SECONDS if method in defaults.CHAPTERS else defaults.THESIS_SECONDS
        return cls(method=method, **{"horizon_seconds": usual, **others})


@dataclass(frozen=True, repr=False)
class Run(Shown):
    settings: Settings
    state: str
    """`Workspace.state` when it was made."""
    era: str
    """The newest of those that were analysed."""
    notes: list[str]
    """What was left out or could not be done, in sentences."""
    assignments: pl.DataFrame
    strategies: pl.DataFrame
    """`era`, `group` (a side or a match-up), `strategy`, `count` and `share`."""
    agreement: pl.DataFrame | None = field(default=None, kw_only=True)
    """With the labels, if the games have any: see `explain.agreement`."""
    games: int = field(default=0, kw_only=True)
    """How many the workspace had when it was made."""


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed is {seed}, but it must be from 0 to {2**32 - 1}.")


def count_strategies(rows: pl.DataFrame) -> pl.DataFrame:
    """`Run.strategies`, from assignments with an `era` and a `group`. The eras keep their order."""
    eras = pl.Enum(rows["era"].unique(maintain_order=True))
    return (
        rows.group_by("era", "group", "strategy")
        .len("count")
        .with_columns(share=pl.col("count") / pl.col("count").sum().over("era", "group"))
        .sort(
            pl.col("era").cast(eras),
            "group",
            pl.col("strategy").is_null(),
            -pl.col("share"),
            "strategy",
        )
    )


def matchups_by_era(selections: Sequence[Selection]) -> dict[str, tuple[str, GameSet]]:
    """Each match-up's era and games, by a title: `PvT`, or `PvT (6-worker)` in an older era."""
    found = {}
    for selection in selections:
        games, era = selection.games, selection.era
        for matchup in games.games["matchup"].unique().sort():
            title = matchup if selection is selections[0] else f"{matchup} ({era})"
            found[title] = era, games.where(pl.col("matchup") == matchup)
    return found


def for_each(
    titles: Sequence[str], work: Callable[[str], _T], task: str, progress: Progress
) -> tuple[dict[str, _T], list[str]]:
    """The results, and a note for each title that has too few games. One must have enough."""
    results, notes = {}, []
    for title in tracked(titles, task, progress):
        try:
            results[title] = work(title)
        except NotEnoughDataError as error:
            notes.append(f"{title}: {error}")
    if not results:
        raise NotEnoughDataError("\n".join(notes))
    return results, notes


def in_era(assignments: pl.DataFrame, era: str, newest_era: str) -> pl.DataFrame:
    """With the `era`. An older one's clusters have it in their names too, to tell them apart."""
    suffix = "" if era == newest_era else f" ({era})"
    return assignments.with_columns(pl.col("strategy") + suffix, era=pl.lit(era))
