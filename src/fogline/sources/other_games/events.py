"""Either layout of a table as two frames: its players, and what each made when."""

import polars as pl

from fogline.rules.clock import MAX_GAME_SECONDS, clock
from fogline.sources.other_games.cells import LINE, Cells, TableError
from fogline.sources.other_games.columns import ROLES, Columns
from fogline.sources.other_games.times import COLUMN, TEXT, refuse_any, to_seconds

WHO = ["game", "player"]

_FACTS = [role for role in ROLES if role not in (*WHO, "piece", "time", "kind")]
_WORDS = ("player", "piece", "label", "group", "matchup", "race", "opponent_race", "map")
_LONGEST_USUAL_SECONDS = 2 * 3600


def read_events(cells: Cells, columns: Columns) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each player with their facts, and rows of WHO, `piece`, `kind` and `seconds`."""
    rows = cells.rows.select(
        LINE,
        *(
            pl.col(columns.roles[role]).alias(role)
            if role in columns.roles
            else pl.lit(None, pl.String).alias(role)
            for role in ROLES
        ),
    )
    for role in (*WHO, "piece", "time"):
        if role in columns.roles and (blank := rows.filter(pl.col(role).is_null())).height:
            raise TableError(f"Line {blank[LINE][0]} has nothing under {columns.roles[role]!r}.")
    rows = rows.with_columns(*map(_one_spelling, _WORDS))
    if columns.pieces:
        rows = _with_who(rows)
        times = cells.rows.unpivot(
            columns.pieces, index=LINE, variable_name=COLUMN, value_name=TEXT
        )
        events = rows.select(LINE, *WHO, "kind").join(times.drop_nulls(TEXT), on=LINE)
        events = events.with_columns(piece=COLUMN)
    else:
        events = _as_cells(rows, columns, "time")
    seconds = pl.col("seconds")
    events = events.with_columns(to_seconds(events, cells.decimal_mark, columns.per_second))
    if columns.pieces:
        events = events.filter(seconds > 0)  # Both 0 and -1 are common for never.
    refuse_any(events.filter(seconds < 0), "which is before the game began.")
    _check_scale(events)
    players = _players(rows, columns)
    lengths = _as_cells(players, columns, "length")
    length = to_seconds(lengths, cells.decimal_mark, columns.per_second)
    _check_scale(lengths.with_columns(length))
    events = events.drop_nulls("seconds").select(*WHO, "piece", "kind", "seconds")
    if events.is_empty():
        raise TableError("Nobody in it makes anything: every time is empty, 0 or negative.")
    return _dated(players, columns).with_columns(length=length), events


def _as_cells(rows: pl.DataFrame, columns: Columns, role: str) -> pl.DataFrame:
    return rows.with_columns(
        pl.lit(columns.roles.get(role)).alias(COLUMN), pl.col(role).alias(TEXT)
    )


def _one_spelling(name: str) -> pl.Expr:
    """Words that differ only in letter case become the commonest of them."""
    return pl.col(name).mode().min().over(pl.col(name).str.to_lowercase())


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
    for role in ("label", "race", "group"):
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


def _dated(players: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    day = pl.col("date").str.extract(r"^\d{4}[-/.]\d\d?[-/.]\d\d?", 0).str.replace_all("[/.]", "-")
    dated = _as_cells(players, columns, "date").with_columns(
        date=day.str.to_datetime("%Y-%m-%d", time_zone="UTC", strict=False)
    )
    refuse_any(
        dated.filter(pl.col(TEXT).is_not_null(), pl.col("date").is_null()),
        "which is not a date with the year first, such as 2019-07-31.",
    )
    return dated.drop(COLUMN, TEXT)


def _check_scale(events: pl.DataFrame) -> None:
    last = events.group_by(WHO).agg(pl.col("seconds").max())
    usual = last.select(pl.col("seconds").median().fill_null(0)).item()
    if usual > _LONGEST_USUAL_SECONDS:
        raise TableError(
            f"Its games would usually last {clock(usual)}. If its times are frames, say how many "
            "make a second, as in --frames-per-second 24. If a spreadsheet has turned 4:30 into "
            "4:30:00, save the times as seconds."
        )
    too_late = events.filter(pl.col("seconds") > MAX_GAME_SECONDS)
    refuse_any(too_late, f"which is past the limit of {MAX_GAME_SECONDS // 3600} hours.")
