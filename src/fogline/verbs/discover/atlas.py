"""Finding the atlas's strategies, which is a discovery from nothing with some figures kept."""

from dataclasses import replace

import polars as pl

from fogline.discovery.run import Settings
from fogline.explain.book import Atlas
from fogline.explain.known_builds import known_builds
from fogline.explain.ratings import rate
from fogline.explain.results import evidence
from fogline.explain.strategies import StrategiesRun
from fogline.features.selection import Selection
from fogline.progress import Progress, silent
from fogline.rules.eras import MAIN_ERA
from fogline.tables import GameSet
from fogline.verbs.discover.chapters import Discovery
from fogline.verbs.discover.vocabularies import usage_of

_FEWEST_GAMES = 3  # Fewer would be one game's figures.


def find_atlas(games: GameSet, progress: Progress = silent) -> Atlas:
    """`games` must all be of the main era."""
    discovery = Discovery(Settings(use_atlas=False), known_builds(), progress=progress)
    found = discovery.of_era(Selection(games, MAIN_ERA, []))
    usage = [
        usage_of(material, vocabulary)
        for material in found.materials
        if (vocabulary := found.book.vocabulary(material.side, material.chapter))
    ]
    run = replace(
        StrategiesRun.empty(),
        books={MAIN_ERA: found.book},
        placed=found.placed.with_columns(era=pl.lit(MAIN_ERA)),
        ratings=rate(games.sides()),
    )
    vocabularies = [
        replace(own, strategies=[replace(each, from_atlas=True) for each in own.strategies])
        for own in found.book.vocabularies
    ]
    facts = found.book.descriptions.facts.with_columns(
        from_atlas=True, members=pl.lit(0, pl.UInt64)
    )
    descriptions = replace(found.book.descriptions, facts=facts)
    return Atlas(
        replace(found.book, vocabularies=vocabularies, descriptions=descriptions),
        pl.concat(usage),
        evidence(run.played(games)).filter(pl.col("games") >= _FEWEST_GAMES),
    )
