"""`predict`: what each player could have inferred, over time, in games that need not be stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError, UsageError
from fogline.labels.timeline import label_rows
from fogline.notebook import Shown
from fogline.prediction.model import MODEL, Model, load_model
from fogline.prediction.outputs import OPENINGS, UNCLASSIFIED_KEY, UNCLASSIFIED_NAME
from fogline.prediction.stored import observers_of
from fogline.prediction.stored_history import Past
from fogline.prediction.timeline import Timelines, timelines_of
from fogline.progress import Progress, silent
from fogline.rules.clock import LOOPS_PER_SECOND, Time, clock, to_seconds
from fogline.sources.files import find_replays
from fogline.sources.options import ReadOptions, TableOptions
from fogline.tables import HAS_RULES, GameSet
from fogline.threads import one_blas_thread
from fogline.verbs.labelling import labels_of, last_labels, strategy_names
from fogline.verbs.preloading import preloading
from fogline.workspace.ingest import read_unstored
from fogline.workspace.store import Location, Workspace
from fogline.writing import table_path, write_table


@dataclass(frozen=True, repr=False)
class Predictions(Shown):
    """Each frame starts with `path` and `observer`, and is about the observer's opponent."""

    probabilities: pl.DataFrame
    """Of the openings: `seconds`, `strategy`, `probability`, and whether it is the `actual` one."""
    moments: pl.DataFrame
    """`seconds`, the likeliest opening as `strategy`, its `probability`, `too_early`, and
    `because_of`."""
    hidden: pl.DataFrame
    """`seconds`, `piece`, the number `seen` and `expected`, and for tech its `chance`."""
    players: pl.DataFrame
    """The observer's `name` and `race`, the `opponent`, and the opponent's `actual` opening."""
    skipped: pl.DataFrame
    notes: list[str]
    chapters: pl.DataFrame = field(default_factory=pl.DataFrame)
    """As `moments`, for each `method`: the start, the opening and the army."""
    forecast: pl.DataFrame = field(default_factory=pl.DataFrame)
    """This and the next two are as in `prediction.timeline.Timelines`, and empty for a table."""
    attack: pl.DataFrame = field(default_factory=pl.DataFrame)
    warnings: pl.DataFrame = field(default_factory=pl.DataFrame)

    def __repr__(self) -> str:
        return f"Predictions({self.players.height} players, {self.warnings.height} warnings)"


def predict(
    paths: Location | Iterable[Location],
    *,
    at: Time | Sequence[Time] = (),
    to: Location | None = None,
    forecast_to: Location | None = None,
    history: bool = True,
    workspace: Location = defaults.WORKSPACE,
    model: Location | None = None,
    tables: TableOptions | None = None,
    progress: Progress = silent,
) -> Predictions:
    """Replay the predictor over each game, for both players, by default every 30 s to 7:00.

    It uses the file `model`, else the workspace's predictor, else the atlas's. With `history`, it
    also uses the workspace's earlier games of each opponent. `to` and `forecast_to` are Parquet or
    CSV files for `probabilities` and `forecast`. For the players of a table, it tells their labels.
    """
    times = [at] if isinstance(at, str | int | float) else at
    moments = sorted({to_seconds(time) for time in times})
    openings_file = None if to is None else table_path(to)
    forecast_file = None if forecast_to is None else table_path(forecast_to)
    if openings_file and forecast_file and openings_file.resolve() == forecast_file.resolve():
        raise UsageError(f"The openings and the forecast cannot both be written to {to}.")
    store = Workspace.open_if_there(workspace)
    with preloading(store):
        games, skipped = _read(paths, tables or TableOptions(), progress)
    predictors, notes = (load_model(model), []) if model else workspace_model(store)
    if store is None and not model:
        notes.append(f"There is no workspace at {workspace}, so the atlas is used.")

    if not len(games.with_rules()):
        if forecast_file:
            raise UsageError("A table has no vision, so there is no forecast to write.")
        found = _of_table(games, predictors, moments, skipped)
    else:
        timelines = replay_timelines(games, predictors, moments, store if history else None)
        found = _of_replays(games, predictors, timelines, labels_of(games, store), skipped)
        notes += _cautions(games, predictors, moments)
    if openings_file:
        write_table(found.probabilities, openings_file)
    if forecast_file:
        write_table(found.forecast, forecast_file)
    return replace(found, notes=[*notes, *found.notes])


def workspace_model(store: Workspace | None) -> tuple[Model, list[str]]:
    """The workspace's model or else the atlas's, under today's names, and notes for the user."""
    if store is None:
        return load_model(), []
    path = store.result_path(MODEL)
    model = load_model(path if path.exists() else None)
    if model.is_simulated:
        return load_model(), ["The workspace's games are simulated, so the atlas is used instead."]
    notes = []
    if path.exists() and model.state != store.state():
        notes.append("The games have changed since `fogline train`. Run it again.")
    return model.with_names(strategy_names(store)), notes


