"""A study's settings as a table, and the folder that they give it."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import polars as pl

_SETTINGS = pl.Schema({"setting": pl.String, "value": pl.String, "default": pl.String})
_CHANGED = pl.col("value") != pl.col("default")
_CODE_BYTES = 4
_LONGEST_NAME = 60


def settings_table(used: Mapping[str, Any], defaults: Mapping[str, Any]) -> pl.DataFrame:
    """`setting`, `value` and `default`, as text, with the changed ones first."""
    rows = [(name, _as_text(value), _as_text(defaults[name])) for name, value in used.items()]
    return pl.DataFrame(rows, _SETTINGS, orient="row").sort(~_CHANGED, "setting")


def folder_name(title: str, settings: pl.DataFrame) -> str:
    """`thesis-PvP` for the defaults, and with a code after it for each other choice of settings."""
    changes = settings.filter(_CHANGED).select("setting", "value")
    return file_name(title) + (f"-{_code(changes.write_csv())}" if changes.height else "")


def file_name(title: str) -> str:
    """A name that is safe on any system. A table's match-up may hold any text."""
    safe = re.sub(r"[^\w -]", "_", title)[:_LONGEST_NAME].strip()
    return title if safe == title else f"{safe}-{_code(title)}"


def _as_text(value: Any) -> str:
    """The same text for equal values, such as 270 and 270.0."""
    if isinstance(value, Mapping):
        value = [f"{name}={_as_text(value[name])}" for name in sorted(value)]
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _code(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=_CODE_BYTES).hexdigest()
