"""The Strategies page: one side's cards, and how they fare against the opponent's."""

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.snapshot import Snapshot
from fogline.reporting import addresses, counters, metagame, strategies
from fogline.reporting.page import Block, Choices, Page, Partial, Section
from fogline.reporting.prose import Link, Prose
from fogline.reporting.theme import NEUTRAL
from fogline.rules.races import side_words


def side_page(snapshot: Snapshot, side: str | None = None, era: str | None = None) -> Page:
    """By default, the usual side and its latest era. Raises UsageError for unknown ones."""
    run, played = snapshot.run, snapshot.played
    eras = played["era"].unique(maintain_order=True).to_list()
    books = {own: book for own in eras if (book := run.book_for(own)).sides}
    sides = sorted({own for book in books.values() for own in book.sides})
    if not sides:
        raise NotEnoughDataError("These games have no strategies yet. Run `fogline discover`.")
    side = _chosen(side or _usual_side(played, sides), sides, "side")
    eras = [own for own, book in books.items() if side in book.sides]
    played_in = played.filter(side=side)["era"].unique(maintain_order=True)
    offered = [own for own in played_in if own in eras] or eras[:1]
    era = _chosen(era or offered[0], eras, "era")

    book, fared = books[era], snapshot.results(era)
    own = played.filter(side=side, era=era)
    kept_era = era if era != offered[0] else None
    blocks: list[Block] = [
        Choices({name: addresses.strategies(name, era=kept_era) for name in book.sides}, side)
    ]
    if len(eras := list(dict.fromkeys([*offered, era]))) > 1:
        choices = {name: addresses.strategies(side, era=name) for name in eras}
        blocks.append(Choices(choices, era, "Era"))
    if own["strategy"].count():
        blocks.append(_index(side, own, strategies.family_colours(book, side)))
    cards = strategies.Cards.of(book, own, fared)
    blocks.append(Section("Strategies", strategies.blocks(cards, side, own, unplayed=True)))
    if own.height:
        blocks.append(Section("Counters", counters.blocks(book, side, fared.filter(side=side))))
        blocks.append(Section("Trends", metagame.trend_blocks(side, own)))
    subtitle: Prose = [
        "What is played, when it hits and how to tell. See ",
        Link("the games", addresses.games(side=side)),
        ", or ",
        Link("what has changed", addresses.metagame(side=side)),
        ".",
    ]
    return Page(side_words(side), subtitle, blocks)


def _index(side: str, played: pl.DataFrame, colours: dict[str, str]) -> Partial:
    """Every opening that was played, by family, each a link to its card."""
    openings = (
        played.group_by("family", "strategy")
        .agg(share=pl.len() / played.height)
        .drop_nulls()
        .sort(-pl.col("share").sum().over("family"), "family", -pl.col("share"), "strategy")
    )
    families = [
        {
            "name": family,
            "share": own["share"].sum(),
            "colour": colours.get(str(family), NEUTRAL),
            "openings": own.to_dicts(),
        }
        for (family,), own in openings.group_by("family", maintain_order=True)
    ]
    return Partial("side_index.html", {"side": side, "families": families}, ("side_index.css",))


def _usual_side(played: pl.DataFrame, sides: list[str]) -> str:
    """The side that one account has played most often, which is as a rule the owner's."""
    counts = played.group_by("side", "account").len().filter(pl.col("side").is_in(sides))
    commonest = counts.sort(pl.col("account").is_null(), -pl.col("len").cast(pl.Int64), "side")
    return str(commonest["side"].first() or sides[0])


def _chosen(wanted: str, choices: list[str], kind: str) -> str:
    for choice in choices:
        if choice.lower() == wanted.lower():
            return choice
    raise UsageError(f"There is no {kind} {wanted!r}. Choose from {', '.join(choices)}.")
