"""What a player chooses to play, beside what everyone else does.

`own` and `others` are rows of `Run.played` of one era, with the newest game first.
"""

from functools import cache

import polars as pl

from fogline.defaults import Chapter
from fogline.explain.book import Book, shipped_atlas
from fogline.explain.cards import NAME_COLUMNS
from fogline.explain.dossier.chance import fisher_tail, stands_out
from fogline.explain.metagame import wilson
from fogline.explain.results import CHAPTER_LEVELS, LEVELS

HALF_LIFE_GAMES = 20
"""A game weighs half as much as one that is this many games later on the same side."""

FEWEST_IN_FIELD = 20

CHEESES = (
    *("Cannon rush", "Proxy Gateways", "Proxy Robo", "Proxy Stargate", "One-base four-Gate"),
    *("Proxy Barracks", "Proxy Factory", "Proxy Starport"),
    *("12 pool", "Proxy Hatchery", "Roach rush"),
)
"""The known builds that give up the economy for a surprise."""

IS_CHEESE = pl.col("tags").list.eval(pl.element().is_in(CHEESES)).list.any().fill_null(False)
WINS_AND_LOSSES = {
    "wins": (pl.col("result") == "win").sum(),
    "losses": (pl.col("result") == "loss").sum(),
}

_FEWEST_ON_A_MAP = 3


def chapter_shares(
    own: pl.DataFrame, others: pl.DataFrame, book: Book, chapter: Chapter
) -> pl.DataFrame:
    """As `Profile.openings` describes it, with the likeliest strategy of each side first."""
    key, name = LEVELS[CHAPTER_LEVELS[chapter]][0], NAME_COLUMNS[chapter]
    family = pl.col("family") if chapter == "openings" else pl.lit(None, pl.String)
    columns = {"key": pl.col(key), "strategy": pl.col(name), "family": family}
    # Most games end before there is an army, so armies are counted among those that have one.
    needed = "key" if chapter == "armies" else "side"
    age = pl.int_range(pl.len()).over("side") * pl.col("played_at").is_not_null().any()
    rows = own.select("era", "side", "result", **columns, weight=0.5 ** (age / HALF_LIFE_GAMES))
    rows = rows.drop_nulls(needed)
    weight = pl.col("weight")
    totals = rows.group_by("side").agg(
        total=pl.len(), all_weight=weight.sum(), worth=weight.sum() ** 2 / (weight**2).sum()
    )
    recent = wilson(pl.col("recent_share") * pl.col("worth"), pl.col("worth"))
    shares = (
        rows.group_by("era", "side", *columns)
        .agg(weight.sum(), count=pl.len(), **WINS_AND_LOSSES)
        .join(totals, on="side")
        .with_columns(**_share(), recent_share=weight / pl.col("all_weight"))
        .with_columns(recent_low=recent["low"], recent_high=recent["high"])
        .drop("weight", "all_weight", "worth")
    )
    field = others.select("side", key=columns["key"]).drop_nulls(needed)
    shares = _with_field(shares, field, ["side"], "key")
    return _with_atlas_field(shares, book, chapter).sort(
        "side", -pl.col("recent_share"), "strategy", nulls_last=True
    )


