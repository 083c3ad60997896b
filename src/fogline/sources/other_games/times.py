"""Times as people write them: `270`, `270,5`, `1.234,5`, `4:30`, `0:04:30` or `4m30s`."""

import polars as pl

from fogline.sources.other_games.cells import COLUMN, LINE, TEXT, refuse_any

_NEVER = ("never", "none", "–", "inf")
_NUMBER_OR_CLOCK = r"^[-+]?[.,]?\d[\d.,:eE+\- '\u00a0\u202f]*$"
_CLOCK = r"^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$"
_WITH_UNITS = r"(?i)^(?:(\d+)h)?(?:(\d+)m(?:in)?)?(?:(\d+(?:\.\d+)?)s(?:ec)?)?$"
_GROUPING_SPACES = r"[ ’\u00a0\u202f]|'(\d{3})"  # noqa: RUF001


def looks_like_time(column: pl.Series) -> bool:
    """Whether it has a number or a clock time, or nothing that starts otherwise."""
    texts = column.drop_nulls()
    texts = texts.filter(~texts.str.to_lowercase().is_in(_NEVER))
    return texts.str.contains(_NUMBER_OR_CLOCK).any() or texts.str.contains(r"^\d").all()


def read_times(cells: pl.DataFrame, decimal_mark: str | None, per_second: float) -> pl.Series:
    """Seconds for rows of LINE, COLUMN and TEXT; null for never. Only a bare number is frames."""
    text = pl.col(TEXT).str.replace_all(_GROUPING_SPACES, "$1").str.replace("−", "-")  # noqa: RUF001
    plain = pl.col("plain")
    cells = cells.select(LINE, COLUMN, TEXT, plain=text)
    cells = cells.with_columns(pl.when(~plain.str.to_lowercase().is_in(_NEVER)).then(plain))
    _check_clocks(cells)
    grouping = "." if _decimal_mark(cells, decimal_mark) == "," else ","
    ungrouped = pl.when(plain.str.contains(_grouped(grouping))).then(
        plain.str.replace_all(grouping, "", literal=True)
    )
    number = ungrouped.otherwise(plain).str.replace(",", ".").cast(pl.Float64, strict=False)
    seconds = pl.coalesce(number / per_second, _clock_time(_CLOCK), _clock_time(_WITH_UNITS))
    read = cells.lazy().with_columns(seconds=seconds.fill_nan(None)).collect(engine="streaming")
    refuse_any(
        read.filter(plain.is_not_null(), pl.col("seconds").is_null()),
        "which is not a time. Write seconds (270) or minutes:seconds (4:30). If that column "
        "holds strategies, name it with --label.",
    )
    return read["seconds"]


def _clock_time(pattern: str) -> pl.Expr:
    """`pattern` has groups for hours, minutes and seconds. Null where it does not match."""
    plain = pl.col("plain")
    matching = pl.when(plain.str.contains(pattern) & (plain != "")).then(plain)
    hours, minutes, seconds = (
        matching.str.extract(pattern, group).str.replace(",", ".").cast(pl.Float64, strict=False)
        for group in (1, 2, 3)
    )
    parts = (3600 * hours, 60 * minutes, seconds)
    return pl.when(pl.coalesce(parts).is_not_null()).then(pl.sum_horizontal(parts))


def _check_clocks(cells: pl.DataFrame) -> None:
    """A spreadsheet takes 1:05 for a time of day, and saves it as 01:05:00."""
    plain = pl.col("plain")
    with_hours = cells.filter(plain.str.contains(r"^\d+:\d\d:\d\d"), plain.str.contains("[1-9]"))
    if with_hours["plain"].str.ends_with(":00").all():
        refuse_any(
            with_hours,
            "and all such times end in :00, so a spreadsheet may have turned 4:30 into 4:30:00. "
            "Save the times as seconds.",
        )


def _grouped(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^{mark}\d]\d*)?$"


def _decimal_mark(cells: pl.DataFrame, implied: str | None) -> str:
    """`1,234` can be read in two ways, unless another number in the table settles it."""
    plain = pl.col("plain")
    marked = cells.filter(plain.str.contains(r"^[-+]?[\d.,]*[.,]\d+$"))
    decimal = {
        mark: marked.filter(
            plain.str.contains(rf"[{mark}]\d+$"), ~plain.str.contains(_grouped(mark))
        )
        for mark in ".,"
    }
    unclear = marked.filter(plain.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"))
    proven = [mark for mark, numbers in decimal.items() if numbers.height]
    if len(proven) == 1:
        return proven[0]
    if not proven and implied:
        unclear = unclear.filter(~plain.str.contains(implied, literal=True))
    refuse_any(
        unclear,
        "whose mark may set off decimals or thousands. Save the numbers with a decimal point and "
        "no thousands separator, in a file with commas between its columns.",
    )
    return "."
