"""Defaults that the command line shows. This module imports little, so help is instant."""

from typing import Literal, get_args

Chapter = Literal["starts", "openings", "armies"]
CHAPTERS: tuple[Chapter, ...] = get_args(Chapter)
Method = Literal["starts", "openings", "armies", "timeseries", "embedding"]
SplitBy = Literal["game", "player", "date"]
Table = Literal[
    "games", "players", "pieces", "sightings", "camera_sightings", "base_visits", "economy",
    "fights", "skipped", "assignments", "openings", "tags", "flow", "win_rates", "win_chances",
    "splits",
]  # fmt: skip

WORKSPACE = "fogline-workspace"
OPENING_SECONDS, THESIS_SECONDS = 330, 270
LONGEST_THESIS_GAME = "33:00"
MIN_CLUSTER_SHARE = 0.05
SPLIT_SHARES = (0.8, 0.1, 0.1)
SEED = 0
UNCLASSIFIED = "Unclassified"
"""What a build is called that fits no strategy."""
