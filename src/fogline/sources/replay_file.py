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
from fogline.replay.lives import real_pieces
from fogline.replay.melee import (
    Contender,
    find_contenders,
    find_end,
)
from fogline.replay.reader import Decoded, Replay, open_replay
from fogline.replay.tracker import ABSENT
from fogline.rules.pieces import PIECES
from fogline.sources.estimates import estimate_orders
from fogline.sources.options import ReadOptions
from fogline.sources.replay_facts import game_row, player_row
from fogline.tables import DETAIL_TABLES, FATES, GAMES, PLAYERS, conform
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import Recording, Side, TooLargeError
from fogline.vision.sightings import sighting_rows

_WORDS = {
    "piece": ("piece", pl.Series(list(PIECES))),
    "kind": ("piece", pl.Series([piece.kind for piece in PIECES.values()])),
    "fate": ("fate", pl.Series(FATES)),
}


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
    rows, vision = (
        {"pieces": real_pieces(recording.lives)},
        "unavailable" if options.vision else "off",
    )
    if all(commands.has_orders(contender.user) for contender in contenders):
        with suppress(TooLargeError):
            rows |= sighting_rows(reconstruct(recording, ignore_clicks=options.ignore_clicks))
            vision = "estimated"
    game = game_row(replay, contenders) | {
        "path": path,
        "end_loop": recording.end_loop,
        "source": source,
        "vision": vision,
    }
    players = [player_row(game["game_id"], contender) for contender in contenders]
    return GameRows(game, players, rows)


def read_recording(data: bytes) -> Recording:
    """A replay as `vision.reconstruct` takes it. A player without orders is no error here."""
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
    first, second = (Side(who.player, who.user, who.start) for who in contenders)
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
        tables[table] = conform(_detail_frame(having, table) if having else pl.DataFrame(), schema)
    return tables | {"pieces": estimate_orders(tables["pieces"], tables["games"])}


def _detail_frame(games: Sequence[GameRows], table: str) -> pl.DataFrame:
    parts = [rows.details[table] for rows in games]
    # Joined as bytes, since NumPy copies records field by field.
    records = np.frombuffer(b"".join(part.data for part in parts), parts[0].dtype)
    frame = pl.DataFrame({name: records[name] for name in records.dtype.names or ()})
    frame = frame.select(pl.when(pl.all() != ABSENT).then(pl.all()))
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return frame.with_columns(
        game_id=pl.Series([rows.game["game_id"] for rows in games]).gather(owners),
        **{
            column: words.gather(frame[code])
            for column, (code, words) in _WORDS.items()
            if column in DETAIL_TABLES[table]
        },
    )
