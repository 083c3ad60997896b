"""The `scout` command."""

from pathlib import Path

import fogline
from fogline.cli import options


def scout(
    player: str | None = None,
    /,
    *,
    me: options.Flag = False,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    matchup: options.Matchup = None,
    since: str | None = None,
    era: str | None = None,
    all_accounts: options.Flag = False,
    to: Path | None = None,
    json: options.Json = False,
) -> None:
    """What a player does, what gives it away, and a plan against them.

    Parameters
    ----------
    player
        A name, or an account id such as 2-S2-1-123456.
    me
        Review your own play instead: what you lose to, what you fail to scout, and your execution.
    since
        The first day to use, as 2019-07-31 (UTC).
    era
        The era to use, such as 12-worker. By default, the newest in which they played.
    all_accounts
        Take all accounts of that name as one person.
    to
        Also save it as a page to share, such as serral.html.
    """
    from fogline.cli import display, profiles

    profile = fogline.scout(
        player,
        me=me,
        workspace=workspace,
        matchup=matchup,
        since=since,
        era=era,
        all_accounts=all_accounts,
        to=to,
    )
    if json:
        display.show_json(**vars(profile))
    else:
        profiles.show(profile, to)
