"""The `demo` command."""

import fogline
from fogline import defaults
from fogline.cli import options


def demo(
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
) -> None:
    """The same as analyze, on simulated games. It needs no replays and no network."""
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        analysis = fogline.demo(workspace=workspace, seed=seed, progress=progress)
    summaries.analysis(analysis, workspace, json)
