"""The chance of winning, beside a logistic regression on the differences in pieces alive and lost.

    python benchmarks/win_chances.py WORKSPACE

The shipped weights are scored on the test games. Those are few, so both models are also fitted
and scored in four folds over the workspace's other games. The regression is fitted for each
moment apart, and is given whichever penalty suits the scored games best.
"""

import sys

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from fogline.explain.winning import shipped_win_model
from fogline.explain.winning.form import earlier_leads
from fogline.explain.winning.model import WinModel, fit_win_model, positions
from fogline.rules.clock import clock, to_loop
from fogline.tables import GameSet
from fogline.workspace.store import Workspace
from harness import split_off_test_games
from intervals import ratio_interval

MOMENTS = (300, 420, 540)
PENALTIES = (0.003, 0.03, 0.3)
FOLDS, BINS = 4, 10


def piece_leads(games: GameSet, seconds: int) -> pl.DataFrame:
    """A row for each game still running: who won, and the first player's lead in each count."""
    loop = to_loop(seconds)
    running = games.where(pl.col("end_loop") >= loop)
    firsts = running.players.gather_every(2).select(
        "game_id", first="player", won=pl.col("result") == "win"
    )
    is_over = (pl.col("end_loop") <= loop).fill_null(False)
    leads = (
        running.scan("pieces")
        .filter(pl.col("start_loop") <= loop, ~is_over | (pl.col("fate") == "destroyed"))
        .join(firsts.lazy(), on="game_id")
        .group_by("game_id", count=pl.format("{} {}", "piece", is_over))
        .agg(lead=(2 * (pl.col("player") == pl.col("first")).cast(int) - 1).sum())
        .collect()
        .pivot("count", index="game_id", values="lead")
    )
    return firsts.drop("first").join(leads.fill_null(0), on="game_id")


def regression_chances(leads: pl.DataFrame, fitted: GameSet, scored: GameSet) -> pl.DataFrame:
    fit, score = (leads.join(games.games, on="game_id", how="semi") for games in (fitted, scored))
    inputs, wanted = (rows.drop("game_id", "won").to_numpy() for rows in (fit, score))
    models = {
        C: LogisticRegression(C=C, fit_intercept=False, solver="newton-cholesky") for C in PENALTIES
    }
    chances = {
        f"regression {C}": model.fit(inputs, fit["won"]).predict_proba(wanted)[:, 1]
        for C, model in models.items()
    }
    return score.select("game_id", **chances)


def model_chances(model: WinModel, games: GameSet, form: pl.DataFrame) -> pl.DataFrame:
    rows = positions(games, form, 30)
    unrated = rows.with_columns(form=0.0, mmr=pl.lit(None, pl.Int32))
    chances = {
        "Fogline": model.chances(rows),
        "without ratings": model.chances(unrated),
        "without economy": model.from_pieces.chances(rows),
    }
    return rows.gather_every(2).select(
        "game_id", "seconds", won=pl.col("result") == "win", **chances
    )


def log_loss(column: str) -> pl.Expr:
    return -pl.when("won").then(column).otherwise(1 - pl.col(column)).log().alias(column)


def show_calibration(rows: pl.DataFrame) -> None:
    chance, won = rows["Fogline"].to_numpy(), rows["won"].to_numpy()
    chance, won = np.r_[chance, 1 - chance], np.r_[won, ~won]
    bins = np.minimum(chance * BINS, BINS - 1).astype(int)
    gaps, sizes = np.abs(np.bincount(bins, chance - won)), np.bincount(bins)
    print(
        f"  calibration error {gaps.sum() / sizes.sum():.3f}, worst tenth {max(gaps / sizes):.3f}"
    )


def compare(title: str, splits: list[tuple[WinModel, GameSet, GameSet]], games: GameSet) -> None:
    form = earlier_leads(games)
    ours = pl.concat(model_chances(model, scored, form) for model, _, scored in splits)
    print(f"{title}: {ours['game_id'].n_unique():,} games")
    show_calibration(ours)
    for seconds in MOMENTS:
        leads = piece_leads(games, seconds)
        theirs = pl.concat(regression_chances(leads, fit, scored) for _, fit, scored in splits)
        both = ours.filter(seconds=seconds).join(theirs, on="game_id")
        losses = both.select(map(log_loss, both.columns[3:]))
        regressions = [f"regression {C}" for C in PENALTIES]
        rival = min(losses[regressions], key=lambda each: each.mean())
        print(f"  {clock(seconds)}, {both.height:,} games: regression {rival.mean():.3f}")
        for own in losses.drop(regressions):
            low, high = ratio_interval(own.to_numpy(), rival.to_numpy())
            share = f"{own.mean() / rival.mean():.3f} of it ({low:.2f} to {high:.2f})"
            print(f"    {own.name} {own.mean():.3f}, {share}")


def main(workspace: str) -> None:
    games = Workspace.open(workspace).games()
    games = games.only(games.players.filter(result="win")["game_id"])
    others, tests = split_off_test_games(games)
    compare("Test games", [(shipped_win_model(), others, tests)], games)
    fold = pl.col("game_id").hash(0) % FOLDS
    parts = [(others.where(fold != k), others.where(fold == k)) for k in range(FOLDS)]
    compare("Four folds", [(fit_win_model(fit), fit, scored) for fit, scored in parts], games)


if __name__ == "__main__":
    main(*sys.argv[1:])
