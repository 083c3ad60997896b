"""The enemy's pieces as one player knew them: the thesis's weak and strong vision (3.1.2)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.counts import Counts, count_intervals, with_player_rows
from fogline.rules.clock import to_loop
from fogline.tables import GameSet

View = Literal["fog", "camera"]

VIEW_TABLES = {"fog": "sightings", "camera": "camera_sightings"}
_HALLUCINATION_LOOPS = 960
_ROWS_AT_ONCE = 8192  # Observers, which bounds the memory that sorting takes.
_SPAN = ("start_loop", "end_loop")
_BITS, _LOOP_BITS = 16, 20  # Enough for a piece's code or a count, and for 13 hours.


def seen_counts(
    games: GameSet,
    seconds: Sequence[float],
    *,
    strong: bool,
    view: View = "fog",
    pieces: Sequence[str] | None = None,
) -> Counts:
    """What each player knew of the enemy at each of the rising `seconds`; rows are observers.

    Weak vision is the most of a piece ever seen at once. Strong vision counts the individuals
    seen, and is told of every death, even one in the fog. By default `pieces` are all that are
    seen by then, sorted. Raises NotEnoughDataError if a game lacks vision.
    """
    last_loop = to_loop(seconds[-1])
    end = pl.col("end_loop").fill_null(last_loop + 1).clip(0, min(last_loop + 1, 2**_LOOP_BITS - 1))
    seen = (
        _sightings(games, view)
        .with_columns(end, pl.col("piece").cast(pl.Categorical))
        .filter(pl.col("start_loop") < pl.col("end_loop"))
        .select("row", "piece", *_SPAN, *(("tag", "died") if strong else ()))
        .collect(engine="streaming")
    )
    deaths = _deaths(games, last_loop) if strong else None
    parts = []
    for first in range(0, max(games.players.height, 1), _ROWS_AT_ONCE):
        some = pl.col("row").is_between(first, first + _ROWS_AT_ONCE - 1)
        part = seen.filter(some)
        parts.append(_records(part) if deaths is None else _individuals(part, deaths.filter(some)))
    observers = games.players.select("game_id", "player").with_row_index("row").lazy()
    known = pl.concat(parts).lazy().cast({"piece": pl.String}).join(observers, on="row")
    return count_intervals(games, known.drop("row"), seconds, pieces)


def first_seen(games: GameSet, view: View = "fog") -> pl.DataFrame:
    """Each observer's first sight of each type of enemy piece.

    The columns are `row` (the observer's place in `games.players`), `game_id`, `observer`,
    `piece`, `start_loop`, and the `progress`, `x` and `y` of the one that was furthest along.
    """
    keys = ["row", "piece"]
    seen = _sightings(games, view)
    firsts = seen.group_by(keys).agg(pl.col("start_loop").min())
    return (
        seen.join(firsts, on=[*keys, "start_loop"], how="semi")
        .sort("row", "start_loop", "piece", -pl.col("progress"), "tag")
        .unique(keys, keep="first", maintain_order=True)
        .select("row", "game_id", "observer", "piece", "start_loop", "progress", "x", "y")
        .collect(engine="streaming")
    )


def _sightings(games: GameSet, view: str) -> pl.LazyFrame:
    if view not in VIEW_TABLES:
        raise UsageError(f"{view!r} is not a view. Choose from {', '.join(VIEW_TABLES)}.")
    if lacking := len(games) - len(games.with_vision()):
        raise NotEnoughDataError(
            f"{lacking} of these {len(games)} games have no vision, which is not the same as "
            "having seen nothing. Leave them out with `games.with_vision()`, or ingest them "
            "again without --no-vision."
        )
    return with_player_rows(games, games.scan(VIEW_TABLES[view]), "observer")


def _records(seen: pl.DataFrame) -> pl.DataFrame:
    """A lasting interval for each moment at which more of a piece were in sight than ever."""
    group = (
        seen["row"].to_numpy().astype(np.int64) << _BITS | seen["piece"].to_physical().to_numpy()
    )
    # Sorted as single numbers, which is many times faster. The last bit marks a start.
    starts, ends = (group << _LOOP_BITS + 1 | seen[column].to_numpy() << 1 for column in _SPAN)
    steps = np.sort(np.concatenate([starts | 1, ends]))
    # Each group's steps cancel out and each group lies above the last, so one pass serves all.
    levels = (steps >> _LOOP_BITS + 1 << _BITS) + np.cumsum(2 * (steps & 1) - 1)
    rises = steps[np.diff(np.maximum.accumulate(levels), prepend=0) > 0] >> 1
    return pl.DataFrame(
        {
            "row": (rises >> _LOOP_BITS + _BITS).astype(np.uint32),
            "piece": pl.Series((rises >> _LOOP_BITS) % 2**_BITS)
            .cast(pl.UInt32)
            .cat.to(pl.Categorical()),
            "start_loop": rises % 2**_LOOP_BITS,
        }
    ).with_columns(end_loop=pl.lit(None, pl.Int32))


def _deaths(games: GameSet, last_loop: int) -> pl.DataFrame:
    """When each enemy tag ends, by the observer's row."""
    lives = games.scan("pieces").filter(pl.col("start_loop") <= last_loop)
    return (
        with_player_rows(games, lives)
        .group_by(pl.col("row") ^ 1, "tag")
        .agg(death=pl.col("end_loop").fill_null(last_loop + 1).max())
        .collect(engine="streaming")
    )


def _individuals(seen: pl.DataFrame, deaths: pl.DataFrame) -> pl.DataFrame:
    """A sighting stands until its tag is seen as something else, or dies."""

    def same(offset: int, *columns: str) -> pl.Expr:
        return pl.all_horizontal(
            pl.col(name).eq_missing(pl.col(name).shift(offset)) for name in columns
        )

    is_news = ~same(1, "row", "tag", "piece") | pl.col("died") | pl.col("died").shift()
    # A tag that is none of the enemy's pieces was a hallucination, and those run out.
    first_sight = pl.when(~same(1, "row", "tag")).then("start_loop").forward_fill()
    until = pl.min_horizontal(
        pl.when(same(-1, "row", "tag")).then(pl.col("start_loop").shift(-1)),
        pl.when("died").then("end_loop"),
        pl.col("death").fill_null(first_sight + _HALLUCINATION_LOOPS),
    )
    return (
        seen.sort("row", "tag", "start_loop")
        .filter(is_news)
        .join(deaths, on=["row", "tag"], how="left", maintain_order="left")
        .select("row", "piece", "start_loop", end_loop=until)
        .filter(pl.col("start_loop") < pl.col("end_loop"))
    )
