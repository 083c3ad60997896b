"""The `discover` command."""

from typing import Literal

import fogline
from fogline import defaults
from fogline.cli import options


def discover(
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    atlas: bool = True,
    linkage: Literal["cosine", "chord", "euclidean", "manhattan"] = "cosine",
    min_share: float = defaults.MIN_CLUSTER_SHARE,
    json: options.Json = False,
    discovery: options.DiscoveryOptions = options.DEFAULT_DISCOVERY,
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
            use_atlas=atlas,
            linkage=linkage,
            min_share=min_share,
            progress=progress,
            **vars(discovery),
        )
    summaries.discovery(run, workspace, json)
