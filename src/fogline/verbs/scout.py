"""`scout`: a dossier on one player, or a review of one's own play."""

from datetime import date

from fogline import defaults
from fogline.errors import UsageError
from fogline.explain.dossier import Dossier, SelfReview
from fogline.explain.dossier.dossiers import Dossiers, Scope
from fogline.explain.dossier.identity import find_owner, find_player
from fogline.explain.snapshot import Snapshot
from fogline.verbs.discover.stored import current_strategies
from fogline.workspace.store import Location, Workspace
from fogline.writing import page_path


def scout(
    player: str | None = None,
    *,
    me: bool = False,
    workspace: Location = defaults.WORKSPACE,
    matchup: str | None = None,
    since: str | date | None = None,
    era: str | None = None,
    all_accounts: bool = False,
    to: Location | None = None,
) -> Dossier | SelfReview:
    """A Dossier on `player`, a name or an account id: what they play, and where to look for it.

    With `me`, a SelfReview: what the owner of the replays loses to, fails to scout and executes
    badly. `player` then says who the owner is, where that is not clear.

    It uses the games of one `era`, by default the player's newest, from the day `since` on (UTC).
    Accounts that share a name are kept apart, unless `all_accounts` says that they are one person.
    `to` also saves it as one page that needs no network.
    """
    if player is None and not me:
        raise UsageError("Name a player, or give --me for the owner of the replays.")
    page = None if to is None else page_path(to)
    store = Workspace.open(workspace)
    snapshot = Snapshot.of(store, current_strategies(store))
    if player is None:
        person = find_owner(snapshot.played, all_accounts=all_accounts)
    else:
        person = find_player(snapshot.played, player, all_accounts=all_accounts)
    scope = Scope(era=era, since=None if since is None else str(since), matchup=matchup)
    dossiers = Dossiers(snapshot)
    profile = dossiers.self_review(person, scope) if me else dossiers.dossier(person, scope)
    if page:
        from fogline.reporting.players import profile_page

        profile_page(profile, scope).save(page)
    return profile
