"""The `discover` command."""

from typing import Literal

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def discover(
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    method: options.Method = "openings",
    matchup: options.Matchup = None,
    horizon: options.Horizon = None,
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
        Start from the shipped strategies, and add what is new in your games.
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
