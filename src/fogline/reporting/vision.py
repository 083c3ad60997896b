"""Who saw what, when: the fog of war in example games, as a review shows it."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from fogline.explain.review.course import follow_game
from fogline.reporting.page import Block, Reusable, Tabs, Text
from fogline.reporting.viewer import VISION_IS_AN_ESTIMATE, scouting, viewer
from fogline.rules.clock import to_loop
from fogline.tables import DETAIL_TABLES, GameSet

_SIMULATED = "These games are simulated, and so is their scouting."
_OTHER_GAMES = "These are examples. `fogline review` and `fogline serve` show any game like this."
_TYPICAL_LOOPS = to_loop("9:00")


def blocks(games: GameSet, examples: int = 2) -> list[Block]:
    """The minimap needs the example's replay file, and is left out if that is gone."""
    games = games.with_vision()
    if not len(games):
        return [Text("None of these games has vision.")]
    chosen = _examples(games, examples)
    panels = {
        f"{number}. {game['matchup']} on {game['map']}": [
            Reusable(partial(_example, games.only([game["game_id"]])), _stamps(game["path"]))
        ]
        for number, game in enumerate(chosen.iter_rows(named=True), 1)
    }
    notes = [_OTHER_GAMES]
    if (games.games["vision"] == "estimated").any():
        notes.append(VISION_IS_AN_ESTIMATE)
    if (games.games["vision"] == "simulated").any():
        notes.append(_SIMULATED)
    return [Text(" ".join(notes)), Tabs(panels)]


def _examples(games: GameSet, count: int) -> pl.DataFrame:
    """Games of a usual length, from as many match-ups as there are, the commonest first."""
    oddness = (pl.col("end_loop") - _TYPICAL_LOOPS).abs()
    turn = oddness.rank("ordinal").over("matchup")
    return games.games.sort(turn, -pl.len().over("matchup").cast(int), "matchup").head(count)


def _stamps(path: str | None) -> list[tuple[int, int]]:
    """Of the replay's file, or of the zip that holds it. Empty if that is gone."""
    places = (Path(path or ""), *Path(path or "").parents)
    files = (place.stat() for place in places if os.path.isfile(place))  # noqa: PTH113
    return [(file.st_size, file.st_mtime_ns) for file in files]


def _example(game: GameSet) -> list[Block]:
    course = follow_game(game.in_memory(*DETAIL_TABLES))
    # A report is passed around, and the reason that a replay is missing names its file.
    notes = [] if course.scene else ["There is no minimap, since it takes the game's replay."]
    return [viewer(replace(course, notes=notes)), *scouting(course)]
