"""The app's pages about players."""

from dataclasses import replace

import polars as pl
import pytest
from starlette.exceptions import HTTPException

from fogline.app import players
from fogline.explain.snapshot import Snapshot
from fogline.reporting.rendering import AppChrome, render_served
from fogline.workspace.store import Workspace
from strategies.planting import add

MARKUP = "<img src=x>`x`"


def html(page):
    return render_served(page, AppChrome({}, None, "", {}))


@pytest.fixture(scope="module")
def snapshot(league):
    return Snapshot.of(Workspace.open(league))


def test_home_offers_a_choice_where_the_owner_is_unclear(snapshot):
    choice = players.me(snapshot, {})
    assert choice.title == "Which player are you?"
    assert 'href="/?me=1-S2-1-1"' in html(choice)
    chosen = html(players.me(snapshot, {"me": "1-S2-1-1"}))
    assert 'href="/games/g00059"' in chosen
    assert "Unscouted: Dark Templar" in chosen


def test_a_players_page_follows_its_address(snapshot):
    assert "60 games in" in html(players.player(snapshot, {}, "1-S2-1-1"))
    later = html(players.player(snapshot, {"since": "2020-01-31"}, "1-S2-1-1"))
    assert "30 games since 2020-01-31" in later
    with pytest.raises(HTTPException, match="404"):
        players.player(snapshot, {}, "1-S2-1-99999")


def test_names_stay_text(league_games, tmp_path):
    games = league_games.only(league_games.games["game_id"].head(12))
    named = replace(
        games,
        games=games.games.with_columns(map=pl.format("{}{}", pl.lit(MARKUP), "map")),
        players=games.players.with_columns(name=pl.format("{}{}", pl.lit(MARKUP), "name")),
    )
    snapshot = Snapshot.of(Workspace.open(add(tmp_path, named)))
    for page in (players.me(snapshot, {}), players.player(snapshot, {}, "1-S2-1-1")):
        assert "<img src=x>" not in html(page)
        assert "&lt;img src=x&gt;`x`Hero" in html(page)
        assert "<code>x</code>" not in html(page)
