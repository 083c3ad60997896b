"""Typical builds and the field's figures, on planted games."""

import numpy as np
import polars as pl
import pytest

from builds.planting import BLINK, ENEMY, EXPAND, ORACLE, jittered, one_group, planted
from fogline.explain.builds.field import field_by_minute
from fogline.explain.builds.lines import build_order
from fogline.explain.builds.typical import typical_builds


def typical_of(builds, **options):
    games = planted(builds, **options)
    return typical_builds(games, one_group(games), 330)


def test_each_group_gets_the_build_that_it_played():
    games = planted(jittered(ORACLE, 20) + jittered(BLINK, 20) + jittered(BLINK, 4))
    labels = ["air"] * 20 + ["blink"] * 20 + ["too few"] * 2 + [None] * 2
    groups = one_group(games).with_columns(strategy=pl.Series(labels), side=pl.lit("PvZ"))
    found = typical_builds(games, groups, 330)
    assert set(found["strategy"]) == {"air", "blink"}
    for label, build in (("air", ORACLE), ("blink", BLINK)):
        steps = found.filter(strategy=label, side="PvZ")
        assert steps["piece"].to_list() == [piece for piece, _ in build]
        assert steps["seconds"].to_list() == pytest.approx([time for _, time in build], abs=3)
        assert steps["supply"].to_list() == pytest.approx([12 + t // 10 for _, t in build], abs=1)
    assert found.filter(piece="Nexus")["nth"].to_list() == [2, 2]


def test_a_mixed_group_gets_one_of_its_builds_and_not_a_blend():
    robo = [*EXPAND, ("CyberneticsCore", 95), ("RoboticsFacility", 140), ("Immortal", 190)]
    found = typical_of(jittered(ORACLE, 16) + jittered(BLINK, 12, 1) + jittered(robo, 12, 2))
    assert found["piece"].to_list() == [piece for piece, _ in ORACLE]
    assert found.filter(piece="Oracle")["share"].item() == 0.4


def test_a_third_gas_never_comes_before_the_second():
    early = [("Assimilator", 50), ("Assimilator", 60), ("Assimilator", 70)]
    late = [("Assimilator", 50), ("Assimilator", 200), ("Assimilator", 250)]
    found = typical_of([early] * 2 + [late] + [late[:2]] * 2)
    assert found["nth", "seconds"].rows() == [(1, 50), (2, 200), (3, 250)]


def test_a_proxy_is_listed_once():
    build = [("Pylon", 18), ("Gateway", 40, ENEMY), ("Gateway", 41, ENEMY), ("Gateway", 90)]
    assert build_order(typical_of([build] * 5))["supply", "time", "step"].rows() == [
        (13, "0:18", "Pylon"),
        (16, "0:40", "Gateway x2 (proxy)"),
        (21, "1:30", "Gateway"),
    ]


def test_a_build_ends_when_half_of_its_games_have():
    found = typical_of([EXPAND] * 5 + [ORACLE] * 4, seconds=[100] * 5 + [600] * 4)
    assert found["piece"].to_list() == [piece for piece, _ in EXPAND]


def test_the_middle_half_of_the_field():
    rates = list(range(1, 10))
    games = planted([EXPAND] * 9, seconds=[200] * 7 + [600] * 2, workers_a_minute=rates)
    field = field_by_minute(games, one_group(games))
    assert field["minute", "players"].rows() == [(1, 9), (2, 9), (3, 9)]
    quartiles = np.percentile([12 + 3 * rate for rate in rates], [25, 50, 75])
    assert field["workers_low", "workers_median", "workers_high"].row(2) == tuple(quartiles)
    assert field["supply_median"][2] == quartiles[1] + 2
