"""Noise is not reported as a finding, and a planted effect is."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from fogline.explain.dossier.chance import fisher_tail, record_tail
from fogline.explain.dossier.form import MEASURES, trends
from fogline.explain.dossier.records import records_against
from fogline.explain.dossier.timings import standout_timings
from fogline.features.steps import Builds, step_of

TRIALS, MOST_FALSE = 60, 4


def test_tails_are_scipys():
    tables = np.random.default_rng(0).integers(0, 30, (50, 4))
    a, b, c, d = tables.T
    expected = [stats.fisher_exact(each.reshape(2, 2), "greater").pvalue for each in tables]
    assert fisher_tail(a, a + b, c, c + d) == pytest.approx(expected)
    chances = [0.2, 0.5, 0.9, 0.7, 0.6]
    assert record_tail(1, chances) == pytest.approx(stats.poisson_binom(chances).cdf(1))
    assert record_tail(5, chances) == pytest.approx(np.prod(chances))
    many = stats.poisson_binom(chances * 60).cdf(150)
    assert record_tail(150, chances * 60) == pytest.approx(many, rel=0.1)


def test_a_strong_players_luck_is_no_finding():
    def has_finding(seed):
        random = np.random.default_rng(seed)
        expected, opening = random.uniform(0.4, 0.95, 150), random.integers(12, size=150)
        own = {
            "side": "PvP",
            "expected": expected,
            "result": np.where(random.random(150) < expected, "win", "loss"),
            "opponent_start": random.integers(3, size=150).astype(str),
            "opponent_family": (opening // 3).astype(str),
            "opponent_strategy": opening.astype(str),
        }
        return records_against(pl.DataFrame(own))["verdict"].count() > 0

    assert sum(map(has_finding, range(TRIALS))) <= MOST_FALSE


def form(seed, gain=0.0):
    """Eight games a day for 15 days, in which a whole day goes well or badly."""
    random, count = np.random.default_rng(seed), 120
    day, first = np.arange(count) // 8, datetime(2020, 1, 1, tzinfo=UTC)
    values = {name: random.normal(size=15)[day] + random.normal(size=count) for name in MEASURES}
    values["blocked"] -= gain * (day >= 7)
    when = [first + timedelta(days=int(each), minutes=game) for game, each in enumerate(day)]
    facts = {"played_at": when, "side": "PvP", "strategy": "Blink", "expected": 0.5}
    return pl.DataFrame(values | facts)


def test_good_and_bad_days_are_no_trend():
    assert sum(trends(form(seed))["verdict"].count() > 0 for seed in range(TRIALS)) <= MOST_FALSE
    assert trends(form(0, gain=4)).filter(measure="blocked")["verdict"].item() == "better"


def test_a_change_of_build_is_no_trend():
    is_later = pl.int_range(pl.len()) >= 60
    changed = form(0).with_columns(workers=pl.col("workers") + 20 * is_later, strategy=is_later)
    assert trends(changed).filter(measure="workers")["verdict"].item() is None


def pools(seconds):
    seconds = np.array(seconds, np.float32)
    return Builds((step_of("SpawningPool"),), seconds[:, None], np.full(len(seconds), 600.0))


def test_an_early_pool_in_many_games_stands_out():
    random = np.random.default_rng(0)
    field = pools([18] * 10 + [*random.normal(72, 8, 190)])
    own = pools([18] * 30 + [*random.normal(72, 8, 21)])
    found = standout_timings("ZvZ", own, field).select("step", "seconds", "count", "games", "field")
    assert found.rows() == [("Spawning Pool", 30, 30, 51, 0.05)]
    assert standout_timings("ZvZ", pools(random.normal(68, 8, 51)), field).is_empty()
