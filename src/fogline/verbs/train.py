"""`train`: adjust the predictors to the games, and score them on unseen games."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import polars as pl

from fogline import atlas, defaults
from fogline.discovery.run import check_seed
from fogline.errors import NotEnoughDataError
from fogline.prediction.adjusting import adjusted_model
from fogline.prediction.migration import OutdatedModelError
from fogline.prediction.model import MODEL, Model, load_model
from fogline.progress import Progress, silent
from fogline.rules.clock import Time, to_seconds
from fogline.tables import GameSet
from fogline.verbs.discover.stored import current_run, is_current, stored_run, stored_summary
from fogline.verbs.labelling import last_labels, stored_labels, strategy_names
from fogline.workspace.store import Location, Workspace

if TYPE_CHECKING:
    from fogline.verbs.discover.timeseries import TimeseriesRun

_STALE_GROWTH = 1.1


def train(
    *,
    workspace: Location = defaults.WORKSPACE,
    compare: bool = False,
    label_moments: Sequence[Time] = ("2:30", "5:00", "7:30", "10:00"),
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Model:
    """Adjust the atlas's predictors to the workspace's games, into `results/predictor.zip`.

    A race with too few games that have vision keeps the atlas's, and so does one that they do not
    improve. Sides that the last `discover` left out stay as they were. `compare` also scores
    forests and the thesis's network, which takes several times as long. If the thesis's clusters
    were discovered, the forests that recover them are scored too. If tables came with labels,
    those are learned from what was made by each of `label_moments`.
    """
    check_seed(seed)
    store = Workspace.open(workspace)
    state, games = store.state(), store.games()
    has_labels = games.players["label"].count() > 0
    try:
        labels, notes = stored_labels(store, progress), []
    except NotEnoughDataError as error:
        if not has_labels:
            raise
        labels, notes = last_labels(store).clear(), [str(error)]

    model = adjusted_model(
        load_model(),
        _stored_model(store),
        games,
        labels,
        compare=compare,
        seed=seed,
        progress=progress,
    )
    notes += [*_blind_notes(games.only(labels["game_id"]), has_labels), *model.notes]
    if has_labels:
        from fogline.labels.training import fit_labels

        moments = sorted(set(map(to_seconds, label_moments)))
        forests, label_notes = fit_labels(games, moments, state=state, seed=seed, progress=progress)
        model, notes = replace(model, labels=forests), [*notes, *label_notes]
    model = replace(
        model,
        notes=[*store.cautions(), *notes],
        is_simulated=bool((games.games["source"] == "simulated").any()),
        state=state,
        games=labels["game_id"].n_unique(),
        basis=_basis(store, labels, seed),
    )
    store.save(MODEL, model)
    _score_any_clusters(store, progress)
    return model


def refresh_model(store: Workspace, seed: int, progress: Progress) -> Model:
    """The stored model, or `train`'s once the games grow by a tenth or the strategies change."""
    model, labels = _stored_model(store), stored_labels(store, progress)
    if (
        model is None
        or model.basis != _basis(store, labels, seed)
        or not model.games <= labels["game_id"].n_unique() <= _STALE_GROWTH * model.games
        or (store.batches().has_labels() and model.state != store.state())
    ):
        return train(workspace=store.root, seed=seed, progress=progress)
    if model.state != store.state():
        model = replace(model, state=store.state())
        store.save(MODEL, model)
    if _has_unscored_clusters(store):
        _score_any_clusters(store, progress)
    return model


def _stored_model(store: Workspace) -> Model | None:
    """None also for one that is damaged, since training is what mends it."""
    path = store.result_path(MODEL)
    if not path.exists() or not zipfile.is_zipfile(path):
        return None
    with suppress(OutdatedModelError):
        return load_model(path)
    return None


def _basis(store: Workspace, labels: pl.DataFrame, seed: int) -> str:
    keys, sides = sorted(strategy_names(store)["key"]), sorted(labels["side"].unique())
    parts = repr((keys, sides, seed)).encode() + atlas.PREDICTOR.read_bytes()
    return f"{zlib.crc32(parts):08x}"


def _blind_notes(games: GameSet, has_labels: bool) -> Iterator[str]:
    replays = games.with_rules()
    if len(games) and not len(replays) and not has_labels:
        yield "A table has no vision, so only its labels can be learned, and it has none."
    if blind := len(replays) - len(replays.with_vision()):
        yield (
            f"{blind:,} of {len(replays):,} games have no vision, so they are left out of "
            "training and scoring under fog."
        )


def _has_unscored_clusters(store: Workspace) -> bool:
    summary = stored_summary(store, "timeseries")
    if summary is None or not is_current(summary, store):
        return False
    return not cast("TimeseriesRun", stored_run(store, "timeseries")).recoveries


def _score_any_clusters(store: Workspace, progress: Progress) -> None:
    if store.result_path("timeseries").exists():
        with suppress(NotEnoughDataError):  # The report then shows the clusters without scores.
            score_clusters(store, progress)


def score_clusters(store: Workspace, progress: Progress) -> None:
    from fogline.verbs.discover.timeseries import with_recoveries

    clustered = cast("TimeseriesRun", current_run(store, "timeseries", progress))
    if not clustered.recoveries:
        store.save("timeseries", with_recoveries(store.games(), clustered, progress))
