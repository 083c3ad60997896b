"""The choices that change what is read from a file."""

from dataclasses import dataclass

READER_VERSION = 1
"""Raise this when a file would give other rows than before, so that it is read again."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    vision: bool = True
    ignore_clicks: bool = False
    include_ai: bool = False
