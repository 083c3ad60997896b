"""Which games an analysis uses. This module imports little, so the command line can show it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Filters:
    era: str | None = None
    """The era to use, or `all` to pool them. By default, each is analysed apart."""
    min_length: str | float | None = None
    """The shortest game to use, as 270 or 4:30."""
    max_length: str | float | None = None
    """The longest game to use. The thesis's method stops at 33:00 by default."""
    min_mmr: int | None = None
    """Keep the games in which either player has at least this MMR."""
    max_mmr: int | None = None
    """Keep the games in which either player has at most this MMR."""
    min_version: str | None = None
    """The first game version to use, as 4.10 or 4.10.2."""
    max_version: str | None = None
    """The last game version to use. 4.10 includes 4.10.2."""
    map: tuple[str, ...] = ()
    """Keep the maps whose name contains this, in any letter case. May be repeated."""
    since: str | None = None
    """The first day to use, as 2019-07-31 (UTC)."""
    until: str | None = None
    """The last day to use."""

    def __post_init__(self) -> None:
        # Results store their filters as JSON, and callers also pass dates, numbers and one map.
        for name in ("since", "until", "min_version", "max_version"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        maps: object = self.map
        object.__setattr__(self, "map", (maps,) if isinstance(maps, str) else tuple(self.map))
