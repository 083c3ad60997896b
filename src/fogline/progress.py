"""How long work reports its progress. The library prints nothing itself."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the steps finished and the steps in all."""

_T = TypeVar("_T")


def silent(task: str, done: int, total: int) -> None:
    """The default Progress."""


def tracked(steps: Sequence[_T], task: str, progress: Progress) -> Iterator[_T]:
    for done, step in enumerate(steps):
        progress(task, done, len(steps))
        yield step
    progress(task, len(steps), len(steps))
