"""Times as people write them: `270`, `270,5`, `1.234,5`, `4:30` or `0:04:30`."""

import polars as pl

from fogline.sources.other_games.cells import LINE, TableError

COLUMN, TEXT = "#column", "#text"

_NEVER = ("never", "none", "–", "inf")
_CLOCK = r"^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$"
_GROUPING_SPACES = r"[ '’\u00a0\u202f]"  # noqa: RUF001


def looks_like_time(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"^[-+]?[.,]?\d[\d.,:eE+\- '\u00a0\u202f]*$") | _is_never(text)


def to_seconds(cells: pl.DataFrame, decimal_mark: str | None, per_second: float) -> pl.Series:
    """For rows of LINE, COLUMN and TEXT; null for never. A clock time is never in frames."""
    text = pl.col(TEXT).str.replace_all(_GROUPING_SPACES, "").str.replace("−", "-")  # noqa: RUF001
    cells = cells.with_columns(plain=text)
    mark, plain = _decimal_mark(cells, decimal_mark), pl.col("plain")
    grouping = "." if mark == "," else ","
    ungrouped = pl.when(plain.str.contains(_grouped(grouping))).then(
        plain.str.replace_all(grouping, "", literal=True)
    )
    number = ungrouped.otherwise(plain).str.replace(",", ".").cast(pl.Float64, strict=False)
    hours, minutes, seconds = (
        plain.str.extract(_CLOCK, group).str.replace(",", ".").cast(pl.Float64)
        for group in (1, 2, 3)
    )
    clock = 3600 * hours.fill_null(0) + 60 * minutes + seconds
    read = cells.with_columns(
        seconds=pl.when(~_is_never(plain)).then(pl.coalesce(number / per_second, clock))
    )
    unread = read.filter(~_is_never(plain), pl.col("seconds").is_null())
    refuse_any(unread, "which is not a time. Write seconds (270) or minutes:seconds (4:30).")
    return read["seconds"]


def refuse_any(cells: pl.DataFrame, complaint: str) -> None:
    """Raises TableError about the first of these rows of LINE, COLUMN and TEXT."""
    if cells.height:
        line, column, text = cells.sort(LINE).select(LINE, COLUMN, TEXT).row(0)
        raise TableError(f"Line {line} has {text!r} under {column!r}, {complaint}")


def _is_never(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().is_in(_NEVER)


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
