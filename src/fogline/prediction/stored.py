"""Stored games as Evidence."""

import numpy as np
import polars as pl

from fogline.features.counts import code_of
from fogline.prediction.encoding import LAST_SECONDS, Encoding
from fogline.prediction.evidence import (
    CONTACT,
    GAIN,
    LOOK,
    NEWEST_BUILD,
    SETTING,
    SIGHT,
    Evidence,
    Records,
    cells_between,
    locate,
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
    sightings = _stretches(games, "sightings", observers, "observer", last_loop)
    sightings = sightings.with_columns(code_of("piece", encoding.enemy).alias("code"))
    visits = _stretches(games, "base_visits", observers, "observer", last_loop)
    pieces = _stretches(games, "pieces", observers, "player", last_loop)
    start = observers["start_x", "start_y"].fill_null(0).to_numpy().astype(float)
    enemy_start = observers["opponent_x", "opponent_y"].fill_null(0).to_numpy().astype(float)

    sure = _sure_sightings(sightings)
    firsts = _first_sights(sure)
    sights = _records(firsts, SIGHT, encoding)
    locate(sights, _places(firsts), enemy_start[sights["row"]], start[sights["row"]])
    army = sure.filter(pl.col("piece").is_in(_ARMY))
    contacts = _records(army, CONTACT, encoding)
    contacts["from_home"] = cells_between(_places(army), start[contacts["row"]])
    settings = np.zeros(observers.height, SETTING)
    settings["base_build"] = observers["base_build"].cast(pl.Float32).fill_null(NEWEST_BUILD)
    settings["start_distance"] = cells_between(start, enemy_start)
    looks = _records(visits, LOOK, encoding)
    gains = _records(_gains(pieces, encoding), GAIN, encoding)
    return Evidence(encoding, settings, sights, looks, gains, contacts)


def race_known_seconds(observers: pl.DataFrame, games: GameSet) -> np.ndarray:
    """When each observer learned the enemy's race: at 0, unless the enemy picked Random."""
    random = games.players.filter("picked_random").select("game_id", opponent="player")
    puzzled = observers.with_row_index().join(random, on=["game_id", "opponent"])
    seconds = np.zeros(observers.height, np.float32)
    if puzzled.height:
        own = games.only(puzzled["game_id"])
        sightings = _stretches(own, "sightings", puzzled, "observer", np.iinfo(np.int32).max)
        firsts = _sure_sightings(sightings).group_by("row").agg(pl.min("at"))
        seconds[puzzled["index"]] = np.inf
        seconds[puzzled["index"].gather(firsts["row"])] = firsts["at"]
    return seconds


def _stretches(
    games: GameSet, table: str, observers: pl.DataFrame, whose: str, last_loop: int
) -> pl.DataFrame:
    """The observers' rows of a table, with their place as `row`, and `at` and `end` in seconds."""
    places = observers.select("game_id", pl.col("player").alias(whose)).with_row_index("row")
    seconds = {
        name: pl.col(column).cast(pl.Float64) / LOOPS_PER_SECOND
        for name, column in (("at", "start_loop"), ("end", "end_loop"))
    }
    wanted = ("row", "piece", "tag", "spot", "x", "y", "progress", "died", "confidence")
    return (
        games.scan(table)
        .filter(pl.col("start_loop") <= last_loop)
        .join(places.lazy(), on=["game_id", whose])
        .select(pl.selectors.by_name(wanted, require_all=False), **seconds)
        .collect()
    )


def _sure_sightings(sightings: pl.DataFrame) -> pl.DataFrame:
    """In the order of time, without those before a piece counts as seen."""
    all_false = (1 - pl.col("confidence").fill_null(1)).cum_prod().over("row", "tag")
    return sightings.sort("at", "row", "tag").filter(1 - all_false >= SURE_SIGHTING)


def _first_sights(sightings: pl.DataFrame) -> pl.DataFrame:
    return (
        sightings.drop_nulls("code")
        .with_columns(lost=pl.when("died").then("end"))
        .group_by("row", "code", "tag")
        .agg(pl.col("at", "progress", "x", "y").first(), pl.min("lost"))
        .with_columns(
            pl.col("progress").fill_null(1), pl.col("lost").fill_null(np.inf), piece="code"
        )
    )


def _gains(pieces: pl.DataFrame, encoding: Encoding) -> pl.DataFrame:
    coded = pieces.with_columns(code_of("piece", encoding.own))
    made = coded.select("row", "piece", "at", change=1)
    lost = coded.select("row", "piece", at="end", change=-1)
    return pl.concat([made, lost]).drop_nulls()


def _places(sightings: pl.DataFrame) -> np.ndarray:
    return sightings["x", "y"].fill_null(0).to_numpy().astype(float)


def _records(frame: pl.DataFrame, kind: np.dtype[np.void], encoding: Encoding) -> Records:
    """The frame's columns fill the fields of the same names, with times on the model's clock."""
    records = np.zeros(frame.height, kind)
    for name in set(frame.columns) & set(kind.names or ()):
        values = frame[name].to_numpy()
        records[name] = encoding.model_seconds(values) if name in _TIMES else values
    return records
