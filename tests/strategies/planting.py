"""PvP games whose players follow given build orders, with noise."""

from dataclasses import replace

import numpy as np
import polars as pl

from fogline.rules.pieces import PIECES
from fogline.tables import GAME_TABLES, GameSet
from fogline.workspace.store import Workspace

STARTS = ((30, 30), (130, 130))
BASICS = [
    *(("Nexus", 0), *[("Probe", 0)] * 12, *(("Probe", second) for second in range(2, 240, 13))),
    *(("Pylon", 18), ("Gateway", 40), ("Assimilator", 48), ("Assimilator", 58), ("Gateway", 70)),
    *(("CyberneticsCore", 88), ("Pylon", 98), ("Stalker", 124), ("Stalker", 125), ("Pylon", 140)),
]
STARGATE = [*BASICS, ("Stargate", 135), ("Oracle", 180), ("Nexus", 200)]
ROBO = [*BASICS, ("RoboticsFacility", 140), ("Immortal", 190), ("Nexus", 200)]
DARK = [*BASICS, ("TwilightCouncil", 135), ("DarkShrine", 175), ("Nexus", 250)]
BLINK = [*BASICS, ("TwilightCouncil", 135), ("BlinkTech", 175), ("Nexus", 200)]
TEMPEST = [*BASICS, ("Stargate", 135), ("FleetBeacon", 180), ("Tempest", 225)]


def plant(builds, *, seed=0, ends=None, extras=("ShieldBattery", "Zealot", "Sentry"), prefix="g"):
    """A player for each build, paired in order. A step is (piece, second of its order[, "proxy"]).

    Each player has a pace of their own, and takes each of `extras` at random.
    """
    random, pieces = np.random.default_rng(seed), []
    ends = ends or [700] * (len(builds) // 2)
    game_ids = [f"{prefix}{game:05}" for game in range(len(ends))]
    for row, build in enumerate(builds):
        game, seat = divmod(row, 2)
        chance = [(piece, random.uniform(140, 300)) for piece in extras if random.random() < 0.25]
        steps = [*build, *chance]
        seconds = np.array([step[1] for step in steps]) * random.normal(1, 0.03)
        loops = (22.4 * (seconds + random.normal(0, 1, len(steps)))).clip(1) * (seconds > 0)
        offsets = random.integers(-9, 10, (len(steps), 2)).tolist()
        for tag, (piece, _, *proxy) in enumerate(steps):
            x, y = STARTS[seat ^ bool(proxy)]
            if loops[tag] < 22.4 * ends[game]:
                what = (1000 * seat + tag, piece, PIECES[piece].kind, int(loops[tag]))
                pieces.append(
                    (game_ids[game], seat + 1, *what, x + offsets[tag][0], y + offsets[tag][1])
                )
    columns = ["game_id", "player", "tag", "piece", "kind", "ordered_loop", "x", "y"]
    games = {
        "game_id": game_ids,
        "path": game_ids,
        "matchup": "PvP",
        "era": "12-worker",
        "source": "replay",
        "base_build": 80000,
        "end_loop": [int(22.4 * end) for end in ends],
    }
    players = [
        {"game_id": game_id, "player": seat + 1, "race": "Protoss", "start_x": x, "start_y": y}
        for game_id in game_ids
        for seat, (x, y) in enumerate(STARTS)
    ]
    ordered = pl.DataFrame(pieces, columns, orient="row")
    ordered = ordered.with_columns(start_loop="ordered_loop", done_loop="ordered_loop")
    return GameSet.of(
        {"games": pl.DataFrame(games), "players": pl.DataFrame(players), "pieces": ordered}
    )


def drawn(choices, players=400, seed=0):
    """Builds drawn evenly from `choices`, and which each one is."""
    truth = np.random.default_rng(seed).integers(len(choices), size=players)
    return [choices[choice] for choice in truth], truth


def with_eight_workers(games):
    """In the newer era, where all runs up to 30 s later."""
    loop = pl.col("ordered_loop")
    later = (loop + (loop // 3).clip(upper_bound=672)).cast(pl.Int32)
    pieces = games.scan("pieces").with_columns(
        ordered_loop=later, start_loop=later, done_loop=later
    )
    rows = games.games.with_columns(era=pl.lit("8-worker"), base_build=pl.lit(97000, pl.Int64))
    return replace(games, games=rows, details={**games.details, "pieces": pieces})


def add(root, games):
    tables = {name: games.scan(name).collect() for name in GAME_TABLES}
    Workspace.open(root, create=True).add(tables)
    return root
