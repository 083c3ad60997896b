"""Lines over game time, which most of the thesis's figures are."""

from typing import Any

import polars as pl

from fogline.reporting.theme import NEUTRAL, axis, colour


def line(rows: pl.DataFrame, x: str, y: str, name: str, number: int, **more: Any) -> dict[str, Any]:
    """Infinite and missing values leave a gap."""
    values = rows.select(pl.when(pl.col(y).is_finite()).then(pl.col(y).round(4))).to_series()
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": rows[x].to_list(),
        "y": values.to_list(),
        "name": name,
        "line": {"color": colour(number)},
        **more,
    }


def cluster_counts(rows: pl.DataFrame, x: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A trace of the `clusters` column, and the right-hand axis that it needs."""
    marks = {"mode": "markers", "marker": {"symbol": "x", "color": NEUTRAL}, "yaxis": "y2"}
    right = axis("Clusters", overlaying="y", side="right", rangemode="tozero", showgrid=False)
    return line(rows, x, "clusters", "Clusters", -1, **marks), right | {"tickmode": "auto"}


def marker_at(x: float) -> dict[str, Any]:
    """An upright dashed line."""
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    return upright | {"line": {"color": NEUTRAL, "dash": "dash"}}
