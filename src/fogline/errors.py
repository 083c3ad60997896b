"""The errors that Fogline raises on purpose.

A wrong argument raises at once. A bad replay in a batch becomes a `skipped` row instead.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

AI_GAME = "game against the AI"
BAD_TABLE = "unusable table"
INCOMPLETE = "incomplete game"
PASSED_OVER = "table beside games"
READER_FAILED = "reader failed"
UNREADABLE = "cannot be opened"
PASSING_REASONS = (INCOMPLETE, PASSED_OVER, READER_FAILED, UNREADABLE)
"""The reasons for skipping a file that may no longer hold on the next run."""


class FoglineError(Exception):
    """A problem that the user can fix; the message says how."""


class UsageError(FoglineError, ValueError):
    """An argument cannot be used as given."""


class WorkspaceError(FoglineError):
    """A folder is not a workspace that this version can use, or lacks what was asked for."""


class MissingReplayError(FoglineError):
    """A stored game's replay cannot be had. The message says why."""


class WriteError(FoglineError, OSError):
    """A folder cannot be written to: its disk is full, for example, or it is read-only."""


class NotEnoughDataError(FoglineError):
    """The games at hand cannot answer the question."""


class UnusableReplayError(FoglineError):
    """A file yields no game. `reason` is shared by files of a kind, `detail` is this file's."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


class DamagedReplayError(UnusableReplayError):
    """A replay's bytes break the format."""

    def __init__(self, detail: str) -> None:
        super().__init__("damaged file", detail)
        self.args = (detail,)


@contextmanager
def writing_to(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Name the folder when a write fails, which the system's error for a full disk does not."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        cause = error.strerror or error
        named = WriteError(f"Fogline cannot write to {os.fspath(folder)}: {cause}.")
        named.errno = error.errno
        raise named from error
