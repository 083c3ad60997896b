"""Printing results and progress. Users' text is never read as markup or control codes."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import rich.box
import rich.progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fogline.progress import Progress

if TYPE_CHECKING:
    import polars as pl

# Control characters other than the line break, and the marks that reverse the reading order.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "", style: str = "") -> None:
    Console().print(_inert(text, style), soft_wrap=True)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}", "yellow")


def suggest(next_step: str) -> None:
    say(f"Next: {next_step}", "cyan")


def complain(error: Exception) -> None:
    Console(stderr=True).print(_inert(f"Error: {error}", "red"), soft_wrap=True)


def show_table(title: str, rows: "pl.DataFrame", formats: Mapping[str, str] | None = None) -> None:
    """`formats` has a format spec by column, such as `.0%`."""
    table = Table(
        title=_inert(title, "bold"), title_justify="left", box=rich.box.SIMPLE_HEAD, pad_edge=False
    )
    for name, dtype in rows.schema.items():
        table.add_column(name, justify="right" if dtype.is_numeric() else "left", overflow="fold")
    specs = [(formats or {}).get(name, "") for name in rows.columns]
    for row in rows.iter_rows():
        cells = (
            "" if cell is None else format(cell, spec)
            for cell, spec in zip(row, specs, strict=True)
        )
        table.add_row(*map(_inert, cells))
    Console().print(table)


def show_json(**parts: Any) -> None:
    """Frames become lists of records."""

    def plain(value: Any) -> Any:
        return value.fill_nan(None).to_dicts() if hasattr(value, "to_dicts") else str(value)

    print(json.dumps(parts, default=plain, indent=2))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars on the error stream. Where that is no terminal, a line for each task at the end."""
    columns = (
        rich.progress.TextColumn("{task.description}"),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    bars = rich.progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
    tasks: dict[str, rich.progress.TaskID] = {}

    def update(task: str, done: int, total: int) -> None:
        if total and task not in tasks:
            bars.start()
            tasks[task] = bars.add_task(task)
        if total:
            bars.update(tasks[task], completed=done, total=total)

    try:
        yield update
    finally:
        if tasks:
            bars.stop()


def _inert(text: str, style: str = "") -> Text:
    return Text(_UNPRINTABLE.sub("\ufffd", text), style)
