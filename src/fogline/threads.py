"""Bounding the threads that the numerical libraries start."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController, threadpool_limits

_JOBLIB_CORES = "LOKY_MAX_CPU_COUNT"


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. On small products, BLAS's threads mostly wait for each other."""
    with _loaded_libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(maxsize=1)
def _loaded_libraries(imported_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can have added one."""
    return ThreadpoolController()


@contextmanager
def limit_threads(jobs: int | None) -> Iterator[None]:
    """Keep BLAS, OpenMP, Numba and joblib to `jobs` cores in the block. None sets no limit.

    Code in the block asks for "all cores" with joblib's `Parallel(-1)` or `cpu_count()`, and gets
    `jobs`. Polars is not bounded, since it sizes its pool once for the whole process.
    """
    if jobs is None:
        yield
        return

    # Only libraries that are loaded can be limited. scikit-learn brings OpenMP and SciPy's BLAS.
    import joblib
    import numba
    import sklearn  # noqa: F401

    cores = min(jobs, joblib.cpu_count())
    with ExitStack() as undo:
        undo.callback(numba.set_num_threads, numba.get_num_threads())
        numba.set_num_threads(min(cores, numba.get_num_threads()))
        undo.enter_context(threadpool_limits(cores))
        undo.enter_context(_environment_variable(_JOBLIB_CORES, str(cores)))
        yield


@contextmanager
def _environment_variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
