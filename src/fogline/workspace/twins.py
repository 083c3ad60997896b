"""One game under two ids. An id never changes, so the twins are paired up on reading.

Each function takes rows of `games` with their `batch`, and gives rows of ALIASES.
"""

from collections.abc import Callable

import polars as pl

from fogline.tables import WITH_VISION

ALIASES = pl.Schema({"game_id": pl.String, "counted_as": pl.String})
"""The game `game_id` is left out, because it is the game `counted_as`."""

COPY = ["game_id", "batch"]
"""The columns that tell one stored copy of a game from the others."""

ReadPieces = Callable[[pl.DataFrame], pl.LazyFrame]
"""Gives the `pieces` of some copies, with their `batch`."""

# sc2reaper looks only now and then, so its buildings may differ a little from the replay's.
_SHARE_OF_SAME_BUILDINGS = 0.8


def twins(copies: pl.DataFrame, players: pl.DataFrame, read_pieces: ReadPieces) -> pl.DataFrame:
    found = [_unseeded(copies), _repaired(copies, players), _observed(copies, players, read_pieces)]
    return pl.concat(found)


def followed(aliases: pl.DataFrame) -> pl.DataFrame:
    """With each chain of aliases followed to its end."""
    onward = aliases.rename({"game_id": "counted_as", "counted_as": "next"})
    for _ in range(aliases.height):
        steps = aliases.join(onward, on="counted_as", how="left")
        if steps["next"].is_null().all():
            break
        aliases = steps.select("game_id", counted_as=pl.coalesce("next", "counted_as"))
    return aliases


def _unseeded(copies: pl.DataFrame) -> pl.DataFrame:
    """SC2EGSet leaves out the seed, which is part of a replay's id."""
    dumped = copies.filter(pl.col("seed").is_null(), source="sc2egset")
    replays = copies.select(game_id="unseeded_id", counted_as="game_id")
    return (
        replays.join(dumped, on="game_id", how="semi")
        .sort("counted_as")
        .unique("game_id", keep="last")
    )


def _repaired(copies: pl.DataFrame, players: pl.DataFrame) -> pl.DataFrame:
    """Tools that repair a replay edit its build number, which is part of its id.

    The id that was stored first stays, unless the other copy was read better. Of two that came
    together the lower build stays, since a repair moves a replay to a client that is newer.
    """
    seeded = copies.filter(pl.col("seed").is_duplicated(), source="replay").drop_nulls("seed")
    suspects = seeded.filter(pl.col("base_build").n_unique().over("seed") > 1)
    if suspects.is_empty():
        return ALIASES.to_frame()
    # Bots play many games with one seed and no account, so only the very moment tells theirs apart.
    day = pl.col("played_at").dt.truncate("1d")
    moment = pl.when(pl.col("accounts") == "").then("played_at").otherwise(day)
    game = ["seed", "seats", "accounts", "moment"]
    return (
        _with_seats(suspects, players)
        .with_columns(moment=moment)
        .filter(pl.col("base_build").n_unique().over(game) > 1)
        .sort(~pl.col("vision").is_in(WITH_VISION), -pl.col("reader"), "first_batch", "base_build")
        .select("game_id", counted_as=pl.col("game_id").first().over(game))
        .filter(pl.col("game_id") != pl.col("counted_as"))
        .unique("game_id", keep="first")
    )


def _observed(copies: pl.DataFrame, players: pl.DataFrame, read_pieces: ReadPieces) -> pl.DataFrame:
    """sc2reaper keeps neither seed nor names, so its games are known by where buildings stood."""
    observed = copies.filter(source="sc2reaper")
    if observed.is_empty():
        return ALIASES.to_frame()
    pairs = _likely_pairs(observed, copies.filter(source="replay"), players)
    if pairs.is_empty():
        return ALIASES.to_frame()
    place = ["player", "x", "y"]
    both = pl.concat([pairs.select(COPY), pairs.select(game_id="counted_as", batch="its_batch")])
    buildings = (
        read_pieces(both)
        .filter(pl.col("start_loop") > 0, kind="building")
        .select(*COPY, *place)
        .unique()
        .collect()
    )
    of_replays = buildings.select(*place, counted_as="game_id", its_batch="batch", is_shared=True)
    return (
        pairs.join(buildings, on=COPY, how="left")
        .join(of_replays, on=["counted_as", "its_batch", *place], how="left")
        .group_by(pairs.columns)
        .agg(shared=(pl.col("is_shared").is_not_null() | pl.col("player").is_null()).mean())
        .filter(pl.col("shared") >= _SHARE_OF_SAME_BUILDINGS)
        .sort("shared", "has_same_name", "counted_as", descending=True)
        .unique("game_id", keep="first")
        .select(ALIASES.names())
    )


def _likely_pairs(
    observed: pl.DataFrame, replays: pl.DataFrame, players: pl.DataFrame
) -> pl.DataFrame:
    """Of one version and the same seats, with the same file name or the nearest length.

    sc2reaper has the recording's length, which may exceed the game's.
    """
    setting = ["version", "seats"]
    name = pl.col("path").str.extract(r"([^/\\#]*)$")
    observed = _with_seats(observed, players).select(*COPY, *setting, "end_loop", name=name)
    replays = _with_seats(replays, players).select(
        *setting, "end_loop", counted_as="game_id", its_batch="batch", its_name=name
    )
    lengths = replays.select(*setting, "end_loop", nearest="end_loop").sort("end_loop")
    by_length = (
        observed.sort("end_loop")
        .join_asof(lengths, on="end_loop", by=setting, check_sortedness=False)
        .join(replays, left_on=[*setting, "nearest"], right_on=[*setting, "end_loop"])
        .with_columns(has_same_name=pl.col("name") == pl.col("its_name"))
    )
    by_name = (
        observed.join(replays, left_on=[*setting, "name"], right_on=[*setting, "its_name"])
        .filter(pl.col("end_loop") >= pl.col("end_loop_right"))
        .with_columns(has_same_name=True)
    )
    columns = [*COPY, "counted_as", "its_batch", "has_same_name"]
    return pl.concat([by_length.select(columns), by_name.select(columns)]).unique()


def _with_seats(copies: pl.DataFrame, players: pl.DataFrame) -> pl.DataFrame:
    """With the players' races and start places as `seats`, and their `accounts`."""
    seat = pl.format("{} {} {} {}", "player", "race", "start_x", "start_y")
    seats = (
        players.join(copies, on=COPY, how="semi")
        .group_by(COPY)
        .agg(seats=seat.sort().str.join(), accounts=pl.col("account").sort().str.join())
    )
    return copies.join(seats, on=COPY)
