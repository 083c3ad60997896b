"""Either layout of a table as two frames: its players, and what each made when."""

import polars as pl

from fogline.rules.clock import MAX_GAME_SECONDS, clock
from fogline.sources.other_games.cells import (
    COLUMN,
    LINE,
    TEXT,
    Cells,
    TableError,
    check_counts,
    check_text,
    refuse_any,
    text_bytes,
)
from fogline.sources.other_games.columns import ROLES, Columns
from fogline.sources.other_games.facts import read_dates, read_kinds, read_ratings, read_results
from fogline.sources.other_games.times import read_times

WHO = ["game", "player"]

_FACTS = [role for role in ROLES if role not in (*WHO, "piece", "time", "kind")]
_WORDS = ("player", "piece", "label", "group", "matchup", "race", "opponent_race", "map", "result")
_LONGEST_USUAL_SECONDS = 2 * 3600


def read_events(cells: Cells, columns: Columns) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each player with their facts, and rows of WHO, `piece`, `kind` and `seconds`."""
    named = {role: pl.col(name) for role, name in columns.roles.items()}
    rows = cells.rows.select(LINE, **dict.fromkeys(ROLES, pl.lit(None, pl.String)) | named)
    for role in (*WHO, "piece", "time"):
        if role in columns.roles and (blank := rows.filter(pl.col(role).is_null())).height:
            raise TableError(f"Line {blank[LINE][0]} has nothing under {columns.roles[role]!r}.")
    check_counts(games=rows["game"].n_unique() if "game" in columns.roles else rows.height)
    words = [role for role in _WORDS if role in columns.roles]
    rows = rows.with_columns(_one_spelling(rows[role]) for role in words)
    if columns.pieces:
        rows = _with_who(rows)
        events = _first_builds(rows, cells, columns)
    else:
        events = _timed(_as_cells(rows, columns, "time"), cells, columns)
        refuse_any(events.filter(pl.col("seconds") < 0), "which is before the game began.")
    if events["seconds"].count() == 0:
        raise TableError("Nobody in it makes anything: every time is empty, 0 or negative.")
    events = events.drop_nulls("seconds")
    events = events.with_columns(kind=read_kinds(_as_cells(events, columns, "kind")))
    players = _players(rows, columns)
    players = players.with_columns(
        result=read_results(_as_cells(players, columns, "result")),
        mmr=read_ratings(_as_cells(players, columns, "mmr"), cells.decimal_mark),
        date=read_dates(_as_cells(players, columns, "date")),
        length=_timed(_as_cells(players, columns, "length"), cells, columns)["seconds"],
    )
    return players, events.select(*WHO, "piece", "kind", "seconds")


def _first_builds(rows: pl.DataFrame, cells: Cells, columns: Columns) -> pl.DataFrame:
    """An event for each time in the columns of pieces."""
    times = cells.rows.unpivot(columns.pieces, index=LINE, variable_name=COLUMN, value_name=TEXT)
    events = rows.select(LINE, *WHO, "kind").join(times.drop_nulls(TEXT), on=LINE)
    check_text(text_bytes(events[COLUMN]))
    events = _timed(events.with_columns(piece=COLUMN), cells, columns)
    return events.filter(pl.col("seconds") > 0)  # Both 0 and -1 are common for never.


def _timed(rows: pl.DataFrame, cells: Cells, columns: Columns) -> pl.DataFrame:
    """Rows of cells with their `seconds`, if those can be a game's."""
    rows = rows.with_columns(read_times(rows, cells.decimal_mark, columns.per_second))
    _check_scale(rows)
    return rows


def _as_cells(rows: pl.DataFrame, columns: Columns, role: str) -> pl.DataFrame:
    return rows.with_columns(
        pl.lit(columns.roles.get(role), pl.String).alias(COLUMN), pl.col(role).alias(TEXT)
    )


def _one_spelling(words: pl.Series) -> pl.Series:
    """Words that differ only in letter case become the commonest of them."""
    counts = words.rename("word").drop_nulls().value_counts()
    counts = counts.sort("count", "word", descending=[True, False])
    usual = counts.select(pl.col("word").first().over(pl.col("word").str.to_lowercase()))
    return words.replace(counts["word"], usual["word"])


def _with_who(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row of first-build times is one player, by default in a game of their own."""
    rows = rows.with_columns(pl.col("game").fill_null(pl.format("line {}", LINE)))
    seat = pl.int_range(1, pl.len() + 1).over("game").cast(pl.String)
    rows = rows.with_columns(pl.col("player").fill_null(seat))
    if (again := rows.filter(~pl.struct(WHO).is_first_distinct())).height:
        line, game, player = again.select(LINE, *WHO).row(0)
        raise TableError(f"Line {line} is a second row for player {player!r} in game {game!r}.")
    return rows


def _players(rows: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    for role in ("label", "race", "group", "result"):
        first = pl.col(role).drop_nulls().first().over(WHO)
        clashing = _as_cells(rows.filter(pl.col(role) != first), columns, role)
        refuse_any(clashing, "but an earlier line gives this player of this game another.")
    players = rows.group_by(WHO, maintain_order=True).agg(
        pl.col(LINE, *_FACTS).drop_nulls().first()
    )
    third = players.filter(pl.int_range(pl.len()).over("game") == 2)
    refuse_any(
        _as_cells(third, columns, "game"), "a game with a third player. Only 1v1 games can be read."
    )
    return players


def _check_scale(events: pl.DataFrame) -> None:
    last = events.group_by(WHO).agg(pl.col("seconds").max())
    usual = last.select(pl.col("seconds").median().fill_null(0)).item()
    if usual > _LONGEST_USUAL_SECONDS:
        raise TableError(
            f"Its games would usually last {clock(usual)}. If its times are frames, say how many "
            "make a second, as in --frames-per-second 24."
        )
    too_late = events.filter(pl.col("seconds") > MAX_GAME_SECONDS)
    refuse_any(too_late, f"which is past the limit of {MAX_GAME_SECONDS // 3600} hours.")
