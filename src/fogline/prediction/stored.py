"""Stored games as Evidence."""

import sys
from collections.abc import Sequence

import numpy as np
import polars as pl

from fogline.features.counts import code_of
from fogline.prediction.activity import with_activity, work_of
from fogline.prediction.encoding import LAST_SECONDS, Encoding
from fogline.prediction.evidence import (
    CONTACT,
    FIND,
    GAIN,
    LOOK,
    SETTING,
    SIGHTING,
    Evidence,
    Records,
    cells_between,
    locate,
    records_of,
)
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

SURE_SIGHTING = 0.7
"""A piece counts as seen once the chance that one of its sightings was real reaches this.

So a doubtful glimpse counts only when another bears it out.
"""

_ARMY = [name for name, piece in PIECES.items() if piece.role == "army"]
_TIMES = ("at", "end", "lost")


def observers_of(games: GameSet) -> pl.DataFrame:
    """`games.sides()`, with the opponent's account and name, and their side as `enemy_side`."""
    theirs = {"enemy_side": "side", "opponent_account": "account", "opponent_name": "name"}
    other_row = pl.int_range(pl.len()) ^ 1
    return games.sides().with_columns(
        pl.col(column).gather(other_row).alias(name) for name, column in theirs.items()
    )


def evidence_of(games: GameSet, observers: pl.DataFrame, encoding: Encoding) -> Evidence:
    """For rows of `observers_of` that face one side. Their games must have vision."""
    last_loop = to_loop(encoding.game_seconds(float(LAST_SECONDS)))
    games = games.only(observers["game_id"])
    enemies = observers.select("game_id", player="opponent")
    sightings = stretches_of(games.scan("sightings"), _as_observers(observers), last_loop)
    visits = stretches_of(games.scan("base_visits"), _as_observers(observers), last_loop)
    pieces = stretches_of(games.scan("pieces"), observers["game_id", "player"], last_loop)
    work = stretches_of(work_of(games.scan("pieces")), enemies, last_loop)
    start, enemy_start = starts_of(observers)

    sure = _sure_sightings(sightings)
    firsts = _finds(coded(sure, encoding.enemy))
    finds = records_from(firsts, FIND, encoding)
    locate(finds, places_of(firsts), enemy_start[finds["row"]], start[finds["row"]])
    army = sure.filter(pl.col("piece").is_in(_ARMY))
    contacts = records_from(army, CONTACT, encoding)
    contacts["from_home"] = cells_between(places_of(army), start[contacts["row"]])
    settings = np.zeros(observers.height, SETTING)
    settings["base_build"] = observers["base_build"].cast(pl.Float32).fill_null(np.inf)
    settings["mmr"] = observers["mmr"].cast(pl.Float32).fill_null(np.inf)
    settings["ended"] = encoding.model_seconds(observers["end_loop"].to_numpy() / LOOPS_PER_SECOND)
    settings["start_distance"] = cells_between(start, enemy_start)
    activity = coded(with_activity(sure, work), encoding.enemy)
    return Evidence(
        encoding=encoding,
        settings=settings,
        finds=finds,
        sightings=records_from(activity, SIGHTING, encoding),
        looks=records_from(visits, LOOK, encoding),
        gains=records_from(_gains(coded(pieces, encoding.own)), GAIN, encoding),
        contacts=contacts,
    )


def starts_of(observers: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The observers' starts and their enemies', each of shape (observer, 2)."""
    own, theirs = (observers.select(x=f"{of}_x", y=f"{of}_y") for of in ("start", "opponent"))
    return places_of(own), places_of(theirs)


def race_known_seconds(observers: pl.DataFrame, games: GameSet) -> np.ndarray:
    """When each observer learned the enemy's race: at 0, unless the enemy picked Random."""
    random = games.players.filter("picked_random").select("game_id", opponent="player")
    puzzled = observers.with_row_index().join(random, on=["game_id", "opponent"])
    seconds = np.zeros(observers.height, np.float32)
    if puzzled.height:
        own = games.only(puzzled["game_id"])
        sightings = stretches_of(own.scan("sightings"), _as_observers(puzzled), sys.maxsize)
        firsts = _sure_sightings(sightings).group_by("row").agg(pl.min("at"))
        seconds[puzzled["index"]] = np.inf
        seconds[puzzled["index"].gather(firsts["row"])] = firsts["at"]
    return seconds


def stretches_of(table: pl.LazyFrame, whose: pl.DataFrame, last_loop: int) -> pl.DataFrame:
    """Rows that match one of `whose`, with its place as `row`, and `at` and `end` in seconds."""
    seconds = {
        name: pl.col(column).cast(pl.Float64) / LOOPS_PER_SECOND
        for name, column in (("at", "start_loop"), ("end", "end_loop"))
    }
    wanted = ("row", "piece", "tag", "spot", "x", "y", "progress", "died", "confidence")
    return (
        table.filter(pl.col("start_loop") <= last_loop)
        .join(whose.with_row_index("row").lazy(), on=whose.columns)
        .select(pl.selectors.by_name(wanted, require_all=False), **seconds)
        .collect()
    )


def coded(rows: pl.DataFrame, pieces: Sequence[str]) -> pl.DataFrame:
    """The rows of `pieces`, each with its place among them as its `piece`."""
    return rows.with_columns(code_of("piece", pieces)).drop_nulls("piece")


def places_of(rows: pl.DataFrame) -> np.ndarray:
    return rows["x", "y"].fill_null(0).to_numpy().astype(float)


def records_from(rows: pl.DataFrame, dtype: np.dtype[np.void], encoding: Encoding) -> Records:
    """The columns fill the fields of the same names, with times on the predictor's clock."""
    fields = {name: rows[name].to_numpy() for name in dtype.names or () if name in rows}
    times = {name: encoding.model_seconds(fields[name]) for name in _TIMES if name in fields}
    return records_of(dtype, **(fields | times))


def _as_observers(observers: pl.DataFrame) -> pl.DataFrame:
    return observers.select("game_id", observer="player")


def _sure_sightings(sightings: pl.DataFrame) -> pl.DataFrame:
    """In the order of time, without those before a piece counts as seen."""
    all_false = (1 - pl.col("confidence").fill_null(1)).cum_prod().over("row", "tag")
    return sightings.sort("at", "row", "tag").filter(1 - all_false >= SURE_SIGHTING)


def _finds(sightings: pl.DataFrame) -> pl.DataFrame:
    return (
        sightings.with_columns(lost=pl.when("died").then("end"))
        .group_by("row", "piece", "tag")
        .agg(pl.col("at", "progress", "x", "y").first(), pl.min("lost"))
        .with_columns(
            pl.col("progress").fill_null(1),
            pl.col("lost").fill_null(np.inf),
            pl.col("tag").fill_null(0),
        )
    )


def _gains(pieces: pl.DataFrame) -> pl.DataFrame:
    made = pieces.select("row", "piece", "at", change=1)
    lost = pieces.select("row", "piece", at="end", change=-1)
    return pl.concat([made, lost]).drop_nulls()
