"""How good the fog of war is: against withheld clicks, the engine's grids and the thesis's counts.

Run as `python benchmarks/vision_accuracy.py`. It reads only the test games.
"""

import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl

from fogline.errors import UnusableReplayError
from fogline.features.view import seen_counts
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, read_recording, to_tables
from fogline.tables import GameSet
from fogline.vision.reconstruct import reconstruct
from fogline.vision.scoring import engine_overlap, score_clicks
from harness import SHARED, describe_machine, held_out_files, timed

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


def click_scores(games: GameSet) -> pl.DataFrame:
    """With the standard error of each share, allowing for clicks of one game being alike."""
    scores = []
    for number, path in enumerate(games.games["path"]):
        recording = read_recording(Path(path).read_bytes())
        scene = reconstruct(recording, ignore_clicks=True)
        scores.append(score_clicks(scene).with_columns(game=number))
    clicks = pl.concat(scores)
    share = pl.col("in_sight").mean()
    residuals = clicks.with_columns(off=pl.col("in_sight") - share.over("label"))
    by_game = residuals.group_by("label", "game").agg(pl.col("off").sum(), pl.len())
    errors = by_game.group_by("label").agg(
        se=pl.col("off").pow(2).sum().sqrt() / pl.col("len").sum()
    )
    summary = clicks.group_by("label").agg(
        clicks=pl.len(), in_sight=share, median_cells=pl.col("error").median()
    )
    return summary.join(errors, on="label").sort("label")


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
    pl.Config.set_float_precision(3)
    test_games = read_test_games()
    print(describe_machine("numba", "numpy"), f"{len(test_games)} test games", sep="\n")
    print(click_scores(test_games))
    print(f"Overlap with the engine's grids: {engine_score():.3f}")
    print(thesis_counts(test_games), long_game_costs(), sep="\n")
