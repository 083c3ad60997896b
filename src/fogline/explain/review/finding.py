"""One of the things that a review opens on."""

from dataclasses import dataclass
from typing import Literal

Topic = Literal["Played", "Turned", "Missed", "Next time", "Scouted", "Fooled", "Execution"]


@dataclass(frozen=True)
class Finding:
    topic: Topic
    text: str
    """A few whole sentences."""
    player: int | None = None
    seconds: float | None = None
    """Whose view of the game shows it best, and at which moment."""
