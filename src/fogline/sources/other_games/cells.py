"""A CSV, ARFF or Parquet file as cells of text, each row with its line number."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from fogline.errors import BAD_TABLE, UnusableReplayError

LINE = "#line"
MAX_CELLS = 200_000_000

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 30
_NUMBER = re.compile(r"-?\d[\d.,:]*")
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE)
_MISSING = ("", "-", "?", "na", "n/a", "#n/a", "nan", "null", r"\n")

_Rows = Iterator[tuple[int, list[str]]]


class TableError(UnusableReplayError):
    """A table cannot be read, or could be read in two ways."""

    def __init__(self, detail: str) -> None:
        super().__init__(BAD_TABLE, detail)
        self.args = (detail,)


@dataclass(frozen=True)
class Cells:
    rows: pl.DataFrame
    """LINE, and trimmed text under each of the file's names. A missing value is null."""
    decimal_mark: str | None
    """What the format implies, if anything."""
    nominal: tuple[str, ...] = ()
    """The columns that the file declares to hold classes, even if those look like numbers."""

    @property
    def names(self) -> list[str]:
        return self.rows.columns[1:]


def read_cells(data: bytes, name: str, encoding: str) -> Cells:
    if name.lower().endswith(".parquet"):
        return Cells(_tidied(_parquet(data)), ".")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
        if name.lower().endswith(".arff"):
            return _arff(text)
        delimiter = max(_DELIMITERS, key=lambda mark: sum(map(bool, _header(text, mark)[1])))
        return Cells(_tidied(_csv(text, delimiter)), "." if delimiter == "," else None)
    except UnicodeError as error:
        raise TableError(
            f"It is not {encoding} text. Save it as UTF-8, or name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16."
        ) from error
    except csv.Error as error:
        raise TableError(f"Its quotation marks do not pair up: {error}.") from error


def _rows(text: str, delimiter: str, **dialect: str) -> _Rows:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)  # type: ignore[arg-type]
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _header(text: str, delimiter: str) -> tuple[int, list[str]]:
    """The fullest of the first rows that has no number, which passes over titles and notes."""
    sample = islice(_rows(text[: csv.field_size_limit()], delimiter), _SAMPLE_ROWS)
    wordy = (row for row in sample if not any(map(_NUMBER.fullmatch, row[1])))
    return max(wordy, key=lambda row: sum(map(bool, row[1])), default=(0, []))


def _csv(text: str, delimiter: str) -> pl.DataFrame:
    header_line, names = _header(text, delimiter)
    if sum(map(bool, names)) < 2:
        raise TableError("It has no header: a row with the names of its columns.")
    body = (row for row in _rows(text, delimiter) if row[0] > header_line and row[1] != names)
    return _frame(names, body)


def _arff(text: str) -> Cells:
    head, *body = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    matches = filter(None, map(_ATTRIBUTE.match, head.splitlines()))
    types = [(match[match.lastindex or 0], match.string[match.end() :]) for match in matches]
    names = [name for name, _ in types]
    if not body or not names:
        raise TableError("An ARFF file needs @attribute lines and then @data.")
    if re.search(r"(?m)^\s*\{", body[0]):
        raise TableError("It is a sparse ARFF file. Save it as a dense one.")
    lines = "\n" * head.count("\n") + re.sub(r"(?m)^[ \t]*%.*", "", body[0])
    quote = '"' if re.search(r'(?m)(^|,)\s*"', lines) else "'"
    rows = _frame(names, _rows(lines, ",", quotechar=quote, escapechar="\\"))
    return Cells(_tidied(rows), ".", tuple(name for name, kind in types if "{" in kind))


def _frame(names: list[str], rows: _Rows) -> pl.DataFrame:
    """A column with no name, such as a saved index, is left out."""
    places = [place for place, name in enumerate(names) if name]
    _check_names([names[place] for place in places])
    schema = {LINE: pl.UInt32, **{names[place]: pl.String for place in places}}

    def checked() -> Iterator[tuple[int | str, ...]]:
        for line, cells in rows:
            if len(cells) <= places[-1] and cells[0].startswith("#"):
                continue
            if len(cells) <= places[-1] or any(cells[places[-1] + 1 :]):
                raise TableError(
                    f"Line {line} has {len(cells)} cells, but the header has {places[-1] + 1}."
                )
            yield line, *(cells[place] for place in places)

    return pl.DataFrame(checked(), schema, orient="row")


def _parquet(data: bytes) -> pl.DataFrame:
    try:
        rows = pl.scan_parquet(data)
        names = rows.collect_schema().names()
        if rows.select(pl.len()).collect().item() * len(names) > MAX_CELLS:
            raise TableError(f"It has over {MAX_CELLS:,} cells. Split it into several files.")
        _check_names(names)
        timed = rows.with_columns(pl.col(pl.Duration).dt.total_milliseconds() / 1000)
        flat = timed.select(~pl.selectors.nested() & ~pl.selectors.starts_with("__index"))
        return flat.cast(pl.String).with_row_index(LINE, 1).collect()
    except pl.exceptions.PolarsError as error:
        raise TableError(f"It cannot be read as Parquet: {error}.") from error


def _check_names(names: list[str]) -> None:
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise TableError(f"Two columns are called {name!r}.")
        if name in (LINE, "*") or (name.startswith("^") and name.endswith("$")):
            raise TableError(f"A column cannot be called {name!r}.")


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    text = pl.exclude(LINE).str.strip_chars().str.normalize("NFC")
    rows = rows.with_columns(pl.when(~text.str.to_lowercase().is_in(_MISSING)).then(text))
    rows = rows.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    if rows.is_empty():
        raise TableError("It has no rows below its header.")
    return rows
