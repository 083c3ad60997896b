"""The three ways to discover strategies, each run over a workspace's games and stored in it."""

import importlib
from dataclasses import replace
from types import ModuleType
from typing import get_args

from fogline.defaults import Method
from fogline.errors import UsageError
from fogline.explain.agreement import agreement, labelled_assignments
from fogline.methods.run import Run, Settings
from fogline.progress import Progress, silent
from fogline.workspace.store import Workspace

METHODS: tuple[Method, ...] = get_args(Method)


def run_method(store: Workspace, settings: Settings, progress: Progress = silent) -> Run:
    """Discover, and store the result in place of that method's last one."""
    result: Run = _module(settings.method).run(store, settings, progress)
    result = replace(result, notes=[*store.cautions(), *result.notes])
    if store.batches().has_labels():
        labelled = labelled_assignments(result.assignments, store.games())
        result = replace(result, agreement=agreement(labelled) if labelled.height else None)
    store.save(settings.method, result)
    return result


def stored_run(store: Workspace, method: Method) -> Run | None:
    if not store.result_path(method).exists():
        return None
    return store.load(method, _module(method).RESULT)


def current_run(store: Workspace, method: Method, progress: Progress = silent) -> Run:
    """The stored result, made first if there is none, or again if the games have changed."""
    stored = stored_run(store, method)
    if stored and stored.state == store.state():
        return stored
    return run_method(store, stored.settings if stored else Settings(method=method), progress)


def _module(method: str) -> ModuleType:
    if method not in METHODS:
        raise UsageError(f"{method!r} is not a method. Choose from {', '.join(METHODS)}.")
    # On demand, since the papers' methods load scikit-learn and Numba.
    return importlib.import_module(f"{__name__}.{method}")
