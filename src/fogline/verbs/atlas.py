"""`atlas`: rebuild the data that Fogline ships."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from fogline import atlas, bundle, defaults
from fogline.explain.book import Book
from fogline.explain.timings import measure_timings
from fogline.explain.winning.model import fit_win_model
from fogline.features.selection import select
from fogline.features.steps import SideBuilds, read_sides
from fogline.filters import Filters
from fogline.prediction.atlas_model import train_atlas_model
from fogline.prediction.fitting import StrategyRules
from fogline.prediction.model import Model
from fogline.progress import Progress, silent
from fogline.rules.eras import MAIN_ERA
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions
from fogline.tables import GameSet
from fogline.verbs.discover.atlas import find_atlas
from fogline.verbs.ingest import ingest
from fogline.workspace.ingest import read_unstored
from fogline.workspace.maps import KNOWN_MAPS, write_known_maps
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
    """Write the atlas of the replays at `paths` into the folder `to`.

    The games at `test_paths`, and any copy of them, are only scored on. No single game can be
    read from what is written.
    """
    tests, _ = read_unstored(find_replays(test_paths), ReadOptions(vision=False), progress)
    ingest(paths, workspace=workspace, progress=progress)
    store = Workspace.open(workspace)
    games = select(store.games(), Filters(era=MAIN_ERA)).games
    fitted = games.where(~is_copy_of(tests))
    found = find_atlas(fitted, progress)
    timings = measure_timings(fitted, found.book)
    labels = labels_by_every_side(found.book, games)
    test_ids = games.where(is_copy_of(tests)).games["game_id"].to_list()
    model = train_atlas_model(
        games, labels, rules_of(found.book), test_ids=test_ids, compare=compare, progress=progress
    )

    Path(to).mkdir(parents=True, exist_ok=True)
    for file, value in (
        (atlas.STRATEGIES, found),
        (atlas.TIMINGS, timings),
        (atlas.PREDICTOR, model),
        (atlas.WIN_MODEL, fit_win_model(fitted)),
    ):
        bundle.save(value, Path(to) / file.name)
    write_known_maps(store.batches().standing, Path(to) / KNOWN_MAPS.name)
    return model


def labels_by_every_side(book: Book, games: GameSet) -> pl.DataFrame:
    """Each player's strategies, and those that their build would be against the other races."""
    sides = read_sides(games, book.horizon_seconds)

    def as_side(builds: SideBuilds, side: str) -> dict[str, SideBuilds]:
        return {side: replace(builds, players=builds.players.with_columns(side=pl.lit(side)))}

    pairs = ((own, side) for own in sides for side in book.sides if side[0] == own[0])
    return pl.concat(book.place_sides(as_side(sides[own], side)) for own, side in pairs)


def rules_of(book: Book) -> StrategyRules:
    return {
        key: {str(condition.question): condition.answer for condition in strategy.rule}
        for key, strategy in book.by_key.items()
    }


def is_copy_of(games: GameSet) -> pl.Expr:
    """For rows of `games`. A game without a seed is known by the id that leaves the seed out."""
    ids = pl.concat([games.games["game_id"], games.games["unseeded_id"]]).drop_nulls().implode()
    same_seed = pl.col("seed").is_in(games.games["seed"].drop_nulls().implode())
    return pl.any_horizontal(same_seed, pl.col("game_id", "unseeded_id").is_in(ids)).fill_null(
        False
    )
