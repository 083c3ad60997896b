"""Options that several commands take."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fogline import defaults
from fogline.filters import Filters
from fogline.sources.options import TableOptions

DEFAULT_WORKSPACE = Path(defaults.WORKSPACE)

Flag = Annotated[bool, Parameter(negative=())]
Paths = Annotated[list[str], Parameter(allow_leading_hyphen=False)]
Workspace = Annotated[
    Path,
    Parameter(
        alias="-w", help="The folder that holds the stored games, the results and the report."
    ),
]
Json = Annotated[bool, Parameter(negative=(), help="Print the result as JSON, for scripts.")]
Seed = Annotated[int, Parameter(help="Seeds every random choice.")]
Matchup = Annotated[str | None, Parameter(help="Only this match-up, such as PvT.")]
GameFilters = Annotated[Filters | None, Parameter(name="*", group="Filters")]
Tables = Annotated[TableOptions | None, Parameter(name="*", group="Tables of other games")]
Pseudonyms = Annotated[
    bool, Parameter(negative=(), help="Replace the names of players and files, for sharing.")
]
Jobs = Annotated[int | None, Parameter(help="How many cores to use. By default, all.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """Like DiscoveryOptions, its fields are arguments of the library's functions."""

    vision: bool = True
    """Estimate what each player saw."""
    ignore_clicks: Flag = False
    """Do not use clicks on enemies as evidence of what was seen."""
    include_ai: Flag = False
    """Also read games against the built-in AI."""
    tables: Tables = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class DiscoveryOptions:
    method: defaults.Method = "openings"
    """timeseries is the thesis's, embedding the SPIE paper's, and the rest are the chapters."""
    matchup: Matchup = None
    horizon: str | None = None
    """Where the opening ends, as 330 or 5:30, which is the default."""
    seed: Seed = defaults.SEED
    filters: GameFilters = None


DEFAULT_READING, DEFAULT_DISCOVERY = ReadingOptions(), DiscoveryOptions()
