"""How results show themselves in a notebook."""

import html
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl


class Shown:
    """For dataclasses: shows their frames, figures and notes, and leaves arrays and weights out."""

    def _repr_html_(self) -> str:
        return f"<h4>{type(self).__name__}</h4>{''.join(_parts(self))}"


def _parts(result: Any) -> Iterator[str]:
    for name, value in ((field.name, getattr(result, field.name)) for field in fields(result)):
        if isinstance(value, pl.DataFrame | Shown):
            yield f"<details open><summary>{name}</summary>{value._repr_html_()}</details>"
        elif name == "notes":
            yield from (f"<p><i>{html.escape(note)}</i></p>" for note in value)
        elif isinstance(value, str | int | float | Path) and name != "state":
            yield f"<p>{name}: <b>{html.escape(str(value))}</b></p>"
