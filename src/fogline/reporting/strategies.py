"""A side's strategies as cards, by chapter and family, with how each chapter leads to the next."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath
from typing import Any, Self

import polars as pl

from fogline.defaults import Chapter
from fogline.explain.book import STABLE_FROM, Book
from fogline.explain.builds.lines import fold_steps
from fogline.explain.cards import card_table, flow
from fogline.explain.plurals import counted
from fogline.explain.results import CHAPTER_LEVELS, LEVELS
from fogline.reporting.page import Block, Chart, Details, Partial, Reusable, Table, Tabs, Text
from fogline.reporting.theme import NEUTRAL, colour, figure, plain
from fogline.rules.clock import clock, to_loop
from fogline.rules.pieces import label_of
from fogline.rules.races import side_words

_TITLES: dict[Chapter, str] = {"openings": "Openings", "starts": "Starts", "armies": "Armies"}
_REPLAYS_SHOWN = 3
_ATTACKS_FROM_SHARE = 0.4
_LEAST_FLOW_SHARE = 0.015
_FLOW_COLUMNS = ["era", "side", "start", "strategy", "family", "army"]

_RowsByKey = dict[str, list[Any]]


@dataclass(frozen=True)
class Cards:
    """What the cards of a book show. It is worked out at once, and then looked up by key."""

    book: Book
    table: pl.DataFrame
    """As `card_table` gives it."""
    steps: _RowsByKey
    units: _RowsByKey
    sequels: _RowsByKey
    examples: _RowsByKey

    @classmethod
    def of(cls, book: Book, played: pl.DataFrame, fared: pl.DataFrame) -> Self:
        """For the sides in `played`, which is of the book's era. `fared` is its `results`."""
        described = book.descriptions
        steps = described.steps.remove(role="worker")
        return cls(
            book,
            card_table(book, played, fared),
            steps["key", "piece", "role", "seconds", "supply", "proxy"].rows_by_key(
                "key", named=True
            ),
            described.units["key", "piece", "share"].rows_by_key("key"),
            described.sequels["key", "next_key", "share"].rows_by_key("key"),
            _examples(played, book.horizon_seconds),
        )


def blocks(cards: Cards, side: str, played: pl.DataFrame, *, unplayed: bool = False) -> list[Block]:
    """`played` has this side's rows in the book's era.

    With `unplayed`, the atlas's strategies that nobody played here get cards too.
    """
    rows = cards.table.filter(side=side)
    if not unplayed:
        rows = rows.filter(pl.col("players") > 0)
    panels = {
        title: _chapter_blocks(cards, own, chapter)
        for chapter, title in _TITLES.items()
        if (own := rows.filter(method=chapter)).height
    }
    if played["start"].count() and played["strategy"].count():
        colours = family_colours(cards.book, side)
        flows = Reusable(partial(_flow_blocks, side, played[_FLOW_COLUMNS], colours))
        panels["What leads to what"] = [flows]
    return [Text(_lead(cards.book, side, played)), Tabs(panels, "chapter")]


def family_colours(book: Book, side: str, chapter: Chapter = "openings") -> dict[str, str]:
    vocabulary = book.vocabulary(side, chapter)
    strategies = vocabulary.strategies if vocabulary else []
    families = dict.fromkeys(each.family for each in strategies if not each.is_new)
    return {family: colour(place) for place, family in enumerate(families)}


def _lead(book: Book, side: str, played: pl.DataFrame) -> str:
    lead = f"{side_words(side)}, {counted(played.height, 'build')}."
    if new := [each.name for each in book.by_key.values() if each.is_new and each.side == side]:
        lead += f" New in these games: {'; '.join(new)}."
    if unclassified := played["strategy"].null_count():
        lead += f" {counted(unclassified, 'build')} fit no opening, or ended too soon to show one."
    return lead


def _chapter_blocks(cards: Cards, rows: pl.DataFrame, chapter: Chapter) -> list[Block]:
    """`rows` are those of `cards.table` for one side and chapter."""
    side, has_families = rows["side"][0], chapter == "openings"
    colours = family_colours(cards.book, side, chapter)
    family_share = pl.col("share").sum().over("family")
    by_family = [-family_share, pl.col("family")] if has_families else []
    rows = rows.with_columns(family_share=family_share).sort(*by_family, -pl.col("share"), "name")
    groups: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    for row in rows.iter_rows(named=True):
        card = _card(cards, row) | {"colour": colours.get(row["family"], NEUTRAL)}
        groups[row["family"] if has_families else None].append(card)
    table = rows.select(
        Strategy="name",
        Family="family",
        Builds="players",
        Share="share",
        Wins="wins",
        Losses=pl.col("games") - pl.col("wins"),
        **{"Wins expected": "expected"},
        Stability="stability",
    )
    caption = (
        "Expected wins come from the two players' ratings. Stability is a strategy's overlap with "
        f"its match when a fifth of the games is left out: 1 is perfect, and under {STABLE_FROM} "
        "is tentative."
    )
    formats = {"Share": ".0%", "Wins expected": ".1f", "Stability": ".2f"}
    return [
        Details("All in one table", [Table(f"{side} {chapter}", table, caption, formats)]),
        Partial("cards.html", {"families": groups}, ("cards.css",)),
    ]


