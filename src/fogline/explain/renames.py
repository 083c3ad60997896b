"""Names that the user gave. Each stays with its strategy's key, or else follows its players."""

from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from fogline.defaults import Chapter
from fogline.explain.book import Strategy

RENAMES = "names"
"""Their name among a workspace's results."""


@dataclass(frozen=True)
class Rename:
    side: str
    name: str
    players: pl.DataFrame
    """The side's `game_id` and `player` when it was named, and who was a `member`."""
    strategy: Strategy | None = None
    """As it was then. None for a name given with version 0.1, whose openings had no keys."""
    era: str | None = None

    @property
    def chapter(self) -> Chapter:
        return self.strategy.chapter if self.strategy else "openings"


@dataclass(frozen=True)
class Renames:
    renames: list[Rename] = field(default_factory=list)

    def new_strategies(self, era: str, side: str, chapter: Chapter) -> list[Strategy]:
        """Those that were new when they were named, and so are in no atlas."""
        named = (rename.strategy for rename in self.renames if rename.era == era)
        return [s for s in named if s and s.is_new and (s.side, s.chapter) == (side, chapter)]

    def by_key(
        self, keys: Collection[str], placed: pl.DataFrame, *, least_share: float
    ) -> dict[str, str]:
        """The name for each of `keys` that has one.

        A name whose key is gone goes to the free strategy that overlaps its players most, if they
        are over `least_share` of those that it holds from that time.
        """
        names = {
            rename.strategy.key: rename.name
            for rename in self.renames
            if rename.strategy and rename.strategy.key in keys
        }
        claims = [
            (overlap, place, key)
            for place, rename in enumerate(self.renames)
            if not (rename.strategy and rename.strategy.key in keys)
            for key, overlap in _overlaps(rename, placed, least_share).iter_rows()
        ]
        settled = set()
        for _, place, key in sorted(claims, reverse=True):
            if place not in settled and key not in names:
                settled.add(place)
                names[key] = self.renames[place].name
        return names


def _overlaps(rename: Rename, placed: pl.DataFrame, least_share: float) -> pl.DataFrame:
    """Each strategy's `key` and its Jaccard overlap with the players who had the name."""
    now = placed.filter(method=rename.chapter).join(rename.players, on=["game_id", "player"])
    both = pl.col("member").sum()
    return (
        now.drop_nulls("key")
        .group_by("key")
        .agg(overlap=both / (pl.len() + now["member"].sum() - both), share=both / pl.len())
        .filter(pl.col("share") > least_share)
        .drop("share")
    )
