"""Replays as rows of the tables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.errors import UnusableReplayError, UsageError
from fogline.replay.commands import NO_COMMANDS, Commands, decode_commands
from fogline.replay.economy import economy_rows
from fogline.replay.fights import find_fights
from fogline.replay.lives import real_pieces
from fogline.replay.melee import (
    Contender,
    find_contenders,
    find_end,
)
from fogline.replay.orders import PlayerRecord, date_orders
from fogline.replay.orders.abilities import ability_uses
from fogline.replay.reader import Decoded, Replay, open_replay
from fogline.replay.tracker import ABSENT, join_records
from fogline.rules.pieces import PIECES
from fogline.rules.supply import SupplyHistory, supply_costs
from fogline.sources.compiling import compile_kernels
from fogline.sources.options import ReadOptions
from fogline.sources.replay_facts import game_row, player_row
from fogline.tables import DETAIL_TABLES, FATES, FIGHT_KINDS, GAMES, PLAYERS, conform
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import Recording, SeatedPlayer, TooLargeError
from fogline.vision.sightings import sighting_rows

_PIECE_NAMES = ("piece", pl.Series(list(PIECES)))
_WORDS = {
    "pieces": {
        "piece": _PIECE_NAMES,
        "kind": ("piece", pl.Series([piece.kind for piece in PIECES.values()])),
        "fate": ("fate", pl.Series(FATES)),
    },
    "sightings": {"piece": _PIECE_NAMES},
    "camera_sightings": {"piece": _PIECE_NAMES},
    "fights": {"kind": ("kind", pl.Series(FIGHT_KINDS))},
}
"""For each column of words, the field that holds their numbers, and the words."""


@dataclass(frozen=True)
class GameRows:
    """One game before it becomes frames, which is only worth doing for many at once."""

    game: dict[str, Any]
    players: list[dict[str, Any]]
    details: dict[str, NDArray[np.void]]
    """Records for DETAIL_TABLES, with numbers for words and ABSENT for null."""


def read_game(
    data: bytes, path: str, options: ReadOptions, *, cut_loop: int | None = None
) -> GameRows:
    """Raises UnusableReplayError unless `data` is a 1v1 game.

    With `cut_loop` the game ends there at the latest, and no later event shapes any piece or
    sighting: they are what could have been worked out at that moment.
    """
    compile_kernels(vision=options.vision)
    replay = open_replay(data)
    contenders = find_contenders(replay, include_ai=options.include_ai)
    commands = _read_commands(replay) if options.vision else NO_COMMANDS
    return game_rows(replay, contenders, commands, path, options, cut_loop=cut_loop)


def game_rows(
    replay: Decoded,
    contenders: list[Contender],
    commands: Commands,
    path: str,
    options: ReadOptions,
    *,
    source: str = "replay",
    cut_loop: int | None = None,
) -> GameRows:
    """Pieces and vision from decoded events, whatever kind of file held them."""
    recording = _record(replay, contenders, commands, cut_loop)
    rows = _played_rows(recording, contenders, replay.header.base_build)
    vision = "unavailable" if options.vision else "off"
    if all(commands.has_orders(contender.user) for contender in contenders):
        with suppress(TooLargeError):
            rows |= sighting_rows(reconstruct(recording, ignore_clicks=options.ignore_clicks))
            vision = "estimated"
    game: dict[str, Any] = game_row(replay, contenders) | {
        "path": path,
        "end_loop": recording.end_loop,
        "source": source,
        "vision": vision,
    }
    players = [player_row(game["game_id"], contender) for contender in contenders]
    return GameRows(game, players, rows)


def _played_rows(
    recording: Recording, contenders: list[Contender], base_build: int
) -> dict[str, NDArray[np.void]]:
    """The records of `pieces`, `economy` and `fights`."""
    records = [
        PlayerRecord(
            who.player,
            who.race,
            recording.tracker.samples_of(who.player, recording.end_loop),
            ability_uses(recording.commands, who.user),
        )
        for who in contenders
    ]
    pieces = real_pieces(recording.lives)
    first, second = contenders
    return {
        "pieces": date_orders(pieces, records, base_build, recording.end_loop),
        "economy": economy_rows(join_records([each.samples for each in records]), base_build),
        "fights": find_fights(pieces, (first.player, second.player), (first.start, second.start)),
    }


def read_recording(data: bytes) -> Recording:
    """A replay as `vision.reconstruct` takes it. A player without orders is no error here."""
    compile_kernels(vision=True)
    replay = open_replay(data)
    return _record(replay, find_contenders(replay, include_ai=True), _read_commands(replay), None)


def _read_commands(replay: Replay) -> Commands:
    try:
        return decode_commands(replay.archive.read("replay.game.events"), replay.header.base_build)
    except UnusableReplayError:
        return NO_COMMANDS  # What was built is still known.


def _record(
    replay: Decoded, contenders: list[Contender], commands: Commands, cut_loop: int | None
) -> Recording:
    end_loop = find_end(replay)
    if cut_loop is not None:
        if cut_loop < 0:
            raise UsageError(f"A game cannot be cut at loop {cut_loop}, before it began.")
        end_loop = min(end_loop, cut_loop)
    first, second = (SeatedPlayer(who.player, who.user, who.start) for who in contenders)
    return Recording.until(
        end_loop, replay.tracker, commands, (first, second), replay.header.base_build
    )


def to_tables(games: Sequence[GameRows]) -> dict[str, pl.DataFrame]:
    tables = {
        "games": pl.DataFrame([rows.game for rows in games], GAMES),
        "players": pl.DataFrame([player for rows in games for player in rows.players], PLAYERS),
    }
    for table, schema in DETAIL_TABLES.items():
        having = [rows for rows in games if table in rows.details]
        tables[table] = _detail_frame(having, table) if having else conform(pl.DataFrame(), schema)
    return tables


def _detail_frame(games: Sequence[GameRows], table: str) -> pl.DataFrame:
    """Built series by series, since a query costs more to set up than so few rows to convert."""
    parts = [rows.details[table] for rows in games]
    records, schema = join_records(parts), DETAIL_TABLES[table]
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    columns = {"game_id": pl.Series([rows.game["game_id"] for rows in games]).gather(owners)}
    for column, (field, words) in _WORDS.get(table, {}).items():
        columns[column] = words.gather(_with_nulls(records[field]))
    if table == "pieces":
        columns["supply"] = pl.Series(_supply(games, records, owners))
        columns["order_estimated"] = pl.Series(np.zeros(len(records), bool))
    for column in schema.keys() - columns.keys():
        is_read = column in (records.dtype.names or ())
        columns[column] = _with_nulls(records[column] if is_read else np.full(len(records), ABSENT))
    return pl.DataFrame({name: columns[name].cast(dtype) for name, dtype in schema.items()})


def _with_nulls(values: NDArray[Any]) -> pl.Series:
    values = np.ascontiguousarray(values)
    return pl.Series(values).scatter(np.flatnonzero(values == ABSENT), None)


def _supply(
    games: Sequence[GameRows], pieces: NDArray[np.void], owners: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Before each order in `pieces`, whose `owners` are places in `games`."""
    costs = np.array([supply_costs(rows.game["base_build"]) for rows in games])
    second_players = np.array([rows.players[1]["player"] for rows in games])
    players = 2 * owners + (pieces["player"] == second_players[owners])
    ordered, start, end = (pieces[f"{moment}_loop"] for moment in ("ordered", "start", "end"))
    history = SupplyHistory.of(players, costs[owners, pieces["piece"]], ordered, start, end)
    return history.shown_before(players, ordered)
