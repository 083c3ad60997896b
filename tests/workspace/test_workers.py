"""Worker processes end with the run that started them."""

import time
from functools import partial

import psutil
import pytest

from fogline.workspace import workers


def test_a_stop_with_tasks_still_waiting_leaves_no_worker(monkeypatch):
    def tasks_then_stop():
        yield from [partial(time.sleep, 1)] * 6  # More than the pool hands out at once.
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "PROCESSES_FROM_BYTES", 0)
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt), workers.local_workers(2, [], vision=False) as pool:
        list(pool.run(tasks_then_stop()))
    started = set(psutil.Process().children()) - before
    assert [child for child in started if "LokyProcess" in str(child.cmdline())] == []
