"""Filters, eras, times and splits."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

from fogline import Filters
from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.selection import select
from fogline.features.splits import identities, split_games
from fogline.rules.clock import to_seconds
from fogline.tables import GameSet
from simulated import simulate


@pytest.fixture(scope="module")
def games():
    facts = {
        "game_id": list("abcd"),
        "matchup": ["PvZ", "PvZ", "TvT", "PvZ"],
        "era": ["12-worker"] * 3 + ["8-worker"],
        "end_loop": [2000, 9000, 50_000, 9000],
        "map": ["Ever Dream LE", "Oxide LE", "Oxide LE", "Oxide LE"],
        "version": ["4.9.3.75025", "4.10.2.76052", "5.0.4.82457", "5.0.16.97425"],
        "played_at": [datetime(2019, 7, day, 23, tzinfo=UTC) for day in (1, 2, 3, 4)],
    }
    players = {
        "game_id": list("aabbccdd"),
        "player": [1, 2] * 4,
        "mmr": [None, 5200, 3000, 3100] + [None] * 4,
    }
    return GameSet.of({"games": pl.DataFrame(facts), "players": pl.DataFrame(players)})


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        (Filters(), "abc"),
        (Filters(era="8-worker"), "d"),
        (Filters(era="all"), "abcd"),
        (Filters(min_length="2:00", max_length="33:00", era="12-worker"), "b"),
        (Filters(min_mmr=5000), "a"),
        (Filters(max_mmr=3000), "b"),
        (Filters(min_version="4.10"), "bc"),
        (Filters(max_version="4.10"), "ab"),
        (Filters(map=("ever dream",)), "a"),
        (Filters(since=date(2019, 7, 2), until="2019-07-02"), "b"),
    ],
)
def test_filters_keep_the_right_games_and_say_so(games, filters, kept):
    selection = select(games, filters)
    assert "".join(selection.games.games["game_id"]) == kept
    assert selection.notes


def test_a_matchup_may_be_typed_in_either_order(games):
    assert select(games, matchup="zvp").games.games["game_id"].to_list() == ["a", "b"]


def test_the_filter_that_leaves_nothing_is_named(games):
    with pytest.raises(NotEnoughDataError, match="no MMR recorded"):
        select(games, Filters(min_mmr=1), "TvT")


@pytest.mark.parametrize(
    ("text", "seconds"), [("270", 270), (" 4:30 ", 270), ("1:04:30", 3870), ("90:00", 5400)]
)
def test_times(text, seconds):
    assert to_seconds(text) == seconds


@pytest.mark.parametrize("text", ["4:3", "4:75", "-5", "soon", "", float("nan")])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(UsageError, match="4:30"):
        to_seconds(text)


@pytest.fixture(scope="module")
def many():
    return simulate(900, until_seconds=1)


def test_a_games_part_stays_put_when_games_are_added(many):
    parts = split_games(many)
    fewer = split_games(many.only(many.games["game_id"][::3]))
    assert fewer.join(parts, on=["game_id", "part"]).height == fewer.height
    assert (parts["part"] == "train").mean() == pytest.approx(0.8, abs=0.05)


def test_parts_by_player_share_no_account(many):
    parts = split_games(many, by="player").join(many.players, on="game_id")
    assert parts["part"].n_unique() == 3
    assert parts.group_by("account").agg(pl.col("part").n_unique())["part"].max() == 1


def test_parts_by_date_follow_each_other(many):
    parts = split_games(many, by="date").join(many.games, on="game_id").sort("played_at")
    assert parts["part"].rle().struct.field("value").to_list() == ["train", "validation", "test"]


def test_accounts_that_share_a_name_are_one_player():
    players = {
        "game_id": list("aabbcc"),
        "player": [1, 2] * 3,
        "account": ["eu", "x", "kr", "y", "kr", "z"],
        "name": ["Pro", "IlIl", "pro", "IlIl", "TeamPro", "Other"],
    }
    who = identities(GameSet.of({"players": pl.DataFrame(players)}))
    assert who.to_list() == ["eu", "x", "eu", "y", "eu", "z"]
