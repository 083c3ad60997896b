"""Groups of players, as the typical builds and the field's figures take them."""

import polars as pl

PLAYER = ["game_id", "player"]

FEWEST_PLAYERS = 3
"""Fewer would give one game's figures, not a group's."""


def label_columns(groups: pl.DataFrame) -> list[str]:
    return [name for name in groups.columns if name not in PLAYER]


def sample_of_each(groups: pl.DataFrame, most: int) -> pl.DataFrame:
    """At most `most` players with each label. A `game_id` is a hash, so any are a fair draw."""
    labels = label_columns(groups)
    place = pl.int_range(pl.len()).over(labels)
    return groups.drop_nulls(labels).sort(PLAYER).filter(place < most).sort(*labels, *PLAYER)
