"""What a replay says of its game and its players, as rows of `games` and `players`."""

from typing import Any

import numpy as np

from fogline.replay.layouts import protocol_build
from fogline.replay.melee import MIN_GAME_LOOPS, Contender, find_unknown_names
from fogline.replay.reader import Decoded
from fogline.replay.tracker import BORN, Tracker, records_where
from fogline.rules.eras import era_of
from fogline.rules.races import matchup_of
from fogline.sources.found import short_id


def game_row(replay: Decoded, contenders: list[Contender]) -> dict[str, Any]:
    """The columns that do not depend on how the game was read."""
    header, details = replay.header, replay.details
    seed = replay.lobby.seed if replay.lobby else None
    game_id = _identify(replay, contenders, seed)
    return {
        "game_id": game_id,
        "matchup": matchup_of(contenders[0].race, contenders[1].race),
        "era": era_of(starting_workers=contenders[0].workers, major_version=header.version[0]),
        "map": details.map,
        "played_at": details.saved_at,
        "map_id": details.map_id,
        "map_layout": _map_layout(replay.tracker),
        "version": ".".join(map(str, header.version)),
        "base_build": header.base_build,
        "protocol_build": protocol_build(header.base_build),
        "seed": seed,
        "unseeded_id": None if seed is None else _identify(replay, contenders, None),
        "unknown_names": ", ".join(find_unknown_names(replay)) or None,
    }


def player_row(game_id: str, contender: Contender) -> dict[str, Any]:
    listed, seat = contender.listed, contender.seat
    return {
        "game_id": game_id,
        "player": contender.player,
        "account": listed.account,
        "name": listed.name,
        "race": contender.race,
        "result": listed.result,
        "mmr": (seat.mmr if seat else None) or listed.mmr,
        "clan": listed.clan,
        "picked_random": seat.picked_random if seat else None,
        "is_ai": listed.is_ai,
        "start_x": contender.start[0],
        "start_y": contender.start[1],
    }


def _map_layout(tracker: Tracker) -> str | None:
    """The x and y of each geyser that the map starts with, as sorted hexadecimal bytes."""
    born = tracker.at_start(BORN)
    names = (*tracker.names, "")  # The last serves ABSENT.
    is_geyser = np.array([name.endswith("Geyser") for name in names])
    geysers = records_where(born, is_geyser[born["name"]])
    places = sorted(set(zip(geysers["x"].tolist(), geysers["y"].tolist(), strict=True)))
    return "".join(f"{x % 256:02x}{y % 256:02x}" for x, y in places) or None


def _identify(replay: Decoded, contenders: list[Contender], seed: int | None) -> str:
    """An id that every copy of a game shares, resumed ones included, whatever their bytes."""
    start = [(contender.race, contender.start) for contender in contenders]
    setting = repr((seed, replay.header.base_build, start)).encode()
    events = replay.tracker.events
    if replay.details.map_id is None:  # Bots often play many games with one fixed seed.
        return short_id(setting, events.data)
    if seed is None:
        return short_id(setting, records_where(events, events["loop"] < MIN_GAME_LOOPS).data)
    return short_id(setting)
