"""Checks of the settings that the papers' methods share. Each raises UsageError."""

from fogline.errors import UsageError


def check_at_least(settings: object, **least: int) -> None:
    """`least` gives the lowest value allowed for attributes of `settings`, by their names."""
    for name, lowest in least.items():
        if (value := getattr(settings, name)) < lowest:
            raise UsageError(f"{name} is {value}, but it must be {lowest} or more.")


def check_min_share(share: float) -> None:
    """Two clusters cannot both hold more than half of the rows."""
    if not 0 <= share <= 0.5:
        raise UsageError(f"min_share is {share}, but it must be from 0 to 0.5.")
