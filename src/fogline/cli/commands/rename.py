"""The `rename` command."""

import fogline
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def rename(
    name: str,
    new_name: str,
    /,
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    side: str | None = None,
) -> None:
    """Give an opening a name of your own, which it keeps when games are added.

    Parameters
    ----------
    side
        Such as ZvP, if several sides have an opening of that name.
    """
    from fogline.cli import display, summaries

    renamed = fogline.rename(name, new_name, workspace=workspace, side=side)
    display.say(f"The {renamed} opening {name!r} is now {new_name!r}.")
    display.suggest(f"{summaries.command('report', workspace)} shows the new name.")