def replay_timelines(
    games: GameSet, model: Model, seconds: Sequence[float], history: Workspace | None
) -> Timelines:
    """`timelines_of` some games with vision, using each opponent's earlier games in `history`."""
    past = Past(history.games(), last_labels(history)) if history else None
    with one_blas_thread():
        return timelines_of(games, model, seconds, past)


def _read(
    paths: Location | Iterable[Location], tables: TableOptions, progress: Progress
) -> tuple[GameSet, pl.DataFrame]:
    """The games of tables, or else the games with vision, and the files that gave neither."""
    tables.check()
    options = ReadOptions(include_ai=True, tables=tables)
    games, skipped = read_unstored(find_replays(paths), options, progress)
    tabled, replays = games.where(~HAS_RULES), games.with_rules()
    watched = replays.with_vision()
    blind = replays.games.join(watched.games, on="game_id", how="anti").select(
        "path",
        reason=pl.lit("no vision"),
        detail=pl.lit("A player's orders are missing, as the built-in AI's always are."),
    )
    skipped = pl.concat([skipped, blind])
    if len(watched) and len(tabled):
        raise UsageError("Tables and replays have different predictors. Give them separately.")
    if not len(watched) and not len(tabled):
        causes = (f"{file}: {reason}. {detail}" for file, reason, detail in skipped.head(5).rows())
        raise NotEnoughDataError("\n".join(["There is no game to predict in.", *causes]))
    return (watched if len(watched) else tabled), skipped


def _of_table(
    games: GameSet,
    model: Model,
    moments: list[float],
    skipped: pl.DataFrame,
) -> Predictions:
    if model.labels is None:
        raise NotEnoughDataError(
            "A table has no vision, so only its labels can be predicted. Ingest a table with "
            "labels and run `fogline train` first."
        )
    groups = label_rows(games, model.labels, moments or model.labels.moments)
    probabilities, likeliest, hidden, players = (
        pl.concat(parts).sort("path", "observer", maintain_order=True)
        for parts in zip(*groups, strict=True)
    )
    return Predictions(probabilities, likeliest, hidden, players, skipped, [])


def _of_replays(
    games: GameSet, model: Model, timelines: Timelines, labels: pl.DataFrame, skipped: pl.DataFrame
) -> Predictions:
    openings = labels.filter(method=OPENINGS).select(
        "game_id",
        opponent="player",
        actual_key=pl.col("key").fill_null(UNCLASSIFIED_KEY),
        actual=pl.col("strategy").fill_null(UNCLASSIFIED_NAME),
    )
    players = (
        observers_of(games)
        .join(openings, on=["game_id", "opponent"], how="left")
        .rename({"player": "observer"})
    )
    has_class = [
        key in model.weights_for(side, era).outputs.chapters[OPENINGS].keys
        for side, era, key in players.select("enemy_side", "era", "actual_key").iter_rows()
    ]
    players = players.with_columns(actual_key=pl.when(pl.Series(has_class)).then("actual_key"))

    def by_path(frame: pl.DataFrame, *columns: str | pl.Expr) -> pl.DataFrame:
        keys = players.select("game_id", "observer", "path", "actual_key")
        wanted = columns or frame.drop("game_id", "observer").columns
        rows = frame.join(keys, on=["game_id", "observer"], maintain_order="left")
        return rows.select("path", "observer", *wanted).sort(
            "path", "observer", maintain_order=True
        )

    is_actual = (pl.col("key").fill_null(UNCLASSIFIED_KEY) == pl.col("actual_key")).alias("actual")
    chances = timelines.chances.filter(method=OPENINGS)
    return Predictions(
        probabilities=by_path(chances, "seconds", "strategy", "probability", is_actual),
        moments=by_path(timelines.calls.filter(method=OPENINGS).drop("method", "key")),
        hidden=by_path(timelines.hidden),
        players=by_path(
            players.select("game_id", "observer", "name", "race", opponent="opponent_name").hstack(
                players.select("actual")
            )
        ),
        skipped=skipped,
        notes=[],
        chapters=by_path(timelines.calls.drop("key")),
        forecast=by_path(timelines.forecast),
        attack=by_path(timelines.attack),
        warnings=by_path(timelines.warnings),
    )


def _cautions(games: GameSet, model: Model, moments: list[float]) -> Iterator[str]:
    faced = observers_of(games).select("enemy_side", "era").unique().sort(pl.all()).rows()
    used = [(era, model.weights_for(side, era)) for side, era in faced]
    for era, learned in sorted({(era, own.era) for era, own in used if era != own.era}):
        yield (
            f"The predictor learned from games of the {learned} era, and these are of the {era} "
            "era, whose builds and timings differ. It is adjusted once `fogline analyze` has "
            "enough of them."
        )
    if not all(weights.outputs.forecast for _, weights in used):
        yield "This model is from Fogline 0.1.0, and has no forecast. Run `fogline train` again."
    if moments and (over := (games.games["end_loop"] < moments[-1] * LOOPS_PER_SECOND).sum()):
        yield f"{over} of the games ended before {clock(moments[-1])}."
