"""`train`: fit the predictors, and score them on unseen games."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from fogline import defaults
from fogline.errors import NotEnoughDataError
from fogline.methods import current_run
from fogline.methods.run import check_seed
from fogline.prediction.model import MODEL, Model, load_model
from fogline.progress import Progress, silent
from fogline.rules.clock import Time, to_seconds
from fogline.verbs.labelling import stored_labels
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
    model = replace(load_model(), evaluation=None, state=state)
    try:
        stored_labels(store, progress)
    except NotEnoughDataError as error:
        if not has_labels:
            raise
        model = replace(model, notes=[str(error)])
    model = replace(model, is_simulated=bool((games.games["source"] == "simulated").any()))
    if has_labels:
        from fogline.labels.training import fit_labels

        moments = sorted(set(map(to_seconds, label_moments)))
        labels, notes = fit_labels(games, moments, state=state, seed=seed, progress=progress)
        model = replace(model, labels=labels, notes=[*model.notes, *notes])
    model = replace(model, notes=[*store.cautions(), *model.notes])
    store.save(MODEL, model)
    if store.result_path("timeseries").exists():
        with suppress(NotEnoughDataError):  # The report then shows the clusters without scores.
            score_clusters(store, progress)
    return model


def refresh_model(store: Workspace, seed: int, progress: Progress) -> Model:
    """The model that `analyze` needs."""
    return train(workspace=store.root, seed=seed, progress=progress)


def score_clusters(store: Workspace, progress: Progress) -> None:
    from fogline.methods.timeseries import TimeseriesRun, with_recoveries

    clustered = cast(TimeseriesRun, current_run(store, "timeseries", progress))
    store.save("timeseries", with_recoveries(store.games(), clustered, progress))
