"""The enemy's pieces as one player knew them: the thesis's weak and strong vision (3.1.2)."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.counts import Counts, count_intervals, with_player_rows
from fogline.rules.clock import to_loop
from fogline.tables import GameSet

View = Literal["fog", "camera"]

VIEW_TABLES = {"fog": "sightings", "camera": "camera_sightings"}
_HALLUCINATION_LOOPS = 960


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
    seen = _sightings(games, view).filter(pl.col("start_loop") <= last_loop)
    seen = seen.with_columns(pl.col("piece").cast(pl.Categorical))
    known = _individuals(games, seen, last_loop) if strong else _records(seen)
    observers = games.players.select("game_id", "player").with_row_index("row").lazy()
    known = known.with_columns(pl.col("piece").cast(pl.String)).join(observers, on="row")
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


def _records(seen: pl.LazyFrame) -> pl.LazyFrame:
    """A lasting interval for each moment at which more of a piece were in sight than ever."""
    steps = pl.concat(
        seen.select("row", "piece", loop=column, step=pl.lit(step, pl.Int32))
        for column, step in (("start_loop", 1), ("end_loop", -1))
    )
    return (
        steps.sort("row", pl.col("piece").to_physical(), "loop", "step", nulls_last=True)
        # Each group's steps cancel out, so one running sum serves them all.
        .with_columns(in_sight=pl.col("step").cum_sum())
        .filter(pl.col("step") > 0)
        .group_by("row", "piece", "in_sight")
        .agg(start_loop=pl.col("loop").min())
        .select("row", "piece", "start_loop", end_loop=pl.lit(None, pl.Int32))
    )


def _individuals(games: GameSet, seen: pl.LazyFrame, last_loop: int) -> pl.LazyFrame:
    """Each sighting stands until the next one of its tag, or until that tag's death."""
    end = pl.col("end_loop")
    lives = games.scan("pieces").filter(pl.col("start_loop") <= last_loop)
    deaths = (
        with_player_rows(games, lives)
        .group_by(pl.col("row") ^ 1, "tag")
        .agg(death=end.fill_null(last_loop + 1).max())
    )
    same_tag = pl.all_horizontal(pl.col(key) == pl.col(key).shift(-1) for key in ("row", "tag"))
    # A tag that is none of the enemy's pieces was a hallucination, and those run out.
    expiry = pl.col("start_loop").min().over("row", "tag") + _HALLUCINATION_LOOPS
    until = pl.min_horizontal(
        pl.when(same_tag).then(pl.col("start_loop").shift(-1)),
        pl.when("died").then(end),
        pl.col("death").fill_null(expiry),
    )
    return (
        seen.select("row", "tag", "piece", "start_loop", "end_loop", "died")
        .join(deaths, on=["row", "tag"], how="left")
        .sort("row", "tag", "start_loop")
        .select("row", "piece", "start_loop", end_loop=until)
        .filter(pl.col("start_loop") < end)
    )
