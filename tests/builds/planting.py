"""Games in which the first player follows a given build."""

import numpy as np
import polars as pl

from fogline.rules.clock import to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

HOME, ENEMY = (30, 30), (130, 120)
EXPAND = [("Pylon", 18), ("Gateway", 40), ("Assimilator", 50), ("Nexus", 85)]
ORACLE = [*EXPAND, ("CyberneticsCore", 95), ("Stargate", 140), ("Oracle", 190)]
BLINK = [*EXPAND, ("CyberneticsCore", 95), ("TwilightCouncil", 140), ("BlinkTech", 180)]


def jittered(build, count, seed=0):
    random = np.random.default_rng(seed)
    return [
        [(piece, second + random.uniform(-3, 3), *at) for piece, second, *at in build]
        for _ in range(count)
    ]


def planted(builds, *, seconds=600, workers_a_minute=None):
    """A PvZ for each build of (piece, second[, place]). Supply rises by one every ten seconds."""
    games, players, pieces, economy = [], [], [], []
    for number, build in enumerate(builds):
        key = {"game_id": f"g{number:03}"}
        length = to_loop(np.broadcast_to(seconds, len(builds))[number])
        games.append(key | {"end_loop": length, "matchup": "PvZ", "source": "replay"})
        for player, race, (x, y) in ((1, "Protoss", HOME), (2, "Zerg", ENEMY)):
            players.append(key | {"player": player, "race": race, "start_x": x, "start_y": y})
        key["player"] = 1
        for tag, (piece, second, *at) in enumerate([("Nexus", 0), *build]):
            (x, y), loop = at[0] if at else HOME, to_loop(second)
            times = {"ordered_loop": loop, "start_loop": loop, "supply": 12 + int(second // 10)}
            facts = {"tag": tag, "piece": piece, "kind": PIECES[piece].kind, "x": x, "y": y}
            pieces.append(key | times | facts)
        for loop in range(160, length, 160) if workers_a_minute else ():
            workers = 12 + workers_a_minute[number] * -(-loop // to_loop(60))
            figures = {"workers": workers, "supply_used": workers + 1.5, "supply_cap": 200}
            economy.append(key | figures | {"loop": loop})
    tables = {"games": games, "players": players, "pieces": pieces, "economy": economy}
    return GameSet.of({name: pl.DataFrame(rows) for name, rows in tables.items()})


def one_group(games, label="all"):
    return games.players.filter(player=1).select("game_id", "player", strategy=pl.lit(label))
