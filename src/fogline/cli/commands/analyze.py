"""The `analyze` command."""

from typing import Any

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def analyze(
    *paths: str,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    method: options.Method = "openings",
    matchup: options.Matchup = None,
    horizon: options.Horizon = None,
    jobs: options.Jobs = None,
    vision: options.Vision = True,
    ignore_clicks: options.IgnoreClicks = False,
    include_ai: options.IncludeAi = False,
    thesis: bool = True,
    watch: options.Flag = False,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
    filters: options.GameFilters = None,
    tables: options.Tables = None,
) -> None:
    """Read replays, find their strategies, train the predictor and write report.html.

    Parameters
    ----------
    paths
        Replays, or folders of them. By default, the game's own replay folder.
    thesis
        Also show the thesis's clusters in the report.
    watch
        Keep running, and update the report after each game played.
    """
    from fogline.cli import display, summaries

    bars = display.Bars()
    arguments: dict[str, Any] = {
        "workspace": workspace,
        "method": method,
        "matchup": matchup,
        "horizon": horizon,
        "filters": filters,
        "jobs": jobs,
        "vision": vision,
        "ignore_clicks": ignore_clicks,
        "include_ai": include_ai,
        "tables": tables,
        "thesis": thesis,
        "seed": seed,
        "progress": bars,
    }
    if not watch:
        with bars:
            analysis = fogline.analyze(paths, **arguments)
        summaries.analysis(analysis, workspace, json)
        return

    def say_waiting(reason: str = "") -> None:
        bars.clear()
        if not json:
            display.say(f"{reason}\nWaiting for the next game. Ctrl-C stops.".lstrip())

    analyses = fogline.watch(paths, on_waiting=say_waiting, **arguments)
    while True:
        with bars:
            analysis = next(analyses)
        summaries.analysis(analysis, workspace, json)
        say_waiting()
