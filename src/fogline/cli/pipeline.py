"""The commands that fill a workspace: from replays to the report."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE

_Flag = Annotated[bool, Parameter(negative=())]


def analyze(
    *paths: str,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    method: options.Method = "openings",
    matchup: options.Matchup = None,
    horizon: options.Horizon = defaults.HORIZON,
    jobs: options.Jobs = None,
    vision: options.Vision = True,
    ignore_clicks: options.IgnoreClicks = False,
    include_ai: options.IncludeAi = False,
    thesis: bool = True,
    watch: _Flag = False,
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
    analyses = fogline.watch(
        paths,
        workspace=workspace,
        method=method,
        matchup=matchup,
        horizon=horizon,
        filters=filters,
        jobs=jobs,
        vision=vision,
        ignore_clicks=ignore_clicks,
        include_ai=include_ai,
        tables=tables,
        thesis=thesis,
        seed=seed,
        progress=bars,
    )
    while True:
        with bars:
            analysis = next(analyses)
        summaries.analysis(analysis, workspace, json)
        if not watch:
            return
        if not json:
            display.say("Waiting for the next game. Ctrl-C stops.")


def demo(
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
) -> None:
    """The same as analyze, on simulated games. It needs no replays and no network."""
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        analysis = fogline.demo(workspace=workspace, seed=seed, progress=progress)
    summaries.analysis(analysis, workspace, json)


def discover(
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    method: options.Method = "openings",
    matchup: options.Matchup = None,
    horizon: options.Horizon = defaults.HORIZON,
    atlas: bool = True,
    linkage: Literal["cosine", "chord", "euclidean", "manhattan"] = "cosine",
    min_share: float = defaults.MIN_CLUSTER_SHARE,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
    filters: options.GameFilters = None,
) -> None:
    """Cluster the stored games into strategies, and explain them.

    Parameters
    ----------
    atlas
        Use the shipped openings for sides with fewer than 200 players.
    linkage
        For timeseries: what Ward's method measures.
    min_share
        For timeseries: the smallest share of games that a cluster may have.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        run = fogline.discover(
            workspace=workspace,
            method=method,
            matchup=matchup,
            horizon=horizon,
            filters=filters,
            use_atlas=atlas,
            linkage=linkage,
            min_share=min_share,
            seed=seed,
            progress=progress,
        )
    summaries.discovery(run, workspace, json)


def train(
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    compare: _Flag = False,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
) -> None:
    """Fit the predictors, and score them on games that they have not seen.

    Parameters
    ----------
    compare
        Also score the thesis's forest and network. This takes several times as long.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        model = fogline.train(workspace=workspace, compare=compare, seed=seed, progress=progress)
    summaries.training(model, workspace, json)


def report(
    *, workspace: options.Workspace = DEFAULT_WORKSPACE, pseudonyms: options.Pseudonyms = False
) -> None:
    """Write report.html again."""
    from fogline.cli import display

    page = fogline.report(workspace=workspace, pseudonyms=pseudonyms)
    display.suggest(f"open {page} in a browser.")


def atlas(
    *paths: str,
    test: list[str],
    to: Path,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    compare: _Flag = False,
) -> None:
    """Rebuild the openings, timings and predictors that Fogline ships.

    Parameters
    ----------
    test
        Replays to score on and never fit on, as a file, folder or glob. May be repeated.
    to
        The folder to write to.
    compare
        Also score the thesis's forest and network.
    """
    from fogline.cli import display, summaries
    from fogline.verbs.atlas import build_atlas

    with display.Bars() as progress:
        model = build_atlas(
            paths, test_paths=test, to=to, workspace=workspace, compare=compare, progress=progress
        )
    summaries.show_scores(model)
    display.say(f"Wrote the atlas to {to}.")
