"""What the app's Games and Metagame pages show, as library calls."""

from fogline import defaults
from fogline.explain.comparison import Comparison, ComparisonQuery, compare
from fogline.explain.game_list import GameList, GameQuery, list_games
from fogline.explain.snapshot import Snapshot
from fogline.workspace.store import Location, Workspace


def games(*, workspace: Location = defaults.WORKSPACE, **query: str | None) -> GameList:
    """The stored games that pass, with both players' strategies, the newest first.

    `query` takes the fields of `GameQuery`, as in `games(player="Serral", result="loss")`.
    """
    snapshot = Snapshot.of(Workspace.open(workspace))
    return list_games(snapshot.played, snapshot.games, GameQuery(**query))


def metagame(
    side: str | None = None,
    *,
    workspace: Location = defaults.WORKSPACE,
    by: str | None = None,
    first: str | None = None,
    second: str | None = None,
) -> Comparison:
    """Compare two patches, periods or maps of one side, such as `ZvP`. See `ComparisonQuery`.

    Raises NotEnoughDataError if either has no games.
    """
    snapshot = Snapshot.of(Workspace.open(workspace))
    query = ComparisonQuery(side=side, by=by, first=first, second=second)
    return compare(snapshot.played, snapshot.games, query)
