"""`scout`: a dossier on one player."""

import polars as pl

from fogline import defaults
from fogline.errors import NotEnoughDataError
from fogline.explain.dossier import Dossier, compile_dossier, find_player
from fogline.explain.known_builds import known_builds
from fogline.methods import current_strategies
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
    games = store.games()
    run = current_strategies(store).including(games, known_builds(store.root))
    who = find_player(games.players, player, all_accounts=all_accounts)
    played = run.played(games)
    theirs = played.filter(who)
    era = next(era for era in run.books if era in theirs["era"])
    played, notes = played.filter(era=era), []
    if older := theirs.filter(pl.col("era") != era).height:
        notes.append(f"These are their {era} games. {older} of other eras are left out.")
    if matchup is not None:
        played = played.filter(matchup=parse_matchup(matchup))
    if played.filter(who).is_empty():
        raise NotEnoughDataError(
            " ".join([f"{player} has no {matchup or 'placed'} games.", *notes])
        )
    return compile_dossier(played, who, run.books[era], notes)
