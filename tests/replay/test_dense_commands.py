"""A game stream may hold more events than the decoder first makes room for."""

from fogline.replay import commands
from fogline.replay.reader import open_replay
from replay_writer import stargate_game


def test_a_stream_denser_than_usual_is_decoded_whole(monkeypatch):
    game = stargate_game()
    game.move(3000, 2, game.worker_tags[2][2:7], (40, 40))
    replay = open_replay(game.data())
    stream, build = replay.archive.read("replay.game.events"), replay.header.base_build
    usual = commands.decode_commands(stream, build)
    monkeypatch.setattr(commands, "_USUAL_EVENT_BYTES", 10**9)
    cramped = commands.decode_commands(stream, build)
    assert set(game.worker_tags[2][2:7]) <= set(cramped.items)
    assert cramped.events.tolist() == usual.events.tolist()
    assert cramped.items.tolist() == usual.items.tolist()
