"""Results that allow for skill, on games whose winners are drawn from known ratings."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from fogline.explain.metagame import shares, shares_by
from fogline.explain.ratings import rate
from fogline.explain.results import counter_matrix, results


def played(games=1500, *, seed=0, edge=0.0, habit=0.0, accounts=30):
    """Protoss with openings A to F against Zerg with a to f. A has `edge` logits against a.

    With `habit`, that is how often the five strongest Protoss play B.
    """
    random = np.random.default_rng(seed)
    skill = np.sort(random.normal(0, 1, (2, accounts)))
    who, openings = random.integers(accounts, size=(2, games)), random.integers(6, size=(2, games))
    openings[0, (who[0] >= accounts - 5) & (random.random(games) < habit)] = 1
    lead = skill[0, who[0]] - skill[1, who[1]] + edge * (openings == 0).all(axis=0)
    won = random.random(games) < expit(lead)
    names = np.array([list("ABCDEF"), list("abcdef")])
    rows = pl.concat(
        pl.DataFrame(
            {
                "game_id": np.arange(games),
                "player": seat + 1,
                "side": ("PvZ", "ZvP")[seat],
                "opponent_side": ("ZvP", "PvZ")[seat],
                "race": ("Protoss", "Zerg")[seat],
                "account": who[seat].astype(str),
                "result": np.where(won ^ bool(seat), "win", "loss"),
                "opening": openings[seat],
                "key": names[seat, openings[seat]],
                "opponent_key": names[1 - seat, openings[1 - seat]],
            }
        )
        for seat in (0, 1)
    ).sort("game_id", "player")
    unknown = ("name", "start_key", "army_key", "opponent_start_key", "opponent_army_key")
    rows = rows.with_columns(
        **dict.fromkeys(unknown, pl.lit(None, pl.String)),
        era=pl.lit("12-worker"),
        mmr=pl.lit(None, pl.Int32),
        strategy="key",
        opponent_strategy="opponent_key",
        family=pl.col("key").replace({"B": "C", "b": "c"}),
        opponent_family=pl.col("opponent_key").replace({"B": "C", "b": "c"}),
    )
    return rows.join(rate(rows), on=["game_id", "player"], maintain_order="left")


def test_ratings_are_those_of_a_regularised_logistic_regression():
    rows = played(600)
    who = rows.select(pl.concat_str("race", "account")).to_series().to_dummies().to_numpy()
    design = np.c_[1.2 * (who[::2].astype(float) - who[1::2]), np.tile([0.3, -0.3], (600, 1))]
    model = LogisticRegression(fit_intercept=False, tol=1e-8).fit(
        design, rows["result"][::2] == "win"
    )
    assert rows["expected"][::2].to_numpy() == pytest.approx(
        model.predict_proba(design)[:, 1], abs=2e-3
    )


def test_mmr_rates_players_who_are_seen_once():
    rows = played(2).drop("expected", "rating", "prior_precision")
    rows = rows.with_columns(
        account=pl.Series(list("wxyz")), mmr=pl.Series([5000, 4120, 3000, 3000])
    )
    expected = rate(rows.with_columns(result=pl.lit(None, pl.String)))["expected"]
    assert expected.to_list() == pytest.approx([10 / 11, 1 / 11, 0.5, 0.5], abs=0.005)


def test_a_stale_mmr_in_a_tournament_lobby_is_ignored():
    rows = played(1).drop("expected", "rating", "prior_precision")
    rows = rows.with_columns(mmr=pl.Series([2800, 7000]), result=pl.lit(None, pl.String))
    assert rate(rows)["expected"].to_list() == [0.5, 0.5]


def test_the_habit_of_strong_players_is_no_advice():
    leagues = [played(seed=seed, habit=0.8) for seed in range(20)]
    assert np.mean([(rows.filter(key="B")["result"] == "win").mean() for rows in leagues]) > 0.55
    sides = sum(results(rows).drop_nulls("verdict")["side"].n_unique() for rows in leagues)
    assert sides <= 0.05 * 2 * len(leagues)


def test_a_planted_counter_is_found_unless_one_player_made_it():
    rows = played(5000, edge=1.2)
    found = counter_matrix(rows).drop_nulls("verdict")
    verdicts = found["strategy", "opponent_strategy", "verdict"].rows()
    assert verdicts == [("A", "a", "counters"), ("a", "A", "countered")]
    assert counter_matrix(played(5000, edge=1.2, accounts=1))["verdict"].count() == 0


def test_three_wins_in_three_games_prove_nothing_and_ties_are_left_out():
    rows = played()
    lucky = rows.filter(side="PvZ").head(5)
    lucky = lucky.with_columns(
        key=pl.lit("Z"), family=pl.lit("Z"), result=pl.Series(["win"] * 3 + [None, "tie"])
    )
    cell = results(pl.concat([rows, lucky])).filter(level="opening", own="Z").row(0, named=True)
    assert (cell["games"], cell["rate"], cell["verdict"]) == (3, 1, None)
    assert cell["low"] < cell["base"] < cell["shrunk"] < cell["base"] + 0.1 < cell["high"]


def test_other_games_evidence_moves_the_estimate_and_not_the_verdict():
    few = played(100)
    pooled = results(played(5000, edge=2.0, seed=1))
    alone, helped = (
        results(few, other).filter(level="pair", own="A", theirs="a") for other in (None, pooled)
    )
    assert helped["edge"].item() > alone["edge"].item() + 0.5
    assert helped["verdict"].item() is None


def test_share_intervals_are_wilsons():
    for count, total, low, high in shares(played(60))["count", "total", "low", "high"].rows():
        assert (low, high) == pytest.approx(binomtest(count, total).proportion_ci(method="wilson"))


def test_patches_come_in_their_order():
    versions = pl.Series(["4.10.0.1", "4.9.3.7", None])
    rows = (
        played(3)
        .filter(side="PvZ")
        .with_columns(version=versions, played_at=pl.lit(None, pl.Datetime))
    )
    assert shares_by(rows, "patch")["group"].to_list() == ["4.9.3", "4.10.0"]
    assert shares_by(rows, "skill").is_empty()
