"""`serve`: run the app on this computer."""

import socket
import threading
import time
import webbrowser
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from fogline import defaults
from fogline.app.routes import create_app, warm_up
from fogline.errors import FoglineError, UsageError
from fogline.explain.snapshot import Snapshots
from fogline.progress import Progress, silent
from fogline.sources.files import find_replays, path_list
from fogline.sources.game_folders import game_folders
from fogline.sources.urls import is_url
from fogline.verbs.following import Follower
from fogline.workspace.store import Location, Workspace

USUAL_PORT = 8224

_LOOPBACK = "127.0.0.1"
_LAST_PORT = 65535
_MOST_REQUEST_BYTES = 2**20  # A pasted build travels in the address.


@dataclass(frozen=True)
class Served:
    address: str
    paths: list[str]
    """What is being watched."""


def serve(
    paths: Location | Iterable[Location] = (),
    *,
    workspace: Location = defaults.WORKSPACE,
    port: int | None = None,
    browser: bool = True,
    jobs: int | None = None,
    on_ready: Callable[[Served], None] = lambda served: None,
    progress: Progress = silent,
) -> None:
    """Run the app until Ctrl-C, and take in each game that is saved at `paths`.

    With no `paths`, these are the game's own replay folders. With no `port`, it is 8224, or any
    free one if that is taken. `progress` hears only of migrating an older workspace, since the
    pages show the rest.
    """
    with serving(paths, workspace=workspace, port=port, jobs=jobs, progress=progress) as served:
        on_ready(served)
        if browser:
            webbrowser.open(served.address)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)  # On Windows, Ctrl-C ends a sleep but not a wait for a thread.


@contextmanager
def serving(
    paths: Location | Iterable[Location] = (),
    *,
    workspace: Location = defaults.WORKSPACE,
    port: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Iterator[Served]:
    """`serve` in the background, for as long as the `with` block lasts."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is {jobs}, but it must be 1 or more.")
    watched = _paths_to_watch(paths, workspace, progress)
    with _listen(port) as listener:
        snapshots = Snapshots(Workspace.open(workspace, create=True, jobs=jobs, progress=progress))
        follower = Follower(watched, snapshots, jobs)
        config = uvicorn.Config(
            create_app(snapshots, follower),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            h11_max_incomplete_event_size=_MOST_REQUEST_BYTES,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        thread.start()
        try:
            with follower.running(lambda: warm_up(snapshots.current())):
                yield Served(address, watched)
        finally:
            server.should_exit = True
            thread.join()


def _paths_to_watch(
    paths: Location | Iterable[Location], workspace: Location, progress: Progress
) -> list[str]:
    given = path_list(paths)
    if not given:
        try:
            return [*map(str, game_folders())]
        except UsageError:
            # Without the game on this computer, there may still be stored games to browse.
            with suppress(FoglineError):
                Workspace.open(workspace, progress=progress)
                return []
            raise
    given = [path if is_url(path) else str(Path(path).expanduser()) for path in given]
    # A folder may be empty until the first game. Anything else is checked now.
    if others := [path for path in given if not Path(path).is_dir()]:
        find_replays(others)
    return given


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= _LAST_PORT:
        raise UsageError(f"The port is {port}, but it must be from 0 to {_LAST_PORT}.")
    try:
        return socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((_LOOPBACK, 0))
        raise UsageError(
            f"Port {port} is in use or not allowed. Choose another, or leave out --port."
        ) from error
