"""The SPIE paper's whole protocol, for every match-up at hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from fogline.discovery.embedding import Design, EmbeddingResult, SideResult, discover_embedding
from fogline.errors import NotEnoughDataError
from fogline.features.first_builds import first_builds
from fogline.notebook import Shown
from fogline.progress import Progress, silent, tracked
from fogline.rules.races import MATCHUPS, RACES
from fogline.tables import GameSet


@dataclass(frozen=True, repr=False)
class EmbeddingStudy(Shown):
    """One result for each match-up that could be clustered."""

    games: pl.DataFrame
    """Table 1."""
    results: list[EmbeddingResult]
    notes: list[str]

    def tables(self) -> dict[str, pl.DataFrame]:
        """The numbers behind every figure and table, by file name."""

        def by_side(table_of: Callable[[SideResult], pl.DataFrame]) -> pl.DataFrame:
            return pl.concat(
                table_of(side).select(pl.repeat(side.side, pl.len()).alias("side"), pl.all())
                for result in self.results
                for side in result.sides
            )

        return {
            "table-1-games": self.games,
            "table-2-silhouettes": by_side(lambda side: side.scores),
            "figure-4-5-tsne": by_side(lambda side: side.comparison.tsne),
            "figure-6-7-first-build-times": by_side(lambda side: side.timings),
            "k-means-silhouettes": by_side(lambda side: side.comparison.k_search),
            "clusters": by_side(lambda side: side.clusters),
            "traits": by_side(lambda side: side.traits),
            "assignments": pl.concat(result.assignments for result in self.results),
        }


def study_embedding(
    games: GameSet, design: Design | None = None, *, seed: int = 0, progress: Progress = silent
) -> EmbeddingStudy:
    """A match-up that cannot be clustered becomes a note. Raises NotEnoughDataError if all do."""
    settings, results, notes = vars(design or Design()), [], []
    task = "Reading first-build times"
    progress(task, 0, 1)
    builds, matchups = first_builds(games), games.games["matchup"]
    progress(task, 1, 1)
    for matchup in tracked(matchups.unique().sort().to_list(), "Embedding match-ups", progress):
        both_players = (matchups == matchup).to_numpy().repeat(2)
        own = replace(builds, seconds=builds.seconds[both_players])
        chosen = games.where(pl.col("matchup") == matchup)
        try:
            results.append(
                discover_embedding(chosen, seed=seed, control=True, builds=own, **settings)
            )
        except NotEnoughDataError as error:
            notes.append(str(error))
    if not results:
        raise NotEnoughDataError(" ".join(notes) or "There are no games. Add replays.")
    return EmbeddingStudy(matchup_table(games), results, notes)


def matchup_table(games: GameSet) -> pl.DataFrame:
    """The paper's table 1: games by the two races, with each match-up once."""
    counts = dict(games.games["matchup"].value_counts().rows())
    if not counts.keys() <= set(MATCHUPS):  # Those of another game.
        return pl.DataFrame(sorted(counts.items()), ["Match-up", "Games"], orient="row")
    rows = [
        (race, *(counts.get(f"{own}v{other}", 0) if own <= other else None for other in RACES))
        for own, race in RACES.items()
    ]
    return pl.DataFrame(rows, {"Race": str} | dict.fromkeys(RACES.values(), int), orient="row")
