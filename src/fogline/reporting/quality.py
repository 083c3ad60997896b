"""What the report stands on: the games, what is known of them, and what was skipped."""

import polars as pl

from fogline.explain.plurals import counted
from fogline.reporting.page import Block, Row, Table, Text
from fogline.tables import WITH_VISION, GameSet

_MOST_FILES, _MOST_NAMES = 200, 30
_FOLDERS = r"(?:[A-Za-z]:\\|/|\\\\).*[/\\]"


def blocks(games: GameSet, skipped: pl.DataFrame) -> list[Block]:
    players = games.players.group_by("game_id").agg(
        rated=pl.col("mmr").is_not_null().any(), decided=(pl.col("result") == "win").any()
    )
    coverage = (
        games.games.join(players, on="game_id")
        .group_by(pl.col("era").alias("Era"), pl.col("matchup").alias("Match-up"))
        .agg(
            Games=pl.len(),
            Vision=pl.col("vision").is_in(WITH_VISION).mean(),
            Winner=pl.col("decided").mean(),
            MMR=pl.col("rated").mean(),
        )
        .sort("Era", "Match-up")
    )
    shares = dict.fromkeys(("Vision", "Winner", "MMR"), ".0%")
    tables = [
        Table(
            "Stored games",
            coverage,
            "With the share for which Fogline knows what was seen, who won, and an MMR.",
            shares,
        )
    ]
    if skipped.height:
        reasons = (
            skipped.group_by(Reason="reason").len("Files").sort("Files", "Reason", descending=True)
        )
        tables.append(Table("Files not used", reasons))
    return [Row(tables), *_oddities(games.games), *skipped_files(skipped)]


def _oddities(games: pl.DataFrame) -> list[Block]:
    notes = []
    if guessed := games.filter(pl.col("base_build") != pl.col("protocol_build")).height:
        notes.append(
            "Blizzard has not published the replay format of the game version of "
            f"{counted(guessed, 'game')}, so the nearest version's was used."
        )
    names = (
        games["unknown_names"]
        .drop_nulls()
        .str.split(", ")
        .explode(empty_as_null=False)
        .unique()
        .sort()
    )
    if len(names):
        listed = ", ".join(names[:_MOST_NAMES])
        notes.append(f"These are not in the standard game and were left out: {listed}.")
    return [Text(note) for note in notes]


def skipped_files(skipped: pl.DataFrame) -> list[Block]:
    if skipped.is_empty():
        return []
    # Folders stay out of a page that is passed on: they name the user.
    rows = (
        skipped.sort("reason", "path")
        .head(_MOST_FILES)
        .select(
            File=pl.col("path").str.replace(_FOLDERS, ""),
            Reason="reason",
            Detail=pl.col("detail").str.replace(_FOLDERS, ""),
        )
    )
    return [
        Table("Skipped files", rows, "`fogline export skipped` lists them all, with their folders.")
    ]
