"""Gathering each game's documents from sc2reaper's MongoDB, or from its `mongoexport` files.

A game is in `replays` only once its players and states are complete. Nothing is ever written, so
instead of an index on the database, one pass notes where each game's states are.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol

from fogline.errors import UNREADABLE, UnusableReplayError
from fogline.sources.found import Content, Found
from fogline.sources.limits import check_size
from fogline.sources.packs import Choose

Document = dict[str, Any]

_COLLECTIONS = ("replays", "players", "states")
_EXPORT_NAME = re.compile(rf"({'|'.join(_COLLECTIONS)})(?=\.(json|jsonl|ndjson)$)")
_STATE_FIELDS = ("player_id", "frame_id", "units", "visible_enemy_units", "upgrades")
_NUMBERS = {"$numberInt": int, "$numberLong": int, "$numberDouble": float}
_GAME = "replay_name"  # `replay_id` is the file's name alone, which many games may share.
_STATES_PER_QUERY = 10_000
_PATIENCE_MS = 10_000
_NOT_SC2REAPER = "not sc2reaper's data"


class _Collections(Protocol):
    def scan(self, collection: str) -> Iterator[tuple[Any, Document]]:
        """Each document with its place. One of `states` need hold only its game."""

    def states(self, places: list[Any]) -> Iterator[Document]: ...


def states_file(path: str) -> str | None:
    """If `path` is named like one of an export's three files and has the others beside it."""
    if not _EXPORT_NAME.search(path):
        return None
    files = export_files(path)
    return files[-1] if sum(Path(file).exists() for file in files) > 1 else None


def export_files(path: str) -> list[str]:
    return [_EXPORT_NAME.sub(collection, path) for collection in _COLLECTIONS]


def games(source: Found, choose: Choose) -> Iterator[Content]:
    """The chosen games, each as JSON with its `replay`, its `players` and its `states`."""
    opened = _database if source.kind == "database" else _export
    try:
        with opened(source.location) as collections:
            yield from _gather(source.path, collections, choose)
    except (KeyError, TypeError, ValueError) as error:
        detail = f"A document is not as sc2reaper writes it: {error!r:.100}."
        raise UnusableReplayError(_NOT_SC2REAPER, detail) from None


def _gather(path: str, collections: _Collections, choose: Choose) -> Iterator[Content]:
    replays = {
        Found(f"{path}#{game[_GAME]}", int(game["game_duration_loops"]), 0, "observed", path): game
        for _, game in collections.scan("replays")
    }
    if not replays:
        raise UnusableReplayError(UNREADABLE, "Its collection `replays` is missing or empty.")
    if not (chosen := choose(sorted(replays, key=lambda game: game.path))):
        return
    players, places = defaultdict(list), defaultdict(list)
    for _, player in collections.scan("players"):
        players[player[_GAME]].append(player)
    for place, state in collections.scan("states"):
        places[state[_GAME]].append(place)
    for game in chosen:
        name = replays[game][_GAME]
        states = list(collections.states(places[name]))
        documents = {"replay": replays[game], "players": players[name], "states": states}
        yield game, json.dumps(documents, default=str).encode()


class _Database:
    def __init__(self, database: Any) -> None:
        self._database = database

    def scan(self, collection: str) -> Iterator[tuple[Any, Document]]:
        fields = [_GAME] if collection == "states" else None
        return ((found["_id"], found) for found in self._database[collection].find({}, fields))

    def states(self, places: list[Any]) -> Iterator[Document]:
        for first in range(0, len(places), _STATES_PER_QUERY):
            wanted = {"_id": {"$in": places[first : first + _STATES_PER_QUERY]}}
            yield from self._database["states"].find(wanted, _STATE_FIELDS)


@contextmanager
def _database(url: str) -> Iterator[_Database]:
    try:
        from pymongo import MongoClient, errors
    except ImportError:
        raise UnusableReplayError(UNREADABLE, "It needs Fogline's extra `mongo`.") from None
    patience: Document = {"serverSelectionTimeoutMS": _PATIENCE_MS}
    if "serverselectiontimeoutms" in url.lower():
        patience.clear()
    # No message of the driver's is passed on, since some quote the URL.
    try:
        client: MongoClient[Document] = MongoClient(url, **patience)
    except (errors.PyMongoError, ValueError):
        detail = "It is not a valid MongoDB URL. Signs in a password must be percent-encoded."
        raise UnusableReplayError(UNREADABLE, detail) from None
    try:
        with client:
            yield _Database(client.get_default_database())
    except errors.PyMongoError as error:
        causes = {
            errors.ConfigurationError: "Name the database, as in mongodb://localhost/sc2reaper.",
            errors.ConnectionFailure: "The server does not answer.",
            errors.OperationFailure: "The server refuses this user or password.",
        }
        fitting = (cause for kind, cause in causes.items() if isinstance(error, kind))
        raise UnusableReplayError(UNREADABLE, next(fitting, type(error).__name__)) from None


class _Export:
    def __init__(self, states_path: str, stack: ExitStack) -> None:
        files = (stack.enter_context(Path(path).open("rb")) for path in export_files(states_path))  # noqa: SIM115
        self._files = dict(zip(_COLLECTIONS, files, strict=True))

    def scan(self, collection: str) -> Iterator[tuple[Any, Document]]:
        file, offset = self._files[collection], 0
        if file.peek(1).startswith(b"["):  # Read whole, so each document is its own place.
            check_size(os.fstat(file.fileno()).st_size, "export")
            yield from ((found, found) for found in _parse(file.read(), f"`{collection}`", list))
            return
        for number, line in enumerate(file, 1):
            if line.strip():
                yield offset, _parse(line, f"Line {number} of `{collection}`")
            offset += len(line)

    def states(self, places: list[Any]) -> Iterator[Document]:
        for place in places:
            if isinstance(place, int):
                self._files["states"].seek(place)
                place = _parse(self._files["states"].readline(), "A line of `states`")
            yield place


@contextmanager
def _export(states_path: str) -> Iterator[_Export]:
    try:
        with ExitStack() as stack:
            yield _Export(states_path, stack)
    except OSError as error:
        raise UnusableReplayError(UNREADABLE, f"{error.filename}: {error.strerror}.") from error


def _parse(line: bytes, where: str, kind: type = dict) -> Any:
    try:
        document = json.loads(line, object_hook=_plain_number if b'"$number' in line else None)
    except ValueError:
        document = None
    if not isinstance(document, kind):
        raise UnusableReplayError(
            _NOT_SC2REAPER,
            f"{where} is cut short or is not whole JSON. Run mongoexport without --pretty.",
        )
    return document


def _plain_number(value: Document) -> Any:
    key = next(iter(value), "")
    return _NUMBERS[key](value[key]) if key in _NUMBERS else value
