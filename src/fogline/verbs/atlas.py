"""`atlas`: rebuild the data that Fogline ships."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from fogline import atlas, bundle, defaults
from fogline.explain.book import Book, find_openings
from fogline.explain.timings import measure_timings
from fogline.features.selection import select
from fogline.features.steps import side_builds
from fogline.filters import Filters
from fogline.prediction.model import Model, load_model
from fogline.progress import Progress, silent
from fogline.rules.clock import to_seconds
from fogline.rules.eras import MAIN_ERA
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions
from fogline.verbs.ingest import ingest
from fogline.workspace.ingest import read_unstored
from fogline.workspace.store import Location, Workspace


def build_atlas(
    paths: Iterable[Location],
    *,
    test_paths: Iterable[Location],
    to: Location,
    workspace: Location = defaults.WORKSPACE,
    compare: bool = False,
    progress: Progress = silent,
) -> Model:
    """Write the openings, timings and predictors of the replays at `paths` into the folder `to`.

    The games at `test_paths`, and any copy of them, are only scored on. Nothing about any single
    game is written.
    """
    tests, _ = read_unstored(find_replays(test_paths), ReadOptions(vision=False), progress)
    ingest(paths, workspace=workspace, progress=progress)
    games = select(Workspace.open(workspace).games(), Filters(era=MAIN_ERA)).games
    is_test = pl.col("seed").is_in(tests.games["seed"].implode()).fill_null(False)
    fitted, horizon = games.where(~is_test), to_seconds(defaults.HORIZON)

    builds = side_builds(fitted, horizon)
    found = {
        side: find_openings(own, horizon_seconds=horizon, seed=defaults.SEED)
        for side, (_, own) in builds.items()
    }
    book = Book(
        MAIN_ERA,
        horizon,
        {side: replace(own, from_atlas=True) for side, own in found.items() if own},
    )
    model = load_model()

    Path(to).mkdir(parents=True, exist_ok=True)
    bundle.save(book, Path(to) / atlas.OPENINGS.name)
    bundle.save(
        measure_timings(fitted, book.place(builds), MAIN_ERA), Path(to) / atlas.TIMINGS.name
    )
    bundle.save(model, Path(to) / atlas.PREDICTOR.name)
    return model
