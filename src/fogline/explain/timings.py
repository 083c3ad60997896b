"""Measuring, on real games, the timings that the simulator draws from."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.explain.book import Book
from fogline.features.proxies import is_away
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.sources.simulation.timings import LEVELS, NEVER, Timings
from fogline.tables import GameSet

_MOMENTS = np.arange(0, 1201, 2)
_KEPT_COUNTS = (1, 2, 3, 4, 5, 6, 8, 12, 13, 16, 20, 24, 32, 40, 48, 64, 80)
_MIN_STILL_PLAYING = 5


def measure_timings(games: GameSet, book: Book) -> Timings:
    """For each of the book's openings, numbered by their place in it."""
    places = {
        strategy.key: place
        for vocabulary in book.vocabularies
        for place, strategy in enumerate(vocabulary.strategies)
    }
    keys = book.place(games).filter(method="openings")["key"]
    openings = keys.replace_strict(places, default=-1, return_dtype=pl.Int32)
    sides = games.sides().with_columns(opening=openings).with_row_index("row")
    players = sides.select("row", "side", "opening", played=pl.col("end_loop") / LOOPS_PER_SECOND)
    players = players.filter(pl.col("opening") >= 0)
    pieces = (
        _numbered_pieces(games, sides)
        .with_columns(pl.col("start_loop", "end_loop") / LOOPS_PER_SECOND)
        .join(players, on="row")
        .rename({"start_loop": "start", "end_loop": "end"})
    )
    key = ["side", "opening"]
    lengths = {
        (side, k): np.sort(own) for side, k, own in players.group_by(key).agg("played").rows()
    }
    groups = pieces.filter(pl.col("nth").is_in(_KEPT_COUNTS)).group_by(*key, "piece", "nth")
    starts = pl.DataFrame(
        [
            (side, k, piece, nth, _quantiles(np.sort(start), np.sort(played), lengths[side, k]))
            for side, k, piece, nth, start, played in groups.agg("start", "played").rows()
        ],
        {
            "side": pl.String,
            "opening": pl.Int32,
            "piece": pl.String,
            "nth": pl.Int16,
            "seconds": pl.Array(pl.Int16, len(LEVELS)),
        },
        orient="row",
    )
    sizes = players.group_by(key).len("size")
    early_proxies = pieces.filter("proxy", pl.col("start") <= 270).group_by(*key, "piece")
    proxies = (
        early_proxies.agg(pl.col("row").n_unique())
        .join(sizes, on=key)
        .select(*key, "piece", share=(pl.col("row") / pl.col("size")).round(1))
    )
    exposure = (pl.col("end").fill_null(pl.col("played")) - pl.col("start")).sum()
    lifetimes = pieces.group_by("piece").agg((exposure / (pl.col("end").count() + 1)).round())
    return Timings(
        book.era,
        sizes.select(*key, share=pl.col("size") / pl.col("size").sum().over("side")).sort(key),
        starts.filter(pl.col("seconds").arr.min() < NEVER).sort(*key, "piece", "nth"),
        proxies.filter(pl.col("share") > 0).sort(*key, "piece"),
        dict(lifetimes.sort("piece").rows()),
        {
            matchup: np.percentile(np.array(loops) / LOOPS_PER_SECOND, range(0, 100, 5))
            .round()
            .tolist()
            for matchup, loops in games.games.group_by("matchup")
            .agg("end_loop")
            .sort("matchup")
            .rows()
        },
    )


def _numbered_pieces(games: GameSet, sides: pl.DataFrame) -> pl.DataFrame:
    """By the player's `row`, with `nth` of their type. One that returns to a type counts once."""
    first_life = pl.col("tag").is_null() | pl.struct("row", "piece", "tag").is_first_distinct()
    return (
        games.scan("pieces")
        .filter(
            pl.col("start_loop") <= to_loop(float(_MOMENTS[-1])),
            pl.col("fate").ne_missing("cancelled"),
        )
        .join(sides.lazy().drop("end_loop"), on=["game_id", "player"])
        .sort("start_loop")
        .filter(first_life)
        .select("row", "piece", "start_loop", "end_loop", proxy=is_away())
        .with_columns(nth=pl.int_range(1, pl.len() + 1).over("row", "piece"))
        .collect()
    )


def _quantiles(
    starts: NDArray[np.float64],
    builders_played: NDArray[np.float64],
    all_played: NDArray[np.float64],
) -> list[int]:
    """From the share that has begun at each moment, among those whose game is still going."""
    playing = len(all_played) - all_played.searchsorted(_MOMENTS)
    begun = starts.searchsorted(_MOMENTS, "right") - builders_played.searchsorted(_MOMENTS)
    share = np.maximum.accumulate(begun / np.maximum(playing, 1) * (playing >= _MIN_STILL_PLAYING))
    return np.append(_MOMENTS, NEVER)[share.searchsorted(LEVELS)].tolist()
