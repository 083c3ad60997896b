"""Game loops, and the clock that players see at the Faster speed."""

import math
import re

from fogline.errors import UsageError

LOOPS_PER_SECOND = 22.4
LOOPS_PER_NORMAL_SECOND = 16
LOOPS_PER_SAMPLE = 160
"""Between two samples of the game's own statistics."""
MAX_GAME_SECONDS = 12 * 3600

Time = float | str
"""Seconds on the game clock, as `270` or `"4:30"`."""

_TIME = re.compile(r"(?:(?:(\d+):(?=[0-5]\d:))?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:\.\d+)?)")


def to_seconds(time: Time) -> float:
    """Read `270`, `4:30` or `1:04:30`."""
    if isinstance(time, str):
        if match := _TIME.fullmatch(time.strip()):
            hours, minutes, seconds = (float(part or 0) for part in match.groups())
            return 3600 * hours + 60 * minutes + seconds
    elif 0 <= time < math.inf:
        return float(time)
    raise UsageError(f"{time!r} is not a game time. Give seconds (270) or minutes:seconds (4:30).")


def to_loop(time: Time) -> int:
    return round(to_seconds(time) * LOOPS_PER_SECOND)


def clock(seconds: float) -> str:
    """Write seconds as `4:30`."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02d}"
