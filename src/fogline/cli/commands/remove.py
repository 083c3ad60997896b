"""The `remove` command."""

import fogline
from fogline.cli import options


def remove(
    games: options.Paths,
    /,
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    json: options.Json = False,
) -> None:
    """Take games out of the workspace. No replay is touched.

    A removed game stays out until you name its file to `fogline ingest`, or add --restore there.

    Parameters
    ----------
    games
        Replays, packs, tables or folders, or the game_id of each game.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        result = fogline.remove(games, workspace=workspace, progress=progress)
    if json:
        display.show_json(**vars(result))
        return
    display.say(
        f"Games removed: {result.removed.height:,}. Games in the workspace: {result.games:,}."
    )
    display.suggest(f"{summaries.command('discover', workspace)} brings the results up to date.")
