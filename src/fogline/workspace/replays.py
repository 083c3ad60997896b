"""Getting back the replay that a game was read from."""

import os
from pathlib import Path

from fogline.errors import FoglineError, MissingReplayError, UnusableReplayError
from fogline.sources.contents import contents
from fogline.sources.files import find_replays
from fogline.sources.found import Found
from fogline.sources.urls import is_url
from fogline.tables import GameSet


def replay_bytes(games: GameSet, game_id: str) -> bytes:
    """The replay of one of `games`, from its file or from inside a zip.

    Raises MissingReplayError, whose message tells the user why it cannot be had.
    """
    rows = games.games.filter(game_id=game_id).rows(named=True)
    if not rows:
        raise MissingReplayError(f"There is no game {game_id}.")
    game, path = rows[0], rows[0]["path"]
    if game["source"] != "replay" or not path:
        raise MissingReplayError(f"This game has no replay: its source is {game['source']!r}.")
    if is_url(path):
        raise MissingReplayError(f"The replay was downloaded from {path} and was not kept.")
    try:
        data = _file_bytes(path)
        read = _game_row(data)
    except UnusableReplayError as error:
        raise MissingReplayError(f"{path} cannot be read. {error.detail}") from error
    except OSError as error:
        raise MissingReplayError(f"{path} cannot be read. {error.strerror}.") from error
    # A repaired copy has an id of its own.
    is_twin = all(read[column] == game[column] for column in ("seed", "played_at", "matchup"))
    if read["game_id"] != game_id and not (is_twin and game["seed"] is not None):
        raise MissingReplayError(f"{path} has since been overwritten with another game.")
    return data


def find_file(path: str) -> tuple[Found, bytes] | None:
    """The file at `path`, which may lead into a zip. Raises UnusableReplayError if damaged."""

    def as_folder(path: str) -> str:
        # A pack's members have forward slashes on Windows too, whatever the user typed.
        return f"{path.replace(os.sep, '/')}/"

    def leading_there(members: list[Found]) -> list[Found]:
        return [each for each in members if as_folder(path).startswith(as_folder(each.path))]

    # A member's path begins with that of its zip.
    places = (Path(path), *Path(path).parents)
    if outer := next((place for place in places if place.is_file()), None):
        for file, data in contents(find_replays(outer), leading_there):
            if isinstance(data, FoglineError):
                raise data
            if data:
                return file, data
    return None


def _file_bytes(path: str) -> bytes:
    if found := find_file(path):
        return found[1]
    raise MissingReplayError(
        f"{path} is no longer there. If it was moved, give its new folder to `fogline ingest`."
    )


def _game_row(data: bytes) -> dict[str, object]:
    # Imported here, so that Numba loads only if there is a replay to read.
    from fogline.replay.melee import find_contenders
    from fogline.replay.reader import open_replay
    from fogline.sources.replay_facts import game_row

    replay = open_replay(data)
    return game_row(replay, find_contenders(replay, include_ai=True))
