"""Steps folded into the lines that players write, such as `23  2:05  Adept x2`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from fogline.rules.clock import clock
from fogline.rules.pieces import label_of

LINES = pl.Schema(
    {
        "supply": pl.Int32,
        "time": pl.String,
        "step": pl.String,
        "seconds": pl.Float64,
        "piece": pl.String,
        "count": pl.Int32,
        "proxy": pl.Boolean,
    }
)

# Units come in rounds, and a line for each would bury the rest. Buildings fold only if together.
_ROUND_SECONDS, _TOGETHER_SECONDS = 15, 5


@dataclass
class _Line:
    first: dict[str, Any]
    count: int = 1


def build_order(steps: pl.DataFrame) -> pl.DataFrame:
    """The LINES of one player's steps or of one typical build."""
    return pl.DataFrame(fold_steps(steps.iter_rows(named=True)), LINES)


def fold_steps(steps: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """As `build_order`, from rows to rows, which is quicker for a page of many builds."""
    lines: list[_Line] = []
    latest: dict[tuple[str, bool], _Line] = {}
    for step in steps:
        window = _ROUND_SECONDS if step["role"] == "army" else _TOGETHER_SECONDS
        line = latest.get((step["piece"], step["proxy"]))
        if line and step["seconds"] - line.first["seconds"] <= window:
            line.count += 1
        else:
            lines.append(_Line(step))
            latest[step["piece"], step["proxy"]] = lines[-1]
    return [
        line.first
        | {
            "time": clock(line.first["seconds"]),
            "step": step_text(label_of(line.first["piece"]), line.count, line.first["proxy"]),
            "count": line.count,
        }
        for line in lines
    ]


def step_text(name: str, count: int, is_proxy: bool) -> str:
    return f"{name}{f' x{count}' if count > 1 else ''}{' (proxy)' if is_proxy else ''}"
