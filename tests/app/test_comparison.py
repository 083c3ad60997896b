"""The metagame, on made-up players whose habits are known."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from scipy.stats import false_discovery_control, norm

from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.changes import CHANGED, OTHER_PLAYERS, beyond_chance
from fogline.explain.comparison import ComparisonQuery, compare
from fogline.explain.game_groups import OTHER_MAPS, rows_of
from fogline.explain.trends import trend
from fogline.tables import GameSet

NAMES = ["Oracle", "Blink", "Glaives", "Cannons"]


def played(*groups, seed=0):
    """Each group is a year, and each player's name, games and chances of playing NAMES."""
    random = np.random.default_rng(seed)
    rows = [
        {
            "name": name,
            "strategy": str(strategy),
            "played_at": datetime(year, 3, 1, tzinfo=UTC),
            "version": f"4.{year - 2017}.0.1",
            "result": random.choice(["win", "loss"]),
        }
        for year, players in groups
        for name, count, chances in players
        for strategy in random.choice(NAMES, count, p=chances)
    ]
    return pl.DataFrame(rows).with_columns(
        game_id=pl.int_range(pl.len()).cast(pl.String),
        player=pl.lit(1, pl.Int8),
        account="name",
        side=pl.lit("PvZ"),
        map=pl.lit("Flats"),
        mmr=pl.lit(None, pl.Int32),
        era=pl.lit("12-worker"),
        source=pl.lit("replay"),
        expected=0.5,
        **dict.fromkeys(("family", "start", "army"), pl.lit(None, pl.String)),
        tags=pl.lit(None, pl.List(pl.String)),
    )


def players(prefix, count, chances, games=6):
    return [(f"{prefix}{number}", games, chances) for number in range(count)]


def compared(rows, **query):
    return compare(rows, GameSet.of({}), ComparisonQuery(**query))


def share_of(found, name):
    return found.shares.filter(strategy=name).row(0, named=True)


ORACLES, BLINKS = (0.7, 0.1, 0.2, 0), (0.1, 0.7, 0.2, 0)


def test_the_same_players_switching_is_a_change():
    found = compared(played((2018, players("a", 30, ORACLES)), (2019, players("a", 30, BLINKS))))
    blink = share_of(found, "Blink")
    assert (found.query.first, found.query.second, found.returning) == ("4.1.0", "4.2.0", 30)
    assert blink["verdict"] == CHANGED
    assert blink["second_low"] < 0.7 < blink["second_high"]
    assert blink["own_change"] == pytest.approx(0.6, abs=0.1)
    assert share_of(found, "Glaives")["verdict"] is None


@pytest.mark.parametrize(("mmr", "returning"), [(None, 5), (4000, 0)])
def test_a_name_on_a_new_account_is_the_same_player_only_off_the_ladder(mmr, returning):
    rows = played((2018, players("a", 5, ORACLES)), (2019, players("a", 5, BLINKS)))
    rows = rows.with_columns(account=pl.col("name") + pl.col("version"), mmr=pl.lit(mmr, pl.Int32))
    assert compared(rows).returning == returning


def test_newcomers_with_other_habits_are_not_a_change():
    regulars = players("a", 30, ORACLES)
    found = compared(played((2018, regulars), (2019, regulars + players("b", 60, BLINKS))))
    assert share_of(found, "Blink")["verdict"] == OTHER_PLAYERS
    assert CHANGED not in found.shares["verdict"]


def test_one_player_with_17_of_21_builds_is_named_and_counts_once():
    later = [("Busy", 17, (0, 0, 0, 1)), *players("a", 4, ORACLES, games=1)]
    found = compared(played((2018, players("a", 30, ORACLES)), (2019, later)))
    cannons = share_of(found, "Cannons")
    assert (cannons["second_share"], cannons["verdict"], cannons["new"]) == (0.2, None, False)
    assert found.notes[0].startswith("Busy made 17 of the 21 builds")


def test_a_strategy_that_several_players_take_up_is_new():
    later = players("a", 24, ORACLES) + players("b", 6, (0, 0, 0, 1))
    found = compared(played((2018, players("a", 30, ORACLES)), (2019, later)))
    assert found.shares.filter("new")["strategy"].to_list() == ["Cannons"]


def test_players_who_keep_their_habits_seldom_show_a_change():
    random, alarms = np.random.default_rng(0), 0
    for seed in range(20):
        habits = random.dirichlet([0.5] * 4, 60)
        earlier, later = (
            [(f"a{number}", random.geometric(0.15), habits[number]) for number in numbers]
            for numbers in (range(40), range(20, 60))
        )
        found = compared(played((2018, earlier), (2019, later), seed=seed))
        alarms += CHANGED in found.shares["verdict"]
    assert alarms <= 1


def test_a_trend_keeps_empty_periods_and_every_map_and_counts_each_player_once():
    later = [("Busy", 17, (0, 0, 0, 1)), *players("a", 4, (1, 0, 0, 0), games=1)]
    rows = played((2018, players("a", 30, ORACLES)), (2020, later))
    rows = rows.with_columns(
        family="strategy", map=pl.format("Map {}", pl.int_range(pl.len()) % 40)
    )
    periods = trend(rows, "date")
    assert periods["group"].unique(maintain_order=True).to_list()[3:6] == [
        *("2018 Q4", "2019 Q1", "2019 Q2")
    ]
    assert periods.filter(group="2019 Q1")["builds"].item() == 0
    assert periods.filter(group="2020 Q1")["share"].to_list() == pytest.approx([0.2, 0.8])
    assert trend(rows, "map")["group"].n_unique() == 40


def test_scores_pass_together_as_in_scipy():
    z = np.random.default_rng(0).normal(0, 2, 40)
    expected = false_discovery_control(2 * norm.sf(np.abs(z))) <= 0.05
    assert beyond_chance(pl.Series(z)).to_list() == expected.tolist()


def test_groups_hold_the_games_that_their_names_say():
    rows = pl.DataFrame(
        {
            "version": ["4.1.2.1", "4.10.0.1", "4.10.1.1", "5.0.1.1"],
            "map": ["Hills", "Flats", "Hills", "Flats"],
            "played_at": [
                datetime(*day, 23, tzinfo=UTC)
                for day in ((2019, 6, 30), (2019, 7, 1), (2019, 12, 31), (2020, 1, 1))
            ],
        }
    ).with_row_index()
    for by, group, expected in (
        ("patch", "4.1", [0]),
        ("patch", "4.10", [1, 2]),
        ("period", "2019", [0, 1, 2]),
        ("period", "2019 Q4", [2]),
        ("period", "2019-06", [0]),
        ("period", "2019-07-01 to 2020-01-01", [1, 2, 3]),
        ("map", OTHER_MAPS, [1]),
    ):
        assert rows_of(rows, by, group, "Hills")["index"].to_list() == expected


@pytest.mark.parametrize(
    ("query", "error", "cause"),
    [
        ({"by": "period", "first": "2019", "second": "2019 Q1"}, UsageError, "games in common"),
        ({"by": "period", "first": "spring"}, UsageError, "not a period"),
        ({"side": "ZvZ"}, UsageError, "Choose from PvZ"),
        ({"by": "map"}, NotEnoughDataError, "do not span two maps"),
        ({"first": "3.0"}, NotEnoughDataError, "no PvZ games for 3.0"),
    ],
)
def test_what_cannot_be_compared_says_why(query, error, cause):
    rows = played((2018, players("a", 3, ORACLES)), (2019, players("a", 3, BLINKS)))
    with pytest.raises(error, match=cause):
        compared(rows, **query)
