"""The `ingest` command."""

import fogline
from fogline.cli import options


def ingest(
    paths: options.Paths,
    /,
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    jobs: options.Jobs = None,
    scheduler: str | None = None,
    restore: bool | None = None,
    json: options.Json = False,
    reading: options.ReadingOptions = options.DEFAULT_READING,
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
            scheduler=scheduler,
            restore=restore,
            progress=progress,
            **vars(reading),
        )
    summaries.ingested(ingested, workspace, json)
