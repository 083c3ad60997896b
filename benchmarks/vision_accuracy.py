"""How good the fog of war is: against withheld clicks, the engine's grids and the thesis's counts.

python benchmarks/vision_accuracy.py [FOLDER...] [--reserve FOLDER...]

It reads the test games, and from each FOLDER the games that no setting was tuned on: those with
an even random seed that are not among the shared games.

The reserve is also reported by itself, since no earlier version of the estimate was scored on it.
It is the games of the reserve's folders, and those after the first 700 of their kind.
"""

import argparse
import tracemalloc
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from fogline.errors import UnusableReplayError
from fogline.features.view import seen_counts
from fogline.replay.melee import find_contenders, find_end
from fogline.replay.reader import Replay, open_replay
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, read_recording, to_tables
from fogline.tables import GameSet
from fogline.vision.reconstruct import Scene, reconstruct
from harness import REPLAYS, SHARED, describe_machine, held_out_files, timed
from vision_scoring import engine_overlap, score_clicks

FIRST_BUILD, FIRST_RECENT_BUILD = 59587, 93272  # Versions 4.0 and 5.0.14.
GAMES_BEFORE_RESERVE = 700
NORMAL_95 = 1.96
EARLY_LOOPS = to_loop(240)
HIGHER_CHANCES = (0.7, 0.9, 0.95)
BOTS_GAME = SHARED / "replays" / "odd" / "bot_ladder_vision.SC2Replay"

THESIS_LOOP = 6480
THESIS_COUNTS = {
    "Nexus": 0.94,
    "Probe": 13.3,
    "Assimilator": 1.29,
    "Gateway": 1.33,
    "Pylon": 1.74,
    "Stalker": 2.10,
    "CyberneticsCore": 0.64,
}
"""Mean weak vision at THESIS_LOOP in 36 PvP games of the authors' engine data."""


def read_test_games() -> GameSet:
    games = {}
    for path in held_out_files():
        try:
            rows = read_game(path.read_bytes(), str(path), ReadOptions())
        except UnusableReplayError:
            continue
        games[rows.game["game_id"]] = rows
    return GameSet.of(to_tables(list(games.values()))).with_vision()


def held_out_games(folders: list[Path], reserve: list[Path]) -> Iterator[tuple[str, Path, bool]]:
    """The kind and the path of each game to score, once each, and whether it is of the reserve."""
    yield "bots", BOTS_GAME, False
    test_files, counts = held_out_files(), Counter()
    tuning_files = sorted(set(REPLAYS.rglob("*.SC2Replay")) - set(test_files))
    known_seeds = {replay.lobby.seed for _, replay in two_player_games(tuning_files)}
    reserved = replays_in(reserve)
    for path, replay in two_player_games([*test_files, *replays_in(folders), *reserved]):
        seed, kind = replay.lobby.seed, kind_of(replay)
        if seed not in known_seeds and (seed % 2 == 0 or path in test_files):
            known_seeds.add(seed)
            counts[kind] += 1
            yield kind, path, counts[kind] > GAMES_BEFORE_RESERVE or path in reserved


def replays_in(folders: list[Path]) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*.SC2Replay"))


def two_player_games(paths: list[Path]) -> Iterator[tuple[Path, Replay]]:
    for path in paths:
        try:
            replay = open_replay(path.read_bytes())
            find_contenders(replay, include_ai=False)
            find_end(replay)
        except UnusableReplayError:
            continue
        if replay.lobby and replay.header.base_build >= FIRST_BUILD:
            yield path, replay


def kind_of(replay: Replay) -> str:
    if replay.header.base_build >= FIRST_RECENT_BUILD:
        return "recent"
    return "ladder" if any(seat.mmr for seat in replay.lobby.seats) else "tournament"


def score_game(path: Path) -> pl.DataFrame:
    """`score_clicks`, and `band`: the highest of HIGHER_CHANCES that a sighting had just then."""
    scene = reconstruct(read_recording(path.read_bytes()), ignore_clicks=True)
    band = pl.when(pl.col("confidence").is_not_null()).then(scene.tuning.least_chance)
    for chance in HIGHER_CHANCES:
        band = pl.when(is_sighted_with(scene, chance)).then(chance).otherwise(band)
    return score_clicks(scene).with_columns(band=band)


def is_sighted_with(scene: Scene, least_chance: float) -> pl.Series:
    stricter = replace(scene, tuning=scene.tuning._replace(least_chance=least_chance))
    return score_clicks(stricter)["confidence"].is_not_null()


