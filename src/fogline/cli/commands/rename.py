"""The `rename` command."""

import fogline
from fogline import defaults
from fogline.cli import options


def rename(
    name: str,
    new_name: str,
    /,
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    side: str | None = None,
    method: defaults.Chapter | None = None,
) -> None:
    """Give a strategy a name of your own, which it keeps when games are added.

    Parameters
    ----------
    side
        Such as ZvP, if several sides have a strategy of that name.
    method
        The chapter, if a start or an army has the same name as an opening.
    """
    from fogline.cli import display, summaries

    renamed = fogline.rename(name, new_name, workspace=workspace, side=side, method=method)
    display.say(f"The {renamed} strategy {name!r} is now {new_name!r}.")
    display.suggest(f"{summaries.command('report', workspace)} shows the new name.")
