"""One game counts once, however often it was saved, resumed or read."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from fogline.errors import PASSING_REASONS
from fogline.tables import GAME_TABLES, SKIPPED, TABLE, WITH_VISION

Tables = Mapping[str, pl.DataFrame]

DUPLICATE, REMOVED, _LOST = "duplicate", "removed", "lost"


def best_copies(copies: pl.DataFrame, players: pl.DataFrame, *, by: str) -> pl.DataFrame:
    """The row of `copies` that counts for each game. Column `by` orders the readings in time.

    `copies` also has each one's `reader`, and for a table an `edition`, of which the last counts.
    A resumed game was saved after the one that it continues, whose result may be the opposite.
    """
    repeated = copies["game_id"].is_duplicated()
    if not repeated.any():
        return copies
    rivals = copies.filter(repeated)
    decided = (
        players.join(rivals, on=["game_id", by], how="semi")
        .group_by("game_id", by)
        .agg(decided=pl.col("result").is_not_null().any())
    )
    merits = [
        *map(pl.col, ("edition", "decided", "played_at", "end_loop")),
        pl.col("vision").is_in(WITH_VISION),
        pl.col("reader"),
    ]
    best = (
        latest_of_each_file(rivals, by=by)
        .join(decided, on=["game_id", by])
        .sort(*merits, "path", descending=[True] * len(merits) + [False], nulls_last=True)
        .unique("game_id", keep="first")
    )
    return pl.concat([copies.filter(~repeated), best.drop("decided")])


def latest_of_each_file(copies: pl.DataFrame, *, by: str) -> pl.DataFrame:
    """Without the copies that a later reading of the same file gave again."""
    return copies.sort(by).unique(["game_id", "path", "played_at"], keep="last")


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
    edition = pl.when(source=TABLE).then("part")
    kept = best_copies(copies.with_columns(edition=edition, reader=0), players, by="part")
    dropped = copies.join(kept, on=["game_id", "part"], how="anti")
    unique = list(parts)
    for number, game_ids in dropped.group_by("part").agg("game_id").iter_rows():
        unique[number] = {
            table: rows.filter(~pl.col("game_id").is_in(game_ids)) if table in GAME_TABLES else rows
            for table, rows in parts[number].items()
        }
    return unique


def superseded(readings: pl.DataFrame) -> pl.DataFrame:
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


def skipped_files(
    readings: pl.DataFrame, games: pl.DataFrame, removed: Collection[str] = ()
) -> pl.DataFrame:
    """The `skipped` table: the files with a reason, and those from which no game counts.

    `readings` are rows of `files`, in which a table has a row for each of its games.
    """
    kept, is_removed = pl.col("kept"), pl.col("game_id").is_in(list(removed))
    outcomes = (
        readings.filter(pl.col("reason").is_not_null() | pl.col("game_id").is_not_null())
        .join(games.select("game_id", kept="path"), on="game_id", how="left")
        .filter(pl.col("reason").is_not_null() | ~(kept == pl.col("path")).any().over("path"))
        .sort("path", "kept", nulls_last=True)
        .unique("path", keep="first", maintain_order=True)
    )
    copy_of = pl.format("The same game as {}, which is the copy that counts.", kept)
    edition_of = pl.format("Its games are also in {}, which is the table that counts.", kept)
    reason = (
        pl.when(kept.is_not_null())
        .then(pl.lit(DUPLICATE))
        .when(is_removed)
        .then(pl.lit(REMOVED))
        .otherwise(pl.lit(_LOST))
    )
    detail = (
        pl.when(kept.is_not_null())
        .then(pl.when(kind="table").then(edition_of).otherwise(copy_of))
        .when(is_removed)
        .then(
            pl.lit("Name the file itself to `fogline ingest`, or add --restore, to bring it back.")
        )
        .otherwise(
            pl.lit("The workspace's copy was damaged, and the file could not be read again.")
        )
    )
    return outcomes.select(
        "path", pl.col("reason").fill_null(reason), pl.col("detail").fill_null(detail)
    ).cast(SKIPPED)
