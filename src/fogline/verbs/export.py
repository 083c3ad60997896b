"""`export`: a table of the workspace, as a frame or a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import polars as pl

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.book import Book
from fogline.explain.cards import card_table, flow, pooled_evidence
from fogline.explain.known_builds import known_builds
from fogline.explain.results import counter_matrix
from fogline.explain.tags import tag_games
from fogline.explain.winning import win_chances
from fogline.features.splits import split_games
from fogline.pseudonyms import StandIns
from fogline.tables import GAME_TABLES
from fogline.verbs.discover.stored import METHODS, current_run, current_strategies
from fogline.workspace.store import Location, Workspace
from fogline.writing import table_path, write_table


def export(
    table: defaults.Table,
    *,
    to: Location | None = None,
    workspace: Location = defaults.WORKSPACE,
    method: defaults.Method | None = None,
    by: defaults.SplitBy = "game",
    shares: Sequence[float] = defaults.SPLIT_SHARES,
    seed: int = defaults.SEED,
    pseudonyms: bool = False,
) -> pl.LazyFrame:
    """A table, also written to the file `to` if given, as Parquet or CSV by its extension.

    `assignments` has every method that was run, unless `method` names one. With `method`,
    `openings` lists the starts or the armies instead. `splits` lists each clustered replay under
    `train`, `validation` or `test`; `by`, `shares` and `seed` are for it.
    Results are brought up to date first. With `pseudonyms`, names and ids are replaced.
    """
    if table not in get_args(defaults.Table):
        raise UsageError(
            f"{table!r} is not a table. Choose from {', '.join(get_args(defaults.Table))}."
        )
    path = None if to is None else table_path(to)
    store = Workspace.open(workspace)
    games = store.games()
    if path:
        _check_not_in_use(path, store)
    stand_ins = StandIns.of(store, games) if pseudonyms else None
    rows: pl.DataFrame | pl.LazyFrame
    if table in GAME_TABLES:
        rows = games.scan(table)
    elif table == "skipped":
        rows = store.skipped()
    elif table == "assignments":
        methods = [method] if method else _with_all_chapters(_methods_run(store))
        rows = pl.concat(current_run(store, each).assignments for each in methods)
    elif table == "splits":
        assigned = current_run(store, method or _methods_run(store)[0]).assignments
        seed = stand_ins.seed(seed) if stand_ins else seed
        parts = split_games(games.only(assigned["game_id"]), by=by, shares=shares, seed=seed)
        rows = (
            assigned.drop_nulls("strategy")
            .join(parts, on="game_id")
            .join(games.games.select("game_id", "matchup", "era", "path"), on="game_id")
            .join(games.sides().select("game_id", "player", "side"), ["game_id", "player"], "left")
            .select(
                "method", "matchup", "side", "strategy", "part", "game_id", "player", "path", "era"
            )
            .sort(pl.all())
        )
    elif table == "win_chances":
        rows = win_chances(games)
    elif table == "tags":
        rows = tag_games(games, known_builds(store.root))
    else:
        run = current_strategies(store)
        played = run.played(games)
        rows = pl.concat(
            _of_era(table, book, played.filter(era=era), method).with_columns(era=pl.lit(era))
            for era, book in run.books.items()
        )
    if stand_ins:
        rows = stand_ins.table(rows)
    if path:
        write_table(rows, path)
    return rows.lazy()


def _of_era(
    table: str, book: Book, played: pl.DataFrame, method: defaults.Method | None
) -> pl.DataFrame:
    if table == "openings" and method not in (None, *defaults.CHAPTERS):
        raise UsageError(f"`openings` lists starts, openings or armies, and not {method}.")
    if table == "flow":
        return flow(played)
    if table == "win_rates":
        return counter_matrix(played, pooled_evidence(book))
    return card_table(book, played).filter(method=method or "openings")


def _with_all_chapters(methods: list[defaults.Method]) -> list[defaults.Method]:
    return [*methods, "starts", "armies"] if "openings" in methods else methods


def _check_not_in_use(path: Path, store: Workspace) -> None:
    path = path.resolve()
    if store.files([str(path)]).filter(pl.col("reason").is_null()).height:
        raise UsageError(f"{path} is a source of this workspace's games. Choose another file.")
    if path.parent in [folder.resolve() for folder in store.batches().folders]:
        raise UsageError(f"{path} is where the workspace keeps its games. Choose another file.")


def _methods_run(store: Workspace) -> list[defaults.Method]:
    return [method for method in METHODS if store.result_path(method).exists()] or ["openings"]
