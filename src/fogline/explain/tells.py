"""The earliest thing that a scout can see that gives a strategy away, and where to look for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.discovery.strategies.importance import all_needs
from fogline.explain.names.words import is_town_hall
from fogline.features.conditions import Rule
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import PIECES, label_of

FEWEST_PLAYERS = 12

_SURE, _COMMON, _LEAST_LIFT = 0.7, 0.5, 0.25
# What a sign must still reach on the players that it was not chosen on.
_SURE_ELSEWHERE, _COMMON_ELSEWHERE, _FEWEST_SHOWING = 0.6, 0.4, 5
_MOMENTS = np.arange(30, 361, 15)
_SECOND_SIGN_COST = 0.9
_MOST_SIGNS = 12
_MOST_COUNTED_UNITS = 8  # A passing scout cannot count more.
_UNSEEN_ROLES = ("upgrade", "supply", "worker")
_HIDDEN_PIECES = ("DarkTemplar", "Observer", "WarpGate")
_ROUTINE_PIECES = ("Overseer", "SporeCrawler", "OrbitalCommand", "Queen")
_BASE_PLACES = {2: "their natural", 3: "their third base"}

_Bits = NDArray[np.uint64]
"""A set of players, with one bit for each along the last axis."""


@dataclass(frozen=True)
class Tell:
    sign: str
    """Such as `Dark Shrine in their main`."""
    seconds: float
    """When to look."""
    precision: float
    """Of the other players who showed the sign by then, the share who played the strategy."""
    recall: float
    """Of the strategy's other players, the share who showed it."""


class Signs:
    """What one side's players had to show at each moment, split into two halves of the games."""

    def __init__(self, builds: Builds, is_for_choosing: NDArray[np.bool_]) -> None:
        """`builds` are on the clock that players see."""
        self._steps = [step for step in builds.steps if can_be_seen(step, builds)]
        appears = [builds.seconds_of(step) + hidden_seconds(step) for step in self._steps]
        appeared = np.array(appears).reshape(len(appears), len(builds)) <= _MOMENTS[:, None, None]
        is_running = builds.played >= _MOMENTS[:, None]
        shown = appeared & is_running[:, None]
        self._is_running, self._shown = _bits(is_running), _bits(shown)
        self._shown_as_numbers = shown.astype(np.float32)
        self._halves = is_for_choosing, ~is_for_choosing

    def tell_of(
        self, members: NDArray[np.bool_], rule: Rule
    ) -> tuple[Tell, NDArray[np.bool_]] | None:
        """The first sign that is mostly right on one half, if it also holds on the other.

        It leads with a building, or a unit that `rule` requires. Also returns who shows it.
        """
        choosing, scoring = self._halves
        if members.sum() < FEWEST_PLAYERS or not self._steps or not (members & choosing).any():
            return None
        signs = self._likely_signs(members & choosing, ~members & choosing)
        seconds = list(self._second_signs(signs))
        second_shown = np.stack([shown for _, shown in seconds], axis=1)
        both_shown = second_shown[:, :, None] & self._shown[:, None, signs]

        def scores(shown: _Bits, half: NDArray[np.bool_]) -> tuple[NDArray[np.floating], ...]:
            """Each has the shape of `shown`, without its last axis."""
            hits, showing = _count(shown & _bits(members & half)), _count(shown & _bits(half))
            return hits / np.maximum(showing, 1), hits / max((members & half).sum(), 1), showing

        # These have the shape (moment, second sign, first sign).
        precision, recall, _ = scores(both_shown, choosing)
        merit = precision * recall * (precision >= _SURE) * (recall >= _COMMON)
        merit *= precision >= members.mean() + _LEAST_LIFT
        required = _pieces_behind(rule)
        merit *= [
            step.piece in required or step.role in ("tech", "production")
            for step in (self._steps[sign] for sign in signs)
        ]
        merit[:, 1:] *= _SECOND_SIGN_COST
        if not merit.any():
            return None
        moment = int(merit.any(axis=(1, 2)).argmax())
        # One step later, the slower half of its players often show it too.
        moment += int(merit[moment : moment + 2].max(axis=(1, 2)).argmax())
        second, first = np.unravel_index(merit[moment].argmax(), merit[moment].shape)
        shown = both_shown[moment, second, first]
        right, shown_by, showing = map(float, scores(shown, scoring))
        if right < _SURE_ELSEWHERE or shown_by < _COMMON_ELSEWHERE or showing < _FEWEST_SHOWING:
            return None
        words = sign_words(self._steps[signs[first]]) + seconds[second][0]
        shows = np.unpackbits(shown.view(np.uint8), count=len(members)).astype(bool)
        return Tell(words, float(_MOMENTS[moment]), right, shown_by), shows

    def _likely_signs(self, members: NDArray[np.bool_], others: NDArray[np.bool_]) -> list[int]:
        """The steps in which the members, at some moment, lead the others by most."""
        weights = members / members.sum() - others / max(others.sum(), 1)
        lead = (self._shown_as_numbers @ weights.astype(np.float32)).round(4)
        return np.argsort(-lead.max(axis=0), kind="stable")[:_MOST_SIGNS].tolist()

    def _second_signs(self, signs: list[int]) -> Iterator[tuple[str, _Bits]]:
        """Nothing; another step; or a missing base, which is the one absence that can be seen."""
        yield "", self._is_running
        for place in signs:
            yield f" and {sign_words(self._steps[place])}", self._shown[:, place]
        for place, step in enumerate(self._steps):
            if is_expansion(step) and (step.piece, step.nth) != ("CommandCenter", 3):
                words = f" and no {label_of(step.piece)} at {_BASE_PLACES[step.nth]}"
                yield words, ~self._shown[:, place]


def _bits(players: NDArray[np.bool_]) -> _Bits:
    packed = np.packbits(players, axis=-1)
    padded = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def _count(players: _Bits) -> NDArray[np.float32]:
    return np.bitwise_count(players) @ np.ones(players.shape[-1], np.float32)


def _pieces_behind(rule: Rule) -> set[str]:
    required = {each.question.steps[0].piece for each in rule if each.answer}
    return required.union(*map(all_needs, required))


def can_be_seen(step: Step, builds: Builds) -> bool:
    return (
        step.role not in _UNSEEN_ROLES
        and step.piece not in (*_HIDDEN_PIECES, *_ROUTINE_PIECES)
        and step.nth <= _MOST_COUNTED_UNITS
        and bool((builds.seconds_of(step) > 0).all())
    )


def hidden_seconds(step: Step) -> float:
    """A building shows from its order on, and a unit only when it is out."""
    return PIECES[step.piece].seconds if step.role == "army" and step.piece in PIECES else 0


def is_expansion(step: Step) -> bool:
    return is_town_hall(step) and step.nth in _BASE_PLACES


def sign_words(step: Step) -> str:
    label = label_of(step.piece)
    if step.piece not in PIECES:
        return str(step)
    if step.proxy:
        return f"{label} on your side of the map"
    if step.role == "army":
        return (
            f"{label} leaving their base" if step.nth == 1 else f"{label} x{step.nth} in their army"
        )
    if step.piece == "CommandCenter":  # Terrans build one at home and fly it out.
        return f"{step} in their main or natural"
    if is_expansion(step):
        return f"{label} at {_BASE_PLACES[step.nth]}"
    return f"{step} in their main or natural"
