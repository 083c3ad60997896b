"""Compiling the kernels before the first replay, once and on two cores.

Numba compiles a kernel when it is first called, one at a time, and keeps the result on disk. So the
kernels are called here on an almost empty game, half of them by a helper process.
"""

import gc
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

import numpy as np
from numba.core import event

from fogline.errors import UnusableReplayError
from fogline.replay.commands import COMMAND, NO_COMMANDS, Commands, decode_commands
from fogline.replay.details import decode_header
from fogline.replay.economy import economy_rows
from fogline.replay.fights import find_fights
from fogline.replay.lives import LIFE, real_pieces, trace_lives
from fogline.replay.lobby import decode_lobby
from fogline.replay.orders import PlayerRecord, date_orders
from fogline.replay.orders.abilities import ability_uses
from fogline.replay.tracker import BORN, EVENT, Tracker, decode_tracker
from fogline.rules.bodies import bodies_in
from fogline.vision import sight
from fogline.vision.giveaways import PROOF
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import Recording, SeatedPlayer
from fogline.vision.state import TRACK, Tuning, as_record

_NOTICE = "Compiling the replay reader for this computer. This takes some seconds, and only once."
_BUILD = 51702  # Any would do, but one from before 55505 reaches every kernel.
_SEATS = (
    SeatedPlayer(player=1, user=0, start=(0, 0)),
    SeatedPlayer(player=2, user=1, start=(1, 1)),
)
_ONE_THREAD_AT_A_TIME = threading.Lock()
_log = logging.getLogger(__name__)


def compile_kernels(*, vision: bool) -> None:
    """Logs a notice if there is anything to compile. Otherwise it only loads a few kernels."""
    with _ONE_THREAD_AT_A_TIME:
        _compile_kernels(vision)


@cache
def _compile_kernels(vision: bool) -> None:
    with ExitStack() as running:

        def begin() -> None:
            _log.info(_NOTICE)
            if gc.isenabled():  # Compiling makes very many objects, and little garbage.
                gc.disable()
                running.callback(gc.enable)
            if vision:
                running.enter_context(_helper_process())

        first_compile = _FirstCompile(begin)
        with event.install_listener("numba:compile", first_compile):
            (_call_motion_kernels if vision else _call_piece_kernels)()
        if vision and first_compile.has_happened:
            decode_commands(b"", _BUILD)
            decode_lobby(b"", _BUILD)


class _FirstCompile(event.Listener):  # type: ignore[misc]
    """Acts when Numba first misses a kernel in its cache."""

    def __init__(self, act: Callable[[], None]) -> None:
        self._act = act
        self.has_happened = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_happened:
            self.has_happened = True
            self._act()

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def _helper_process() -> Iterator[None]:
    """Waits for it on leaving. If it fails, its kernels are compiled when they are needed."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",  # Idle threads of its own would spin for a while.
    }
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet):
        yield


def _call_motion_kernels() -> None:
    birth = np.zeros(1, EVENT)
    birth["kind"], birth["player"] = BORN, 1
    tracker, lives = Tracker(birth, ["Drone"]), np.empty(0, LIFE)
    reconstruct(Recording(tracker, NO_COMMANDS, lives, _SEATS, end_loop=0, base_build=_BUILD))


def _call_piece_kernels() -> None:
    with suppress(UnusableReplayError):
        decode_header(b"")
    tracker = decode_tracker(b"")
    pieces = real_pieces(trace_lives(tracker, base_build=_BUILD, end_loop=0))
    uses = ability_uses(Commands(np.zeros(1, COMMAND), NO_COMMANDS.items), user=1)
    date_orders(pieces, [PlayerRecord(1, "Zerg", tracker.statistics, uses)], _BUILD, end_loop=0)
    economy_rows(tracker.statistics, _BUILD)
    find_fights(pieces, (1, 2), (_SEATS[0].start, _SEATS[1].start))


def _call_sight_kernel() -> None:
    """Not by way of a Scene, since making one takes the motion kernels."""
    starts, places = np.zeros(1, np.int64), np.empty((0, 2))
    sight.watch(
        tracks=np.empty(0, TRACK),
        starts=starts,
        bodies=bodies_in(_BUILD),
        heights=np.empty((0, 0), np.float32),
        towers=places,
        subjects=np.empty(0, sight.SUBJECT),
        proofs=np.empty(0, PROOF),
        cameras=np.empty((2, 0, 2)),
        points=places,
        tuning=as_record(Tuning()),
        scratch=sight.new_scratch(starts, towers=0, first_lives=starts, subjects=0),
        stretches=np.empty(0, sight.STRETCH),
    )


if __name__ == "__main__":
    gc.disable()
    _call_piece_kernels()
    _call_sight_kernel()
    os._exit(0)  # All is on the disk, and the caller should not wait for Python to tidy up.
