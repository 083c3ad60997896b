"""`train`: fit the predictors, and score them on unseen games."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from fogline import defaults
from fogline.errors import NotEnoughDataError
from fogline.methods import current_run
from fogline.methods.openings import OpeningsRun
from fogline.methods.run import check_seed
from fogline.prediction.model import MODEL, Model, SideModel, load_model
from fogline.progress import Progress, silent
from fogline.rules.clock import Time, to_seconds
from fogline.tables import TABLE, GameSet
from fogline.workspace.store import Location, Workspace


def train(
    *,
    workspace: Location = defaults.WORKSPACE,
    compare: bool = False,
    label_moments: Sequence[Time] = ("2:30", "5:00", "7:30", "10:00"),
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Model:
    """Fit a predictor for each side's openings, and store it as `results/predictor.zip`.

    A side with too few games that have vision keeps the atlas's openings and predictor.
    `compare` also scores the thesis's forest and network, which takes several times as long. If
    the thesis's clusters were discovered, the forests that recover them are scored too. If tables
    came with labels, those are learned from what was made by each of `label_moments`.
    """
    check_seed(seed)
    store = Workspace.open(workspace)
    state, games = store.state(), store.games()
    has_labels = games.players["label"].count() > 0
    try:
        run = cast(OpeningsRun, current_run(store, "openings", progress))
    except NotEnoughDataError as error:
        if not has_labels:
            raise
        model = replace(load_model(), evaluation=None, notes=[str(error)])
    else:
        model = fit_model(games, run, compare=compare, seed=seed, progress=progress)
    if has_labels:
        from fogline.prediction.label_training import fit_labels

        moments = sorted(set(map(to_seconds, label_moments)))
        labels, notes = fit_labels(games, moments, state=state, seed=seed, progress=progress)
        model = replace(model, labels=labels, notes=[*model.notes, *notes])
    model = replace(model, notes=[*store.cautions(), *model.notes])
    store.save(MODEL, model)
    if store.result_path("timeseries").exists():
        with suppress(NotEnoughDataError):  # The report then shows the clusters without scores.
            score_clusters(store, progress)
    return model


def fit_model(
    games: GameSet, run: OpeningsRun, *, compare: bool, seed: int, progress: Progress
) -> Model:
    shipped, placed = load_model(), games.only(run.placed["game_id"])
    if (placed.games["source"] == TABLE).all():
        unlabelled = ["A table has no vision, so only its labels can be learned, and it has none."]
        notes = unlabelled * placed.players["label"].is_null().all()
        return replace(shipped, evaluation=None, state=run.identity, notes=notes)
    own = {side: found for side, found in run.book.sides.items() if not found.from_atlas}
    watched, evaluation = placed.with_vision(), None
    sides: dict[str, SideModel] = {}
    if own and len(watched):
        from fogline.prediction.training import train_sides

        book = replace(run.book, sides=own)
        sides, evaluation = train_sides(
            watched, book, compare=compare, seed=seed, progress=progress
        )

    notes = []
    if len(watched) < len(placed):
        notes.append(
            f"{len(placed) - len(watched):,} of {len(placed):,} games have no vision, so they are "
            "left out of training and scoring under fog."
        )
    if untrained := sorted(own.keys() - sides.keys()):
        notes.append(
            f"{', '.join(untrained)}: too few games with vision to train on. Predictions for "
            "these sides use the atlas, with its openings."
        )
    book = replace(run.book, sides=shipped.book.sides | {side: own[side] for side in sides})
    simulated = bool((placed.games["source"] == "simulated").any())
    return Model(book, shipped.sides | sides, evaluation, run.identity, notes, simulated)


def score_clusters(store: Workspace, progress: Progress) -> None:
    from fogline.methods.timeseries import TimeseriesRun, with_recoveries

    clustered = cast(TimeseriesRun, current_run(store, "timeseries", progress))
    store.save("timeseries", with_recoveries(store.games(), clustered, progress))
