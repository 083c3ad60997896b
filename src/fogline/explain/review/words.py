"""Pieces and chances, as they stand in a sentence."""

from fogline.rules.pieces import label_of

_PLURALS = {"Colossus": "Colossi", "Roach": "Roaches", "Nexus": "Nexuses", "Phoenix": "Phoenixes"}
_UNCHANGED = ("Templar", "s")


def plural(piece: str) -> str:
    label = label_of(piece)
    if label in _PLURALS or label.endswith(_UNCHANGED):
        return _PLURALS.get(label, label)
    is_like_factory = label.endswith("y") and label[-2] != "a"
    return f"{label[:-1]}ies" if is_like_factory else f"{label}s"


def number_of(count: int, piece: str) -> str:
    """`a Queen`, `an Oracle` or `12 Roaches`."""
    if count != 1:
        return f"{count} {plural(piece)}"
    label = label_of(piece)
    return f"{'an' if label[0] in 'AEIOU' or label == 'SCV' else 'a'} {label}"


def percent(chance: float) -> str:
    """Never 0% or 100%, which no estimate deserves."""
    return f"{min(max(chance, 0.01), 0.99):.0%}"
