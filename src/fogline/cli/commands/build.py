"""The `build` command."""

from typing import Literal

import fogline
from fogline.cli import options


def build(
    source: str | None = None,
    /,
    *,
    player: str | None = None,
    opening: str | None = None,
    side: str | None = None,
    era: str | None = None,
    until: str = "7:00",
    format: Literal["text", "salt"] | None = None,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    json: options.Json = False,
) -> None:
    """A build order, how well it was played, and the strategies and games nearest to it.

    Parameters
    ----------
    source
        A replay, a stored game's id, or a file that holds a build as text or SALT.
    player
        Only this player of the game: a name, an account id, or 1 or 2.
    opening
        Give the typical build of the strategy with this name.
    side
        Your race against theirs, such as ZvP.
    era
        The era of a written build or a strategy. By default, the newest that fits.
    until
        Where a game's build order ends.
    format
        Print only the build, as Spawning Tool's text or as SALT.
    """
    from fogline.cli import builds

    found = fogline.build(
        source, player=player, opening=opening, side=side, era=era, until=until, workspace=workspace
    ).builds
    if json:
        builds.show_json(found)
    elif format:
        builds.show_for_pasting(found, as_salt=format == "salt")
    else:
        for each in found:
            builds.show(each)
