"""Where tasks run: on this machine's cores or on a Dask cluster, behind one interface."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from fogline.errors import FoglineError, UsageError
from fogline.sources.found import Found
from fogline.sources.options import READER_VERSION

PROCESSES_FROM_BYTES = 32 * 2**20
"""About 250 replays, which repay the two seconds that a process takes to start."""

_COST_OF_VISION = 12  # Times the work of a reading without it.
_TASKS_AHEAD = 3  # For each worker.
_WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # On Linux, keep a game's memory for the next one, which is faster than asking for it again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:10000",  # The same for Polars' own allocator.
}
_CRASHED = (
    "A worker crashed, perhaps for lack of memory. What was stored is kept, and running again "
    "goes on from there."
)
_T = TypeVar("_T")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int

    def run(self, tasks: Iterable[Callable[[], _T]]) -> Iterator[_T]:
        """The results in order. Only a few tasks are made ahead, so memory stays flat."""
        pending: deque[Future[_T]] = deque()
        for task in tasks:
            pending.append(self.executor.submit(task))
            if len(pending) > _TASKS_AHEAD * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def local_workers(jobs: int | None, files: Sequence[Found], *, vision: bool) -> Iterator[Workers]:
    """Threads start at once, but a third of the work holds the GIL. Large jobs get processes."""
    if any(file.kind in ("replay", "sc2egset", "pack") for file in files):
        from fogline.sources.compiling import compile_kernels

        # Left to the workers, every process would do it, and Ctrl-C would not stop a thread.
        compile_kernels(vision=vision)
    usable = getattr(os, "sched_getaffinity", None)
    count = jobs or (len(usable(0)) if usable else os.cpu_count() or 1)
    size = sum(file.size for file in files if file.kind != "table")
    if count == 1 or size < PROCESSES_FROM_BYTES * (1 if vision else _COST_OF_VISION):
        threads = ThreadPoolExecutor(count)
        try:
            yield Workers(threads, count)
        finally:
            threads.shutdown(cancel_futures=True)
        return
    # Unlike the standard pool, this one does not run the caller's script again.
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    processes = ProcessPoolExecutor(
        count, initializer=_serve, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
    )
    try:
        yield Workers(processes, count)
    except BrokenProcessPool as error:
        raise FoglineError(_CRASHED) from error
    except BaseException:
        with suppress(BrokenProcessPool):
            _wait_until_handed_out(processes)
        raise
    finally:
        processes.shutdown(kill_workers=True)


def _wait_until_handed_out(processes: Executor) -> None:
    """This pool fails to shut down while it still holds a task, even a cancelled one."""
    last = processes.submit(int)
    while not (last.running() or last.done()):
        time.sleep(0.01)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import psutil

    def watch(process: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(50_000)  # As in the command itself: Numba makes very many lasting objects.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=[psutil.Process(parent)], daemon=True).start()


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
            raise FoglineError(_CRASHED) from error


def reader_version() -> int:
    return READER_VERSION
