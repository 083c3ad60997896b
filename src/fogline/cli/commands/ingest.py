"""The `ingest` command."""

from typing import Annotated

from cyclopts import Parameter

import fogline
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def ingest(
    paths: Annotated[list[str], Parameter(allow_leading_hyphen=False)],
    /,
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    jobs: options.Jobs = None,
    vision: options.Vision = True,
    ignore_clicks: options.IgnoreClicks = False,
    include_ai: options.IncludeAi = False,
    scheduler: str | None = None,
    restore: bool | None = None,
    json: options.Json = False,
    tables: options.Tables = None,
) -> None:
    """Add games to the workspace. Only new files cost time.

    Parameters
    ----------
    paths
        Replays, folders, globs, zips, URLs, SC2EGSet packs, an sc2reaper database
        (mongodb://HOST/NAME) or its export, or tables of other games (CSV, Parquet, ARFF).
    scheduler
        The address of a Dask scheduler, whose workers then do the reading.
    restore
        Bring back every removed game that is found. By default, only a file that you name does.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        ingested = fogline.ingest(
            paths,
            workspace=workspace,
            jobs=jobs,
            vision=vision,
            ignore_clicks=ignore_clicks,
            include_ai=include_ai,
            tables=tables,
            scheduler=scheduler,
            restore=restore,
            progress=progress,
        )
    summaries.ingested(ingested, workspace, json)
