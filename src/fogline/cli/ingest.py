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
    json: options.Json = False,
) -> None:
    """Add games to the workspace. Only new files cost time.

    Parameters
    ----------
    paths
        Replays, or folders of them.
    """
    from fogline.cli import display, summaries

    with display.progress_bars() as progress:
        ingested = fogline.ingest(
            paths,
            workspace=workspace,
            jobs=jobs,
            vision=vision,
            ignore_clicks=ignore_clicks,
            include_ai=include_ai,
            progress=progress,
        )
    summaries.ingested(ingested, workspace, json)
