"""A player's own results, set against what the ratings expected of those games."""

import polars as pl

from fogline.explain.book import Book
from fogline.explain.dossier.chance import record_tail, stands_out
from fogline.explain.metagame import wilson

_LEVELS = {
    "side": "side",
    "start": "opponent_start",
    "family": "opponent_family",
    "opening": "opponent_strategy",
}
_FEWEST_TESTED = 5


def records_against(own: pl.DataFrame) -> pl.DataFrame:
    """As `Profile.records` describes it. `own` is rows of `Run.played`, the newest first."""
    decided = own.filter(pl.col("result").is_in(["win", "loss"])).drop_nulls("expected")
    cells = pl.concat(
        decided.group_by("side", against=column)
        .agg(
            level=pl.lit(level),
            games=pl.len(),
            wins=(pl.col("result") == "win").sum(),
            expected=pl.sum("expected"),
            chances="expected",
        )
        .drop_nulls("against")
        for level, column in _LEVELS.items()
    )
    is_tested = cells["games"] >= _FEWEST_TESTED
    tails = [
        record_tail(wins, chances) if len(chances) >= _FEWEST_TESTED else 1.0
        for wins, chances in cells["wins", "chances"].rows()
    ]
    is_finding = pl.Series(stands_out(tails, int(is_tested.sum())), dtype=pl.Boolean)
    wins, games = pl.col("wins"), pl.col("games")
    word = pl.when(wins > pl.col("expected")).then(pl.lit("better")).otherwise(pl.lit("worse"))
    return (
        cells.drop("chances")
        .with_columns(
            losses=games - wins,
            rate=wins / games,
            **wilson(wins, games),
            verdict=pl.when(is_finding).then(word),
        )
        .sort("side", "level", -games.cast(pl.Int64), "against")
    )


def proven_answers(own: pl.DataFrame, fared: pl.DataFrame, book: Book) -> pl.DataFrame:
    """As `Dossier.answers` describes it. `fared` is `results`."""
    names = {key: strategy.name for key, strategy in book.by_key.items()}
    faced = own.group_by("side", own="key", theirs="opponent_key").agg(
        beyond=((pl.col("result") == "win") - pl.col("expected")).sum()
    )
    return (
        fared.filter(level="pair", verdict="worse")
        .join(own.select("side", "strategy", own="key").unique(), on=["side", "own"])
        .join(faced, on=["side", "own", "theirs"], how="left")
        # What beats others is no advice against someone who has done well against it.
        .filter(pl.col("beyond").fill_null(0) <= 0)
        .select(
            "side",
            "strategy",
            pl.col("theirs").replace(names).alias("answer"),
            "games",
            wins=pl.col("games") - pl.col("wins"),
            rate=1 - pl.col("shrunk"),
            low=1 - pl.col("high"),
            high=1 - pl.col("low"),
            proven=True,
        )
        .sort("side", "strategy", -pl.col("low"), "answer")
    )
