"""One player's habits, set against the field."""

import difflib
from dataclasses import dataclass

import polars as pl

from fogline.errors import UsageError
from fogline.explain.book import Book
from fogline.explain.cards import tell_table
from fogline.explain.metagame import shares
from fogline.explain.results import counter_matrix
from fogline.notebook import Shown

_RECENT_GAMES = 10


@dataclass(frozen=True)
class Dossier(Shown):
    name: str
    accounts: list[str]
    games: int
    openings: pl.DataFrame
    """By side: each opening's `count`, `share` (`low` to `high`), the `field`'s share, `wins`,
    `losses`, and its earliest `tell` with how often that is right (`tell_precision`)."""
    maps: pl.DataFrame
    """The same shares, by side and map."""
    answers: pl.DataFrame
    """What has done best against each of these openings in all games: `answer`, its `games`,
    `wins` and shrunk `rate` (`low` to `high`), and whether it is a `proven` counter."""
    recent: pl.DataFrame
    notes: list[str]


def find_player(players: pl.DataFrame, query: str, *, all_accounts: bool = False) -> pl.Expr:
    """A filter for the one account that `query` names: by its id, or by a name in any case."""
    query = query.strip()
    if (players["account"] == query).any():
        return pl.col("account").eq_missing(query)
    tagged = pl.format("<{}> {}", "clan", "name")
    named = players.filter(pl.col("name") == query)
    if named.is_empty():
        spellings = (text.str.to_lowercase() == query.lower() for text in (pl.col("name"), tagged))
        named = players.filter(pl.any_horizontal(spellings))
    if named.is_empty():
        raise UsageError(f"No player is called {query!r}. {_suggest(players, query)}")
    if all_accounts:
        of_theirs = pl.col("account").is_in(named["account"].drop_nulls().implode())
        return of_theirs.fill_null(pl.col("name").is_in(named["name"].implode())).fill_null(False)
    accounts = named.group_by("account").agg(
        pl.len(), pl.col("race").mode().min(), pl.col("name").first()
    )
    if accounts["account"].count() > 1:
        listed = accounts.drop_nulls("account").sort("len", "account", descending=True)
        choices = "\n".join(f"  {row[0]}  ({row[2]}, {row[1]} games)" for row in listed.rows())
        raise UsageError(
            f"Several accounts are called {query!r}. Give one of these ids, or "
            f"--all-accounts if they are one person:\n{choices}"
        )
    account, *_, name = accounts.sort("account", nulls_last=True).row(0)
    same_account = pl.col("account").eq_missing(account)
    return same_account if account else same_account & (pl.col("name") == name)


def _suggest(players: pl.DataFrame, query: str) -> str:
    by_games = players["name"].drop_nulls().value_counts().sort("count", "name", descending=True)
    names = {name.lower(): name for name in by_games["name"]}
    close = difflib.get_close_matches(query.lower(), names, n=5)
    close += [name for name in names if query.lower() in name and name not in close]
    if close:
        return f"Did you mean {' or '.join(names[name] for name in close[:5])}?"
    if not names:
        return "These games name no players."
    return f"Those with the most games are {', '.join(list(names.values())[:5])}."


def compile_dossier(played: pl.DataFrame, who: pl.Expr, book: Book, notes: list[str]) -> Dossier:
    """`played` is `StrategiesRun.played`, and `who` picks at least one of its rows."""
    own, field = (
        played.filter(who).sort("played_at", descending=True, nulls_last=True),
        played.filter(~who),
    )
    key = ["side", "opening"]
    tells = (
        own.select(*key, "key")
        .unique()
        .join(tell_table(book).remove("tell_of_family"), on="key")
        .select(*key, "tell_precision", tell="tell_words")
    )
    record = own.group_by(key).agg(
        wins=(pl.col("result") == "win").sum(), losses=(pl.col("result") == "loss").sum()
    )
    openings = (
        _against_field(own, field, [])
        .join(record, on=key, maintain_order="left")
        .join(tells, on=key, how="left", maintain_order="left")
    )
    recent = own.head(_RECENT_GAMES).select(
        "played_at", "side", "map", "against", "strategy", "opponent_strategy", "result", "path"
    )
    maps = _against_field(own, field, ["map"])
    return Dossier(
        own["name"][0],
        own["account"].drop_nulls().unique(maintain_order=True).to_list(),
        own.height,
        openings.drop("opening"),
        maps.drop("opening"),
        _answers(played, openings),
        recent,
        notes,
    )


def _against_field(own: pl.DataFrame, field: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    group = ["side", *by]
    theirs = shares(field, by).select(*group, "opening", field="share")
    has_field = field.select(group).unique().with_columns(none=0.0)
    return (
        shares(own, by)
        .join(theirs, on=[*group, "opening"], how="left")
        .join(has_field, on=group, how="left")
        .with_columns(pl.coalesce("field", "none"))
        .drop("none")
        .sort(*group, -pl.col("share"), "opening")
    )


def _answers(played: pl.DataFrame, openings: pl.DataFrame) -> pl.DataFrame:
    """Only what stands out from chance."""
    return (
        counter_matrix(played)
        .filter(verdict="countered")
        .join(openings.select("side", "strategy"), on=["side", "strategy"], how="semi")
        .select(
            "side",
            "strategy",
            "games",
            answer="opponent_strategy",
            wins=pl.col("games") - pl.col("wins"),
            rate=1 - pl.col("shrunk"),
            low=1 - pl.col("high"),
            high=1 - pl.col("low"),
            proven=True,
        )
    )
