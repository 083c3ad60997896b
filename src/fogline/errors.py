"""The errors that Fogline raises on purpose.

A wrong argument raises at once. A bad replay in a batch becomes a `skipped` row instead.
"""

AI_GAME = "game against the AI"
BAD_TABLE = "unusable table"
INCOMPLETE = "incomplete game"
READER_FAILED = "reader failed"
UNREADABLE = "cannot be opened"
PASSING_REASONS = (INCOMPLETE, READER_FAILED, UNREADABLE)
"""The reasons for skipping a file that may no longer hold on the next run."""


class FoglineError(Exception):
    """A problem that the user can fix; the message says how."""


class UsageError(FoglineError, ValueError):
    """An argument cannot be used as given."""


class WorkspaceError(FoglineError):
    """A folder is not a workspace that this version can use, or lacks what was asked for."""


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
