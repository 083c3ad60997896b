"""The page that lists games."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from fogline.errors import UsageError
from fogline.explain.game_list import GameList, GameQuery
from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.filter_form import Field, filter_form
from fogline.reporting.page import Block, Choices, Page, Table, Text
from fogline.reporting.prose import Link, Prose
from fogline.rules.clock import LOOPS_PER_SECOND

GAMES_PER_PAGE = 50

_RESULT_WORDS = {"win": "Won", "loss": "Lost", "tie": "Tied"}
_SORTS = {
    "Match": "match",
    "Played": "date",
    "Player": "player",
    "Result": "result",
    "Opening": "strategy",
    "Opponent": "opponent",
    "Their opening": "against",
    "Map": "map",
    "Length": "length",
}
_DESCEND_FIRST = ("match", "date", "length", "result")
_SUGGESTED_FROM_ROWS, _MOST_NOTES = 4000, 5
_BUILD_HINT = "One step on each line, as in “14 0:18 Pylon”, or SALT"


def game_list_page(
    found: GameList | UsageError,
    query: GameQuery,
    played: pl.DataFrame,
    page: int = 1,
) -> Page:
    """`found` is the mistake in `query`, if it has one. The filters offer what is in `played`."""
    form = _form(query, played)
    if isinstance(found, UsageError):
        return Page("Games", "", [form, *(Text(line, True) for line in str(found).splitlines())])
    notes = [Text(note, warning=True) for note in found.notes[:_MOST_NOTES]]
    return Page("Games", _summary(found.games, query), [form, *notes, *_rows(found, query, page)])


def _summary(games: pl.DataFrame, query: GameQuery) -> Prose:
    words: list[Prose] = [counted(games.height, "game")]
    if query.account and games.height:
        words += [" of ", Link(games["name"][0] or query.account, addresses.player(query.account))]
    # A record means something only when the filters choose whose side each game is seen from.
    chooses = (
        query.account,
        query.player,
        query.opponent,
        query.strategy,
        query.against,
        query.tag,
    )
    if any(chooses) and not query.result and games["result"].count():
        wins, losses = ((games["result"] == result).sum() for result in ("win", "loss"))
        words.append(f": {wins:,} won and {losses:,} lost")
    return [*words, "."]


def _form(query: GameQuery, played: pl.DataFrame) -> Block:
    def options(rows: pl.DataFrame, *columns: str) -> dict[str, str]:
        counts = [rows[name].drop_nulls().rename("").value_counts(name="n") for name in columns]
        common = pl.concat(counts).sort("n", "", descending=[True, False])[""]
        return {name: name for name in common}

    def suggested(column: str) -> dict[str, str]:
        return options(played.select(column).head(_SUGGESTED_FROM_ROWS), column)

    def listed(choices: Mapping[str, str]) -> dict[str, str]:
        return {"": "Any", **dict(sorted(choices.items()))}

    chapters = ("strategy", "start", "army")
    theirs = [f"opponent_{chapter}" for chapter in chapters]
    own = played.select("side", "tags", *chapters, *theirs)
    own = own.filter(side=query.side) if query.side else own
    tags = own.select(pl.col("tags").explode(empty_as_null=False))
    fields = [
        Field("player", "Player", options=suggested("name"), hint="Any name"),
        Field("side", "Match-up", "select", listed(options(played, "side"))),
        Field("result", "Result", "select", {"": "Any", **_RESULT_WORDS}),
        Field("strategy", "Strategy", "select", listed(options(own, *chapters))),
        Field("against", "Opponent's strategy", "select", listed(options(own, *theirs))),
        Field("map", "Map", options=suggested("map"), hint="Any map"),
    ]
    folded = [
        Field("opponent", "Opponent", hint="Any name"),
        Field("tag", "Known build", "select", listed(options(tags, "tags"))),
        Field("since", "From", "date"),
        Field("until", "Until", "date"),
        Field("build", "Games like this build", "textarea", hint=_BUILD_HINT),
    ]
    return filter_form(addresses.games(), query.given(), fields, folded)


def _rows(found: GameList, query: GameQuery, page: int) -> Iterator[Block]:
    if found.games.is_empty():
        yield Text(["No game passes these filters. ", Link("Clear them", addresses.games()), "."])
        return
    last_page = -(-found.games.height // GAMES_PER_PAGE)
    page = min(max(page, 1), last_page)
    skipped = (page - 1) * GAMES_PER_PAGE
    games = found.games.slice(skipped, GAMES_PER_PAGE)
    key, descends = query.order

    def sort_address(own: str) -> str:
        descending = not descends if own == key else own in _DESCEND_FIRST
        return addresses.games(**query.given() | {"sort": f"-{own}" if descending else own})

    yield Table(
        f"Games {skipped + 1:,} to {skipped + games.height:,}",
        pl.DataFrame([_cells(row) for row in games.iter_rows(named=True)]),
        "A date opens the game's review. Under each opening are the start and the army.",
        formats={"Length": "clock", "Match": ".0%"},
        links={"Played": "game", "Player": "player", "Opponent": "opponent"},
        tones={"Result": "tone"},
        notes={
            "Played": "time",
            "Player": "race",
            "Opponent": "opponent_race",
            "Opening": "chapters",
            "Their opening": "opponent_chapters",
        },
        sort_addresses={column: sort_address(own) for column, own in _SORTS.items()},
        sorted_by=(next(column for column, own in _SORTS.items() if own == key), descends),
    )
    if last_page > 1:
        near = {1, last_page, *range(max(page - 2, 1), min(page + 2, last_page) + 1)}
        pages = {
            str(number): addresses.games(**query.given(), page=number) for number in sorted(near)
        }
        yield Choices(pages, str(page), "Page")


def _cells(row: Mapping[str, Any]) -> dict[str, object]:
    def joined(*parts: object) -> str:
        return " · ".join(str(part) for part in parts if part)

    def page_of(account: str | None) -> str:
        return addresses.player(account) if account else ""

    moment = row["played_at"] and row["played_at"].astimezone()
    return {
        **({"Match": row["match"]} if "match" in row else {}),
        "Played": f"{moment.day} {moment:%b %Y}" if moment else "Undated",
        "Player": row["name"] or "",
        "Result": _RESULT_WORDS.get(row["result"], ""),
        "Opening": row["strategy"] or "",
        "Opponent": row["against"] or "",
        "Their opening": row["opponent_strategy"] or "",
        "Map": row["map"] or "",
        "Length": row["end_loop"] and row["end_loop"] / LOOPS_PER_SECOND,
        "game": addresses.game(row["game_id"]),
        "time": f"{moment:%H:%M}" if moment else "",
        "player": page_of(row["account"]),
        "opponent": page_of(row["opponent_account"]),
        "tone": {"win": "good", "loss": "bad"}.get(row["result"], ""),
        "race": joined(row["race"], row["mmr"]),
        "opponent_race": joined(row["opponent_race"], row["opponent_mmr"]),
        "chapters": joined(row["start"], row["army"]),
        "opponent_chapters": joined(row["opponent_start"], row["opponent_army"]),
    }
