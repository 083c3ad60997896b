"""A written build as the tables of a game, so that it can be placed like one that was played."""

from typing import Any

import numpy as np
import polars as pl

from fogline.explain.builds.written import SECONDS_PER_WORKER, WrittenBuild
from fogline.rules.clock import to_loop
from fogline.rules.eras import MAIN_ERA
from fogline.rules.forms import BUILT_BY_DRONE
from fogline.rules.pieces import PIECES
from fogline.rules.races import TOWN_HALLS, WORKERS, matchup_of
from fogline.tables import GameSet

_HOME, _ENEMY, _PROXY = (0, 0), (100, 100), (70, 70)
_LASTS_ON_SECONDS = 10
_STARTING_WORKERS = 12


def as_game(build: WrittenBuild, opponent_race: str) -> GameSet:
    """One game that ends just after the build's last step. Player 1 plays the build."""
    key = {"game_id": "written"}
    starting = [TOWN_HALLS[build.race], *(["Overlord"] if build.race == "Zerg" else [])]
    starting += [WORKERS[build.race]] * _STARTING_WORKERS
    steps = [(piece, 0.0, None, False) for piece in starting]
    steps += [(WORKERS[build.race], seconds, None, False) for seconds in _worker_orders(build)]
    steps += build.steps["piece", "seconds", "supply", "proxy"].rows()
    pieces = []
    for tag, (name, seconds, supply, is_proxy) in enumerate(steps):
        piece = PIECES[name]
        done = to_loop(seconds + piece.seconds) if tag >= len(starting) else 0
        is_placed = piece.kind == "building" and not piece.morphed
        x, y = _PROXY if is_proxy else _HOME
        pieces.append(
            key
            | {"player": 1, "tag": tag, "piece": name, "kind": piece.kind, "x": x, "y": y}
            | {"ordered_loop": to_loop(seconds), "supply": supply, "done_loop": done}
            | {"start_loop": to_loop(seconds) if is_placed else done}
        )
    players = [
        key | {"player": player, "race": race, "start_x": x, "start_y": y}
        for player, race, (x, y) in ((1, build.race, _HOME), (2, opponent_race, _ENEMY))
    ]
    game = key | {
        "matchup": matchup_of(build.race, opponent_race),
        "era": MAIN_ERA,
        "end_loop": to_loop(steps[-1][1] + _LASTS_ON_SECONDS),
        "source": "simulated",
    }
    tables: dict[str, list[Any]] = {"games": [game], "players": players, "pieces": pieces}
    return GameSet.of(
        {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items()}
    )


def _worker_orders(build: WrittenBuild) -> list[float]:
    """Builds leave workers out, but they are the part of the supply that the army does not take."""
    times, counts, other_supply = [0.0], [float(_STARTING_WORKERS)], 0.0
    for piece, seconds, supply in build.steps["piece", "seconds", "supply"].rows():
        if supply is not None and supply - other_supply > counts[-1]:
            times.append(seconds)
            counts.append(supply - other_supply)
        other_supply += PIECES[piece].added_supply - (piece in BUILT_BY_DRONE)
    if build.steps["supply"].count() == 0:
        return np.arange(1, build.steps["seconds"][-1], SECONDS_PER_WORKER).tolist()
    # A worker that the count holds at a step was ordered before that step.
    halfway = np.arange(_STARTING_WORKERS, counts[-1]) + 0.5
    return np.interp(halfway, counts, times).tolist()
