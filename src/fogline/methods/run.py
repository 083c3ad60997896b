"""What every method is given, and what every method's result has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError, UsageError
from fogline.filters import Filters
from fogline.notebook import Shown
from fogline.progress import Progress, tracked
from fogline.rules.clock import to_seconds
from fogline.tables import GameSet

_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: defaults.Method = "openings"
    matchup: str | None = None
    horizon_seconds: float = to_seconds(defaults.HORIZON)
    filters: Filters = field(default_factory=Filters)
    seed: int = defaults.SEED
    use_atlas: bool = True
    linkage: str = "cosine"
    min_share: float = defaults.MIN_CLUSTER_SHARE


@dataclass(frozen=True)
class Run(Shown):
    settings: Settings
    state: str
    """`Workspace.state` when it was made."""
    era: str
    notes: list[str]
    """What was left out or could not be done, in sentences."""
    assignments: pl.DataFrame
    strategies: pl.DataFrame
    """`group` (a side or a match-up), `strategy`, `count` and `share`."""
    agreement: pl.DataFrame | None = field(default=None, kw_only=True)
    """With the labels, if the games have any: see `explain.agreement`."""

    @property
    def identity(self) -> str:
        """Differs between any two runs whose results may differ."""
        return f"{self.state} {self.settings}"


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed is {seed}, but it must be from 0 to {2**32 - 1}.")


def count_strategies(assignments: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    """`Run.strategies`, given the group of each assignment."""
    return (
        assignments.group_by(groups.alias("group"), "strategy")
        .len("count")
        .with_columns(share=pl.col("count") / pl.col("count").sum().over("group"))
        .sort("group", pl.col("strategy").is_null(), -pl.col("share"), "strategy")
    )


def for_each_matchup(
    games: GameSet, work: Callable[[GameSet], _T], task: str, progress: Progress
) -> tuple[list[_T], list[str]]:
    """The results, and a note for each match-up that has too few games. One must have enough."""
    results, notes = [], []
    for matchup in tracked(games.games["matchup"].unique().sort().to_list(), task, progress):
        try:
            results.append(work(games.where(pl.col("matchup") == matchup)))
        except NotEnoughDataError as error:
            notes.append(f"{matchup}: {error}")
    if not results:
        raise NotEnoughDataError("\n".join(notes))
    return results, notes
