"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fogline import defaults
from fogline.filters import Filters
from fogline.sources.options import TableOptions

DEFAULT_WORKSPACE = Path(defaults.WORKSPACE)

Flag = Annotated[bool, Parameter(negative=())]
Workspace = Annotated[
    Path,
    Parameter(
        alias="-w", help="The folder that holds the stored games, the results and the report."
    ),
]
Json = Annotated[bool, Parameter(negative=(), help="Print the result as JSON, for scripts.")]
Seed = Annotated[int, Parameter(help="Seeds every random choice.")]
Matchup = Annotated[str | None, Parameter(help="Only this match-up, such as PvT.")]
Horizon = Annotated[
    str | None, Parameter(help="Where the opening ends, as 330 or 5:30, which is the default.")
]
Method = Annotated[
    defaults.Method,
    Parameter(
        help="starts, openings or armies: one player at a time. timeseries: the thesis. "
        "embedding: the SPIE paper."
    ),
]
GameFilters = Annotated[Filters | None, Parameter(name="*", group="Filters")]
Tables = Annotated[TableOptions | None, Parameter(name="*", group="Tables of other games")]
Pseudonyms = Annotated[
    bool, Parameter(negative=(), help="Replace the names of players and files, for sharing.")
]
Jobs = Annotated[int | None, Parameter(help="How many cores read replays. By default, all.")]
Vision = Annotated[bool, Parameter(help="Estimate what each player saw.")]
IgnoreClicks = Annotated[
    bool, Parameter(negative=(), help="Do not use clicks on enemies as evidence of what was seen.")
]
IncludeAi = Annotated[bool, Parameter(negative=(), help="Also read games against the built-in AI.")]
