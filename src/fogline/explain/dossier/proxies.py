"""Where a player has hidden buildings away from home."""

import polars as pl

from fogline.explain.builds.groups import PLAYER
from fogline.features.proxies import is_away, opens_proxy
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import label_of
from fogline.tables import GameSet

_UNTIL_SECONDS = 270
_MAIN_CELLS, _NEARBY_CELLS = 24, 55  # From the opponent's start.
_YOUR_SIDE_FROM = 0.55
_SUPPORT = (
    "Bunker",
    "ShieldBattery",
    "MissileTurret",
    "SensorTower",
    "SporeCrawler",
    "SpineCrawler",
)


def proxy_buildings(games: GameSet, own: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.proxies` describes it, in the order of `own`, which is rows of `Run.played`."""
    starts = ("start_x", "start_y", "opponent_x", "opponent_y")
    facts = own.select(*PLAYER, "played_at", "side", "map", "map_layout", "result", *starts)
    buildings = games.scan("pieces").filter(kind="building").sort("ordered_loop").collect()
    home, away = (
        pl.sum_horizontal(
            (pl.col(a).cast(pl.Float64) - pl.col(f"{who}_{a}")) ** 2 for a in "xy"
        ).sqrt()
        for who in ("start", "opponent")
    )
    place = (
        pl.when(away <= _MAIN_CELLS)
        .then(pl.lit("in your main"))
        .when(away <= _NEARBY_CELLS)
        .then(pl.lit("near your natural or third"))
        .when(home >= _YOUR_SIDE_FROM * (home + away))
        .then(pl.lit("at the outer bases on your side"))
        .otherwise(pl.lit("around the middle of the map"))
    )
    return (
        facts.join(buildings, on=PLAYER, maintain_order="left_right")
        .with_columns(
            seconds=(pl.col("ordered_loop") / LOOPS_PER_SECOND).round(),
            cancelled=pl.col("fate").eq_missing("cancelled"),
        )
        .filter(is_away(), opens_proxy(), pl.col("seconds") <= _UNTIL_SECONDS)
        # A Bunker or a Battery at the enemy's door is pressure, unless something is made there.
        .filter((~pl.col("piece").is_in(_SUPPORT)).any().over(PLAYER))
        .select(
            *facts.columns,
            "seconds",
            "x",
            "y",
            building=pl.col("piece").map_elements(label_of, pl.String),
            place=place,
        )
    )
