"""The report's sections: answers first, then the data, then the papers' methods."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

import polars as pl

from fogline.discovery.run import Run
from fogline.explain.book import Book
from fogline.explain.cards import pooled_evidence
from fogline.explain.results import results
from fogline.explain.strategies import StrategiesRun
from fogline.prediction.model import Model
from fogline.reporting import (
    build_map,
    counters,
    labels,
    metagame,
    prediction,
    quality,
    strategies,
    vision,
)
from fogline.reporting.page import Block, Reusable, Section, Tabs, Text
from fogline.rules.clock import clock
from fogline.tables import GameSet, has_rules

_RATED = ("expected", "rating", "prior_precision")


def outline(
    games: GameSet, skipped: pl.DataFrame, runs: Mapping[str, Run], model: Model | None, state: str
) -> list[Block]:
    """`state` is the workspace's, by which results that predate its games are flagged."""
    blocks: list[Block] = [Text(words, warning=True) for words in _warnings(games, runs, state)]
    if isinstance(found := runs.get("openings"), StrategiesRun):
        blocks += _strategy_sections(games, found, model)
    blocks += labels.sections(games, runs, model.labels if model else None, state)
    if len(watched := games.with_vision()):
        blocks.append(Section("Who saw what", vision.blocks(watched)))
    blocks.append(Section("The data", quality.blocks(games, skipped)))
    return blocks


def _warnings(games: GameSet, runs: Mapping[str, Run], state: str) -> Iterator[str]:
    if (games.games["source"] == "simulated").any():
        yield "These games are simulated. No figure here describes real play."
    if "openings" in runs and runs["openings"].state != state:
        yield "The games or their decoder changed after `fogline discover`. Run it again."
    if not runs:
        yield "No strategies yet. Run `fogline discover`, then `fogline report`."


def _strategy_sections(games: GameSet, run: StrategiesRun, model: Model | None) -> Iterator[Block]:
    played = run.played(games)
    sections: dict[str, dict[str, list[Block]]] = {}
    for era, book in run.books.items():
        panels = _era_panels(games, book, played.filter(era=era), model)
        for title, blocks in panels.items():
            sections.setdefault(title, {})[era] = blocks
    lead = (
        "A game has three chapters: the start, the opening and the army. The opening ends at "
        f"{clock(run.book.horizon_seconds)}. Build orders give supply and the time of the order."
    )
    for title, eras in sections.items():
        blocks = [Tabs(eras, "era")] if len(run.books) > 1 else eras[run.era]
        if title == "Openings":
            blocks = [Text(lead), *blocks, *(Text(note, quiet=True) for note in run.notes)]
        yield Section(title, blocks)


def _era_panels(
    games: GameSet, book: Book, played: pl.DataFrame, model: Model | None
) -> dict[str, list[Block]]:
    """By the title of the section."""
    fared = results(played, pooled_evidence(book))
    cards = strategies.Cards.of(book, played, fared)
    sides = {side: own for side in book.sides if (own := played.filter(side=side)).height}

    def tabs(panel: Callable[[str], list[Block]]) -> list[Block]:
        return [Tabs({side: panel(side) for side in sides}, "side")]

    def unrated(side: str) -> pl.DataFrame:
        """Every new game moves all ratings a little, so what does not show them is spared that."""
        return sides[side].drop(_RATED)

    @cache
    def builds_of(matchups: frozenset[str]) -> build_map.UnreadBuilds:
        """The two sides of a match-up share one reading."""
        own = played.filter(pl.col("matchup").is_in(matchups))
        return build_map.UnreadBuilds(games.only(own["game_id"]), book.horizon_seconds)

    def map_of_builds(side: str) -> list[Block]:
        builds = builds_of(frozenset(sides[side]["matchup"].unique()))
        colours = strategies.family_colours(book, side)
        return [Reusable(partial(build_map.blocks, side, unrated(side), builds, colours))]

    panels = {
        "Openings": tabs(lambda side: strategies.blocks(cards, side, sides[side])),
        "Counters": tabs(lambda side: counters.blocks(book, side, fared.filter(side=side))),
        "Map of builds": tabs(map_of_builds),
        "Trends": tabs(
            lambda side: [Reusable(partial(metagame.trend_blocks, side, unrated(side)))]
        ),
    }
    if has_rules(book.era):
        names = book.names().drop("family")
        # Only its scores and notes are shown, and its state changes with every game.
        scored = model and replace(model, networks={}, sides=[], labels=None, state=None)
        panels["How early you can tell"] = [
            Reusable(partial(prediction.blocks, scored, names, list(sides), book.era))
        ]
    return panels
