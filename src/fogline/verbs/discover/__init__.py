"""`discover`: cluster a workspace's games into strategies, and explain them."""

from typing import Any

from fogline import defaults
from fogline.discovery.run import Run, Settings, check_seed
from fogline.errors import UsageError
from fogline.features.selection import check_filters
from fogline.filters import Filters
from fogline.progress import Progress, silent
from fogline.rules.clock import Time, to_seconds
from fogline.verbs.discover.stored import run_method
from fogline.workspace.store import Location, Workspace

_HORIZON_SECONDS = (30, 3600)


def discover(
    *,
    workspace: Location = defaults.WORKSPACE,
    method: defaults.Method = "openings",
    matchup: str | None = None,
    horizon: Time | None = None,
    filters: Filters | None = None,
    use_atlas: bool = True,
    linkage: str = "cosine",
    min_share: float = defaults.MIN_CLUSTER_SHARE,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Run:
    """Find strategies in the first `horizon` of play. The result replaces that method's last one.

    Each era is analysed apart. Starts, openings and armies are always found together, and `method`
    says which of them the result shows. The horizon is 5:30 for openings and 4:30 for `timeseries`.
    `use_atlas` is for those three, and `linkage` and `min_share` for `timeseries`;
    `embedding` looks at whole games. Raises NotEnoughDataError if no match-up yields any strategy.
    """
    settings = settings_of(
        method=method,
        matchup=matchup,
        horizon=horizon,
        filters=filters,
        seed=seed,
        use_atlas=use_atlas,
        linkage=linkage,
        min_share=min_share,
    )
    return run_method(Workspace.open(workspace), settings, progress)


def settings_of(
    *, horizon: Time | None = None, filters: Filters | None = None, **others: Any
) -> Settings:
    """Checked, so that a mistake shows before any replay is read."""
    if horizon is not None:
        seconds, (least, most) = to_seconds(horizon), _HORIZON_SECONDS
        if not least <= seconds <= most:
            raise UsageError(
                f"The horizon is {seconds:g} seconds, but it must be from 0:30 to 60:00. "
                "Give seconds (270) or minutes:seconds (4:30)."
            )
        others["horizon_seconds"] = seconds
    settings = Settings.of(filters=filters or Filters(), **others)
    check_seed(settings.seed)
    check_filters(settings.filters)
    return settings
