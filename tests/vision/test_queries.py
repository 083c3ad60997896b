"""What a review asks of one game."""

import pytest

from fogline.errors import UsageError
from fogline.vision.queries import last_in_sight, positions, times_in_sight
from fogline.vision.reconstruct import reconstruct

PROBE_SPEED = 2.8125 / 16


@pytest.fixture
def scout(game):
    probe = game.born("Probe", 1, (60, 100))
    game.order([probe], 8, (140, 100))
    game.dies(probe, 1000, (140, 100))
    return probe


def test_positions_list_the_living_pieces_at_each_loop(game, scout):
    table = positions(reconstruct(game.recording()), [0, 600, 1500, 9999])
    assert table["loop"].to_list() == [0, 0, 0, 600, 600, 600, 1500, 1500]
    assert table.filter(tag=scout, loop=600).select("player", "piece", "x").row(0) == (
        1,
        "Probe",
        pytest.approx(140, abs=1),
    )


def test_a_place_was_last_in_sight_when_the_scout_left_it_behind(game, scout):
    scene, passed, home = reconstruct(game.recording()), (100, 100), (30, 30)
    answers = last_in_sight(scene, 1, [passed, passed, passed, home], [100, 240, 1900, 1900])
    left = pytest.approx(8 + (108.5 + 0.5 - 60.5) / PROBE_SPEED, abs=16)
    assert answers["last_loop"].to_list() == [None, 240, left, 1900]
    assert answers["confidence"].is_null().to_list() == [True, False, False, False]
    assert last_in_sight(scene, 2, [passed], 1900)["last_loop"].to_list() == [None]


def test_no_places_give_no_rows_and_a_stranger_is_refused(game):
    scene = reconstruct(game.recording())
    assert last_in_sight(scene, 1, [], 100).is_empty()
    with pytest.raises(UsageError, match="players are 1 and 2, not 0"):
        times_in_sight(scene, 0, [(1, 1)])
