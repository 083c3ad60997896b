"""A side's strategies as tables: how often each is played, how it fares and what follows."""

from itertools import pairwise

import polars as pl

from fogline.defaults import CHAPTERS, Chapter
from fogline.explain.book import Book, shipped_atlas
from fogline.explain.metagame import wilson
from fogline.explain.names.words import lowered
from fogline.explain.results import CHAPTER_LEVELS, LEVELS, results
from fogline.rules.clock import clock

NAME_COLUMNS: dict[Chapter, str] = {"starts": "start", "openings": "strategy", "armies": "army"}
"""Where `Run.played` has each chapter's name."""


def pooled_evidence(book: Book) -> pl.DataFrame | None:
    """The atlas's evidence on results, if the book has its strategies and its era."""
    atlas = shipped_atlas()
    is_shared = book.era == atlas.book.era and any(s.from_atlas for s in book.by_key.values())
    return atlas.results if is_shared else None


def card_table(book: Book, played: pl.DataFrame, fared: pl.DataFrame | None = None) -> pl.DataFrame:
    """`Book.table` with each strategy's figures in `played`, which is of the book's era.

    Those are its `players` out of `total`, their `share` from `share_low` to `share_high`, the
    columns of its `results`, its `Descriptions.facts`, and its tell's as `tell_*`. `fared` is
    `results` of the same games, if that is at hand.
    """
    fared = results(played, pooled_evidence(book)) if fared is None else fared
    counts, outcomes = [], []
    for chapter, level in CHAPTER_LEVELS.items():
        key = pl.col(LEVELS[level][0]).alias("key")
        # Most games end before there is an army, so armies are counted among those that have one.
        rows = played.select("side", key).drop_nulls("key" if chapter == "armies" else "side")
        rows = rows.group_by("side", "key").len("players")
        counts.append(rows.select("key", "players", total=pl.col("players").sum().over("side")))
        figures = ("games", "wins", "expected", "shrunk", "low", "high", "verdict")
        outcomes.append(fared.filter(level=level).select(*figures, key="own"))
    interval = wilson(pl.col("players"), pl.col("total"))
    facts = book.descriptions.facts.drop("members").rename(
        {"players": "described_from", "from_atlas": "described_by_atlas"}
    )
    return (
        book.table()
        .join(pl.concat(counts), on="key", how="left", maintain_order="left")
        .with_columns(pl.col("players").fill_null(0), pl.col("total").max().over("side", "method"))
        .with_columns(
            share=(pl.col("players") / pl.col("total")).fill_null(0),
            share_low=interval["low"],
            share_high=interval["high"],
        )
        .join(pl.concat(outcomes), on="key", how="left", maintain_order="left")
        .join(facts, on="key", how="left", maintain_order="left")
        .join(tell_table(book), on="key", how="left", maintain_order="left")
    )


def tell_table(book: Book) -> pl.DataFrame:
    """`key`, and `tell_words`, `_seconds`, `_precision`, `_recall` and `_of_family`."""
    tells = book.descriptions.tells
    words = [f"{sign} by {clock(seconds)}" for sign, seconds in tells["sign", "seconds"].rows()]
    tells = tells.drop("sign").with_columns(words=pl.Series(words, dtype=pl.String))
    return tells.select("key", pl.exclude("key").name.prefix("tell_"))


def flow(played: pl.DataFrame) -> pl.DataFrame:
    """How often each start leads to each opening, and each opening to each army.

    The columns are `era`, `side`, `method` and `strategy`, the `next` strategy (null where the
    game ended or fit none), `players`, and their `share` of the strategy's players.
    """
    group = ["era", "side", "method", "strategy"]
    steps = pl.concat(
        played.select(
            "era",
            "side",
            method=pl.lit(chapter),
            strategy=NAME_COLUMNS[chapter],
            next=NAME_COLUMNS[following],
        )
        for chapter, following in pairwise(CHAPTERS)
    )
    return (
        steps.drop_nulls("strategy")
        .group_by(*group, "next")
        .len("players")
        .with_columns(share=pl.col("players") / pl.col("players").sum().over(group))
        .sort(*group, -pl.col("share"), "next")
    )


def story(start: str | None, opening: str | None, army: str | None) -> str:
    """Such as `Hatch first, into two-base Mutalisks, into ling-bane`."""
    first, *later = list(dict.fromkeys(filter(None, (start, opening, army)))) or ["Unclassified"]
    return ", into ".join([first, *map(lowered, later)])
