"""The kernels are compiled before the first replay, with a notice."""

import logging

import numba
import pytest

from fogline.replay import fights, lives, tracker
from fogline.replay.orders import research, training
from fogline.sources import compiling
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game
from fogline.vision import motion, sight
from replay_writer import stargate_game


def test_the_kernels_compiled_ahead_are_those_that_a_game_needs():
    compiling._call_motion_kernels()
    compiling._call_piece_kernels()
    compiling._call_sight_kernel()
    large = [motion.follow, sight.watch, tracker._decode, lives._trace, fights._find]
    large += [research._date, training._correct]
    assert all(kernel.signatures for kernel in large)

    assert read_game(stargate_game().data(), "game", ReadOptions()).game["vision"] == "estimated"
    assert [kernel for kernel in large if len(kernel.signatures) > 1] == []


@pytest.mark.parametrize(("is_compiled", "notices"), [(False, 1), (True, 0)])
def test_a_notice_is_logged_only_if_there_is_something_to_compile(
    is_compiled, notices, monkeypatch, caplog
):
    inner = numba.njit(lambda: 1)
    outer = numba.njit(lambda: inner() + 1)
    if is_compiled:
        outer()
    monkeypatch.setattr(compiling, "_call_piece_kernels", outer)
    with caplog.at_level(logging.INFO, "fogline"):
        compiling._compile_kernels.__wrapped__(vision=False)
    assert caplog.text.count("Compiling") == notices
