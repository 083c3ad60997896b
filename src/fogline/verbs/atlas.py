"""`atlas`: rebuild the data that Fogline ships."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from fogline import atlas, bundle, defaults
from fogline.explain.timings import measure_timings
from fogline.features.selection import select
from fogline.filters import Filters
from fogline.methods.atlas import find_atlas
from fogline.prediction.model import Model, load_model
from fogline.progress import Progress, silent
from fogline.rules.eras import MAIN_ERA
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions
from fogline.tables import GameSet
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
    """Write the strategies, timings and predictor of the replays at `paths` into the folder `to`.

    The games at `test_paths`, and any copy of them, are only scored on. Nothing about any single
    game is written.
    """
    tests, _ = read_unstored(find_replays(test_paths), ReadOptions(vision=False), progress)
    ingest(paths, workspace=workspace, progress=progress)
    games = select(Workspace.open(workspace).games(), Filters(era=MAIN_ERA)).games
    fitted = games.where(~is_copy_of(tests))
    found = find_atlas(fitted, progress)
    timings = measure_timings(fitted, found.book)
    model = load_model()

    Path(to).mkdir(parents=True, exist_ok=True)
    for file, value in (
        (atlas.STRATEGIES, found),
        (atlas.TIMINGS, timings),
        (atlas.PREDICTOR, model),
    ):
        bundle.save(value, Path(to) / file.name)
    return model


def is_copy_of(games: GameSet) -> pl.Expr:
    """For rows of `games`. A game without a seed is known by the id that leaves the seed out."""
    ids = pl.concat([games.games["game_id"], games.games["unseeded_id"]]).drop_nulls().implode()
    same_seed = pl.col("seed").is_in(games.games["seed"].drop_nulls().implode())
    return pl.any_horizontal(same_seed, pl.col("game_id", "unseeded_id").is_in(ids)).fill_null(
        False
    )
