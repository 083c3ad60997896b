import pytest

import fogline
from fogline.cli import main


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's analysis. Its workspace is the report's folder: copy it before writing to it."""
    return fogline.demo(workspace=tmp_path_factory.mktemp("demo"))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())
