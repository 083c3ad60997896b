"""`watch` waits for games, and brings back none that was removed."""

import pytest

import fogline
from fogline.errors import UsageError
from replay_writer import Game, stargate_game


def test_watching_waits_through_an_empty_folder_and_a_short_game(folder, workspace):
    folder.mkdir()
    games, reasons = [Game(loops=500), stargate_game(seed=2)], []

    def play_the_next_game(reason):
        reasons.append(reason)
        games.pop(0).write(folder / f"{len(games)}.SC2Replay")

    analyses = fogline.watch(
        folder, workspace=workspace, vision=False, poll_seconds=0, on_waiting=play_the_next_game
    )
    assert next(analyses).ingested.games == 1
    assert "no games" in reasons[0]
    assert "too short" in reasons[1]


def test_a_game_that_is_removed_while_watched_stays_out(folder, workspace):
    named = stargate_game(seed=1).write(folder / "named.SC2Replay")
    analyses = fogline.watch([named, folder], workspace=workspace, vision=False, poll_seconds=0)
    next(analyses)
    fogline.remove(named, workspace=workspace)
    stargate_game(seed=2).write(folder / "new.SC2Replay")
    assert next(analyses).ingested.games == 1


def test_watching_a_wrong_path_is_an_error(folder, workspace):
    with pytest.raises(UsageError, match="no file or folder"):
        next(fogline.watch(folder, workspace=workspace))
