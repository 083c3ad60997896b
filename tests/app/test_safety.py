"""The app is for its user alone, and reading it changes nothing."""

import psutil
import pytest

from fogline.reporting import addresses
from fogline.verbs.browse import games


def every_page(app):
    row = games(workspace=app.workspace).games.row(0, named=True)
    return [
        *("/", "/games", "/games?sort=map", "/strategies", "/strategies/PvZ", "/strategies/ZvP"),
        *("/metagame", "/metagame?by=map", addresses.game(row["game_id"])),
        *map(addresses.player, (row["account"], row["opponent_account"])),
        addresses.games(player=app.markup, build=app.markup, strategy=app.markup),
    ]


def stored_files(app):
    return {path: path.stat().st_mtime_ns for path in app.workspace.rglob("*")}


def test_it_listens_on_the_loopback_address_only(app):
    port = app.client.base_url.port
    sockets = psutil.Process().net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port] == [
        "127.0.0.1"
    ]


@pytest.mark.parametrize(
    "host", ["other.invalid", "127.0.0.1.other.invalid", "localhost:80@other.invalid", ""]
)
def test_a_foreign_host_name_gets_no_answer(app, host):
    for address in ("/games", "/status"):
        answer = app.client.get(address, headers={"Host": host})
        assert answer.status_code == 403
        assert "Alice" not in answer.text


@pytest.mark.parametrize("origin", ["http://other.invalid", "http://127.0.0.1:1", "null", None])
def test_only_its_own_pages_can_change_anything(app, origin):
    before = stored_files(app)
    name = games(workspace=app.workspace, side="PvZ").games["strategy"].drop_nulls()[0]
    form = {"side": "PvZ", "old": name, "new": "Taken over"}
    headers = {"Origin": origin} if origin else {}
    assert app.client.post("/rename", data=form, headers=headers).status_code == 403
    assert app.client.get("/rename", params=form).status_code == 405
    assert stored_files(app) == before


def test_pages_change_nothing_and_keep_names_as_text(app):
    before = stored_files(app)
    for address in every_page(app):
        answer = app.client.get(address)
        assert answer.status_code == 200, address
        assert "<img" not in answer.text, address
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert stored_files(app) == before


@pytest.mark.parametrize("prefix", ["", "/games", "/players", "/strategies", "/plotly.js"])
def test_no_file_is_served_by_its_path(app, prefix):
    marker = app.workspace / "workspace.json"
    for path in (marker.as_posix(), "/workspace.json", "/..%2Fworkspace%2Fworkspace.json"):
        answer = app.client.get(f"{prefix}/{path.lstrip('/')}")
        assert answer.status_code in (400, 404)
        assert "fogline_workspace_format" not in answer.text
