"""The page that lists games."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from fogline.errors import UsageError
from fogline.explain.game_list import GameList, GameQuery, local_time
from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.filter_form import Field, filter_form
from fogline.reporting.page import Block, Choices, Page, Partial, Text
from fogline.reporting.prose import Link, Prose
from fogline.rules.clock import LOOPS_PER_SECOND, clock
from fogline.tables import has_rules

GAMES_PER_PAGE = 50
RESULT_WORDS = {"win": "Won", "loss": "Lost", "tie": "Tied"}
RESULT_TONES = {"win": "good", "loss": "bad"}

_SORTS = {
    "Newest": "-date",
    "Oldest": "date",
    "Longest": "-length",
    "Shortest": "length",
    "Player": "player",
    "Map": "map",
    "Opening": "strategy",
    "Result": "-result",
}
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
        return Page(
            "Games", "", [form, *(Text(line, warning=True) for line in str(found).splitlines())]
        )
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
        Field("result", "Result", "select", {"": "Any", **RESULT_WORDS}),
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
    last_page = math.ceil(found.games.height / GAMES_PER_PAGE)
    page = min(max(page, 1), last_page)
    games = found.games.slice((page - 1) * GAMES_PER_PAGE, GAMES_PER_PAGE)
    key, descends = query.order
    sorts = {"Most alike": "-match", **_SORTS} if query.build else _SORTS
    labels = {sort: label for label, sort in sorts.items()}
    yield Choices(
        {label: addresses.games(**query.given() | {"sort": sort}) for label, sort in sorts.items()},
        labels.get(f"-{key}" if descends else key),
        "Sort",
    )
    entries = [_entry(row) for row in games.iter_rows(named=True)]
    yield Partial("game_list.html", {"games": entries}, ("game_list.css",))
    if last_page > 1:
        near = {1, last_page, *range(max(page - 2, 1), min(page + 2, last_page) + 1)}
        pages = {
            str(number): addresses.games(**query.given(), page=number) for number in sorted(near)
        }
        yield Choices(pages, str(page), "Page")


def _entry(row: Mapping[str, Any]) -> dict[str, object]:
    moment = row["played_at"] and local_time(row["played_at"])
    their_result = {"win": "loss", "loss": "win"}.get(row["result"], row["result"])
    return {
        **({"match": row["match"]} if "match" in row else {}),
        "address": addresses.game(row["game_id"]) if has_rules(row["source"]) else None,
        "day": f"{moment.day} {moment:%b %Y}" if moment else "Undated",
        "time": f"{moment:%H:%M}" if moment else "",
        "map": row["map"] or "",
        "length": clock(row["end_loop"] / LOOPS_PER_SECOND) if row["end_loop"] else "",
        "players": [
            _player(row, "", row["name"], row["result"]),
            _player(row, "opponent_", row["against"], their_result),
        ],
    }


def _player(
    row: Mapping[str, Any], prefix: str, name: str | None, result: str
) -> dict[str, object]:
    account, race, mmr, start, opening, army = (
        row[prefix + column] for column in ("account", "race", "mmr", "start", "strategy", "army")
    )
    who = account or name
    return {
        "result": RESULT_WORDS.get(result, ""),
        "tone": RESULT_TONES.get(result, "quiet"),
        "name": Link(name or "Unnamed", who and addresses.player(who)),
        "race": " ".join(str(part) for part in (race, mmr) if part),
        "opening": opening or start or "",
        "army": f"then {army}" if army else "",
    }
