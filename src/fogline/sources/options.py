"""The choices that change what is read from a file. Light, for the command line's sake."""

import codecs
import math
from dataclasses import dataclass, field

from fogline.errors import UsageError

READER_VERSION = 2
"""Raise this when a file would give other rows than before, so that it is read again."""


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    frames_per_second: float | None = None
    """If a table's times are frames, how many make a second. By default they are seconds."""
    label: str | None = None
    """The column that holds each player's strategy, if it has an unusual name."""
    encoding: str = "utf-8"
    """Of CSV and ARFF files, such as cp1252 or utf-16."""

    def check(self) -> None:
        if self.frames_per_second is not None and not 0 < self.frames_per_second < math.inf:
            raise UsageError("The number of frames per second must be above 0.")
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise UsageError(f"{self.encoding!r} is not an encoding that Python knows.") from error


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    vision: bool = True
    ignore_clicks: bool = False
    include_ai: bool = False
    tables: TableOptions = field(default_factory=TableOptions)
