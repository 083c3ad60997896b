"""One player's steps, and the games nearest to a build."""

import polars as pl

from builds.planting import BLINK, EXPAND, ORACLE, one_group, planted
from fogline.explain.builds.lines import build_order
from fogline.explain.builds.nearest import nearest_games
from fogline.explain.builds.steps import ordered_steps
from fogline.tables import GameSet


def test_the_same_steps_late_are_nearer_than_other_steps_on_time():
    slow = [(piece, second + 60 * (second > 100)) for piece, second in ORACLE]
    games = planted([BLINK, slow, EXPAND, ORACLE])
    players = one_group(games)
    build = ordered_steps(games, players.tail(1), 330)
    found = nearest_games(build, games, players, 330, most=3)
    assert found["game_id"].to_list() == ["g003", "g001", "g002"]
    assert found["match"][0] == 1


def test_only_what_was_ordered_is_a_step():
    columns = ["tag", "piece", "kind", "ordered_loop", "start_loop", "fate"]
    rows = [
        (1, "CommandCenter", "building", 0, 0, "morphed"),
        (2, "SCV", "unit", 5, 270, None),
        (3, "Bunker", "building", 500, 500, "cancelled"),
        (1, "OrbitalCommand", "building", 2000, 2560, None),
        (4, "BarracksReactor", "building", 2240, 2240, "morphed"),
        (4, "FactoryReactor", "building", 3200, 3200, None),
        (5, "Hellion", "unit", 3360, 3800, "morphed"),
        (6, "Hellion", "unit", 3370, 3810, None),
        (5, "HellionTank", "unit", 5000, 5000, None),
        (None, "Stimpack", "upgrade", 5600, None, None),
    ]
    pieces = pl.DataFrame(rows, columns, orient="row").with_columns(
        game_id=pl.lit("g000"), player=1
    )
    empty = planted([[]])
    games = GameSet.of({"games": empty.games, "players": empty.players, "pieces": pieces})
    assert build_order(ordered_steps(games, one_group(games), 330))["time", "step"].rows() == [
        ("1:29", "Orbital Command"),
        ("1:40", "Barracks Reactor"),
        ("2:30", "Hellion x2"),
        ("4:10", "Stim"),
    ]
