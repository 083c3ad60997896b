"""The commands that a player waits for after each game load no slow library that they can spare."""

import subprocess
import sys

import pytest

from replay_writer import stargate_game

SCRIPT = """
import sys
from fogline.cli import main
assert main(sys.argv[1:]) == 0
print(*sys.modules)
"""


@pytest.mark.parametrize("command", ["predict", "review"])
def test_one_replay_needs_neither_scipy_nor_scikit_learn(tmp_path, command):
    replay = stargate_game().write(tmp_path / "game.SC2Replay")
    said = subprocess.check_output([sys.executable, "-c", SCRIPT, command, replay], cwd=tmp_path)
    loaded = set(said.splitlines()[-1].split())
    assert b"numba" in loaded
    assert not loaded & {b"scipy.linalg", b"scipy.special", b"sklearn", b"plotly"}
