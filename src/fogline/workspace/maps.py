"""One map has one name."""

import polars as pl


def one_name_per_map(games: pl.DataFrame) -> pl.DataFrame:
    """A replay names its map in its player's language. Use each one's usual name, English first."""
    plain = pl.col("map").str.len_bytes() == pl.col("map").str.len_chars()
    commonest = pl.col("map").filter(plain | ~plain.any()).mode().min().over("map_id")
    return games.with_columns(
        pl.when(pl.col("map_id").is_null()).then("map").otherwise(commonest).alias("map")
    )
