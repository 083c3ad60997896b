"""Sentences with links and emphasis, and the way that pages write values."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from markupsafe import Markup, escape

from fogline.rules.clock import clock

Tone = Literal["", "good", "bad", "warn", "quiet"]
"""The colour of a figure or a sentence. The words must carry the meaning without it."""


@dataclass(frozen=True)
class Link:
    """A link to an address from `addresses`. A saved page keeps only those within itself (`#`)."""

    text: str
    address: str | None


@dataclass(frozen=True)
class Verbatim:
    """Text in which backticks mean nothing, as in the name of a player or a map."""

    text: str


@dataclass(frozen=True)
class Strong:
    text: str
    tone: Tone = ""


Prose = str | Verbatim | Link | Strong | Sequence["Prose"]
"""Text, or parts that follow each other. In text, `backticks` set a command as code."""

_COMMAND = re.compile("`([^`]+)`")


def prose_html(prose: Prose, *, served: bool) -> Markup:
    """Escaped HTML. Links to other pages are kept only if the page is `served`."""
    match prose:
        case str():
            # Splitting on a group puts the commands at the odd places.
            return Markup().join(
                Markup("<code>{}</code>").format(part) if place % 2 else part
                for place, part in enumerate(_COMMAND.split(prose))
            )
        case Verbatim(text):
            return escape(text)
        case Link(text, address):
            if address and (served or address.startswith("#")):
                return Markup('<a href="{}">{}</a>').format(address, text)
            return escape(text)
        case Strong(text, tone):
            return Markup('<strong class="{}">{}</strong>').format(tone, text)
        case _:
            return Markup().join(prose_html(part, served=served) for part in prose)


def cell_text(value: Any, spec: str | None = None) -> str:
    """A value as a page shows it. `spec` is a format spec, or `clock` for seconds as `4:30`."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if spec == "clock":
        return clock(value)
    if spec is not None:
        return format(value, spec)
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{value:,}" if type(value) is int else str(value)
