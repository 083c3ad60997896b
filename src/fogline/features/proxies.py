"""Which buildings are proxies: built away from home, to hide them or to be close to the enemy."""

import polars as pl

from fogline.rules.pieces import PIECES

PROXY_UNTIL_SECONDS = 195
"""Later Gateways, Barracks, bases and defences away from home only serve an attack or are safe."""

# How far toward the enemy a building counts as a proxy: 0 is one's own start and 1 is theirs.
# Home buildings stop at 0.25 in real games, third bases at 0.4, and proxies begin near 0.45.
_AWAY_FROM = {"production": 0.4, "tech": 0.4, "defence": 0.4, "base": 0.55}
# These stand far from home for other reasons: to block a base, or because of what came before.
_NEVER_PROXY = ("EngineeringBay", "NydusCanal", "WarpGate", "OrbitalCommand", "PlanetaryFortress")
_LIMITS = {
    piece.name: _AWAY_FROM[piece.role]
    for piece in PIECES.values()
    if piece.role in _AWAY_FROM and piece.name not in _NEVER_PROXY
}
_EARLY_ONLY = [name for name in _LIMITS if PIECES[name].role in ("defence", "base")]
_EARLY_ONLY += ["Gateway", "Barracks"]


def is_away() -> pl.Expr:
    """For rows of `pieces` joined with their player's row of `GameSet.sides`."""
    own, enemy = (
        sum((pl.col(axis).cast(pl.Float32) - pl.col(f"{who}_{axis}")) ** 2 for axis in "xy") ** 0.5
        for who in ("start", "opponent")
    )
    limit = pl.col("piece").replace_strict(_LIMITS, default=None)
    return (own > limit * (own + enemy)).fill_null(False)


def opens_proxy() -> pl.Expr:
    """For buildings that are away, with `piece`, `seconds` and `cancelled`: which are proxies."""
    in_time = (pl.col("seconds") <= PROXY_UNTIL_SECONDS) | ~pl.col("piece").is_in(_EARLY_ONLY)
    # Rushers cancel many a cannon, but a cancelled base far from home was only a block.
    return in_time & (~pl.col("cancelled") | (pl.col("piece") == "PhotonCannon"))
