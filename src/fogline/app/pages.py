"""What each address shows, given the workspace's snapshot and the address's query."""

from collections.abc import Mapping
from contextlib import suppress

from starlette.exceptions import HTTPException

from fogline.errors import FoglineError, UsageError
from fogline.explain.comparison import Comparison, ComparisonQuery, compare, complete
from fogline.explain.game_list import GameList, GameQuery, list_games
from fogline.explain.snapshot import Snapshot
from fogline.reporting.comparison import comparison_page
from fogline.reporting.game_list import game_list_page
from fogline.reporting.page import Page
from fogline.reporting.review import review_page
from fogline.reporting.side_page import side_page
from fogline.verbs.review import review_stored

Query = Mapping[str, str]


def games(snapshot: Snapshot, query: Query) -> Page:
    wanted = GameQuery.of(query)
    found: GameList | UsageError
    try:
        found = list_games(snapshot.played, snapshot.games, wanted)
    except UsageError as mistake:
        found = mistake
    page = 1
    with suppress(ValueError):
        page = int(query.get("page", page))
    return game_list_page(found, wanted, snapshot.played, page)


def review(snapshot: Snapshot, query: Query, game_id: str) -> Page:
    if game_id not in snapshot.games.games["game_id"]:
        raise HTTPException(404, f"The workspace has no game {game_id!r}.")
    return review_page(review_stored(snapshot, game_id))


def strategies(snapshot: Snapshot, query: Query, side: str | None = None) -> Page:
    return side_page(snapshot, side, query.get("era"))


def metagame(snapshot: Snapshot, query: Query) -> Page:
    wanted = complete(snapshot.played, ComparisonQuery.of(query))
    found: Comparison | FoglineError
    try:
        found = compare(snapshot.played, snapshot.games, wanted)
    except FoglineError as reason:
        found = reason
    return comparison_page(found, wanted, snapshot.played)
