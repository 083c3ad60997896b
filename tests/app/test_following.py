"""Games are taken in as they are saved, whatever else happens to the folder or the workspace."""

import pytest

import fogline
from fogline.app.server import serving
from fogline.errors import UsageError
from replay_writer import Game, stargate_game


def test_games_arrive_as_they_are_saved_and_damaged_ones_stop_nothing(empty_app):
    app = empty_app
    app.wait_for(0)
    assert "Waiting for the first game" in app.client.get("/").text

    whole = stargate_game().data()
    (app.replays / "damaged.SC2Replay").write_bytes(b"MPQ\x1b" + bytes(500))
    (app.replays / "slow.SC2Replay").write_bytes(whole[: len(whole) // 2])
    (app.replays / "damaged.zip").write_bytes(b"PK")
    Game(seed=2).write(app.replays / "Multiplayer" / "first.SC2Replay")
    app.wait_for(1)

    (app.replays / "slow.SC2Replay").write_bytes(whole)
    status = app.wait_for(2)
    assert status["problem"] is None
    assert app.client.get(status["newest"]["address"]).status_code == 200


def test_commands_beside_it_show_at_once_and_a_removed_game_stays_out(empty_app, tmp_path):
    app = empty_app
    first = Game(seed=1).write(app.replays / "first.SC2Replay")
    app.wait_for(1)
    elsewhere = Game(seed=2, names=("Erin", "Frank")).write(tmp_path / "other.SC2Replay")
    fogline.ingest(elsewhere, workspace=app.workspace)
    assert "Erin" in app.client.get("/games").text

    fogline.remove(first, workspace=app.workspace)
    first.write_bytes(first.read_bytes())
    Game(seed=3, names=("Grace", "Heidi")).write(app.replays / "third.SC2Replay")
    app.wait_for(2)
    listed = app.client.get("/games").text
    assert ("Alice" in listed, "Grace" in listed) == (False, True)


def test_a_wrong_path_or_a_taken_port_is_named_and_nothing_is_made(app, tmp_path):
    for paths, port, cause in (
        (tmp_path / "misspelt", 0, "no file or folder"),
        (app.replays, app.client.base_url.port, "is in use"),
        (app.replays, 70000, "from 0 to 65535"),
    ):
        with (
            pytest.raises(UsageError, match=cause),
            serving(paths, workspace=tmp_path / "w", port=port),
        ):
            pass
    assert not (tmp_path / "w").exists()
