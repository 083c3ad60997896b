"""What `/` and `/players/ACCOUNT` show, given the workspace's snapshot and the address's query."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException

from fogline.errors import UsageError
from fogline.explain.dossier.dossiers import Dossiers, Scope
from fogline.explain.dossier.identity import (
    MOST_CANDIDATES,
    Person,
    UnclearOwnerError,
    find_owner,
    find_player,
    folder_accounts,
    people,
)
from fogline.explain.snapshot import Snapshot
from fogline.reporting.page import Page
from fogline.reporting.players.dossier import dossier_page
from fogline.reporting.players.self_review import owner_choice_page, self_review_page


def me(snapshot: Snapshot, query: Mapping[str, str]) -> Page:
    """`me` in the query says who the owner is, and `choose` asks for the choice."""
    played = snapshot.played
    if "choose" in query:
        return owner_choice_page(people(played).head(MOST_CANDIDATES))
    try:
        owner = _person(snapshot, query["me"]) if query.get("me") else find_owner(played)
    except UnclearOwnerError as unclear:
        return owner_choice_page(unclear.candidates)
    scope = Scope.of(query)
    review = Dossiers.of(snapshot).self_review(owner, scope)
    return self_review_page(review, scope, folder_accounts(played))


def player(snapshot: Snapshot, query: Mapping[str, str], account: str) -> Page:
    """`account` may be a name, for games that record no accounts."""
    scope = Scope.of(query)
    return dossier_page(Dossiers.of(snapshot).dossier(_person(snapshot, account), scope), scope)


def _person(snapshot: Snapshot, who: str) -> Person:
    try:
        return find_player(snapshot.played, who)
    except UsageError as mistake:
        raise HTTPException(404, str(mistake)) from mistake
