"""A small map for each place that a player has proxied from."""

from typing import Any

import polars as pl

from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.page import Block, Details, Partial, Table
from fogline.rules.clock import clock

_MOST_MAPS = 8
_MARGIN_CELLS = 12
_STARTS = ("start_x", "start_y", "opponent_x", "opponent_y")


def proxy_maps(proxies: pl.DataFrame) -> list[Block]:
    """`proxies` is `Dossier.proxies`, with at least one row."""
    by_spawn = proxies.partition_by("map", *_STARTS)
    by_spawn.sort(key=lambda rows: -rows["game_id"].n_unique())
    maps = [_map(rows) for rows in by_spawn[:_MOST_MAPS]]
    rows = proxies.select(
        Game=pl.col("played_at").dt.strftime("%Y-%m-%d").fill_null("Undated"),
        Side="side",
        Building="building",
        Begun="seconds",
        Where="place",
        Result="result",
        map="map",
        review=pl.Series([addresses.game(game_id) for game_id in proxies["game_id"]]),
    )
    table = Table(
        "Proxies", rows, formats={"Begun": "clock"}, links={"Game": "review"}, notes={"Game": "map"}
    )
    return [
        Partial("proxy_maps.html", {"maps": maps}, ("players.css",)),
        Details(f"List the {counted(rows.height, 'building')}", [table]),
    ]


def _map(proxies: pl.DataFrame) -> dict[str, Any]:
    """Places are (x, y) with y growing downwards, as in SVG."""
    first = proxies.row(0, named=True)
    layout = bytes.fromhex(first["map_layout"] or "")
    geysers = [(x, -y) for x, y in zip(layout[::2], layout[1::2], strict=True)]
    them, you = ((first[f"{who}_x"], -first[f"{who}_y"]) for who in ("start", "opponent"))
    buildings = [
        ((x, -y), f"{building} at {clock(seconds)}", addresses.game(game_id))
        for x, y, building, seconds, game_id in proxies[
            "x", "y", "building", "seconds", "game_id"
        ].rows()
    ]
    xs, ys = zip(them, you, *geysers, *(place for place, *_ in buildings), strict=True)
    size = max(max(xs) - min(xs), max(ys) - min(ys)) + 2 * _MARGIN_CELLS
    left, top = ((min(values) + max(values) - size) / 2 for values in (xs, ys))
    kinds = ", ".join(proxies["building"].unique(maintain_order=True))
    return {
        "name": first["map"] or "Unnamed map",
        "note": f"{counted(proxies['game_id'].n_unique(), 'game')}: {kinds}",
        "box": f"{left} {top} {size} {size}",
        "geysers": geysers,
        "starts": {"Them": them, "You": you},
        "buildings": buildings,
    }
