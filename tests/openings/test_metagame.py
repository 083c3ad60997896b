"""Win rates, counters and intervals, against SciPy and against games decided by a coin."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from fogline.explain.metagame import counter_matrix, shares, shares_by, win_rates


def played(games=1500, *, seed=0, edge=0.0):
    """Protoss players with 8 openings against 8. A beats a with a chance of 0.5 + `edge`."""
    random = np.random.default_rng(seed)
    own, theirs = random.integers(8, size=(2, games))
    won = random.random(games) < 0.5 + edge * ((own == 0) & (theirs == 0))
    return pl.DataFrame(
        {
            "game_id": np.arange(games).astype(str),
            "account": random.integers(50, size=games).astype(str),
            "opening": own,
            "opponent_opening": theirs,
            "strategy": np.array(list("ABCDEFGH"))[own],
            "opponent_strategy": np.array(list("abcdefgh"))[theirs],
            "result": np.where(won, "win", "loss"),
        }
    ).with_columns(side=pl.lit("PvZ"), race=pl.lit("Protoss"), opponent_race=pl.lit("Zerg"))


def test_noise_is_almost_never_called_a_counter():
    false_alarms = [counter_matrix(played(seed=seed))["verdict"].count() > 0 for seed in range(60)]
    assert sum(false_alarms) <= 3


def test_a_real_counter_is_found_unless_one_player_made_it():
    games = played(6000, edge=0.3)
    found = counter_matrix(games).drop_nulls("verdict")
    assert found["strategy", "opponent_strategy", "verdict"].rows() == [("A", "a", "counters")]
    assert counter_matrix(games.with_columns(account=pl.lit("smurf")))["verdict"].count() == 0


def test_few_games_are_shrunk_and_unknown_results_are_left_out():
    games = played()
    lucky = games.head(5).with_columns(
        strategy=pl.lit("Z"), result=pl.Series(["win"] * 3 + [None, "tie"])
    )
    row = win_rates(pl.concat([games, lucky])).row(
        by_predicate=pl.col("strategy") == "Z", named=True
    )
    assert (row["games"], row["rate"]) == (3, 1)
    assert row["low"] < 0.45 < row["shrunk"] < 0.62 < row["high"]


def test_share_intervals_are_wilsons():
    for count, total, low, high in shares(played(60))["count", "total", "low", "high"].rows():
        assert (low, high) == pytest.approx(binomtest(count, total).proportion_ci(method="wilson"))


def test_patches_come_in_their_order():
    games = played(3).with_columns(
        version=pl.Series(["4.10.0.1", "4.9.3.7", None]),
        played_at=pl.lit(None, pl.Datetime),
        mmr=pl.lit(None, pl.Int32),
    )
    assert shares_by(games, "patch")["group"].to_list() == ["4.9.3", "4.10.0"]
    assert shares_by(games, "skill").is_empty()


def test_three_wins_in_three_games_prove_nothing():
    games = played(3).with_columns(strategy=pl.lit("A"), result=pl.lit("win"))
    assert win_rates(games)["low"].item() < 0.5
