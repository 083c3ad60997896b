"""One game against the typical build and the field."""

from dataclasses import replace

import polars as pl
import pytest

from builds.planting import ORACLE, jittered, one_group, planted
from fogline.explain.builds.execution import measure_execution
from fogline.explain.builds.field import field_by_minute
from fogline.explain.builds.typical import typical_builds


@pytest.fixture(scope="module")
def execution_of():
    games = planted([ORACLE] * 9 + jittered(ORACLE, 4), workers_a_minute=[5] * 13)
    typical = typical_builds(games, one_group(games), 330)
    field = field_by_minute(games, one_group(games))
    return lambda game: measure_execution(game, "g000", 1, typical, field)


def delayed(*pieces):
    return [(piece, second + 25 * (piece in pieces)) for piece, second in ORACLE]


def test_where_a_build_fell_behind(execution_of):
    found = execution_of(planted([delayed("Gateway", "CyberneticsCore", "Stargate", "Oracle")]))
    assert found.steps.filter(verdict="late")["step", "behind"].rows() == [
        ("Gateway", 25),
        ("Cybernetics Core", 25),
        ("Stargate", 25),
        ("Oracle", 25),
    ]
    assert found.summary() == [
        "Fell behind at the Cybernetics Core: 2:00 against 1:35, 25 s late. "
        "Ended the build 25 s behind."
    ]


def test_a_late_last_step_alone_is_no_falling_behind(execution_of):
    found = execution_of(planted([delayed("Oracle")]))
    assert found.steps.filter(verdict="late")["step"].to_list() == ["Oracle"]
    assert found.summary() == ["Kept up with the typical build, and ended it on time."]


def test_another_build_is_not_called_badly_played(execution_of):
    found = execution_of(planted([[("Pylon", 18), ("Forge", 40), ("PhotonCannon", 75)]]))
    assert "choices and not slips" in found.summary()[-1]


def test_a_step_is_left_out_only_if_there_was_time_for_it(execution_of):
    whole, short = (execution_of(planted([ORACLE[:-1]], seconds=end)) for end in (600, 200))
    assert whole.steps.drop_nulls("verdict")["step", "verdict"].rows() == [("Oracle", "left out")]
    assert (short.steps["step"][-1], short.fell_behind_at) == ("Stargate", None)


def test_workers_and_supply_blocks_against_the_field(execution_of):
    game = planted([ORACLE], seconds=250, workers_a_minute=[4])
    is_full = pl.col("loop").is_between(1600, 1920)
    economy = game.details["economy"].with_columns(
        minerals=300, supply_cap=pl.when(is_full).then(22).otherwise(200)
    )
    found = execution_of(replace(game, details={**game.details, "economy": economy}))
    # Three samples, which are 160 loops apart.
    assert found.blocks["supply_cap", "seconds"].rows() == [(22, 21)]
    assert found.minutes["workers", "workers_median", "blocked"].rows()[:2] == [
        (16, 17, 0),
        (20, 22, 21),
    ]
    assert found.summary()[1:] == [
        "First short of workers at 2:00, with 20 against the field's 22.",
        "Supply-blocked for 21 s by 4:00, against the field's 0 s.",
    ]


def test_a_game_without_a_supply_block_is_said_to_have_none(execution_of):
    found = execution_of(planted([ORACLE], seconds=250, workers_a_minute=[5]))
    assert found.summary()[-1].startswith("Never supply-blocked by 4:00")
