"""The report's sections on the clusters that the papers' methods found."""

from typing import Any

from fogline.discovery.run import Run
from fogline.reporting.page import Block, Section, Tabs, Text

_TITLES = {"timeseries": "The thesis's clusters", "embedding": "The embedding's clusters"}


def paper_section(run: Run, state: str, clusters: Block) -> Section:
    """`state` is the workspace's, and `clusters` shows the run's `cluster_blocks`."""
    notes = [Text(note) for note in _notes(run, state)]
    return Section(_TITLES[run.settings.method], [*notes, clusters])


def cluster_blocks(run: Run) -> list[Block]:
    """`run` is the whole result of `timeseries` or `embedding`."""
    return [Tabs(_panels(run), "matchup")]


def _notes(run: Run, state: str) -> list[str]:
    older = (
        "These are from before the latest change of the games. "
        f"`fogline discover --method {run.settings.method}` brings them up to date."
    )
    return run.notes if run.state == state else [older, *run.notes]


def _panels(run: Any) -> dict[str, list[Block]]:
    # Imported on demand, since each loads its method's libraries.
    if run.settings.method == "timeseries":
        from fogline.studies.thesis.figures import clusters

        return {
            result.matchup: clusters.blocks(result, run.recoveries.get(result.matchup))
            for result in run.results
        }
    from fogline.studies.embedding import figures

    return {result.matchup: figures.blocks(result) for result in run.results}
