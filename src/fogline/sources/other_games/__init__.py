"""Any game's build orders, from an event table or a table of first-build times."""

import re

import polars as pl

from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.sources.found import short_id
from fogline.sources.options import TableOptions
from fogline.sources.other_games.cells import read_cells
from fogline.sources.other_games.columns import find_columns
from fogline.sources.other_games.events import WHO, read_events
from fogline.tables import GAME_TABLES, TABLE, conform


def read_table(data: bytes, path: str, options: TableOptions) -> dict[str, pl.DataFrame]:
    """Raises TableError, which names the line and the cause."""
    name = re.split(r"[/\\]", path.partition("?")[0] if "://" in path else path)[-1]
    cells = read_cells(data, name, options.encoding)
    columns = find_columns(cells, options)
    players, events = read_events(cells, columns)
    players = _grouped(_seated(players), name.rpartition(".")[0])
    # Only what a player starts with is at loop 0.
    seconds = pl.col("seconds")
    loop = pl.when(seconds > 0).then((seconds * LOOPS_PER_SECOND).round().clip(1)).otherwise(0)
    pieces = (
        events.join(players.select(*WHO, "seat"), on=WHO)
        .with_columns(start_loop=loop.cast(pl.Int32), player="seat")
        .sort("game", "player", "start_loop", "piece")
        .with_columns(tag=pl.int_range(pl.len()).over("game"))
        .with_columns(ordered_loop="start_loop", order_estimated=True, done_loop="start_loop")
    )
    games = _games(players, pieces, path, has_keys="game" in columns.roles)
    ids = games.select("game", "game_id")
    tables = {
        "games": games,
        "players": _both_players(players, ids),
        "pieces": pieces.join(ids, on="game", maintain_order="left"),
    }
    return {table: conform(rows, GAME_TABLES[table]) for table, rows in tables.items()}


def _seated(players: pl.DataFrame) -> pl.DataFrame:
    """Players are called by their names, unless the table only numbers the seats."""
    for first, second in (("1", "2"), ("0", "1")):
        if players["player"].is_in([first, second]).all():
            seat = (pl.col("player") == second) + 1
            return players.with_columns(seat=seat, name=pl.lit(None, pl.String))
    return players.with_columns(seat=pl.col("player").rank("ordinal").over("game"), name="player")


def _grouped(players: pl.DataFrame, table_name: str) -> pl.DataFrame:
    """Players are compared within a group: the table's own, else their races, else the table."""
    across = pl.when(pl.len().over("game") == 2).then(pl.col("race").reverse().over("game"))
    players = players.with_columns(pl.col("opponent_race").fill_null(across))
    race, other = pl.col("race"), pl.col("opponent_race")
    side, reverse = pl.format("{} v {}", race, other), pl.format("{} v {}", other, race)
    known = pl.concat_str("matchup", "race", separator=" ", ignore_nulls=True).replace("", None)
    group = pl.coalesce("group", side, known, pl.lit(table_name))
    in_order = pl.when(race > other).then(reverse).otherwise(side)
    return players.with_columns(group=group, matchup=pl.coalesce("matchup", in_order, group))


def _games(
    players: pl.DataFrame, pieces: pl.DataFrame, path: str, *, has_keys: bool
) -> pl.DataFrame:
    """An id follows from what was played, so a table saved in another form adds no games."""
    steps = pl.format("{} {} {}", "player", pl.col("piece").str.to_lowercase(), "start_loop")
    builds = pieces.group_by("game").agg(
        build=steps.sort().str.join(","), last=pl.max("start_loop")
    )
    games = (
        players.group_by("game", maintain_order=True)
        .agg(
            pl.col("matchup", "map", "date").min(),
            pl.col("length").max(),
            who=pl.concat_str("group", "name", ignore_nulls=True).sort().str.join(","),
        )
        .join(builds, on="game", how="left", maintain_order="left")
    )
    told_by = ["game", "who", "build"] if has_keys else ["who", "build"]
    content = pl.concat_str(told_by, ignore_nulls=True)
    # Equal builds are still separate games.
    texts = games.select(pl.format("{} {}", content, pl.int_range(pl.len()).over(content)))
    stated = pl.max_horizontal((pl.col("length") * LOOPS_PER_SECOND).round(), "last")
    return games.with_columns(
        game_id=pl.Series([short_id(text.encode()) for text in texts.to_series()]),
        path=pl.lit(path),
        era=pl.lit(TABLE),
        # A player who makes nothing new may well play on.
        end_loop=pl.when(pl.col("length").is_null()).then(pl.max("last")).otherwise(stated),
        played_at="date",
        source=pl.lit(TABLE),
        vision=pl.lit("unavailable"),
        table_key="game",
    )


def _both_players(players: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """An opponent whom the table does not record gets a row with no `group`."""
    absent = players.filter(pl.len().over("game") == 1).select(
        "game", seat=3 - pl.col("seat"), race="opponent_race"
    )
    return (
        pl.concat([players, absent], how="diagonal_relaxed")
        .join(ids, on="game")
        .with_columns(player="seat")
        .sort("game_id", "player")
    )
