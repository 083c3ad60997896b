import pytest

from fogline.rules.clock import to_loop
from replay_writer import Game


def _dark_templar_game(*, scouted=False, **options):
    """Alice hides a Dark Shrine in the south-west of her main, and kills Bob's Drones with it.

    Bob's Drone stands on that spot until 2:30, or comes back at 4:10 if he `scouted`.
    """
    game = Game(loops=to_loop("7:00"), **options)
    spot, scout = (21, 21), game.worker_tags[2][0]
    game.move(to_loop(30), 2, [scout], spot)
    game.move(to_loop("2:30"), 2, [scout], (130, 130))
    if scouted:
        game.move(to_loop("3:30"), 2, [scout], spot)
    game.begin(to_loop(18), 1, "Pylon", (35, 35), done=to_loop(36))
    game.begin(to_loop(40), 1, "Gateway", (38, 32), done=to_loop(86))
    game.begin(to_loop("3:40"), 1, "DarkShrine", spot, done=to_loop("4:51"))
    templar = game.born(to_loop("5:20"), 1, "DarkTemplar", (127, 127))
    for number, drone in enumerate(game.worker_tags[2][1:11]):
        game.die(to_loop("5:30") + 40 * number, drone, (128, 128), killer=1, by=templar)
    game.born(to_loop("6:10"), 1, "Colossus", (128, 126), ability="HallucinationColossus")
    return game


@pytest.fixture
def dark_templar_game():
    return _dark_templar_game


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """The game's file, in a working folder that has no workspace."""
    monkeypatch.chdir(tmp_path)
    return _dark_templar_game().write(tmp_path / "game.SC2Replay")