def _card(cards: Cards, row: dict[str, Any]) -> dict[str, Any]:
    book, key = cards.book, row["key"]
    required = {
        each.question.step.piece
        for each in book.by_key[key].rule
        if each.answer and each.question.step
    }
    lines, sequels = fold_steps(cards.steps.get(key, [])), cards.sequels.get(key, [])
    return row | {
        "tentative": row["stability"] is not None and row["stability"] < STABLE_FROM,
        "lines": [line | {"marked": line["piece"] in required} for line in lines],
        "units": [(label_of(piece), share) for piece, share in cards.units.get(key, [])],
        "attacks": [
            f"{words} at about {clock(row[f'{kind}_seconds'])} in {share:.0%} of games"
            for kind, words in (("harassment", "Harasses"), ("push", "Pushes"))
            if (share := row[f"{kind}_share"] or 0) >= _ATTACKS_FROM_SHARE
        ],
        "sequels": [(book.by_key[k].name, share) for k, share in sequels if k in book.by_key],
        "replays": cards.examples.get(key, []),
    }


def _examples(played: pl.DataFrame, horizon_seconds: float) -> _RowsByKey:
    """Games to watch. Whole games that strong players won come first."""
    merits = [
        pl.col("end_loop") > to_loop(horizon_seconds),
        pl.col("result") == "win",
        pl.col("rating"),
    ]
    keys = [LEVELS[level][0] for level in CHAPTER_LEVELS.values()]
    best = (
        played.lazy()
        .sort(*merits, "game_id", "player", descending=True, nulls_last=True)
        .select("game_id", "name", "against", "map", "path", strategy_key=pl.concat_list(keys))
        .explode("strategy_key", empty_as_null=False)
        .filter(pl.int_range(pl.len()).over("strategy_key") < _REPLAYS_SHOWN)
        .collect()
    )
    examples: _RowsByKey = defaultdict(list)
    for game in best.iter_rows(named=True):
        # A Windows path splits at either slash. Folders stay out of a page that is passed on.
        file = PureWindowsPath(game["path"] or "").name
        examples[game["strategy_key"]].append(game | {"file": file})
    return examples


def _flow_blocks(side: str, played: pl.DataFrame, colours: dict[str, str]) -> list[Block]:
    steps = flow(played.with_columns(strategy="family")).drop_nulls("next")
    steps = steps.filter(pl.col("players") >= _LEAST_FLOW_SHARE * played.height)
    following = {"starts": "openings", "openings": "armies"}
    links = [
        ((row["method"], row["strategy"]), (following[row["method"]], row["next"]), row["players"])
        for row in steps.iter_rows(named=True)
    ]
    nodes = list(dict.fromkeys(node for link in links for node in link[:2]))
    sankey = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "node": {
            "label": [plain(name) for _, name in nodes],
            "color": [
                colours[name] if chapter == "openings" else NEUTRAL for chapter, name in nodes
            ],
            "line": {"width": 0},
            "pad": 14,
            "align": "left",
        },
        "link": {
            "source": [nodes.index(source) for source, _, _ in links],
            "target": [nodes.index(target) for _, target, _ in links],
            "value": [players for _, _, players in links],
            "color": "rgba(128,136,148,0.22)",
        },
    }
    chart = Chart(
        f"{side}: from the start, through the opening's family, to the army",
        figure([sankey], height=520, meta={"min_width": 720}),
        "A band is as wide as its number of builds. The thinnest are left out.",
    )
    table = flow(played).select(
        Chapter=pl.col("method").replace({"starts": "Start", "openings": "Opening"}),
        Strategy="strategy",
        **{"Leads to": pl.col("next").fill_null("Nothing: the game ended, or it fit none")},
        Builds="players",
        Share="share",
    )
    every_step = Table(f"{side}: how often each leads to each", table, formats={"Share": ".0%"})
    return [chart, Details("Every strategy and what it leads to", [every_step])]
