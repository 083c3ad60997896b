"""Keeping the HTML of a page's slow parts, to be used again while their inputs stay the same.

One new game changes few parts of a report. A part is found by a digest of all that it is made
from, so a page is the same with or without what was kept.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from fogline import bundle
from fogline.errors import WorkspaceError


@dataclass(frozen=True)
class Fragment:
    """Rendered blocks, with what they need from the page around them."""

    html: str
    assets: list[str]
    has_charts: bool


@dataclass(frozen=True)
class Fragments:
    """Both are by `digest`. Only those that were used again are saved, so none grows stale."""

    used: dict[str, Fragment] = field(default_factory=dict)
    earlier: dict[str, Fragment] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Empty if the file is missing or damaged, since all of it can be made again."""
        with suppress(OSError, WorkspaceError):
            return cls(earlier=bundle.load(cls, path).used)
        return cls()
