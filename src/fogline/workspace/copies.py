"""One game counts once, however often it was saved, resumed or read."""

from collections.abc import Mapping, Sequence

import polars as pl

from fogline.errors import PASSING_REASONS
from fogline.tables import GAME_TABLES, WITH_VISION

Tables = Mapping[str, pl.DataFrame]


def best_copies(copies: pl.DataFrame, players: pl.DataFrame, *, by: str) -> pl.DataFrame:
    """The row of `copies` that counts for each game. Column `by` orders the readings in time.

    A resumed game was saved after the one that it continues, whose result may be the opposite.
    """
    repeated = copies["game_id"].is_duplicated()
    if not repeated.any():
        return copies
    decided = players.group_by("game_id", by).agg(decided=pl.col("result").is_not_null().any())
    merits = [
        *map(pl.col, ("decided", "played_at", "end_loop")),
        pl.col("vision").is_in(WITH_VISION),
    ]
    best = (
        copies.filter(repeated)
        .sort(by)
        .unique(["game_id", "path", "played_at"], keep="last")
        .join(decided, on=["game_id", by])
        .sort(*merits, "path", descending=[True] * len(merits) + [False], nulls_last=True)
        .unique("game_id", keep="first")
    )
    return pl.concat([copies.filter(~repeated), best.drop("decided")])


def one_per_game(parts: Sequence[Tables]) -> list[Tables]:
    """Leave each game in only one of `parts`, none of which holds a game twice."""
    having = [(number, part) for number, part in enumerate(parts) if "games" in part]
    if not having:
        return list(parts)
    copies, players = (
        pl.concat(
            (part[table].with_columns(part=number) for number, part in having),
            how="diagonal_relaxed",
        )
        for table in ("games", "players")
    )
    kept = best_copies(copies, players, by="part")
    dropped = copies.join(kept, on=["game_id", "part"], how="anti")
    unique = list(parts)
    for number, game_ids in dropped.group_by("part").agg("game_id").iter_rows():
        unique[number] = {
            table: rows.filter(~pl.col("game_id").is_in(game_ids)) if table in GAME_TABLES else rows
            for table, rows in parts[number].items()
        }
    return unique


def superseded(readings: pl.LazyFrame) -> pl.LazyFrame:
    """The `path` and `batch` of the readings whose games a later one takes back.

    An edited table replaces its games, and so does a newer decoder's word on the same bytes. A
    replay that was overwritten is another file, and its game stays.
    """
    settles = ~pl.col("reason").is_in(PASSING_REASONS).fill_null(False)
    same_bytes = ("path", "size", "modified_ns")
    is_read_table = (pl.col("kind") == "table") & pl.col("reason").is_null()
    return readings.filter(
        (pl.col("reader") < pl.col("reader").filter(settles).max().over(same_bytes))
        | (pl.col("batch") < pl.col("batch").filter(is_read_table).max().over("path"))
    ).select("path", "batch")


def skipped_files(readings: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """The `skipped` table: the rows of `files` with a reason, or whose game another path gives."""
    copy_of = pl.format("The same game as {}, which is the copy that counts.", "kept")
    return (
        readings.join(
            games.select("game_id", kept="path"), on="game_id", how="left", maintain_order="left"
        )
        .filter(pl.col("reason").is_not_null() | (pl.col("path") != pl.col("kept")))
        .select(
            "path", pl.col("reason").fill_null("duplicate"), pl.col("detail").fill_null(copy_of)
        )
    )
