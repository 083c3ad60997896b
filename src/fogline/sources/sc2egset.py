"""A game of SC2EGSet (Białecki et al., 2023): a replay's events, dumped as JSON."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from fogline.errors import DamagedReplayError
from fogline.replay.commands import NO_COMMANDS
from fogline.replay.details import Header, ListedPlayer, ReplayDetails, split_name
from fogline.replay.dumps import commands_of, tracker_of
from fogline.replay.lobby import Seat
from fogline.replay.melee import find_contenders
from fogline.replay.metadata import MALFORMED, parse_version, rating
from fogline.replay.reader import Decoded
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import GameRows, game_rows

Document = Mapping[str, Any]

_RESULTS = {"win": "win", "victory": "win", "loss": "loss", "defeat": "loss", "tie": "tie"}
_COMPUTER = 2


def read_sc2egset(data: bytes, path: str, options: ReadOptions) -> GameRows:
    """Raises UnusableReplayError unless `data` is a 1v1 game."""
    try:
        game = json.loads(data)
        people = sorted(game["ToonPlayerDescMap"].items(), key=lambda item: item[1]["playerID"])
        replay = Decoded(
            _header(game), _details(game, people), None, tracker_of(game["trackerEvents"])
        )
        seats = [_seat(person) for _, person in people]
    except MALFORMED as error:
        raise DamagedReplayError(f"It is not SC2EGSet's JSON: {error!r:.100}.") from error
    if game.get("trackerEvtsErr"):
        raise DamagedReplayError("The data set marks its record of units as broken.")
    contenders = [
        replace(who, seat=seats[who.player - 1])
        for who in find_contenders(replay, include_ai=options.include_ai)
    ]
    commands = NO_COMMANDS
    if options.vision and not game.get("gameEventsErr"):
        with suppress(*MALFORMED):  # What was built is still known.
            commands = commands_of(game["gameEvents"])
    return game_rows(replay, contenders, commands, path, options, source="sc2egset")


def _header(game: Document) -> Header:
    version = parse_version(game["header"]["version"])
    # Replays before version 3.7 have no metadata to name their base build.
    base_build = game["metadata"].get("baseBuild", "").removeprefix("Base") or version[3]
    header = Header(version, int(base_build), int(game["header"]["elapsedGameLoops"]))
    stated = game["metadata"].get("gameVersion")
    return header.completed(parse_version(stated) if stated else None)


def _details(game: Document, people: list[tuple[str, Document]]) -> ReplayDetails:
    setups = (event for event in game["trackerEvents"] if event["evtTypeName"] == "PlayerSetup")
    computers = {event["playerId"] for event in setups if event["type"] == _COMPUTER}
    players = []
    for account, person in people:
        clan, name = split_name(person.get("nickname", ""))
        is_ai = person["playerID"] in computers
        clan = clan or str(person.get("clanTag") or "") or None
        result = _RESULTS.get(str(person["result"]).lower())
        players.append(ListedPlayer(name, clan, None if is_ai else account, is_ai, result, None))
    saved_at = game["details"].get("timeUTC")
    return ReplayDetails(
        map=str(game["metadata"].get("mapName", "")),
        saved_at=datetime.fromisoformat(saved_at).astimezone(UTC) if saved_at else None,
        players=players,
        map_id=f"{game['initData']['gameDescription']['mapFileSyncChecksum']:08x}",
    )


def _seat(person: Document) -> Seat:
    picked_random = str(person.get("selectedRace")).startswith("Rand")
    return Seat(None, None, rating(person.get("MMR")), picked_random)
