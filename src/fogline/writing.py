"""Files for use outside Fogline: their names, and writing tables."""

import os
from pathlib import Path

import polars as pl

from fogline import bundle
from fogline.errors import FoglineError, UsageError

_FORMULA_START = r"^([=+\-@\t\r])"


def table_path(file: str | os.PathLike[str]) -> Path:
    """Check, before any work is done, that a table can be written to `file`."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"{path} must end in .csv or .parquet, which decides its format.")
    return path


def page_path(file: str | os.PathLike[str]) -> Path:
    """The same for a page, so that a slip cannot overwrite a replay."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path} must end in .html, since it will be a web page.")
    return path


def write_table(table: pl.DataFrame | pl.LazyFrame, file: str | os.PathLike[str]) -> Path:
    """Write Parquet or CSV, by the extension.

    In CSV, text that a spreadsheet would run as a formula gets an apostrophe in front. There is no
    byte-order mark, which would become part of the first column's name for Python's `csv`.
    """
    path = table_path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    with bundle.replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            try:
                table.lazy().sink_parquet(draft)
            except pl.exceptions.ComputeError as error:  # As Polars reports a full disk.
                raise FoglineError(f"{path} could not be written: {error}") from error
        else:
            inert = pl.col(pl.String).str.replace(_FORMULA_START, "'$1")
            table.lazy().with_columns(inert).sink_csv(draft)
    return path
