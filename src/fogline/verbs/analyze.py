"""`analyze` and `demo`: from games to a report."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fogline import defaults
from fogline.discovery.run import Run, Settings
from fogline.errors import NotEnoughDataError
from fogline.filters import Filters
from fogline.notebook import Shown
from fogline.prediction.model import Model
from fogline.progress import Progress, silent
from fogline.rules.clock import Time
from fogline.sources.game_folders import game_folders
from fogline.sources.options import TableOptions
from fogline.sources.simulation import simulate_batches
from fogline.threads import limit_threads
from fogline.verbs.discover import settings_of
from fogline.verbs.discover.stored import run_method, stored_summary
from fogline.verbs.ingest import Ingested, ingest
from fogline.verbs.report import report
from fogline.verbs.train import refresh_model, score_clusters
from fogline.workspace.store import Location, Workspace

DEMO_GAMES, DEMO_MATCHUPS = 600, ("PvP", "TvZ", "TvZ")
_THESIS_FROM_PLAYERS = 100
_THESIS_STALE_GROWTH = 1.1


@dataclass(frozen=True, repr=False)
class Analysis(Shown):
    ingested: Ingested | None
    """None for the demo."""
    discovery: Run
    model: Model | None
    """None for the papers' methods."""
    report: Path


def analyze(
    paths: Location | Iterable[Location] = (),
    *,
    workspace: Location = defaults.WORKSPACE,
    method: defaults.Method = "openings",
    matchup: str | None = None,
    horizon: Time | None = None,
    filters: Filters | None = None,
    jobs: int | None = None,
    vision: bool = True,
    ignore_clicks: bool = False,
    include_ai: bool = False,
    tables: TableOptions | None = None,
    restore: bool | None = None,
    thesis: bool = True,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Analysis:
    """`ingest`, `discover`, `train` and `report`. With no `paths`, the game's own replay folder.

    With `thesis`, the report also shows the thesis's clusters where there are enough games.
    """
    settings = settings_of(
        method=method, matchup=matchup, horizon=horizon, filters=filters, seed=seed
    )
    ingested = ingest(
        paths or game_folders(),
        workspace=workspace,
        jobs=jobs,
        vision=vision,
        ignore_clicks=ignore_clicks,
        include_ai=include_ai,
        tables=tables,
        restore=restore,
        progress=progress,
    )
    if not ingested.games:
        reasons = ingested.skipped.group_by("reason", maintain_order=True).first()
        causes = (f"{row['reason']}: {row['path']}. {row['detail']}" for row in reasons.to_dicts())
        raise NotEnoughDataError("\n".join(["None of the files could be used.", *causes]))
    with limit_threads(jobs):
        analysis = _explain(Workspace.open(workspace), settings, thesis, progress)
    return replace(analysis, ingested=ingested)


def demo(
    *,
    workspace: Location = defaults.WORKSPACE,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Analysis:
    """`analyze` on simulated games. They give way as soon as real ones are added."""
    settings = settings_of(seed=seed)
    store = Workspace.open(workspace, create=True)
    store.start_demo()
    store.add(*simulate_batches(DEMO_GAMES, DEMO_MATCHUPS, seed))
    return _explain(store, settings, True, progress)


def _explain(store: Workspace, settings: Settings, thesis: bool, progress: Progress) -> Analysis:
    discovery, model = run_method(store, settings, progress), None
    if settings.method in defaults.CHAPTERS:
        if thesis and discovery.strategies["count"].sum() >= _THESIS_FROM_PLAYERS:
            _refresh_the_thesis(store, settings, progress)
        model = refresh_model(store, settings.seed, progress)
    elif settings.method == "timeseries":
        score_clusters(store, progress)
    return Analysis(None, discovery, model, report(workspace=store.root))


def _refresh_the_thesis(store: Workspace, settings: Settings, progress: Progress) -> None:
    """Its clusters take long and hardly move with a few more games, so they wait for a tenth."""
    is_usual = settings.horizon_seconds == defaults.OPENING_SECONDS
    horizon = defaults.THESIS_SECONDS if is_usual else settings.horizon_seconds
    settings = replace(settings, method="timeseries", horizon_seconds=horizon)
    stored, game_ids = stored_summary(store, "timeseries"), store.games().games["game_id"]
    if (
        stored
        and stored.settings == settings
        and len(game_ids) <= _THESIS_STALE_GROWTH * stored.games
        and stored.assignments["game_id"].is_in(game_ids.implode()).all()
    ):
        return
    with suppress(NotEnoughDataError):  # An extra, which must not stop the main job.
        run_method(store, settings, progress)
