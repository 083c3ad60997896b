"""How fast the app serves its pages, and how soon a saved game can be reviewed.

    python benchmarks/app_speed.py WORKSPACE --replays FOLDER --games 2000
    python benchmarks/app_speed.py WORKSPACE --games 100000

A missing workspace is filled with that many games: the folder's replays, or else simulated ones.
Each page is asked for once, as on a first visit, with another game, player or side each time. The
server runs in this process, so CPU time covers both ends.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx2
import polars as pl

import fogline
from fogline.app.server import serving
from fogline.explain.snapshot import Snapshot
from fogline.replay.reader import open_replay
from fogline.reporting import addresses
from fogline.sources.files import find_replays
from fogline.sources.simulation import simulate_batches
from fogline.workspace.store import Workspace
from harness import SHARED, Cost, describe_machine, timed

_VISITS, _NEW_GAMES = 7, 5
_POLL_SECONDS = 0.1
_BUILD = "14 Pylon\n16 Gateway\n17 Gas\n20 Nexus\n20 Cybernetics Core\n26 Stargate\n36 Oracle"


def fill(workspace: Path, replays: Path | None, games: int) -> None:
    if replays:
        files = [found.location for found in find_replays(replays) if found.kind == "replay"]
        spaced = [files[number * len(files) // games] for number in range(games)]
        fogline.ingest(spaced, workspace=workspace)
        return
    store = Workspace.open(workspace, create=True)
    for tables in simulate_batches(games):
        store.add(tables)


def visits(played: pl.DataFrame) -> dict[str, list[str]]:
    rows = played.sample(_VISITS, seed=0).to_dicts()
    sides = played["side"].unique().sort().head(_VISITS)
    return {
        "Games": [addresses.games(page=page + 1) for page in range(_VISITS)],
        "Games, filtered": [
            addresses.games(player=row["name"], sort="map", result="win") for row in rows
        ],
        "Games, by a pasted build": [addresses.games(build=_BUILD, page=n) for n in range(_VISITS)],
        "Player": [addresses.player(row["account"]) for row in rows],
        "Me": [addresses.with_query(addresses.HOME, me=row["opponent_account"]) for row in rows],
        "Strategies": [addresses.strategies(side) for side in sides],
        "Metagame": [addresses.metagame(side=side) for side in sides],
        "Review": [addresses.game(row["game_id"]) for row in rows],
    }


def page_costs(client: httpx2.Client, pages: list[str]) -> Iterator[Cost]:
    for page in pages:
        with timed() as cost:
            client.get(page).raise_for_status()
        yield cost


def new_game_costs(client: httpx2.Client, watched: Path, workspace: Path) -> Iterator[Cost]:
    """From the saving of a replay to the end of its review."""
    store = Workspace.open(workspace)
    stored = store.games().games["seed"]
    unseen = (
        file
        for file in sorted((SHARED / "replays" / "1v1").glob("*/*.SC2Replay"), key=lambda f: f.name)
        if (lobby := open_replay(file.read_bytes()).lobby) and lobby.seed not in stored
    )
    for _, file in zip(range(_NEW_GAMES), unseen, strict=False):
        before = client.get(addresses.STATUS).json()["games"]
        with timed() as cost:
            copy = shutil.copy(file, watched)
            while client.get(addresses.STATUS).json()["games"] == before:
                time.sleep(_POLL_SECONDS)
            game_id = store.games().games.filter(path=str(copy))["game_id"].item()
            client.get(addresses.game(game_id)).raise_for_status()
        yield cost


def show(name: str, costs: list[Cost]) -> None:
    walls, cpus = [cost.wall for cost in costs], [cost.cpu for cost in costs]
    print(
        f"{name:<26} median {statistics.median(walls):.2f} s, slowest {max(walls):.2f} s; "
        f"CPU {statistics.median(cpus):.2f} s and {max(cpus):.2f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, help="five real games are added to it")
    parser.add_argument("--replays", type=Path)
    parser.add_argument("--games", type=int, default=2000)
    given = parser.parse_args()
    if not given.workspace.exists():
        fill(given.workspace, given.replays, given.games)
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(folder, workspace=given.workspace, port=0) as served,
        httpx2.Client(base_url=served.address, trust_env=False, timeout=None) as client,
    ):
        while client.get(addresses.STATUS).json()["task"]:
            time.sleep(1)
        snapshot = Snapshot.of(Workspace.open(given.workspace))
        print(f"{len(snapshot.games):,} games;", describe_machine("polars", "starlette"))
        for name, pages in visits(snapshot.played).items():
            show(name, list(page_costs(client, pages)))
        costs = new_game_costs(client, Path(folder).resolve(), given.workspace)
        show("A new game, to its review", list(costs))


if __name__ == "__main__":
    main()
