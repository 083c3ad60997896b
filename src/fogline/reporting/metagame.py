"""How the shares of openings move over time, patches, maps and skill."""

from typing import get_args

import polars as pl

from fogline.defaults import UNCLASSIFIED
from fogline.explain.metagame import Breakdown
from fogline.explain.trends import trend
from fogline.reporting.page import Block, Table, Tabs, Text

_TITLES = {"date": "Over time", "patch": "By patch", "map": "By map", "skill": "By skill"}
_HEADINGS = {"date": "Period", "patch": "Patch", "map": "Map", "skill": "Skill"}
_FEWEST_PLAYERS = 5
_FULL_SHADE_SHARE = 0.6
_CAPTION = (
    "The share of each family of openings. Each player counts once, however many games they "
    f"played, and a row with fewer than {_FEWEST_PLAYERS} players shows no shares."
)


def trend_blocks(side: str, played: pl.DataFrame) -> list[Block]:
    panels = {}
    families = played["family"].drop_nulls().value_counts().sort("count", "family", descending=True)
    for breakdown in sorted(get_args(Breakdown), key=list(_TITLES).index):
        rows = trend(played, breakdown)
        if rows["group"].n_unique() > 1:
            title = f"{side} openings {_TITLES[breakdown].lower()}"
            columns = [*families["family"], UNCLASSIFIED]
            panels[_TITLES[breakdown]] = [_grid(title, _HEADINGS[breakdown], rows, columns)]
    return [
        Tabs(panels, "trend") if panels else Text("All games are from one period, patch and map.")
    ]


def _grid(title: str, heading: str, rows: pl.DataFrame, families: list[str]) -> Table:
    shares = {
        family: pl.col("share").filter(pl.col("family") == family).sum()
        for family in families
        if family in rows["family"]
    }
    is_enough = pl.first("players") >= _FEWEST_PLAYERS
    grid = rows.group_by(pl.col("group").alias(heading), maintain_order=True).agg(
        pl.first("builds").alias("Builds"),
        pl.first("players").alias("Players"),
        *(pl.when(is_enough).then(share).alias(family) for family, share in shares.items()),
    )
    shades = {family: f"shade of {family}" for family in shares}
    grid = grid.with_columns(
        (grid[family] / _FULL_SHADE_SHARE).alias(hidden) for family, hidden in shades.items()
    )
    return Table(title, grid, _CAPTION, dict.fromkeys(shares, ".0%"), shades=shades)
