import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from fogline.verbs.ingest import ingest
from fogline.workspace.store import Workspace

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `--dist loadgroup`, a folder's tests share a process, and so its costly fixtures."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session")
def shared():
    """The folder of real games. Tests that need it are skipped where it is absent."""
    if not (SHARED / "replays").is_dir():
        pytest.skip("needs the real games in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def real_workspace(shared, tmp_path_factory):
    """Every real 1v1 game, ingested once for all processes. Copy it before writing to it.

    FOGLINE_TEST_WORKSPACE names a folder that keeps it between runs.
    """
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    root = Path(os.environ.get("FOGLINE_TEST_WORKSPACE", folder / "real-workspace"))
    with FileLock(f"{root}.lock"):
        ingest(shared / "replays" / "1v1", workspace=root)  # Reads only what is not there yet.
    return root


@pytest.fixture(scope="session")
def real_games(real_workspace):
    return Workspace.open(real_workspace).games()


@pytest.fixture(scope="session")
def browser():
    executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not executable:
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=executable, args=[*quiet, "--enable-unsafe-swiftshader"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens an HTML file. The test fails if the page has a script error or uses the network."""
    faults, contexts = [], []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    def open_file(path, **context_options):
        contexts.append(browser.new_context(**context_options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.route(lambda url: url.startswith(("http", "ws")), refuse)
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert faults == []
