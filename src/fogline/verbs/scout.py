"""`scout`: a dossier on one player."""

from typing import cast

from fogline import defaults
from fogline.errors import NotEnoughDataError
from fogline.explain.dossier import Dossier, compile_dossier, find_player
from fogline.methods import current_run
from fogline.methods.openings import OpeningsRun
from fogline.rules.races import parse_matchup
from fogline.workspace.store import Location, Workspace


def scout(
    player: str,
    *,
    workspace: Location = defaults.WORKSPACE,
    matchup: str | None = None,
    all_accounts: bool = False,
) -> Dossier:
    """What `player`, a name or an account id, opens with, what beats it and what gives it away.

    Accounts that share a name are kept apart, unless `all_accounts` says that they are one person.
    """
    store = Workspace.open(workspace)
    games, run = store.games(), cast(OpeningsRun, current_run(store, "openings"))
    who = find_player(games.players, player, all_accounts=all_accounts)
    played = run.played(games)
    stored, used = games.players.filter(who).height, played.filter(who).height
    notes = []
    if used < stored:
        notes.append(
            f"{stored - used} of this player's {stored} games are outside the era, match-up or "
            "filters of the last `fogline discover`."
        )
    if matchup is not None:
        played = played.filter(matchup=parse_matchup(matchup))
    if played.filter(who).is_empty():
        raise NotEnoughDataError(
            " ".join([f"{player} has no {matchup or 'placed'} games.", *notes])
        )
    return compile_dossier(played, who, run.book, notes)
