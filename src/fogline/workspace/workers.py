"""Where tasks run: on this machine's cores or on a Dask cluster, behind one interface."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fogline.errors import FoglineError, UsageError
from fogline.sources.options import READER_VERSION

_T = TypeVar("_T")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int

    def run(self, tasks: Iterable[Callable[[], _T]]) -> Iterator[_T]:
        """The results in order. Only a few tasks are made ahead, so memory stays flat."""
        pending: deque[Future[_T]] = deque()
        try:
            for task in tasks:
                pending.append(self.executor.submit(task))
                if len(pending) > 3 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def local_workers(jobs: int | None) -> Iterator[Workers]:
    """Threads do: unpacking and the kernels release the GIL, and nothing is started or copied."""
    usable = getattr(os, "sched_getaffinity", None)
    count = jobs or (len(usable(0)) if usable else os.cpu_count() or 1)
    with ThreadPoolExecutor(count) as executor:
        yield Workers(executor, count)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """The scheduler gives a lost worker's tasks to the others."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError("--scheduler needs Fogline's extra `dask`.") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FoglineError(f"No Dask scheduler answers at {address}.") from error
    # Files travel inside their tasks on purpose: scattered data would die with its worker.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
        if not (count := sum(client.nthreads().values())):
            raise FoglineError(f"The Dask scheduler at {address} has no workers yet.")
        versions = client.run(reader_version, on_error="return")
        if odd := [worker for worker, version in versions.items() if version != READER_VERSION]:
            raise FoglineError(f"The worker {odd[0]} does not have this version of Fogline.")
        try:
            yield Workers(client.get_executor(pure=False), count)
        except KilledWorker as error:
            raise FoglineError(
                "One task brought down several workers, which may be short of memory. What was "
                "stored is kept, and running again goes on from there."
            ) from error


def reader_version() -> int:
    return READER_VERSION
