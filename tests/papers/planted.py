"""Games whose strategies are known, built straight from tables."""

import numpy as np
import polars as pl

from fogline.rules.clock import to_loop
from fogline.rules.races import RACES, TOWN_HALLS, WORKERS
from fogline.tables import GameSet

PLANS = {
    "cannons": {"Forge": 40, "PhotonCannon": 80, "Zealot": 200},
    "dark": {"TwilightCouncil": 130, "DarkShrine": 170, "DarkTemplar": 230},
    "air": {"Stargate": 130, "Oracle": 190, "FleetBeacon": 220},
    "robo": {"RoboticsFacility": 130, "Observer": 190, "Immortal": 220},
    "bio": {"Barracks": 40, "Marine": 100, "Stimpack": 220},
    "mech": {"Factory": 100, "Hellion": 160, "Armory": 220},
}
_TERRAN = ("bio", "mech")


def planted(pairs, *, seed=0, seconds=400, scouted=1.0, vision=None, on_screen=True):
    """A game for each pair of plans, player 1's first, with ids in that order.

    Each player sees the other's pieces with probability `scouted`, on screen if `on_screen`.
    """
    rng, games, players, pieces, sightings = np.random.default_rng(seed), [], [], [], []
    for number, plans in enumerate(pairs):
        game, letters = f"g{seed}-{number:05}", ["PT"[plan in _TERRAN] for plan in plans]
        state = "simulated" if vision is None else vision[number]
        games.append(
            {
                "game_id": game,
                "matchup": "v".join(sorted(letters)),
                "era": "12-worker",
                "end_loop": to_loop(float(np.broadcast_to(seconds, len(pairs))[number])),
                "vision": state,
            }
        )
        for player, plan, letter in zip((1, 2), plans, letters, strict=True):
            race, seen = RACES[letter], state == "simulated" and rng.random() < scouted
            players.append({"game_id": game, "player": player, "race": race})
            made = [(TOWN_HALLS[race], 0), (WORKERS[race], 0)]
            made += [(WORKERS[race], time) for time in rng.uniform(1, 400, 8)]
            made += [(piece, time + rng.uniform(0, 35)) for piece, time in PLANS[plan].items()]
            for piece, time in made:
                row = {"game_id": game, "tag": len(pieces), "piece": piece}
                pieces.append(row | {"player": player, "start_loop": to_loop(time)})
                span = {"start_loop": to_loop(time + 5), "end_loop": to_loop(time + 8)}
                sightings += [row | span | {"observer": 3 - player}] * seen
    tables = {"games": games, "players": players, "pieces": pieces, "sightings": sightings}
    tables["camera_sightings"] = sightings if on_screen else []
    return GameSet.of({name: pl.DataFrame(rows) for name, rows in tables.items()})


def store_in(workspace, games):
    workspace.add(
        {name: games.scan(name).collect() for name in ("games", "players", *games.details)}
    )
