"""A side's strategies as cards, by chapter and family, with how each chapter leads to the next."""

from pathlib import PureWindowsPath
from typing import Any

import polars as pl

from fogline.defaults import Chapter
from fogline.explain.book import STABLE_FROM, Book
from fogline.explain.builds.lines import build_order
from fogline.explain.cards import card_table, flow
from fogline.explain.plurals import counted
from fogline.explain.results import CHAPTER_LEVELS, LEVELS
from fogline.reporting.page import Block, Chart, Details, Partial, Table, Tabs, Text
from fogline.reporting.theme import NEUTRAL, colour, figure, plain
from fogline.rules.clock import clock, to_loop
from fogline.rules.pieces import label_of
from fogline.rules.races import side_words

_TITLES: dict[Chapter, str] = {"openings": "Openings", "starts": "Starts", "armies": "Armies"}
_REPLAYS_SHOWN = 3
_ATTACKS_FROM_SHARE = 0.4
_LEAST_FLOW_SHARE = 0.015


def blocks(
    book: Book, side: str, played: pl.DataFrame, fared: pl.DataFrame, *, unplayed: bool = False
) -> list[Block]:
    """`played` has this side's rows in the book's era, and `fared` is their `results`.

    With `unplayed`, the atlas's strategies that nobody played here get cards too.
    """
    cards = card_table(book, played, fared).filter(side=side)
    if not unplayed:
        cards = cards.filter(pl.col("players") > 0)
    panels = {
        title: _chapter_blocks(book, own, played, chapter)
        for chapter, title in _TITLES.items()
        if (own := cards.filter(method=chapter)).height
    }
    if played["start"].count() and played["strategy"].count():
        panels["What leads to what"] = _flow_blocks(book, side, played)
    return [Text(_lead(book, side, played)), Tabs(panels, "chapter")]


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


def _chapter_blocks(
    book: Book, cards: pl.DataFrame, played: pl.DataFrame, chapter: Chapter
) -> list[Block]:
    side = cards["side"][0]
    colours = family_colours(book, side, chapter)
    family_share = pl.col("share").sum().over("family")
    by_family = [-family_share, pl.col("family")] if chapter == "openings" else []
    cards = cards.with_columns(family_share=family_share).sort(*by_family, -pl.col("share"), "name")
    examples = _examples(played, LEVELS[CHAPTER_LEVELS[chapter]][0], book.horizon_seconds)
    groups = [
        {
            "family": own["family"][0] if chapter == "openings" else None,
            "share": own["family_share"][0],
            "cards": [
                _card(book, row, examples) | {"colour": colours.get(row["family"], NEUTRAL)}
                for row in own.iter_rows(named=True)
            ],
        }
        for own in (cards.partition_by("family") if chapter == "openings" else [cards])
    ]
    table = cards.select(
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
        Partial("cards.html", {"groups": groups}, ("cards.css",)),
    ]


def _card(book: Book, row: dict[str, Any], examples: dict[str, Any]) -> dict[str, Any]:
    key, described = row["key"], book.descriptions
    required = {
        each.question.step.piece
        for each in book.by_key[key].rule
        if each.answer and each.question.step
    }
    steps = book.typical_build(key).filter(pl.col("role") != "worker")
    sequels = described.sequels.filter(key=key)["next_key", "share"].rows()
    return row | {
        "tentative": row["stability"] is not None and row["stability"] < STABLE_FROM,
        "lines": [
            line | {"marked": line["piece"] in required}
            for line in build_order(steps).iter_rows(named=True)
        ],
        "units": [
            (label_of(piece), share)
            for piece, share in described.units.filter(key=key)["piece", "share"].rows()
        ],
        "attacks": [
            f"{words} at about {clock(row[f'{kind}_seconds'])} in {share:.0%} of games"
            for kind, words in (("harassment", "Harasses"), ("push", "Pushes"))
            if (share := row[f"{kind}_share"] or 0) >= _ATTACKS_FROM_SHARE
        ],
        "sequels": [(book.by_key[k].name, share) for k, share in sequels if k in book.by_key],
        "replays": examples.get(key, []),
    }


def _examples(played: pl.DataFrame, key: str, horizon_seconds: float) -> dict[str, Any]:
    """By key: games to watch. Whole games that strong players won come first."""
    merits = [
        pl.col("end_loop") > to_loop(horizon_seconds),
        pl.col("result") == "win",
        pl.col("rating"),
    ]
    best = (
        played.sort(*merits, "game_id", descending=True, nulls_last=True)
        .group_by(key)
        .head(_REPLAYS_SHOWN)
        .select(key, "game_id", "name", "against", "map", "path")
    )
    examples: dict[str, Any] = {}
    for game in best.iter_rows(named=True):
        # A Windows path splits at either slash. Folders stay out of a page that is passed on.
        file = PureWindowsPath(game["path"] or "").name
        examples.setdefault(game[key], []).append(game | {"file": file})
    return examples


def _flow_blocks(book: Book, side: str, played: pl.DataFrame) -> list[Block]:
    steps = flow(played.with_columns(strategy="family")).drop_nulls("next")
    steps = steps.filter(pl.col("players") >= _LEAST_FLOW_SHARE * played.height)
    following = {"starts": "openings", "openings": "armies"}
    links = [
        ((row["method"], row["strategy"]), (following[row["method"]], row["next"]), row["players"])
        for row in steps.iter_rows(named=True)
    ]
    nodes = list(dict.fromkeys(node for link in links for node in link[:2]))
    colours = family_colours(book, side)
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
