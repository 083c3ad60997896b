"""Printing results and progress. Users' text is never read as markup or control codes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import rich.box
import rich.progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import polars as pl

# Control characters other than the line break, and the marks that reverse the reading order.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# PowerShell reads redirected output in a code page, which would garble a drawn line.
_HYPHEN_RULE = rich.box.Box(str(rich.box.SIMPLE_HEAD).replace("─", "-"), ascii=True)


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
    console = Console()
    box = rich.box.SIMPLE_HEAD if console.is_terminal else _HYPHEN_RULE
    table = Table(title=_inert(title, "bold"), title_justify="left", box=box, pad_edge=False)
    for name, dtype in rows.schema.items():
        table.add_column(name, justify="right" if dtype.is_numeric() else "left", overflow="fold")
    specs = [(formats or {}).get(name, "") for name in rows.columns]
    for row in rows.iter_rows():
        cells = (
            "" if cell is None else format(cell, spec)
            for cell, spec in zip(row, specs, strict=True)
        )
        table.add_row(*map(_inert, cells))
    console.print(table)


def show_json(**parts: Any) -> None:
    """Frames become lists of records."""

    def plain(value: Any) -> Any:
        return value.fill_nan(None).to_dicts() if hasattr(value, "to_dicts") else str(value)

    print(json.dumps(parts, default=plain, indent=2))


class Bars:
    """A Progress that draws on the error stream while it is entered.

    Where that is no terminal, it writes a line for each task on leaving.
    """

    def __init__(self) -> None:
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __enter__(self) -> Self:
        self.clear()
        return self

    def clear(self) -> None:
        """Leave the bars so far as they stand, and start new ones for what follows."""
        if self._tasks:
            self._bars.stop()
        columns = (
            rich.progress.TextColumn("{task.description}"),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeElapsedColumn(),
        )
        self._bars: rich.progress.Progress = rich.progress.Progress(
            *columns, console=Console(stderr=True), refresh_per_second=4
        )
        self._tasks = {}

    def __call__(self, task: str, done: int, total: int) -> None:
        if not total:
            return
        if task not in self._tasks:
            self._bars.start()
            self._tasks[task] = self._bars.add_task(task)
        self._bars.update(self._tasks[task], completed=done, total=total)

    def __exit__(self, *_: object) -> None:
        self.clear()


def _inert(text: str, style: str = "") -> Text:
    return Text(_UNPRINTABLE.sub("\ufffd", text), style)
