"""Training the races side by side. The trainer frees Python's lock, so threads will do."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from fogline.progress import Progress
from fogline.threads import one_blas_thread

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")

_MOST_AT_ONCE = 3  # Each holds its examples in memory.


def in_parallel(
    work: Callable[[_Part], _Result], parts: Sequence[_Part], task: str, progress: Progress
) -> list[_Result]:
    if not parts:
        return []
    import scipy.linalg  # noqa: F401  The trainer's BLAS, which can be limited only once it is loaded.
    from joblib import Parallel, cpu_count, delayed

    parallel = Parallel(min(cpu_count(), _MOST_AT_ONCE), prefer="threads", return_as="generator")
    results: list[_Result] = []
    progress(task, 0, len(parts))
    with one_blas_thread():
        for result in parallel(map(delayed(work), parts)):
            results.append(result)
            progress(task, len(results), len(parts))
    return results
