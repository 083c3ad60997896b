"""Whole simulated games: who plays which opening, for how long, and who wins."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import numpy as np
import polars as pl

from fogline import atlas, bundle
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES
from fogline.rules.races import MATCHUPS, RACES, parse_matchup
from fogline.sources.estimates import estimate_orders
from fogline.sources.simulation.builds import draw_pieces
from fogline.sources.simulation.economy import draw_economy
from fogline.sources.simulation.fights import draw_fights
from fogline.sources.simulation.scouting import draw_scouting
from fogline.sources.simulation.timings import Timings
from fogline.tables import GAME_TABLES, GAMES, GameSet, conform

_BATCH = 5000
_PLAYERS_PER_RACE = 40
_FAVOURITE_SHARE = 0.4
_GOLDEN_SECTION = 0.6180339887  # Its multiples spread evenly between 0 and 1.
_LEAST_MMR, _MMR_STEP = 3000, 80
_MAPS = 7
_STARTS = np.array([(35, 35), (135, 130)])
_FIRST_DAY, _DAYS = datetime(2020, 1, 1, tzinfo=UTC), 730


def simulate_batches(
    games: int,
    matchups: Sequence[str] | None = None,
    seed: int = 0,
    until_seconds: float = 1200,
) -> Iterator[dict[str, pl.DataFrame]]:
    """Games drawn from the atlas's timings, a few thousand at a time, for `Workspace.add`.

    Nothing happens after `until_seconds`, which saves memory where only the start matters.
    """
    timings = bundle.load(Timings, atlas.TIMINGS)
    cycle = np.array([parse_matchup(matchup) for matchup in matchups or MATCHUPS])
    for first in range(0, games, _BATCH):
        random = np.random.default_rng([seed, first])
        numbers = np.arange(first, min(first + _BATCH, games))
        frame = _draw_games(timings, numbers, cycle[numbers % len(cycle)], seed, random)
        tables = {"games": frame, "players": _draw_players(frame, random)}
        sides = (
            GameSet.of(tables)
            .sides()
            .with_row_index("row")
            .with_columns(until=(pl.col("end_loop") / LOOPS_PER_SECOND).clip(0, until_seconds))
        )
        pieces = pl.concat(
            draw_pieces(timings, side, _choose_openings(timings, side, own, random), random)
            for (side,), own in sides.sort("side", "row").partition_by("side", as_dict=True).items()
        )
        tables["pieces"] = _in_words(pieces, sides)
        tables |= draw_scouting(sides, tables["pieces"], random)
        dated = estimate_orders(tables["pieces"], conform(frame, GAMES))
        tables["pieces"] = dated.with_columns(pieces["row"])
        tables["economy"] = draw_economy(sides, tables["pieces"], random)
        tables["fights"] = draw_fights(sides, tables["pieces"], random)
        yield {name: conform(tables[name], schema) for name, schema in GAME_TABLES.items()}


def _draw_games(
    timings: Timings,
    numbers: np.ndarray,
    matchups: np.ndarray,
    seed: int,
    random: np.random.Generator,
) -> pl.DataFrame:
    seconds = np.zeros(len(numbers))
    for matchup in np.unique(matchups):
        lengths = timings.lengths[matchup]
        places = random.uniform(0.2, len(lengths) - 1, (matchups == matchup).sum())
        seconds[matchups == matchup] = np.interp(places, range(len(lengths)), lengths)
    game_id = pl.format("s{}-{}", pl.lit(seed), pl.lit(numbers).cast(pl.String).str.zfill(7))
    return pl.select(
        game_id=game_id,
        path=pl.format("simulated game {}", game_id),
        matchup=pl.lit(matchups),
        era=pl.lit(timings.era),
        end_loop=pl.lit((seconds * LOOPS_PER_SECOND).astype(np.int32)),
        map=pl.format("Simulated map {}", pl.lit(random.integers(1, _MAPS + 1, len(numbers)))),
        played_at=_FIRST_DAY
        + pl.duration(hours=pl.lit(random.integers(24 * _DAYS, size=len(numbers)))),
        source=pl.lit("simulated"),
        vision=pl.lit("simulated"),
    )


def _draw_players(games: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    row = pl.int_range(pl.len())
    players = games.select("game_id", "matchup")[np.arange(games.height).repeat(2)]
    swapped, winner, corner = random.integers(2, size=(3, games.height)).repeat(2, axis=1)
    seat = np.arange(players.height) % 2
    # Even numbers play odd ones, so that nobody meets themselves.
    number = 2 * random.integers(_PLAYERS_PER_RACE // 2, size=players.height) + (
        seat ^ winner ^ corner
    )
    race = pl.col("matchup").str.slice(pl.lit(2 * (seat ^ swapped)), 1).replace_strict(RACES)
    name = pl.format("Sim{}{}", race, pl.lit(number + 1))
    return players.with_columns(
        player=row % 2 + 1,
        account=name,
        name=name,
        race=race,
        result=pl.lit(np.where(seat == winner, "win", "loss")),
        mmr=pl.lit(_LEAST_MMR + _MMR_STEP * number),
        picked_random=False,
        is_ai=False,
        start_x=_STARTS[seat ^ corner, 0],
        start_y=_STARTS[seat ^ corner, 1],
    )


def _choose_openings(
    timings: Timings, side: str, players: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    shares = timings.openings.filter(side=side)["share"].to_numpy()
    # A player's MMR stands for who they are, and fixes a favourite opening across batches.
    habit = players["mmr"].to_numpy() * _GOLDEN_SECTION % 1
    draws = random.random((2, players.height))
    levels = np.where(draws[0] < _FAVOURITE_SHARE, habit, draws[1]) * shares.sum()
    return players.with_columns(opening=shares.cumsum().searchsorted(levels))


def _in_words(pieces: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    kind = pl.Series([piece.kind for piece in PIECES.values()]).gather(pieces["piece"])
    placed = pl.lit(kind) != "upgrade"
    return pieces.with_columns(
        pl.when(placed).then(pl.col("x", "y")),
        game_id=sides["game_id"].gather(pieces["row"]),
        player=sides["player"].gather(pieces["row"]),
        tag=pl.when(placed).then(pl.int_range(pl.len())),
        piece=pl.Series(list(PIECES)).gather(pieces["piece"]),
        kind=kind,
        fate=pl.when(pl.col("end_loop").is_not_null()).then(pl.lit("destroyed")),
    )
