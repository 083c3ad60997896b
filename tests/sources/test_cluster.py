"""`ingest --scheduler` on a real scheduler with two worker processes."""

import socket
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import fogline
from fogline.errors import FoglineError
from sources.helpers import assert_same_tables, replay, write_replays, zipped


@pytest.fixture
def scheduler():
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, processes=False, scheduler_kwargs={"dashboard": False}, **loopback
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def workers(scheduler, tmp_path):
    options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler, *options]
    processes = [subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in "12"]
    try:
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_tables_even_if_a_worker_is_killed(scheduler, workers, tmp_path):
    folder = write_replays(tmp_path / "replays", 60)
    (folder / "pack.zip").write_bytes(zipped({"a.SC2Replay": replay(100)}))
    fogline.ingest(folder, workspace=tmp_path / "local")
    fogline.ingest(folder, workspace=tmp_path / "whole", scheduler=scheduler)
    assert_same_tables(tmp_path / "local", tmp_path / "whole")

    killed_at = []

    def kill_midway(task, done, total):
        if done and not killed_at:
            workers[0].kill()
            killed_at.append(done / total)

    fogline.ingest(folder, workspace=tmp_path / "hit", scheduler=scheduler, progress=kill_midway)
    assert killed_at[0] < 0.5
    assert_same_tables(tmp_path / "local", tmp_path / "hit")


def test_a_cluster_that_cannot_work_is_refused_before_a_workspace_is_made(
    scheduler, ingest, workspace, tmp_path
):
    import dask

    folder = write_replays(tmp_path / "replays", 2)
    with pytest.raises(FoglineError, match="no workers"):
        ingest(folder, scheduler=scheduler)
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(FoglineError, match="No Dask scheduler answers"):
            ingest(folder, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert not workspace.exists()
