"""The `serve` command."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from fogline.cli import options

if TYPE_CHECKING:
    from fogline.app.server import Served


def serve(
    paths: Annotated[list[str] | None, Parameter(allow_leading_hyphen=False)] = None,
    /,
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    port: int | None = None,
    browser: bool = True,
    jobs: options.Jobs = None,
) -> None:
    """Open the app in your browser, and take in each game as it is saved.

    Parameters
    ----------
    paths
        The folders to watch, and any other replays or zips. By default, the game's own folder.
    port
        By default 8224, or any free one if that is taken.
    browser
        Open the app in the browser.
    """
    from fogline.app import server
    from fogline.cli import display
    from fogline.sources.urls import redacted

    with ExitStack() as starting:

        def announce(served: "Served") -> None:
            starting.close()
            for path in served.paths:
                display.say(f"Watching {redacted(path)}")
            if not served.paths:
                display.say("No replay folder was found, so only the stored games are shown.")
            display.say(f"Fogline is at {served.address} until you press Ctrl-C.", "bold")

        server.serve(
            paths or (),
            workspace=workspace,
            port=port,
            browser=browser,
            jobs=jobs,
            on_ready=announce,
            progress=starting.enter_context(display.Bars()),
        )
