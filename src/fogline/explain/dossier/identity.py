"""Who is meant by a name, and whose replays these are. Functions take rows of `Run.played`."""

import difflib
from dataclasses import dataclass

import polars as pl

from fogline.errors import UsageError
from fogline.explain.plurals import counted

_MOST_SUGGESTIONS, MOST_CANDIDATES = 5, 8
# The game saves each account's replays in Accounts/<login>/<account>/Replays.
_FOLDER_ACCOUNT = r"[/\\](\d+-S2-\d+-\d+)[/\\]Replays[/\\]"
_OWNERS_LEAST_SHARE, _OWNERS_LEAD = 0.4, 2


@dataclass(frozen=True)
class Person:
    """One or more accounts, whatever they were called at the time."""

    accounts: tuple[str, ...]
    names: tuple[str, ...] = ()
    """What they are called in games that record no account."""

    def is_them(self) -> pl.Expr:
        by_name = pl.col("name").is_in(list(self.names))
        return pl.col("account").is_in(list(self.accounts)).fill_null(by_name).fill_null(False)


class UnclearOwnerError(UsageError):
    """No one player is plainly the owner of the replays. `candidates` is as `people` gives it."""

    def __init__(self, candidates: pl.DataFrame) -> None:
        super().__init__(
            "It is not clear whose replays these are. Say who you are, as in "
            f"`fogline scout NAME --me`. Those with the most games are:\n{_listed(candidates)}"
        )
        self.candidates = candidates


def find_player(played: pl.DataFrame, query: str, *, all_accounts: bool = False) -> Person:
    """The account that `query` names: by its id, or by any name that it had, in any letter case.

    Raises UsageError if there is none, or if there are several and not `all_accounts`.
    """
    query = query.strip()
    players = played.select("account", "name", "clan", "race", "played_at")
    if query in players["account"]:
        return Person((query,))
    named = players.filter(name=query)
    if named.is_empty():
        spellings = (pl.col("name"), pl.format("<{}> {}", "clan", "name"))
        matches = (text.str.to_lowercase() == query.lower() for text in spellings)
        named = players.filter(pl.any_horizontal(matches))
    if named.is_empty():
        raise UsageError(f"No player is called {query!r}. {_suggestion(players, query)}")
    accounts = tuple(named["account"].drop_nulls().unique().sort())
    if all_accounts or not accounts:
        return Person(accounts, tuple(named["name"].unique().sort()))
    if len(accounts) > 1:
        namesakes = people(players.filter(Person(accounts).is_them()))
        raise UsageError(
            f"Several accounts are called {query!r}. Give one of these ids, or "
            f"--all-accounts if they are one person:\n{_listed(namesakes)}"
        )
    return Person(accounts)


def people(played: pl.DataFrame) -> pl.DataFrame:
    """`who` (the account, or else the name), the latest `name`, the main `race` and the `games`.

    `played` has the newest game first. Those with the most games come first.
    """
    return (
        played.group_by(who=pl.coalesce("account", "name"))
        .agg(pl.first("name"), pl.col("race").mode().min(), games=pl.len())
        .drop_nulls("who")
        .sort("games", "who", descending=True)
    )


def folder_accounts(played: pl.DataFrame) -> list[str]:
    """The accounts in whose own replay folder a game lay, the latest to play first."""
    is_own = pl.col("path").str.extract(_FOLDER_ACCOUNT) == pl.col("account")
    accounts = played.select(pl.col("account").filter(is_own)).to_series()
    return accounts.unique(maintain_order=True).to_list()


def find_owner(played: pl.DataFrame, *, all_accounts: bool = False) -> Person:
    """The account that the replay folder is named for, or else the one in most of the games.

    Of several folders' accounts it is the latest to play, unless `all_accounts` takes them as one.
    Raises UnclearOwnerError if there is no such account.
    """
    if accounts := folder_accounts(played):
        return Person(tuple(accounts if all_accounts else accounts[:1]))
    candidates = people(played).head(MOST_CANDIDATES)
    most, second, *_ = [*candidates["games"], 0, 0]
    if most < max(_OWNERS_LEAST_SHARE * played["game_id"].n_unique(), _OWNERS_LEAD * second, 1):
        raise UnclearOwnerError(candidates)
    return find_player(played, candidates["who"][0])


def _listed(candidates: pl.DataFrame) -> str:
    return "\n".join(
        f"  {who}  ({', '.join(filter(None, [name, race, counted(games, 'game')]))})"
        for who, name, race, games in candidates.rows()
    )


def _suggestion(players: pl.DataFrame, query: str) -> str:
    by_games = players["name"].drop_nulls().value_counts().sort("count", "name", descending=True)
    names = {name.lower(): name for name in by_games["name"]}
    close = difflib.get_close_matches(query.lower(), names, n=_MOST_SUGGESTIONS)
    close += [name for name in names if query.lower() in name and name not in close]
    if close:
        return f"Did you mean {' or '.join(names[name] for name in close[:_MOST_SUGGESTIONS])}?"
    if not names:
        return "These games name no players."
    busiest = people(players)["name"].drop_nulls().head(_MOST_SUGGESTIONS)
    return f"Those with the most games are {', '.join(busiest)}."
