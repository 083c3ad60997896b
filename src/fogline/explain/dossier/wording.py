"""What the sentences about a player have in common."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from fogline.explain.plurals import counted

Row = dict[str, Any]

FAMILY_WORDS = "the {} family"
"""A family may have the name of one of its openings, so this sets it apart."""


class Sentence(NamedTuple):
    label: str
    text: str
    tone: str = ""
    """`good`, `bad`, `warn` or `quiet`."""


_SENTENCES = pl.Schema(dict.fromkeys(Sentence._fields, pl.String))


def sentence_table(sentences: Iterable[Sentence]) -> pl.DataFrame:
    return pl.DataFrame(list(sentences), _SENTENCES, orient="row")


def plan_table(by_side: dict[str, Iterable[Sentence]]) -> pl.DataFrame:
    rows = [(side, *sentence) for side, sentences in by_side.items() for sentence in sentences]
    return pl.DataFrame(rows, {"side": pl.String, **_SENTENCES}, orient="row")


def out_of(count: int, total: int, noun: str = "game") -> str:
    """`3 of 5 games`, `all 5 games`, `both games` or `the only game`."""
    if count != total:
        return f"{count or 'none'} of {counted(total, noun)}"
    return {1: f"the only {noun}", 2: f"both {noun}s"}.get(total, f"all {counted(total, noun)}")


def beside_field(share: float | None) -> str:
    """A remark to follow a figure, or nothing if there is no field."""
    if share is None:
        return ""
    return f" (field {'under 1%' if 0 < share < 0.005 else format(share, '.0%')})"


def name_at(level: str, name: str) -> str:
    return FAMILY_WORDS.format(name) if level == "family" else name


def record_words(row: Row) -> str:
    """A row of `Profile.records`, such as `2–12 in ZvP against X, where ratings expected...`."""
    name = name_at(row["level"], row["against"])
    against = "" if row["level"] == "side" else f" against {name}"
    return (
        f"{row['wins']}–{row['losses']} in {row['side']}{against}, where ratings expected "
        f"{counted(round(row['expected']), 'win')}"
    )


def findings(records: pl.DataFrame, verdict: str) -> list[Row]:
    """The records with this verdict, the largest first. The same games are told of only once."""
    narrowness = pl.col("level").replace_strict({"opening": 0, "start": 1, "family": 2, "side": 3})
    return (
        records.filter(verdict=verdict)
        .sort(-(pl.col("wins") - pl.col("expected")).abs().round(6), narrowness)
        .unique(["side", "games", "wins"], keep="first", maintain_order=True)
        .to_dicts()
    )


def no_findings(records: pl.DataFrame, whom: str) -> list[Sentence]:
    """The one sentence that says so, if there are results and no strategy stands out in them."""
    if records.is_empty() or records.remove(level="side")["verdict"].count():
        return []
    text = f"Against {whom}, no strategy has done better or worse than ratings and chance explain."
    return [Sentence("Results", text, "quiet")]
