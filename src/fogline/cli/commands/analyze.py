"""The `analyze` command."""

from typing import Any

import fogline
from fogline.cli import options


def analyze(
    *paths: str,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    jobs: options.Jobs = None,
    thesis: bool = True,
    watch: options.Flag = False,
    json: options.Json = False,
    reading: options.ReadingOptions = options.DEFAULT_READING,
    discovery: options.DiscoveryOptions = options.DEFAULT_DISCOVERY,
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
        "jobs": jobs,
        "thesis": thesis,
        "progress": bars,
        **vars(reading),
        **vars(discovery),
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
