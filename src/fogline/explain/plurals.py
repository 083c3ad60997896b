"""Counts in words."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 game` or `1,200 games`. Give `plural` where adding an s is wrong."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