def openings_by_map(own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.maps` describes it."""
    group = ["side", "map"]
    shares = (
        own.group_by("era", *group, "key", "strategy")
        .len("count")
        .with_columns(total=pl.col("count").sum().over(group))
        .with_columns(**_share())
    )
    shares = _with_field(shares, others.select(*group, "key"), group, "key").drop("field_games")
    shares = shares.sort(*group, -pl.col("share"), "strategy", nulls_last=True)
    on_side = {
        "hits": pl.col("count").sum().over("side", "key"),
        "games": pl.col("count").sum().over("side"),
    }
    is_favoured = _is_favoured(shares.select("count", "total", **on_side))
    return shares.with_columns(favoured=is_favoured & pl.col("key").is_not_null())


def map_records(own: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.map_records` describes it."""
    records = (
        own.drop_nulls("map")
        .group_by("map")
        .agg(games=pl.len(), **WINS_AND_LOSSES, cheeses=IS_CHEESE.sum())
        .sort(-pl.col("games").cast(pl.Int64), "map")
    )
    counts = records.select(
        count="cheeses", total="games", hits=pl.sum("cheeses"), games=pl.sum("games")
    )
    return records.with_columns(cheese_favoured=_is_favoured(counts))


def known_build_shares(own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.known_builds` describes it."""

    def counted_by_tag(rows: pl.DataFrame) -> pl.DataFrame:
        tagged = rows.select("side", "result", tag="tags").drop_nulls("tag").explode("tag")
        return tagged.group_by("side", "tag").agg(count=pl.len(), **WINS_AND_LOSSES)

    field = counted_by_tag(others).select("side", "tag", field="count")
    return (
        counted_by_tag(own)
        .join(own.group_by("side").len("total"), on="side")
        .join(field, on=["side", "tag"], how="left")
        .join(others.group_by("side").len("field_games"), on="side", how="left")
        .with_columns(**_share(), field=_field_share(), is_cheese=pl.col("tag").is_in(CHEESES))
        .drop("field_games")
        .sort("side", -pl.col("share"), "tag")
    )


def cheese_shares(own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.cheese` describes it."""
    field = others.group_by("side").agg(field=IS_CHEESE.sum(), field_games=pl.len())
    wins = (IS_CHEESE & (pl.col("result") == "win")).sum()
    return (
        own.group_by("side")
        .agg(count=IS_CHEESE.sum(), total=pl.len(), wins=wins)
        .join(field, on="side", how="left")
        .with_columns(**_share(), field=_field_share())
        .drop("field_games")
        .sort("side")
    )


def _share() -> dict[str, pl.Expr]:
    count, total = pl.col("count"), pl.col("total")
    return {"share": count / total, **wilson(count, total)}


def _field_share() -> pl.Expr:
    games = pl.col("field_games")
    return pl.when(games >= FEWEST_IN_FIELD).then(pl.col("field").fill_null(0) / games)


def _with_field(
    shares: pl.DataFrame, field: pl.DataFrame, group: list[str], what: str
) -> pl.DataFrame:
    """With the others' share as `field`, out of `field_games`. It is null if there are none."""
    counts = field.group_by(*group, what).len("field")
    totals = counts.group_by(group).agg(field_games=pl.sum("field"))
    return (
        shares.join(counts, on=[*group, what], how="left", nulls_equal=True)
        .join(totals, on=group, how="left", nulls_equal=True)
        .with_columns(field=pl.col("field").fill_null(0) / pl.col("field_games"))
    )


def _with_atlas_field(shares: pl.DataFrame, book: Book, chapter: Chapter) -> pl.DataFrame:
    """A folder of one player's games has nobody else on most sides, so the atlas stands in."""
    shared = [
        own.side
        for own in book.vocabularies
        if own.chapter == chapter and any(each.from_atlas for each in own.strategies)
    ]
    is_thin = pl.col("field_games").fill_null(0) < FEWEST_IN_FIELD
    return (
        shares.join(_atlas_shares(), on="key", how="left")
        .with_columns(field_is_atlas=is_thin & pl.col("side").is_in(shared))
        .with_columns(field=pl.when("field_is_atlas").then("usual").otherwise("field"))
        .drop("usual", "field_games")
    )


@cache
def _atlas_shares() -> pl.DataFrame:
    """`key`, and its `usual` share of its side's players in its chapter."""
    atlas = shipped_atlas().book
    rows = [(each.key, each.side, each.chapter) for each in atlas.by_key.values()]
    players = pl.col("players")
    return (
        pl.DataFrame(rows, ["key", "side", "method"], orient="row")
        .join(atlas.descriptions.facts, on="key")
        .select("key", usual=players / players.sum().over("side", "method"))
    )


def _is_favoured(counts: pl.DataFrame) -> pl.Series:
    """Whether `count` of `total` on a map is beyond chance, given `hits` of `games` on all maps."""
    count, total, hits, games = counts.select("count", "total", "hits", "games")
    is_tested = total >= _FEWEST_ON_A_MAP
    tails = fisher_tail(count, total, hits - count, games - total)
    return is_tested & pl.Series(stands_out(tails, int(is_tested.sum())))
