"""Defaults that the command line shows. This module imports little, so help is instant."""

from typing import Literal

Method = Literal["openings", "timeseries", "embedding"]
SplitBy = Literal["game", "player", "date"]
Table = Literal[
    "games", "players", "pieces", "sightings", "camera_sightings", "base_visits", "economy",
    "fights", "skipped", "assignments", "openings", "win_rates", "splits",
]  # fmt: skip

WORKSPACE = "fogline-workspace"
HORIZON = "4:30"
LONGEST_THESIS_GAME = "33:00"
MIN_CLUSTER_SHARE = 0.05
SEED = 0
