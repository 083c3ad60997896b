"""One game of sc2reaper's documents as rows of the tables.

The engine was asked for each player's state every so many loops, so times are only that exact.
Enemies were noted only while on the player's screen, so both views hold the camera's sightings.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from fogline.errors import INCOMPLETE, DamagedReplayError, UnusableReplayError
from fogline.replay.melee import check_length
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.engine_ids import UNIT_NAMES, upgrade_name
from fogline.rules.eras import era_of
from fogline.rules.forms import BETWEEN_PIECES, piece_of
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES, WORKERS, matchup_of
from fogline.rules.spots import watch_spots
from fogline.sources.estimates import estimate_orders
from fogline.sources.found import short_id
from fogline.tables import GAME_TABLES

Document = dict[str, Any]

_RESULTS = {1: "win", -1: "loss"}  # 0 stands for a tie and for no result alike.
_TRACKER_TAG = 0xFFFFFFFF  # The engine's tag is the tracker's with a mark above these bits.
_USUAL_SIGHT = 8


@dataclass
class _Life:
    player: int
    tag: int
    piece: str
    start_loop: int
    x: int
    y: int
    done_loop: int | None = None
    end_loop: int | None = None
    fate: str | None = None


@dataclass(frozen=True)
class _Frame:
    player: int
    before: int
    """The loop of the frame before, or this one's if it is the first."""
    loop: int
    until: int
    """The loop of the next frame, or one past the game's end."""
    state: Document

    def units(self, field: str) -> Iterator[Document]:
        # A building that was ordered but not begun has no tag.
        return (unit for units in self.state[field].values() for unit in units if unit["tag"])


def read_observed(data: bytes, path: str, *, vision: bool) -> dict[str, pl.DataFrame]:
    """Raises UnusableReplayError unless `data` holds both players' views of a 1v1 game."""
    try:
        rows = _rows(json.loads(data), path, vision=vision)
    except (AttributeError, LookupError, StopIteration, TypeError, ValueError) as error:
        raise DamagedReplayError(f"It is not as sc2reaper writes it: {error!r:.100}.") from error
    game = {"game_id": rows["games"][0]["game_id"]}
    tables = {
        table: pl.DataFrame([game | row for row in rows.get(table, ())], schema)
        for table, schema in GAME_TABLES.items()
    }
    return tables | {"pieces": estimate_orders(tables["pieces"], tables["games"])}


def _rows(documents: Document, path: str, *, vision: bool) -> dict[str, list[Document]]:
    replay = documents["replay"]
    end_loop = check_length(replay["game_duration_loops"])
    # A replay on which sc2reaper started over has some documents twice.
    people = {person["player_id"]: person for person in documents["players"]}
    if len(people) > 2:
        raise UnusableReplayError("not a 1v1", f"It has {len(people)} players.")
    frames = {player: _frames(documents["states"], player, end_loop) for player in sorted(people)}
    if len(frames) < 2 or not all(frames.values()):
        raise UnusableReplayError(INCOMPLETE, "A player's document or states are missing.")
    lives = {player: _lives(own, end_loop) for player, own in frames.items()}
    players = [_player_row(people[player], own) for player, own in lives.items()]
    first, version = players[0], replay["game_version"]
    starting = (life for life in lives[first["player"]] if life.start_loop == 0)
    workers = sum(life.piece == WORKERS[first["race"]] for life in starting)
    every_frame = [frame for own in frames.values() for frame in own]
    types = {unit["unit_type"] for frame in every_frame for unit in frame.units("units")}
    starts = [(player["race"], player["start_x"], player["start_y"]) for player in players]
    game = {
        "game_id": short_id(f"{replay['replay_id']} {version} {end_loop:.0f} {starts}".encode()),
        "path": path,
        "matchup": matchup_of(*(player["race"] for player in players)),
        "era": era_of(starting_workers=workers, major_version=int(version.partition(".")[0])),
        "end_loop": end_loop,
        "map": replay["map"]["name"],
        "version": version,
        "source": "sc2reaper",
        "vision": "observed" if vision else "off",
        "unknown_names": ", ".join(f"type {n}" for n in sorted(types - UNIT_NAMES.keys())) or None,
    }
    pieces = [_piece_row(life) for own in lives.values() for life in own]
    build = int(version.rpartition(".")[2])
    for player in players:
        pieces += _upgrades(frames[player["player"]], player["race"], build)
    rows = {"games": [game], "players": players, "pieces": pieces}
    if vision:
        sightings, visits = [], []
        for observer, enemy in (players, players[::-1]):
            own = frames[observer["player"]]
            sightings += _sightings(own, lives[enemy["player"]])
            visits += _visits(own, enemy, [life for each in lives.values() for life in each])
        rows |= {"sightings": sightings, "camera_sightings": sightings, "base_visits": visits}
    return rows


def _frames(states: list[Document], player: int, end_loop: int) -> list[_Frame]:
    own = {state["frame_id"]: state for state in states if state["player_id"] == player}
    loops = sorted(loop for loop in own if loop <= end_loop)
    return [
        _Frame(player, loops[max(place - 1, 0)], loop, until, own[loop])
        for place, (loop, until) in enumerate(pairwise([*loops, end_loop + 1]))
    ]


