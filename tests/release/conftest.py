"""Version 0.1.0 itself, taken from the history, makes the files that these tests open."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from filelock import FileLock

RELEASE = "925e851"
HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.fixture(scope="session")
def released_source(pytestconfig):
    """The released files. pytest's cache keeps them, and with them what Numba compiled."""
    folder = pytestconfig.cache.mkdir("release") / RELEASE
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            command = ["git", "archive", "--format=zip", RELEASE]
            archive = subprocess.run(command, cwd=ROOT, capture_output=True)
            if archive.returncode:
                pytest.skip(f"needs commit {RELEASE} in the history")
            with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
                files.extractall(folder.with_suffix(".draft"))
            folder.with_suffix(".draft").rename(folder)
    return folder


@pytest.fixture(scope="session")
def released(released_source):
    """The folder that `as_released.py` filled. Copy its workspace before opening it."""
    pytest.importorskip("openTSNE", reason="version 0.1.0 needs openTSNE")
    scripts = [HERE / "as_released.py", HERE / "questions.py"]
    real_replays = sorted(ROOT.parent.glob("shared/replays/1v1/PvZ/*.SC2Replay"))[:4]
    inputs = b"".join(file.read_bytes() for file in [*scripts, *real_replays])
    folder = released_source.with_name(hashlib.sha256(inputs).hexdigest()[:12])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(released_source / part) for part in ("src", "tests")),
        "NUMBA_OPT": "0",  # With so few games, compiling takes longer than running.
    }
    with FileLock(f"{folder}.lock"):
        if not (folder / "finished").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            command = [sys.executable, scripts[0], released_source, *real_replays]
            subprocess.run(command, cwd=folder, env=environment, check=True)
            (folder / "finished").touch()
    return folder


@pytest.fixture
def upgraded(released, tmp_path, monkeypatch):
    """Works in a new folder that holds a copy of the released workspace, under its default name."""
    shutil.copytree(released / "fogline-workspace", tmp_path / "fogline-workspace")
    monkeypatch.chdir(tmp_path)
