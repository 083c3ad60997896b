"""Whatever stops an ingest, the workspace opens and a second run completes it."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import fogline
from fogline import bundle
from fogline.sources import replay_file
from fogline.workspace import ingest as ingesting
from fogline.workspace.store import Workspace
from sources.helpers import assert_same_tables, reasons, replay, table

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# The command itself, with small batches, worker processes, and a fault once a batch is stored.
COMMAND = """
import os, resource, signal, sys, psutil
from fogline.cli import main
from fogline.workspace import ingest, store, workers
ingest._FILES_PER_BATCH, ingest._FILES_PER_TASK, workers.PROCESSES_FROM_BYTES = 2, 1, 0
add = store.Workspace.add
def add_then_fail(*parts):
    add(*parts)
    store.Workspace.add = add
    children = [c for c in psutil.Process().children() if "LokyProcess" in str(c.cmdline())]
    print(*(child.pid for child in children), flush=True)
    exec(sys.argv[1])
store.Workspace.add = add_then_fail
sys.exit(main(["ingest", "--no-vision", *sys.argv[2:]]))
"""


def assert_resumes(workspace, replays, undisturbed):
    fogline.ingest(replays, workspace=workspace, vision=False)
    assert_same_tables(workspace, undisturbed)
    assert not list(workspace.glob("batches/.draft*"))


def is_running(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@posix
@pytest.mark.parametrize(
    ("fault", "jobs", "status", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 2, -9, ""),
        ("os.killpg(0, signal.SIGINT)", 2, 130, "running again goes on"),
        ("children[0].kill(); children[0].wait()", 2, 1, "A worker crashed"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))", 1, 1, "File too large"),
    ],
    ids=["killed", "Ctrl-C", "crashed worker", "full disk"],
)
def test_a_fault_midway(replays, undisturbed, tmp_path, fault, jobs, status, message):
    command = [sys.executable, "-c", COMMAND, fault, replays, "-w", tmp_path, f"--jobs={jobs}"]
    stopped = subprocess.run(
        command,
        capture_output=True,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        timeout=300,
    )
    assert stopped.returncode == status, stopped.stderr
    assert message in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert 0 < len(Workspace.open(tmp_path).games()) < 11
    assert_resumes(tmp_path, replays, undisturbed)
    workers = [*map(int, stopped.stdout.splitlines()[0].split())]
    assert len(workers) == (jobs if jobs > 1 else 0)
    assert not any(map(is_running, workers))


def test_a_kill_at_every_write(replays, undisturbed, tmp_path, monkeypatch):
    """The folder is copied as each file is written, which is what a kill there would leave."""
    workspace, remains = tmp_path / "workspace", []

    def copy_with_half_of(file):
        remains.append(shutil.copytree(workspace, tmp_path / str(len(remains))))
        os.truncate(remains[-1] / file.relative_to(workspace), file.stat().st_size // 2)

    with monkeypatch.context() as patch:
        patch.setattr(ingesting, "_FILES_PER_BATCH", 7)
        patch.setattr(bundle, "flush", copy_with_half_of)
        fogline.ingest(replays, workspace=workspace, vision=False, jobs=1)
    assert len(remains) > 10
    for folder in remains:
        assert_resumes(folder, replays, undisturbed)


def test_a_fault_in_the_reader_costs_one_file_until_the_next_run(
    replays, undisturbed, tmp_path, monkeypatch
):
    def fail_once(data, path, options, read=replay_file.read_game):
        if Path(path).name == "005.SC2Replay":
            raise MemoryError
        return read(data, path, options)

    with monkeypatch.context() as patch:
        patch.delenv("FOGLINE_DEBUG", raising=False)
        patch.setattr(replay_file, "read_game", fail_once)
        result = fogline.ingest(replays, workspace=tmp_path, vision=False)
    assert (result.games, reasons(result)["005.SC2Replay"]) == (10, "reader failed")
    assert fogline.ingest(replays, workspace=tmp_path, vision=False).read == 1
    assert table("games", tmp_path).equals(table("games", undisturbed))


def test_commands_on_one_workspace_take_turns(replays, undisturbed, tmp_path):
    workspace, together = tmp_path / "new", threading.Barrier(3)

    def ingest(_):
        together.wait()
        return fogline.ingest(replays, workspace=workspace, vision=False).read

    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(ingest, range(3))) == [0, 0, 13]
    assert_same_tables(workspace, undisturbed)


def test_a_second_process_waits_while_a_reader_does_not(replays, undisturbed, tmp_path):
    script = (
        "import sys, fogline; "
        "fogline.ingest(sys.argv[1], workspace=sys.argv[2], vision=False, progress=print)"
    )
    store = Workspace.open(tmp_path, create=True)
    with store.writing():
        command = [sys.executable, "-uc", script, replays, tmp_path]
        second = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert second.stdout.readline().startswith("Waiting for another command")
        with ThreadPoolExecutor(1) as reader:
            assert reader.submit(table, "games", tmp_path).result().is_empty()
    second.communicate()
    assert_same_tables(tmp_path, undisturbed)


def test_a_replay_that_is_still_being_written_is_picked_up_later(tmp_path):
    file, whole = tmp_path / "live.SC2Replay", replay(1)
    for stage, data in enumerate([b"", whole[:500], whole[:500].ljust(len(whole), b"\0"), whole]):
        file.write_bytes(data)
        os.utime(file, (stage, stage))
        result = fogline.ingest(file, workspace=tmp_path / "workspace", vision=False)
        assert (result.games, result.skipped.height) == ((1, 0) if data == whole else (0, 1))
