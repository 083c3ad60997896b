"""Vision from whole replay files."""

import pytest

from fogline.errors import UsageError
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.vision import reconstruct
from replay_format import archive
from replay_writer import stargate_game


def tables_of(data, cut_loop=None, **options):
    return to_tables([read_game(data, "", ReadOptions(**options), cut_loop=cut_loop)])


def test_a_scout_finds_a_building_under_way():
    tables = tables_of(stargate_game().data())
    (seen,) = tables["sightings"].filter(piece="Stargate").rows(named=True)
    assert tables["games"]["vision"].item() == "estimated"
    assert (seen["observer"], seen["x"], seen["y"], seen["died"]) == (2, 34, 35, False)
    assert seen["start_loop"] == pytest.approx(2600 + 117 / (2.81 / 16), abs=60)
    assert seen["progress"] == pytest.approx((seen["start_loop"] - 3024) / (43 * 22.4), abs=0.01)
    assert set(tables["base_visits"]["observer"]) == {2}


def test_missing_orders_never_pass_for_seeing_nothing(monkeypatch):
    game = stargate_game()
    garbled = archive(game.header(), game.members() | {"replay.game.events": b"\xff" * 99})
    readings = [
        tables_of(game.data(), vision=False),
        tables_of(stargate_game(ai_player=1).data(), include_ai=True),
        tables_of(stargate_game(with_orders=False).data()),
        tables_of(garbled),
    ]
    monkeypatch.setattr(reconstruct, "MAX_TRACK_ROWS", 100)
    readings.append(tables_of(game.data()))
    assert [each["games"]["vision"].item() for each in readings] == ["off", *["unavailable"] * 4]
    assert all(each["sightings"].is_empty() and each["pieces"].height for each in readings)


@pytest.mark.parametrize("cut_loop", [0, 7, 3400])
def test_what_happens_after_a_cut_changes_nothing(cut_loop):
    game, other = stargate_game(), stargate_game()
    other.die(3401, other.worker_tags[2][1], (90, 40))
    cut, other_cut = (tables_of(each.data(), cut_loop) for each in (game, other))
    assert all(cut[name].equals(other_cut[name]) for name in cut)
    assert cut["games"]["end_loop"].item() == cut_loop
    assert cut["games"]["game_id"].equals(tables_of(game.data())["games"]["game_id"])


def test_a_cut_before_the_start_is_refused():
    with pytest.raises(UsageError, match="before it began"):
        tables_of(stargate_game().data(), -1)
