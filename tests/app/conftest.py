import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from fogline.app.server import serving
from replay_writer import Game, stargate_game

MARKUP = "</script><img src=x onerror=window.hit=1>`x`"
DAY_MINUTES = 24 * 60


@dataclass
class App:
    address: str
    client: httpx2.Client
    replays: Path
    workspace: Path
    markup: str = MARKUP

    def wait_for(self, games):
        """Until that many games are stored, and nothing is being done."""
        for _ in range(1200):
            status = self.client.get("/status").json()
            if (status["games"], status["task"]) == (games, None):
                return status
            time.sleep(0.05)
        raise AssertionError(status)


@contextmanager
def running(folder):
    replays, workspace = folder / "replays", folder / "workspace"
    replays.mkdir(exist_ok=True)
    with (
        serving(replays, workspace=workspace, port=0, jobs=1) as served,
        httpx2.Client(base_url=served.address, trust_env=False, timeout=300) as client,
    ):
        yield App(served.address, client, replays, workspace)


@pytest.fixture
def empty_app(tmp_path):
    with running(tmp_path) as app:
        yield app


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """Alice against Bob, Carol, and a player whose name is markup, a day apart."""
    folder = tmp_path_factory.mktemp("app")
    for day, (make, opponent, map_name, winner) in enumerate(
        [
            (stargate_game, "Bob", "Test Flats", 1),
            (Game, "Carol", "Test Hills", 2),
            (stargate_game, MARKUP, MARKUP, 1),
        ]
    ):
        make(
            seed=day + 1,
            names=("Alice", opponent),
            accounts=(101, 102 + day),
            map=map_name,
            winner=winner,
            saved_minutes_later=day * DAY_MINUTES,
        ).write(folder / "replays" / f"{day}.SC2Replay")
    with running(folder) as app:
        app.wait_for(3)
        yield app
