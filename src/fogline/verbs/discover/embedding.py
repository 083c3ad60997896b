"""`discover --method embedding`: the SPIE paper's clusters of players."""

from dataclasses import dataclass, replace

import polars as pl

from fogline.discovery.embedding import EmbeddingResult, discover_embedding
from fogline.discovery.run import Run, Settings, count_strategies, for_each, in_era, matchups_by_era
from fogline.features.selection import select_eras
from fogline.progress import Progress
from fogline.workspace.store import Workspace


@dataclass(frozen=True, repr=False)
class EmbeddingRun(Run):
    results: list[EmbeddingResult]


RESULT = EmbeddingRun


def run(store: Workspace, settings: Settings, progress: Progress) -> EmbeddingRun:
    state = store.state()
    selections = select_eras(store.games(), settings.filters, settings.matchup)
    matchups, newest = matchups_by_era(selections), selections[0]

    def embed(title: str) -> EmbeddingResult:
        return replace(discover_embedding(matchups[title][1], seed=settings.seed), matchup=title)

    results, notes = for_each(list(matchups), embed, "Embedding builds", progress)
    rows = pl.concat(
        in_era(results[title].assignments, era, newest.era).join(
            games.sides().select("game_id", "player", group="side"),
            on=["game_id", "player"],
            maintain_order="left",
        )
        for title, (era, games) in matchups.items()
        if title in results
    )
    shown = rows.drop("era", "group"), count_strategies(rows)
    notes = [*newest.notes, *notes]
    return EmbeddingRun(settings, state, rows["era"][0], notes, *shown, list(results.values()))
