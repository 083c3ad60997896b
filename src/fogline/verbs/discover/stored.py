"""The ways to discover strategies, each run over a workspace's games and stored in it."""

import importlib
from dataclasses import replace
from types import ModuleType
from typing import cast, get_args

import polars as pl

from fogline import bundle
from fogline.defaults import CHAPTERS, Method
from fogline.discovery.run import Run, Settings
from fogline.errors import UsageError
from fogline.explain import strategies
from fogline.explain.agreement import agreement, labelled_assignments
from fogline.explain.known_builds import digest_of_own_rules
from fogline.explain.strategies import StrategiesRun
from fogline.progress import Progress, silent
from fogline.workspace.store import Workspace

PAPER_METHODS: tuple[Method, ...] = ("timeseries", "embedding")
METHODS: tuple[Method, ...] = ("openings", *PAPER_METHODS)
"""Those with a stored result of their own. That of `openings` holds all three chapters."""

_KINDS = {"timeseries": "TimeseriesRun", "embedding": "EmbeddingRun"}


def run_method(store: Workspace, settings: Settings, progress: Progress = silent) -> Run:
    """Discover, and store the result in place of that method's last one."""
    stored_as = "openings" if settings.method in CHAPTERS else settings.method
    result: Run = _module(stored_as).run(store, replace(settings, method=stored_as), progress)
    result = replace(
        result, notes=[*store.cautions(), *result.notes], games=store.batches().count()
    )
    if store.batches().has_labels():
        labelled = labelled_assignments(result.assignments, store.games())
        result = replace(result, agreement=agreement(labelled) if labelled.height else None)
    store.save(stored_as, result)
    return _showing(result, settings.method)


def stored_run(store: Workspace, method: Method) -> Run | None:
    if method not in CHAPTERS:
        is_there = store.result_path(method).exists()
        return _with_era(store.load(method, _module(method).RESULT)) if is_there else None
    if stored := strategies.stored_strategies(store):
        return _showing(stored, method)
    settings = strategies.released_settings(store)
    return run_method(store, replace(settings, method=method)) if settings else None


def stored_summary(store: Workspace, method: Method) -> Run | None:
    """Of a paper's stored result, only what every Run has. The rest takes scikit-learn to load."""
    path = store.result_path(method)
    return _with_era(bundle.load(Run, path, part_of=_KINDS[method])) if path.exists() else None


def current_run(store: Workspace, method: Method, progress: Progress = silent) -> Run:
    """The stored result, made first if there is none, or again if the games have changed."""
    stored = stored_run(store, method)
    if stored and is_current(stored, store):
        return stored
    return run_method(store, stored.settings if stored else Settings.of(method), progress)


def current_strategies(store: Workspace, progress: Progress = silent) -> StrategiesRun:
    return cast(StrategiesRun, current_run(store, "openings", progress))


def is_current(run: Run, store: Workspace) -> bool:
    if isinstance(run, StrategiesRun) and run.rules_digest != digest_of_own_rules(store.root):
        return False
    return run.state == store.state()


def _with_era(run: Run | None) -> Run | None:
    """Results of format 1 are of one era, and their `strategies` do not say which."""
    if run is None or "era" in run.strategies:
        return run
    return replace(run, strategies=run.strategies.select(pl.lit(run.era).alias("era"), pl.all()))


def _showing(run: Run, method: Method) -> Run:
    if isinstance(run, StrategiesRun) and method != run.settings.method:
        return run.showing(replace(run.settings, method=method))
    return run


def _module(method: str) -> ModuleType:
    if method not in METHODS:
        raise UsageError(f"{method!r} is not a method. Choose from {', '.join(get_args(Method))}.")
    # On demand, since discovering loads SciPy, and the papers' methods scikit-learn and Numba.
    return importlib.import_module(
        f"{__package__}.{'chapters' if method == 'openings' else method}"
    )
