"""The `scout` command."""

import fogline
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def scout(
    player: str,
    /,
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    matchup: options.Matchup = None,
    all_accounts: options.Flag = False,
    json: options.Json = False,
) -> None:
    """What a player opens with, what beats it, and what gives it away.

    Parameters
    ----------
    player
        A name, or an account id such as 2-S2-1-123456.
    all_accounts
        Take all accounts of that name as one person.
    """
    from fogline.cli import answers, display

    dossier = fogline.scout(player, workspace=workspace, matchup=matchup, all_accounts=all_accounts)
    if json:
        display.show_json(**vars(dossier))
    else:
        answers.dossier(dossier)
