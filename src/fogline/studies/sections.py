"""The report's sections on the clusters that the papers' methods found."""

from collections.abc import Mapping
from typing import Any

from fogline.reporting.page import Block, Section, Tabs, Text

_TITLES = {"timeseries": "The thesis's clusters", "embedding": "The embedding's clusters"}


def paper_sections(runs: Mapping[str, Any], state: str) -> list[Block]:
    """`runs` are the stored results by method. `state` is the workspace's."""
    return [
        Section(
            title, [*map(Text, _notes(method, run, state)), Tabs(_panels(method, run), "matchup")]
        )
        for method, title in _TITLES.items()
        if (run := runs.get(method))
    ]


def _notes(method: str, run: Any, state: str) -> list[str]:
    older = (
        "These are from before the latest change of the games. "
        f"`fogline discover --method {method}` brings them up to date."
    )
    return run.notes if run.state == state else [older, *run.notes]


def _panels(method: str, run: Any) -> dict[str, list[Block]]:
    # Imported on demand, since each loads its method's libraries.
    if method == "timeseries":
        from fogline.studies.thesis.figures import clusters

        return {
            result.matchup: clusters.blocks(result, run.recoveries.get(result.matchup))
            for result in run.results
        }
    from fogline.studies.embedding import figures

    return {result.matchup: figures.blocks(result) for result in run.results}
