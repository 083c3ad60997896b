"""Pieces and chances, as they stand in a sentence."""

from collections import Counter

from fogline.explain.plurals import listed
from fogline.rules.pieces import PIECES, label_of

_PLURALS = {"Colossus": "Colossi", "Roach": "Roaches", "Nexus": "Nexuses", "Phoenix": "Phoenixes"}
_UNCHANGED = ("Templar", "s")
_MOST_NAMED = 4
_SMALL_SHARE = 0.06
_WEIGHT_OF_ECONOMY = 2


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


def losses_in_words(lost: Counter[str]) -> str:
    """Such as `14 Drones, 6 Roaches and more`. Workers and bases count for more than they cost."""

    def weight(piece: str) -> int:
        factor = _WEIGHT_OF_ECONOMY if PIECES[piece].role in ("worker", "base") else 1
        return factor * PIECES[piece].value * lost[piece]

    if not lost:
        return "nothing"
    ranked = sorted(lost, key=lambda piece: (-weight(piece), piece))
    total = sum(map(weight, ranked))
    named = [piece for piece in ranked[:_MOST_NAMED] if weight(piece) >= _SMALL_SHARE * total]
    words = [number_of(lost[piece], piece) for piece in named]
    return listed([*words, "more"] if len(named) < len(ranked) else words)


def percent(chance: float) -> str:
    """Never 0% or 100%, which no estimate deserves."""
    return f"{min(max(chance, 0.01), 0.99):.0%}"
