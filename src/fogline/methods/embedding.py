"""`discover --method embedding`: the SPIE paper's clusters of players."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from fogline.discovery.embedding import EmbeddingResult, discover_embedding
from fogline.features.selection import select
from fogline.methods.run import Run, Settings, count_strategies, for_each_matchup
from fogline.progress import Progress
from fogline.workspace.store import Workspace


@dataclass(frozen=True)
class EmbeddingRun(Run):
    results: list[EmbeddingResult]


RESULT = EmbeddingRun


def run(store: Workspace, settings: Settings, progress: Progress) -> EmbeddingRun:
    state = store.state()
    selection = select(store.games(), settings.filters, settings.matchup)
    embed = partial(discover_embedding, seed=settings.seed)
    results, notes = for_each_matchup(selection.games, embed, "Embedding builds", progress)
    assignments = pl.concat(result.assignments for result in results)
    sides = assignments.join(selection.games.sides(), ["game_id", "player"], maintain_order="left")
    strategies = count_strategies(assignments, sides["side"])
    notes = [*selection.notes, *notes]
    return EmbeddingRun(settings, state, selection.era, notes, assignments, strategies, results)
