"""PvP games whose players follow given build orders, with noise."""

import numpy as np
import polars as pl

from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

STARTS = ((30, 30), (130, 130))
BASICS = [
    ("Nexus", 0),
    ("Pylon", 18),
    ("Gateway", 40),
    ("Assimilator", 50),
    ("CyberneticsCore", 90),
]
STARGATE = [*BASICS, ("Stargate", 135), ("Oracle", 215), ("Nexus", 170)]
ROBO = [*BASICS, ("RoboticsFacility", 140), ("Immortal", 225), ("Nexus", 170)]
TWILIGHT = [*BASICS, ("TwilightCouncil", 135), ("DarkShrine", 175)]


def plant(builds, *, seed=0, ends=None, extras=("ShieldBattery", "Zealot", "Sentry")):
    """A player for each build, paired in order. A step is (piece, second[, "proxy"]).

    Each player has a pace of their own, and takes each of `extras` at random.
    """
    random, pieces = np.random.default_rng(seed), []
    ends = ends or [600] * (len(builds) // 2)
    for row, build in enumerate(builds):
        game, seat = divmod(row, 2)
        pace = random.normal(1, 0.03)
        chance = [(piece, random.uniform(140, 300)) for piece in extras if random.random() < 0.25]
        for tag, (piece, second, *proxy) in enumerate([*build, *chance]):
            loop = round(22.4 * (second * pace + random.normal(0, 2))) if second else 0
            x, y = np.array(STARTS[seat ^ bool(proxy)]) + random.integers(-9, 10, 2)
            if loop < 22.4 * ends[game]:
                pieces.append(
                    (
                        f"g{game:05}",
                        seat + 1,
                        100 * seat + tag,
                        piece,
                        PIECES[piece].kind,
                        loop,
                        loop,
                        x,
                        y,
                    )
                )
    columns = ["game_id", "player", "tag", "piece", "kind", "start_loop", "done_loop", "x", "y"]
    game_ids = [f"g{game:05}" for game in range(len(ends))]
    games = {
        "game_id": game_ids,
        "path": game_ids,
        "matchup": "PvP",
        "era": "12-worker",
        "end_loop": [int(22.4 * end) for end in ends],
    }
    players = [
        {"game_id": game_id, "player": seat + 1, "race": "Protoss", "start_x": x, "start_y": y}
        for game_id in game_ids
        for seat, (x, y) in enumerate(STARTS)
    ]
    tables = {"games": games, "players": players}
    return GameSet.of(
        {name: pl.DataFrame(rows) for name, rows in tables.items()}
        | {"pieces": pl.DataFrame(pieces, columns, orient="row")}
    )


def drawn(choices, players=400, seed=0):
    """Builds drawn evenly from `choices`, and which each one is."""
    truth = np.random.default_rng(seed).integers(len(choices), size=players)
    return [choices[choice] for choice in truth], truth
