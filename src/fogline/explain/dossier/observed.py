"""What has to be read from the games' details: builds, first attacks and looks into the base."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fogline.explain.builds.groups import PLAYER, sample_of_each
from fogline.explain.dossier.habits import FEWEST_IN_FIELD
from fogline.explain.ratings import WHO
from fogline.features.fights import ATTACKS, first_attacks
from fogline.features.steps import Builds, read_sides
from fogline.rules.clock import LOOPS_PER_SECOND, clock, to_loop
from fogline.rules.pieces import PIECES
from fogline.rules.spots import MAIN_SPOTS
from fogline.tables import GameSet

MOST_GAMES_READ = 200
"""Of one player, the latest. Of the field, as many on each side."""

BUILD_SECONDS = 360
WINDOWS = {
    "harassment": (0, 480),
    "push": (0, 720),
    "first look": (0, 180),
    "second look": (180, 330),
}
"""Each event, and between which seconds it counts.

The first look may be at the enemy's natural, as an Overlord's is. The second must see the main.
"""

# Most rows are these, and they say nothing that the rest of a build does not.
_ROUTINE = [name for name, piece in PIECES.items() if piece.role in ("worker", "supply")]
_MOST_OF_ONE_PLAYER = 10  # So that nobody is the field.
_NATURAL_SPOT = MAIN_SPOTS
_SPOTS_IN_A_LOOK = 3  # Fewer of the main's nine are a glance from its edge.


@dataclass(frozen=True)
class Observed:
    """Some players of one side."""

    players: pl.DataFrame
    """Their rows of `Run.played`."""
    builds: Builds
    """In the same order, on the clock that they saw."""
    events: pl.DataFrame
    """As `first_events` gives it."""

    def without(self, condition: pl.Expr) -> "Observed":
        kept = self.players.select(~condition).to_series()
        players = self.players.filter(kept)
        events = self.events.join(players, on=PLAYER, how="semi")
        return Observed(players, self.builds.rows(kept.to_numpy()), events)


def window_words(event: str) -> str:
    """`by 3:00`, or `between 3:00 and 5:30`."""
    start, end = WINDOWS[event]
    return f"between {clock(start)} and {clock(end)}" if start else f"by {clock(end)}"


def field_sample(played: pl.DataFrame) -> pl.DataFrame:
    """A fair draw of rows of `Run.played` from each side."""
    of_each = sample_of_each(played.select(*PLAYER, "side", who=WHO), _MOST_OF_ONE_PLAYER)
    drawn = sample_of_each(of_each.drop("who"), MOST_GAMES_READ)
    return played.join(drawn, on=PLAYER, how="semi")


def early_pieces(games: GameSet, players: pl.DataFrame, later: Collection[str] = ()) -> GameSet:
    """These players' games with their early pieces in memory, and anyone's of the types `later`."""
    games = games.only(players["game_id"].unique())
    is_early = (pl.col("ordered_loop") <= to_loop(BUILD_SECONDS)) & ~pl.col("piece").is_in(_ROUTINE)
    seats = [
        (pl.col("player") == seat) & pl.col("game_id").is_in(rows["game_id"].implode())
        for (seat,), rows in players.select(PLAYER).group_by("player")
    ]
    is_wanted = (is_early & pl.any_horizontal(seats)) | pl.col("piece").is_in(list(later))
    return games.with_details(pieces=games.scan("pieces").filter(is_wanted).collect())


def observe(games: GameSet, players: pl.DataFrame) -> dict[str, Observed]:
    """By side. `players` are rows of `Run.played`, and `games` are their `early_pieces`."""
    events = first_events(games, players)
    found = {}
    for side, read in read_sides(games, BUILD_SECONDS).items():
        rows = read.players.select(PLAYER).with_row_index("row").join(players, on=PLAYER)
        if rows.height:
            builds = read.clocked.rows(rows["row"].to_numpy().astype(np.intp))
            # A table need not say how long its games were.
            builds = replace(builds, played=np.nan_to_num(builds.played, nan=np.inf))
            found[side] = Observed(rows.drop("row"), builds, events.filter(side=side))
    return found


def first_events(games: GameSet, players: pl.DataFrame) -> pl.DataFrame:
    """`game_id`, `player`, `side`, `event` and its `seconds`, which are null if it did not happen.

    A game has no row for an event that it cannot tell of: it has no fights or no vision, or it
    ended before a look was due.
    """
    games = games.in_memory("fights", "base_visits")
    rows = players.select(*PLAYER, "side", "end_loop")
    with_fights = rows.join(games.scan("fights").collect(), on="game_id", how="semi")
    with_vision = rows.join(games.with_vision().games, on="game_id", how="semi")
    attacks, parts = first_attacks(games), []
    for event, window in WINDOWS.items():
        start, end = map(to_loop, window)
        if event in ATTACKS:
            known, times = with_fights, attacks.filter(pl.col("start_loop") <= end, kind=event)
        else:
            known = with_vision.filter(pl.col("end_loop") >= end)
            times = _looks(games, start, end, at_natural=event == "first look")
        seconds = pl.col("start_loop") / LOOPS_PER_SECOND
        joined = known.join(times, on=PLAYER, how="left")
        parts.append(joined.select(*PLAYER, "side", event=pl.lit(event), seconds=seconds))
    return pl.concat(parts)


def event_summary(own: pl.DataFrame, field: pl.DataFrame) -> pl.DataFrame:
    """As `Dossier.events` describes it, from `first_events` of the player and of the field."""
    seconds = pl.col("seconds")
    figures = {"games": pl.len(), "count": seconds.count(), "median": seconds.median().round()}
    usual = field.group_by("side", "event").agg(
        field_games=pl.len(), field=seconds.count() / pl.len(), field_median=figures["median"]
    )
    return (
        own.group_by("side", "event")
        .agg(**figures, early=seconds.quantile(0.25, "lower").round())
        .with_columns(share=pl.col("count") / pl.col("games"))
        .join(usual.filter(pl.col("field_games") >= FEWEST_IN_FIELD), ["side", "event"], "left")
        .drop("field_games")
        .sort("side", pl.col("event").cast(pl.Enum(WINDOWS.keys())))
    )


def _looks(games: GameSet, start_loop: int, end_loop: int, *, at_natural: bool) -> pl.DataFrame:
    """When each player first saw the enemy's main within these loops, or also their natural."""
    spot = pl.col("spot")
    saw_main = spot.filter(spot < MAIN_SPOTS).n_unique() >= _SPOTS_IN_A_LOOK
    return (
        games.scan("base_visits")
        .filter(
            spot <= _NATURAL_SPOT if at_natural else spot < MAIN_SPOTS,
            pl.col("end_loop") > start_loop,
            pl.col("start_loop") <= end_loop,
        )
        .group_by("game_id", player="observer")
        .agg(pl.min("start_loop").clip(start_loop), saw=saw_main | (spot == _NATURAL_SPOT).any())
        .filter("saw")
        .collect()
    )
