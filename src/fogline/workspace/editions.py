"""Tables of other games that repeat each other, whatever their names and addresses.

A table with the very content of an earlier one is a copy, and adds nothing. A table that has at
least half of its builds in the same rows as an earlier one, or the other way round, is a later
edition of it: its games replace those with the same key.
"""

from dataclasses import dataclass

import polars as pl

from fogline.workspace.twins import ALIASES, COPY, ReadPieces

_SHARE_OF_AN_EDITION = 0.5


@dataclass(frozen=True)
class Editions:
    standing: pl.DataFrame
    """The COPY columns of the rows that are neither copied nor replaced."""
    aliases: pl.DataFrame
    originals: pl.DataFrame
    """For each table, by `batch`, the `original` batch: its own, unless it is a copy."""


def compare_tables(copies: pl.DataFrame, players: pl.DataFrame, read: ReadPieces) -> Editions:
    """`copies` are the tables' rows of `games`, with their `batch` and `edition`."""
    if copies["batch"].n_unique() < 2:
        originals = copies.select(pl.col("batch").unique()).with_columns(original="batch")
        return Editions(copies.select(COPY), ALIASES.to_frame(), originals)
    games = _with_hashes(copies, players, read).sort("edition", "batch")
    originals = (
        games.group_by("batch", maintain_order=True)
        .agg(pl.col("content").bitwise_xor())
        .select("batch", original=pl.col("batch").first().over("content"))
    )
    copied = originals.filter(pl.col("batch") != pl.col("original")).rename({"original": "counts"})
    revised = _revisions(games.join(copied, on="batch", how="anti", maintain_order="left"))
    successors = games.select("table_key", counts="batch", counted_as="game_id", since="edition")
    replaced = games.join(pl.concat([copied, revised]), on="batch").join(
        successors, on=["counts", "table_key"]
    )
    standing = games.join(replaced, on=COPY, how="anti").select(COPY)
    aliases = (
        replaced.join(standing, on="game_id", how="anti")
        .filter(pl.col("game_id") != pl.col("counted_as"))
        .sort("since")
        .unique("game_id", keep="last")
    )
    return Editions(standing, aliases.select(ALIASES.names()), originals)


def _with_hashes(copies: pl.DataFrame, players: pl.DataFrame, read: ReadPieces) -> pl.DataFrame:
    """`build` stands for who made what in which row, and `content` for all that the row says."""
    steps = pl.struct("player", pl.col("piece").str.to_lowercase(), "start_loop").hash()
    builds = read(copies).group_by(COPY).agg(steps=steps.sum()).collect(engine="streaming")
    # A table that has no groups of its own is one group, named after its file.
    group = pl.when(pl.col("group").drop_nulls().n_unique().over("batch") > 1).then("group")
    people = (
        players.join(copies, on=COPY, how="semi")
        .with_columns(group)
        .group_by(COPY)
        .agg(
            names=pl.struct("player", "name").hash().sum(),
            facts=pl.struct(pl.exclude(COPY)).hash().sum(),
        )
    )
    return (
        copies.join(builds, on=COPY, how="left")
        .join(people, on=COPY)
        .select(
            *COPY,
            "edition",
            "table_key",
            build=pl.struct("table_key", "names", "steps").hash(),
            content=pl.struct("table_key", "steps", "facts", "map", "played_at", "end_loop").hash(),
        )
    )


def _revisions(games: pl.DataFrame) -> pl.DataFrame:
    """Each `batch` with the one that `counts` in its place. `games` are in order of edition."""
    sized = games.with_columns(size=pl.len().over("batch"))
    return (
        sized.with_columns(
            counts=pl.col("batch").shift(-1).over("build"),
            smaller=pl.min_horizontal("size", pl.col("size").shift(-1).over("build")),
        )
        .filter(pl.col("counts") != pl.col("batch"))
        .group_by("batch", "counts", "smaller")
        .len("shared")
        .filter(pl.col("shared") >= _SHARE_OF_AN_EDITION * pl.col("smaller"))
        .select("batch", "counts")
    )
