"""Stored games as Evidence, one side at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.features.counts import code_of, with_player_rows
from fogline.prediction.evidence import GAIN, LOOK, SIGHT, Cast, Evidence, locate
from fogline.prediction.model import LAST_SECONDS
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.tables import GameSet


@dataclass(frozen=True)
class Watchers:
    """The players who faced one side. For `ZvP`, they are the Protoss players of PvZ games."""

    side: str
    games: GameSet
    """Those of the match-up."""
    rows: NDArray[np.intp]
    """The watchers' places in `games.players`. Their opponents are at `rows ^ 1`."""
    evidence: Evidence


def watchers_of(games: GameSet, casts: Mapping[str, Cast] | None = None) -> Iterator[Watchers]:
    """`games` must have vision. `casts` are those of fitted models, by side."""
    for matchup in games.games["matchup"].unique().sort():
        own = games.where(pl.col("matchup") == matchup)
        sides = own.sides()
        tables = [
            with_player_rows(own, own.scan(table), who)
            .filter(pl.col("start_loop") <= to_loop(LAST_SECONDS))
            .with_columns(pl.col("start_loop", "end_loop").cast(pl.Float64) / LOOPS_PER_SECOND)
            .rename({"start_loop": "start", "end_loop": "end"})
            .collect()
            for table, who in (
                ("sightings", "observer"),
                ("base_visits", "observer"),
                ("pieces", "player"),
            )
        ]
        for race, enemy_race in sides["race", "opponent_race"].unique().sort("race").rows():
            side, rows = f"{enemy_race[0]}v{race[0]}", np.flatnonzero(sides["race"] == race)
            cast = (casts or {}).get(side) or Cast.of(race, enemy_race)
            places = pl.DataFrame({"row": rows}, {"row": pl.UInt32}).with_row_index("place")
            sightings, visits, pieces = (table.join(places, on="row") for table in tables)
            looks = _records(visits.select("place", "spot", "start", "end"), LOOK)
            sights, gains = _first_sights(sightings, sides, cast), _gains(pieces, cast)
            yield Watchers(side, own, rows, Evidence(len(rows), cast, sights, looks, gains))


def _first_sights(sightings: pl.DataFrame, sides: pl.DataFrame, cast: Cast) -> NDArray[np.void]:
    firsts = (
        sightings.with_columns(code_of("piece", cast.enemy), lost=pl.when("died").then("end"))
        .drop_nulls("piece")
        .sort("start")
        .group_by("place", "piece", "tag")
        .agg(pl.col("row", "start", "progress", "x", "y").first(), pl.col("lost").min())
    )
    ends = (sides[f"{who}_x", f"{who}_y"][firsts["row"]] for who in ("opponent", "start"))
    progress, lost = pl.col("progress").fill_null(1), pl.col("lost").fill_null(np.inf)
    sights = _records(firsts.select("place", "piece", "start", progress, lost), SIGHT)
    locate(sights, *(place.to_numpy().astype(float) for place in (firsts["x", "y"], *ends)))
    return sights


def _gains(pieces: pl.DataFrame, cast: Cast) -> NDArray[np.void]:
    coded = pieces.with_columns(code_of("piece", cast.own))
    changes = (
        coded.select("place", "piece", at=at, change=n) for at, n in (("start", 1), ("end", -1))
    )
    return _records(pl.concat(changes).drop_nulls(), GAIN)


def _records(frame: pl.DataFrame, kind: np.dtype[np.void]) -> NDArray[np.void]:
    """The frame's columns fill the leading fields."""
    records = np.zeros(frame.height, kind)
    for name, column in zip(kind.names or (), frame, strict=False):
        records[name] = column.to_numpy()
    return records
