from datetime import UTC, datetime

import pytest

from fogline.errors import UsageError
from fogline.explain.game_list import local_time
from fogline.verbs.browse import games

STARGATE = "14 0:18 Pylon\n16 0:39 Gateway\n20 1:35 Cybernetics Core\n23 2:15 Stargate"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["Alice-markup", "Alice-Carol", "Alice-Bob"]),
        ({"sort": "date"}, ["Alice-Bob", "Alice-Carol", "Alice-markup"]),
        ({"player": "CAR"}, ["Carol-Alice"]),
        ({"player": ".*"}, []),
        ({"result": "loss", "sort": "player"}, ["markup-Alice", "Alice-Carol", "Bob-Alice"]),
        ({"player": "alice", "result": "loss"}, ["Alice-Carol"]),
        ({"opponent": "bob"}, ["Alice-Bob"]),
        ({"side": "zvp", "map": "hills"}, ["Carol-Alice"]),
        ({"since": "0001-01-01", "until": "2020-06-01"}, []),
        ({"since": "2020-06-01", "until": "9999-12-31", "map": "flats"}, ["Alice-Bob"]),
    ],
)
def test_each_game_is_listed_once_as_the_player_who_passes_had_it(app, query, expected):
    rows = games(workspace=app.workspace, **query).games.select("name", "against").rows()
    assert ["-".join(row).replace(app.markup, "markup") for row in rows] == expected


def test_strategies_open_on_the_side_that_the_owner_plays(app):
    assert "<h1>Protoss against Zerg</h1>" in app.client.get("/strategies").text


def test_a_day_includes_both_of_its_ends(app):
    day = games(workspace=app.workspace, opponent="Carol").games["played_at"][0].astimezone().date()
    found = games(workspace=app.workspace, since=str(day), until=str(day))
    assert found.games["against"].to_list() == ["Carol"]


def test_a_strategy_finds_its_players_and_their_opponents(app):
    name = games(workspace=app.workspace, opponent="Bob").games["strategy"][0]
    assert "Bob" in games(workspace=app.workspace, strategy=name.upper()).games["against"]
    assert "Bob" in games(workspace=app.workspace, against=name).games["name"]


def test_a_pasted_build_puts_the_games_most_like_it_first(app):
    found = games(workspace=app.workspace, build=f"{STARGATE}\n30 3:00 Teapot")
    assert "Carol" not in found.games["against"].head(2)
    assert found.games["match"][0] > 0.8
    assert "Teapot" in found.notes[0]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"since": "July"}, "is not a date"),
        ({"sort": "colour"}, "cannot be sorted"),
        ({"result": "won"}, "is not a result"),
        ({"build": "hello"}, "no build order"),
    ],
)
def test_a_mistake_is_named_and_the_form_keeps_what_was_typed(app, query, cause):
    with pytest.raises(UsageError, match=cause):
        games(workspace=app.workspace, **query)
    page = app.client.get("/games", params={**query, "player": "typed"}).text
    assert cause in page
    assert 'value="typed"' in page


def test_a_day_that_windows_cannot_convert_stays_in_utc():
    assert local_time(datetime(1899, 12, 30, tzinfo=UTC)).tzinfo is UTC
