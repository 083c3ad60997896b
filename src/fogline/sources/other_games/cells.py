"""A CSV, ARFF or Parquet file as cells of text, each row with its line number."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from fogline.errors import BAD_TABLE, UnusableReplayError
from fogline.sources.limits import MAX_TABLE, MAX_TABLE_TEXT_BYTES

LINE, COLUMN, TEXT = "#line", "#column", "#text"
"""Where a cell is and what it holds, under names that a table is unlikely to use."""

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 30
_NUMBER = re.compile(r"-?\d[\d.,:]*")
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE)
_MISSING = ("", "-", "?", "na", "n/a", "#n/a", "nan", "null", r"\n")
_SUMMARY = r"(?i)^((grand |sub)?totals?|sum|averages?|avg|mean|median)\W*$"
_LAST_ROWS = 5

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


def refuse_any(cells: pl.DataFrame, complaint: str) -> None:
    """Raises TableError about the first of these rows of LINE, COLUMN and TEXT."""
    if cells.height:
        line, column, text = cells.select(LINE, COLUMN, TEXT).row(cells[LINE].arg_min() or 0)
        raise TableError(f"Line {line} has {text!r} under {column!r}, {complaint}")


def check_counts(**counts: int) -> None:
    """Raises TableError if a count is past its limit in MAX_TABLE."""
    for what, count in counts.items():
        if count > MAX_TABLE[what]:
            raise TableError(f"It has over {MAX_TABLE[what]:,} {what}, which is the limit.")


def text_bytes(texts: pl.Series) -> int:
    return int(texts.str.len_bytes().cast(pl.Int64).sum())


def check_text(size: int) -> None:
    if size > MAX_TABLE_TEXT_BYTES:
        raise TableError(
            f"Written out, it is over {MAX_TABLE_TEXT_BYTES // 2**20} MB, which is the limit."
        )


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
    # StringIO would copy the text at four bytes a letter.
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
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
    _check_text_size(text, delimiter, len(names))
    body = (row for row in _rows(text, delimiter) if row[0] > header_line and row[1] != names)
    return _frame(names, body)


def _arff(text: str) -> Cells:
    head, *body = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    matches = filter(None, map(_ATTRIBUTE.match, head.splitlines()))
    types = [(match[match.lastindex or 0], match.string[match.end() :]) for match in matches]
    names = [name for name, _ in types]
    if not body or not names:
        raise TableError("An ARFF file needs @attribute lines and then @data.")
    _check_text_size(body[0], ",", len(names))
    if re.search(r"(?m)^[ \t]*\{", body[0]):
        raise TableError("It is a sparse ARFF file. Save it as a dense one.")
    lines = "\n" * head.count("\n") + re.sub(r"(?m)^[ \t]*%.*", "", body[0])
    quote = '"' if re.search(r'(?m)(^|,)[ \t]*"', lines) else "'"
    rows = _frame(names, _rows(lines, ",", quotechar=quote, escapechar="\\"))
    return Cells(_tidied(rows), ".", tuple(name for name, kind in types if "{" in kind))


def _check_text_size(text: str, delimiter: str, columns: int) -> None:
    """Before any row is parsed, so that a refusal is quick."""
    rows = text.count("\n") - 1
    check_counts(columns=columns, cells=max(rows * columns, text.count(delimiter)))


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
        height = rows.select(pl.len()).collect().item()
        check_counts(columns=len(names), cells=height * len(names))
        _check_names(names)
        timed = rows.with_columns(pl.col(pl.Duration).dt.total_milliseconds() / 1000)
        flat = timed.select(~pl.selectors.nested() & ~pl.selectors.starts_with("__index"))
        batches, size = [], 0
        # A long text that fills a column takes next to no room in the file.
        for batch in flat.cast(pl.String).collect_batches():
            size += sum(map(text_bytes, batch))
            check_text(size)
            batches.append(batch)
        return pl.concat(batches or [pl.DataFrame()]).with_row_index(LINE, 1)
    except pl.exceptions.PolarsError as error:
        raise TableError(f"It cannot be read as Parquet: {error}.") from error


def _check_names(names: list[str]) -> None:
    folded = Counter(name.casefold() for name in names)
    for name in names:
        if folded[name.casefold()] > 1:
            raise TableError(f"Two columns are called {name!r}.")
        if name in (LINE, COLUMN, TEXT, "*") or (name.startswith("^") and name.endswith("$")):
            raise TableError(f"A column cannot be called {name!r}.")


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.width > 1:
        text = pl.exclude(LINE).str.strip_chars().str.normalize("NFC")
        rows = rows.with_columns(pl.when(~text.str.to_lowercase().is_in(_MISSING)).then(text))
        rows = rows.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    if rows.is_empty():
        raise TableError("It has no rows below its header.")
    _check_summaries(rows)
    return rows


def _check_summaries(rows: pl.DataFrame) -> None:
    """A row of totals or averages at the end would pass for a player. A real name recurs."""
    last = rows.tail(_LAST_ROWS).unpivot(index=LINE, variable_name=COLUMN, value_name=TEXT)
    firsts = last.drop_nulls(TEXT).unique(LINE, keep="first", maintain_order=True)
    summaries = firsts.filter(pl.col(TEXT).str.contains(_SUMMARY))
    is_alone = [
        (rows[column] == text).sum() == 1 for column, text in summaries[COLUMN, TEXT].rows()
    ]
    refuse_any(
        summaries.filter(pl.Series(is_alone, dtype=pl.Boolean)),
        "so it seems to sum up the other rows. Delete it.",
    )
