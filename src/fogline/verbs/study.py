"""`study`: run a paper's whole protocol on a workspace."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from fogline import bundle, defaults
from fogline.discovery.embedding import Design
from fogline.discovery.run import check_seed
from fogline.discovery.timeseries import Recipe
from fogline.errors import UsageError
from fogline.features.selection import Selection, select
from fogline.filters import Filters
from fogline.notebook import Shown
from fogline.prediction.classifiers import NetworkClassifier
from fogline.progress import Progress, silent
from fogline.reporting.page import Block, Page, Section, Table, Text
from fogline.rules.clock import to_seconds
from fogline.studies.embedding import EmbeddingStudy, study_embedding
from fogline.studies.embedding import figures as embedding_page
from fogline.studies.settings import file_name, folder_name, settings_table
from fogline.studies.thesis import Protocol, ThesisStudy, study_thesis
from fogline.studies.thesis import figures as thesis_page
from fogline.workspace.store import Location, Workspace
from fogline.writing import write_table

PAPERS = {
    "thesis": "Enström et al., Clustering and Classification of Time Series in Real-Time Strategy "
    "Games (2019)",
    "embedding": "Haley et al., Cluster Analysis of Deep Embeddings in Real-Time Strategy Games "
    "(2020)",
}
_SHORTEST_THESIS_GAME = "1:00"


@dataclass(frozen=True, repr=False)
class Studied(Shown):
    """What a study wrote, and its result."""

    page: Path
    tables: list[Path]
    """CSV files, beside the page."""
    result: ThesisStudy | EmbeddingStudy
    notes: list[str]
    """What was left out or sampled."""


def study(
    paper: str,
    *,
    workspace: Location = defaults.WORKSPACE,
    matchup: str | None = None,
    filters: Filters | None = None,
    seed: int = defaults.SEED,
    jobs: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Studied:
    """Write the page and tables of `thesis` or `embedding` under the workspace's `studies` folder.

    Each choice of settings, filters and seed has a folder of its own, and the page lists them.
    Without `matchup`, the thesis takes the commonest and the embedding all. `settings` are fields
    of Recipe, Protocol and NetworkClassifier for the thesis, and of Design for the embedding.
    `jobs` is for the thesis's classifiers, and defaults to all cores.

    Raises UsageError for a bad setting, and NotEnoughDataError if nothing can be clustered.
    """
    if paper not in PAPERS:
        raise UsageError(f"{paper!r} is not a study. Choose from {', '.join(PAPERS)}.")
    check_seed(seed)
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is {jobs}, but it must be 1 or more.")
    store, filters = Workspace.open(workspace), filters or Filters()
    result: ThesisStudy | EmbeddingStudy
    if paper == "thesis":
        recipe, protocol = _thesis_settings(settings)
        used, usual = _thesis_values(recipe, protocol), _thesis_values(Recipe(), Protocol())
        chosen, of_any_length, longest = _thesis_games(store, filters, matchup)
        result = study_thesis(
            chosen.games,
            recipe,
            protocol,
            of_any_length=of_any_length.games,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
        blocks, sampling = thesis_page.study_blocks(result, longest), []
    else:
        design = Design(**_sort_settings(paper, settings, _names(Design))[0])
        used, usual = vars(design), vars(Design())
        chosen = select(store.games(), filters, matchup)
        result = study_embedding(chosen.games, design, seed=seed, progress=progress)
        blocks = embedding_page.study_blocks(result)
        sides = (side for found in result.results for side in found.sides)
        sampling = [f"{side.side}: {note}" for side in sides for note in side.notes]

    matchups = chosen.games.games["matchup"].unique().sort().to_list()
    name = f"{paper}-{matchups[0]}" if matchup or paper == "thesis" else paper
    record = settings_table(
        used | vars(filters) | {"seed": seed}, usual | vars(Filters()) | {"seed": defaults.SEED}
    )
    folder = store.root / "studies" / folder_name(name, record)
    tables = [write_table(rows, folder / f"{of}.csv") for of, rows in result.tables().items()]
    tables.append(write_table(record, folder / "settings.csv"))
    if isinstance(result, EmbeddingStudy):
        for found in result.results:
            bundle.save(found, folder / f"model-{file_name(found.matchup)}.zip")
    subtitle = (
        f"The protocol of {PAPERS[paper]}, on {len(chosen.games):,} games "
        f"({', '.join(matchups)}; {chosen.era} era) with seed {seed}."
    )
    blocks = [*_preface(chosen), *blocks, _settings_section(record)]
    page = Page(f"Fogline: the {paper} study", subtitle, blocks).save(folder / "index.html")
    return Studied(page, tables, result, [*chosen.notes, *result.notes, *sampling])


def _thesis_settings(settings: dict[str, Any]) -> tuple[Recipe, Protocol]:
    of_network = NetworkClassifier().get_params().keys() - {"random_state"}
    groups = (_names(Recipe), _names(Protocol) - {"network"}, of_network)
    recipe, protocol, network = _sort_settings("thesis", settings, *groups)
    return Recipe(**recipe), Protocol(**protocol, network=network)


def _thesis_values(recipe: Recipe, protocol: Protocol) -> dict[str, Any]:
    """Every setting by the name that `study` takes."""
    values = vars(recipe) | vars(protocol) | NetworkClassifier(**protocol.network).get_params()
    return {name: of for name, of in values.items() if name not in ("network", "random_state")}


def _thesis_games(
    store: Workspace, filters: Filters, matchup: str | None
) -> tuple[Selection, Selection, float]:
    """The games to study, those before the length filter, and the longest length allowed."""
    games = store.games()
    shortest = _SHORTEST_THESIS_GAME if filters.min_length is None else filters.min_length
    longest = defaults.LONGEST_THESIS_GAME if filters.max_length is None else filters.max_length
    filters = replace(filters, min_length=shortest, max_length=longest)
    matchup = matchup or select(games, filters).games.games["matchup"].mode().sort()[0]
    chosen = select(games, filters, matchup)
    unlimited = replace(filters, min_length=None, max_length=None, era=chosen.era)
    return chosen, select(games, unlimited, matchup), to_seconds(longest)


def _names(settings_class: Any) -> set[str]:
    return {field.name for field in fields(settings_class)}


def _sort_settings(
    paper: str, settings: dict[str, Any], *groups: Collection[str]
) -> list[dict[str, Any]]:
    known = {name for group in groups for name in group}
    if unknown := sorted(settings.keys() - known):
        raise UsageError(
            f"The {paper} study has no setting {unknown[0]}. It has: {', '.join(sorted(known))}."
        )
    return [{name: of for name, of in settings.items() if name in group} for group in groups]


def _preface(chosen: Selection) -> list[Block]:
    shown: list[Block] = []
    if simulated := (chosen.games.games["source"] == "simulated").sum():
        warning = f"Simulated games say nothing about real play, and this study has {simulated:,}."
        shown.append(Text(warning, warning=True))
    closing = "The numbers behind every figure are in the CSV files beside this page."
    return [*shown, Text(" ".join([*chosen.notes, closing]))]


def _settings_section(record: pl.DataFrame) -> Section:
    caption = "Changed settings come first. An empty one is not used, or is chosen by the study."
    return Section("Settings", [Table("How this study was run", record.rename(str.title), caption)])
