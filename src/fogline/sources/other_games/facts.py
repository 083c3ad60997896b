"""Results, ratings, dates and kinds of pieces. A value is understood or refused, never dropped.

Each reader takes rows with LINE, COLUMN and TEXT, and returns a value for each row.
"""

import polars as pl

from fogline.rules.pieces import PIECES
from fogline.sources.other_games.cells import COLUMN, LINE, TEXT, refuse_any

KINDS = {
    **dict.fromkeys(("unit", "train"), "unit"),
    **dict.fromkeys(("building", "structure", "construct"), "building"),
    **dict.fromkeys(("upgrade", "research", "tech", "technology"), "upgrade"),
    **dict.fromkeys(("build", "make", "morph"), None),  # These are said of any kind.
}
_KNOWN_KINDS = {name: piece.kind for name, piece in PIECES.items()}
_RESULTS = {
    **dict.fromkeys(("win", "won", "winner", "w", "victory", "yes", "y", "true", "1"), "win"),
    **dict.fromkeys(("loss", "lost", "lose", "loser", "l", "defeat", "no", "n", "false"), "loss"),
    **dict.fromkeys(("0", "-1"), "loss"),
    **dict.fromkeys(("tie", "draw", "d", "0.5"), "tie"),
    **dict.fromkeys(("unknown", "undecided"), None),
}
_POINTS = {"win": 1, "tie": 0, "loss": -1}
_WORD = pl.col(TEXT).str.to_lowercase()


def read_kinds(events: pl.DataFrame) -> pl.Series:
    """`events` also have `piece`, by which StarCraft II's own are known."""
    refuse_any(events.filter(~_WORD.is_in(list(KINDS))), "which is not unit, building or upgrade.")
    given = _WORD.replace_strict(KINDS, default=None, return_dtype=pl.String)
    known = pl.col("piece").replace_strict(_KNOWN_KINDS, default="building")
    return events.select(pl.coalesce(given, known)).to_series()


def read_results(players: pl.DataFrame) -> pl.Series:
    """`players` also have `game` and `player`. A column gives own results or names the winner."""
    word, result = pl.col("word"), pl.col("result")
    rows = players.select(LINE, COLUMN, TEXT, "game", "player", word=_WORD.str.strip_suffix(".0"))
    rows = rows.with_columns(
        result=word.replace_strict(_RESULTS, default=None, return_dtype=pl.String)
    )
    is_decided = ~word.is_in([text for text, of in _RESULTS.items() if of in ("tie", None)])
    pairs = rows.filter(is_decided).group_by("game").agg(pl.len(), words=word.n_unique())
    if pairs.filter(len=2)["words"].max() == 1:  # Both players of every game have the same value.
        is_named = word == pl.col("player").str.to_lowercase()
        refuse_any(
            rows.filter(is_decided, ~is_named.any().over("game")),
            "for both players of a game, and it is neither of them. Write win or loss.",
        )
        of_winner = pl.when(is_named).then(pl.lit("win")).otherwise(pl.lit("loss"))
        return rows.select(pl.when(is_decided).then(of_winner).otherwise(result)).to_series()
    refuse_any(rows.filter(~word.is_in(list(_RESULTS))), "which is not win, loss or tie.")
    points = result.replace_strict(_POINTS, return_dtype=pl.Int8)
    refuse_any(
        rows.filter(((points.count() == 2) & (points.sum() != 0)).over("game")),
        "which does not fit the opponent's result.",
    )
    return rows["result"]


def read_ratings(players: pl.DataFrame, decimal_mark: str | None) -> pl.Series:
    """Whole numbers. No rating is 3.2, so `3,200` has a thousands separator."""
    separators = r",\s'" if decimal_mark == "." else r".,\s'"
    text = pl.col(TEXT)
    is_grouped = text.str.contains(rf"^\d{{1,3}}([{separators}]\d{{3}})+$")
    digits = pl.when(is_grouped).then(text.str.replace_all(r"\D", ""))
    number = digits.otherwise(text.str.replace(",", ".")).cast(pl.Float64, strict=False)
    return _understood(players, number.cast(pl.Int32, strict=False), "a rating, such as 3200")


def read_dates(players: pl.DataFrame) -> pl.Series:
    day = pl.col(TEXT).str.extract(r"^\d{4}[-/.]\d\d?[-/.]\d\d?", 0).str.replace_all("[/.]", "-")
    date = day.str.to_datetime("%Y-%m-%d", time_zone="UTC", strict=False)
    return _understood(players, date, "a date with the year first, such as 2019-07-31")


def _understood(rows: pl.DataFrame, value: pl.Expr, expected: str) -> pl.Series:
    values = rows.select(value).to_series()
    refuse_any(
        rows.filter(rows[TEXT].is_not_null() & values.is_null()), f"which is not {expected}."
    )
    return values