def shares_in_sight(clicks: pl.DataFrame) -> pl.DataFrame:
    """With half the 95% interval of each share, allowing for clicks of one game being alike."""
    early = clicks.filter(pl.col("loop") < EARLY_LOOPS, label="unit")
    strict = clicks.filter(label="fogged unit").with_columns(
        label=pl.lit("fogged unit, or the nearest"),
        in_sight=pl.col("in_sight") | pl.col("confidence").is_not_null(),
    )
    clicks = pl.concat([clicks, early.with_columns(label=pl.lit("unit, early")), strict])
    keys, share = ["label", "kind"], pl.col("in_sight").mean()
    residuals = clicks.with_columns(off=pl.col("in_sight") - share.over(keys))
    by_game = residuals.group_by(*keys, "game").agg(pl.col("off").sum(), pl.len())
    errors = by_game.group_by(keys).agg(
        games=pl.len(),
        give_or_take=NORMAL_95 * pl.col("off").pow(2).sum().sqrt() / pl.col("len").sum(),
    )
    summary = clicks.group_by(keys).agg(
        clicks=pl.len(), in_sight=share, median_cells=pl.col("error").median()
    )
    return summary.join(errors, on=keys).sort(keys)


def calibration(clicks: pl.DataFrame) -> pl.DataFrame:
    """How often a sighted building was really in sight, by its chance at that moment."""
    buildings = clicks.filter(pl.col("label").is_in(["building", "fogged building"]))
    confirmed = (pl.col("label") == "building").mean()
    return buildings.group_by("band").agg(clicks=pl.len(), confirmed=confirmed).sort("band")


def engine_score() -> float:
    folder = SHARED / "data" / "engine"
    recording = read_recording((folder / "simple64.SC2Replay").read_bytes())
    with np.load(folder / "simple64-visibility.npz") as grids:
        scene = reconstruct(recording, ignore_clicks=True)
        return engine_overlap(scene, 0, grids["loop"], grids["visibility"], map_cells=96)


def thesis_counts(games: GameSet) -> pl.DataFrame:
    mirrors = games.where(pl.col("matchup") == "PvP", pl.col("end_loop") >= THESIS_LOOP)
    seconds, pieces = [THESIS_LOOP / LOOPS_PER_SECOND], list(THESIS_COUNTS)
    means = {
        view: seen_counts(mirrors, seconds, strong=False, view=view, pieces=pieces).values.mean(
            axis=(0, 1)
        )
        for view in ("camera", "fog")
    }
    return pl.DataFrame(
        {"piece": pieces, "thesis": THESIS_COUNTS.values(), **means, "games": len(mirrors)}
    )


def long_game_costs() -> pl.DataFrame:
    """The cost of reading ever more of one game of 57 minutes."""
    data = (SHARED / "replays" / "odd" / "header_length_far_past_end.SC2Replay").read_bytes()
    rows = []
    for minutes in (15, 30, 60):
        cut_loop = to_loop(60 * minutes)
        with timed() as cost:
            for _ in range(5):
                game = read_game(data, "", ReadOptions(), cut_loop=cut_loop).game
        tracemalloc.start()
        read_game(data, "", ReadOptions(), cut_loop=cut_loop)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append((game["end_loop"] / LOOPS_PER_SECOND / 60, 200 * cost.cpu, peak / 2**20))
    return pl.DataFrame(rows, ["minutes", "cpu_ms", "peak_mb"], orient="row")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--reserve", nargs="+", type=Path, default=[])
    arguments = parser.parse_args()
    pl.Config.set_float_precision(4)
    pl.Config.set_tbl_rows(-1)
    test_games = read_test_games()
    print(describe_machine("numba", "numpy"), f"{len(test_games)} test games", sep="\n")
    games = held_out_games(arguments.folders, arguments.reserve)
    clicks = pl.concat(
        score_game(path).with_columns(kind=pl.lit(kind), game=number, reserve=is_reserve)
        for number, (kind, path, is_reserve) in enumerate(games)
    )
    reserve = clicks.filter("reserve").with_columns(kind=pl.lit("reserve"))
    print(shares_in_sight(pl.concat([clicks, reserve])), calibration(clicks), sep="\n")
    print(f"Overlap with the engine's grids: {engine_score():.3f}")
    print(thesis_counts(test_games), long_game_costs(), sep="\n")
