"""`predict`: what each player could have inferred, over time, in games that need not be stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import eq, ne
from typing import cast

import numpy as np
import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError, UsageError
from fogline.methods import stored_run
from fogline.methods.openings import OpeningsRun, era_warning
from fogline.notebook import Shown
from fogline.prediction.label_timeline import label_rows
from fogline.prediction.lessons import classes_of, enemy_builds
from fogline.prediction.model import MODEL, Model, load_model
from fogline.prediction.stored import watchers_of
from fogline.prediction.timeline import (
    BEYOND_HORIZON,
    STEP_SECONDS,
    hidden_rows,
    moment_rows,
    timeline_rows,
)
from fogline.progress import Progress, silent
from fogline.rules.clock import LOOPS_PER_SECOND, Time, clock, to_seconds
from fogline.rules.eras import MAIN_ERA
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions, TableOptions
from fogline.tables import TABLE, GameSet
from fogline.threads import one_blas_thread
from fogline.workspace.ingest import read_unstored
from fogline.workspace.store import Location, Workspace
from fogline.writing import table_path, write_table


@dataclass(frozen=True)
class Predictions(Shown):
    """Each frame starts with `path` and `observer`."""

    probabilities: pl.DataFrame
    """`seconds`, `strategy`, `probability`, and `actual` for what full information assigns."""
    moments: pl.DataFrame
    """`seconds`, the likeliest `strategy`, its `probability`, `too_early`, and `because_of`."""
    hidden: pl.DataFrame
    """`seconds`, `piece`, the number `seen` and `expected`, and for tech its `chance`."""
    players: pl.DataFrame
    """The observer's `name` and `race`, the `opponent`, and the opponent's `actual` opening."""
    skipped: pl.DataFrame
    notes: list[str]


def predict(
    paths: Location | Iterable[Location],
    *,
    at: Time | Sequence[Time] = (),
    to: Location | None = None,
    workspace: Location = defaults.WORKSPACE,
    model: Location | None = None,
    tables: TableOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """Replay the predictor over each game, for both players, by default every 30 s to 6:00.

    It uses the file `model`, else the workspace's predictor, else the atlas's. `to` is a file for
    `probabilities`, as Parquet or CSV. For the players of a table, it tells their labels.
    """
    moments = sorted(
        {to_seconds(time) for time in ([at] if isinstance(at, str | int | float) else at)}
    )
    path = None if to is None else table_path(to)
    options = ReadOptions(include_ai=True, tables=tables or TableOptions())
    options.tables.check()
    games, skipped = read_unstored(find_replays(paths), options, progress)
    tabled, games = (games.where(same(pl.col("source"), TABLE)) for same in (eq, ne))
    blind = games.games.join(games.with_vision().games, on="game_id", how="anti").select(
        "path",
        reason=pl.lit("no vision"),
        detail=pl.lit("A player's orders are missing, as the built-in AI's always are."),
    )
    skipped, games = pl.concat([skipped, blind]), games.with_vision()
    if not len(games) + len(tabled):
        causes = (f"{file}: {reason}. {detail}" for file, reason, detail in skipped.head(5).rows())
        raise NotEnoughDataError("\n".join(["There is no game to predict in.", *causes]))

    if len(games) and len(tabled):
        raise UsageError("Tables and replays have different predictors. Give them separately.")
    sides = set(games.sides()["side"])
    predictor, notes = (load_model(model), []) if model else _workspace_model(workspace, sides)
    if len(games):
        found = _each_observer(games, predictor, moments)
    elif predictor.labels:
        found = label_rows(tabled, predictor.labels, moments or predictor.labels.moments)
    else:
        raise NotEnoughDataError(
            "A table has no vision, so only its labels can be predicted. Ingest a table with "
            "labels and run `fogline train` first."
        )
    with one_blas_thread():
        frames = zip(*found, strict=True)
    probabilities, *others = (
        pl.concat(parts).sort("path", "observer", maintain_order=True) for parts in frames
    )
    notes += _cautions(games, predictor, moments)
    if path:
        write_table(probabilities, path)
    return Predictions(probabilities, others[0], others[1], others[2], skipped, notes)


def _workspace_model(workspace: Location, sides: set[str]) -> tuple[Model, list[str]]:
    """With notes wherever it does not answer in the workspace's present openings."""
    if (store := Workspace.open_if_there(workspace)) is None:
        return load_model(), [f"There is no workspace at {workspace}, so the atlas is used."]
    path, run = store.result_path(MODEL), cast(OpeningsRun | None, stored_run(store, "openings"))
    model, notes = load_model(path if path.exists() else None), []
    if model.is_simulated:
        return load_model(), ["The workspace's games are simulated, so the atlas is used instead."]
    knows_labels = model.labels and model.labels.state == store.state()
    is_current = (
        (run.state == store.state() and run.identity == model.state) if run else knows_labels
    )
    if path.exists() and not is_current:
        notes.append("The games or openings have changed since `fogline train`. Run it again.")
    if run is None:
        return model, notes
    found = {side: run.book.sides[side] for side in sorted(sides & run.book.sides.keys())}
    borrowed = (side for side in found if model.book.sides[side].from_atlas)
    if others := [side for side in borrowed if not model.predicts(side, found[side])]:
        notes.append(
            f"The openings of {', '.join(others)} here are the atlas's, not the workspace's. "
            "`fogline train` learns those, from games with vision."
        )
    return model.with_names_of(run.book), notes


def _each_observer(
    games: GameSet, model: Model, moments: list[float]
) -> Iterator[list[pl.DataFrame]]:
    for watching in watchers_of(games, {side: own.cast for side, own in model.sides.items()}):
        predictor, names = model.sides[watching.side], model.class_names(watching.side)
        horizon, sides = predictor.horizon_seconds, watching.games.sides()
        actual = classes_of(model.book.sides[watching.side].tree, enemy_builds(watching, horizon))
        for place, row in enumerate(watching.rows.tolist()):
            last = min(horizon + BEYOND_HORIZON, sides["end_loop"][row] / LOOPS_PER_SECOND)
            seconds = moments or np.arange(STEP_SECONDS, last + 1, STEP_SECONDS)
            evidence, who = watching.evidence.take(np.array([place])), sides[row]
            parts = (
                timeline_rows(predictor, names, evidence, seconds, actual[place]),
                moment_rows(predictor, names, evidence, seconds),
                hidden_rows(predictor, evidence, seconds),
                who.select(
                    "name",
                    "race",
                    opponent=sides["name"].gather([row ^ 1]),
                    actual=pl.lit(names[actual[place]]),
                ),
            )
            key = (
                pl.lit(who["path"][0]).alias("path"),
                pl.lit(who["player"][0], pl.Int8).alias("observer"),
            )
            yield [part.select(*key, pl.all()) for part in parts]


def _cautions(games: GameSet, model: Model, moments: list[float]) -> Iterator[str]:
    warnings = set()
    for side, era in games.sides()["side", "era"].unique().rows():
        shipped = model.book.sides[side].from_atlas
        if era != (own_era := MAIN_ERA if shipped else model.book.era):
            warnings.add(era_warning("The atlas" if shipped else "The model", own_era, era))
    yield from sorted(warnings)
    if moments and (over := (games.games["end_loop"] < moments[-1] * LOOPS_PER_SECOND).sum()):
        yield f"{over} of the games ended before {clock(moments[-1])}."
