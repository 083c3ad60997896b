"""Run by version 0.1.0, in an empty folder: stores what its users stored, and notes its answers."""

import json
import shutil
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl
from questions import OWN_NAME, live_answers, replay_answers, table_answers

import fogline
from fogline import bundle
from fogline.discovery.embedding import EmbeddingResult
from fogline.sources.simulation import simulate_batches
from fogline.workspace.store import Workspace
from replay_writer import Game, stargate_game

WORKSPACE = "fogline-workspace"
ANSWERS = Path("answers")
STORED_TABLES = ("games", "players", "pieces", "sightings", "camera_sightings", "base_visits")


def write_replays(real_replays):
    stargate_game(names=("PLAYER", "Bob")).write("replays/game.SC2Replay")
    stargate_game(seed=2).write("deleted/game.SC2Replay")
    for replay, folder in zip(real_replays, cycle(["replays", "deleted"])):
        shutil.copy(replay, folder)
    # Nobody leaves home, so every estimate of vision gives the same evidence.
    game = Game(races=("Protoss", "Protoss"), seed=99)
    for player, home, tech in ((1, 30, "Stargate"), (2, 126, "TwilightCouncil")):
        game.move(100, player, game.worker_tags[player][:1], (home + 1, home + 1))
        for place, name in enumerate(("Pylon", "Gateway", "CyberneticsCore", tech), 1):
            game.begin(700 * place, player, name, (home + place, home), done=700 * place + 600)
    game.write("replays/unscouted.SC2Replay")


def write_table(players=80):
    random = np.random.default_rng(0)
    is_rush = np.arange(players) % 2 == 0
    columns = {
        "Barracks": np.where(is_rush, 40, 140) + random.integers(30, size=players),
        "Farm": np.where(is_rush, 120, 30) + random.integers(30, size=players),
        "Castle": 600 + random.integers(60, size=players),
        "label": np.where(is_rush, "rush", "boom"),
    }
    pl.DataFrame(columns).write_csv("builds.csv")


def fill_workspace():
    # Enough PvP games for openings and a predictor of the workspace's own.
    Workspace.open(WORKSPACE, create=True).add(*simulate_batches(240, ("PvP", "TvZ"), 0))
    fogline.ingest(["replays", "deleted", "builds.csv"], jobs=1)
    fogline.discover()
    fogline.discover(method="timeseries", matchup="PvP")
    fogline.discover(method="embedding", matchup="PvP")
    openings = fogline.export("openings").collect().filter(side="PvP")
    fogline.rename(openings.sort("share")["name"][-1], OWN_NAME, side="PvP")
    fogline.train()
    shutil.copy(f"{WORKSPACE}/results/predictor.zip", "predictor.zip")
    studied = fogline.study("embedding", matchup="PvP")
    shutil.copy(studied.page.with_name("model-PvP.zip"), "embedding.zip")


def note_answers():
    ANSWERS.mkdir()
    for table in (*STORED_TABLES, "assignments"):
        fogline.export(table, to=ANSWERS / f"{table}.parquet")
    fogline.export("players", to=ANSWERS / "pseudonyms.parquet", pseudonyms=True)
    embedding = bundle.load(EmbeddingResult, Path("embedding.zip"))
    embedding.place(Workspace.open(WORKSPACE).games()).write_parquet(ANSWERS / "placed.parquet")
    replay_answers(Path.cwd()).write_parquet(ANSWERS / "replay.parquet")
    table_answers(Path.cwd()).write_parquet(ANSWERS / "table.parquet")
    (ANSWERS / "live.json").write_text(json.dumps(live_answers(Path.cwd())))


if __name__ == "__main__":
    source, *real_replays = sys.argv[1:]
    assert Path(fogline.__file__).is_relative_to(source), "This is not the released code."
    write_replays(real_replays)
    write_table()
    fill_workspace()
    note_answers()
    shutil.rmtree("deleted")