def _place(unit: Document) -> tuple[int, int]:
    return int(unit["location"]["x"]), int(unit["location"]["y"])


def _lives(frames: list[_Frame], end_loop: int) -> list[_Life]:
    """A unit lives until it is last listed, since one in a transport or a geyser is left out."""
    lives, current = [], dict[int, _Life]()
    for frame in frames:
        for unit in frame.units("units"):
            name, life = UNIT_NAMES.get(unit["unit_type"], ""), current.get(unit["tag"])
            piece = life.piece if life and name in BETWEEN_PIECES else piece_of(name)
            if piece is None:
                continue
            if life is None or life.piece != piece:
                start = _start(frame, piece, unit["build_progress"])
                if life:
                    life.end_loop, life.fate = start, "morphed"
                life = _Life(frame.player, unit["tag"], piece, start, *_place(unit))
                current[unit["tag"]] = life
                lives.append(life)
            if life.done_loop is None and unit["build_progress"] >= 1:
                life.done_loop = frame.loop if life.start_loop else 0
            life.end_loop = frame.until if frame.until <= end_loop else None
    return lives


def _start(frame: _Frame, piece: str, progress: float) -> int:
    if frame.before == frame.loop:
        return 0
    if progress >= 1 or PIECES[piece].kind != "building":
        return frame.loop
    began = frame.loop - round(progress * PIECES[piece].seconds * LOOPS_PER_SECOND)
    return max(began, frame.before + 1)


def _piece_row(life: _Life) -> Document:
    return vars(life) | {"tag": life.tag & _TRACKER_TAG, "kind": PIECES[life.piece].kind}


def _upgrades(frames: list[_Frame], race: str, build: int) -> Iterator[Document]:
    firsts = {number: frame for frame in frames[::-1] for number in frame.state["upgrades"]}
    for number, frame in sorted(firsts.items()):
        if name := upgrade_name(number, race, build):
            times = {"start_loop": frame.loop, "done_loop": frame.loop}
            yield {"player": frame.player, "piece": name, "kind": "upgrade"} | times


def _player_row(person: Document, lives: list[_Life]) -> Document:
    hall = next(life for life in lives if PIECES[life.piece].role == "base")
    return {
        "player": person["player_id"],
        "race": RACES[person["race"]],
        "result": _RESULTS.get(person["result"]),
        "mmr": mmr if (mmr := person.get("player_mmr") or 0) > 0 else None,
        "start_x": hall.x,
        "start_y": hall.y,
    }


def _sightings(frames: list[_Frame], enemy: list[_Life]) -> list[Document]:
    """A building's snapshot has a tag of its own, so it is known by where it stands."""
    by_tag = {(life.tag, life.piece): life for life in enemy}
    buildings = [life for life in enemy if PIECES[life.piece].kind == "building"]
    rows, latest = [], dict[tuple[int, str], Document]()
    for frame in frames:
        standing = {(b.piece, b.x, b.y): b for b in buildings if b.start_loop <= frame.loop}
        for unit in frame.units("visible_enemy_units"):
            if (piece := piece_of(UNIT_NAMES.get(unit["unit_type"], ""))) is None:
                continue
            x, y = _place(unit)
            life = by_tag.get((unit["tag"], piece)) or standing.get((piece, x, y))
            tag = (life.tag if life else unit["tag"]) & _TRACKER_TAG
            row = latest.get((tag, piece))
            if row is None or row["end_loop"] < frame.loop:
                row = {"observer": frame.player, "tag": tag, "piece": piece, "x": x, "y": y}
                is_building = PIECES[piece].kind == "building"
                row.update(
                    start_loop=frame.loop, progress=unit["build_progress"] if is_building else 1
                )
                latest[tag, piece] = row
                rows.append(row)
            row.update(end_loop=frame.until, died=bool(life and life.end_loop == frame.until))
    return rows


def _visits(frames: list[_Frame], enemy: Document, lives: list[_Life]) -> list[Document]:
    """A spot is looked at while one of the player's units is near it and on the screen."""
    halls = {(life.x + 0.5, life.y + 0.5) for life in lives if PIECES[life.piece].role == "base"}
    spots = watch_spots((enemy["start_x"] + 0.5, enemy["start_y"] + 0.5), sorted(halls))
    rows, latest = [], dict[int, Document]()
    for frame in frames:
        eyes = np.reshape(
            [_place(u) for u in frame.units("units") if u["is_on_screen"]], (-1, 1, 2)
        )
        is_lit = (np.linalg.norm(eyes - spots, axis=-1) <= _USUAL_SIGHT).any(axis=0)
        for spot in np.flatnonzero(is_lit).tolist():
            if spot not in latest or latest[spot]["end_loop"] < frame.loop:
                latest[spot] = {"observer": frame.player, "spot": spot, "start_loop": frame.loop}
                rows.append(latest[spot])
            latest[spot]["end_loop"] = frame.until
    return rows
