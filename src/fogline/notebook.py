"""How results show themselves in a notebook."""

import html
import reprlib
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl


class Shown:
    """For dataclasses with `repr=False`: shows their frames and notes, and no arrays or weights."""

    def __repr__(self) -> str:
        parts = (f"{field.name}={_brief(getattr(self, field.name))}" for field in fields(self))  # type: ignore[arg-type]
        return f"{type(self).__name__}({', '.join(parts)})"

    def _repr_html_(self) -> str:
        return f"<h4>{type(self).__name__}</h4>{''.join(_parts(self))}"


def _brief(value: Any) -> str:
    if isinstance(value, pl.DataFrame):
        return f"<{value.height:,} rows>"
    if hasattr(value, "shape"):
        return f"<array of shape {value.shape}>"
    if isinstance(value, str | int | float | Path | None):
        return reprlib.repr(value)
    if isinstance(value, list | tuple | dict):
        return f"<{len(value):,} items>"
    return f"<{type(value).__name__}>"


def _parts(result: Any) -> Iterator[str]:
    for name, value in ((field.name, getattr(result, field.name)) for field in fields(result)):
        if isinstance(value, pl.DataFrame | Shown):
            yield f"<details open><summary>{name}</summary>{value._repr_html_()}</details>"
        elif hasattr(value, "shape"):
            yield f"<p>{name}: {html.escape(_brief(value))}</p>"
        elif name == "notes":
            yield from (f"<p><i>{html.escape(note)}</i></p>" for note in value)
        elif isinstance(value, str | int | float | Path) and name != "state":
            yield f"<p>{name}: <b>{html.escape(str(value))}</b></p>"
